"""The start of a thread that someone opens under one of the bot's answers, in a DM."""

from dataclasses import replace

from bot.domain.conversation import Entry, Kind
from bot.domain.events import Place, key_of
from bot.ports.store import Records

_ASKED = (Kind.USER, Kind.ATTACHMENT, Kind.IMAGE, Kind.QUOTE)


async def answer_and_question(db: Records, place: Place) -> list[Entry]:
    """Copies of the stored answer that the thread's root shows, after its question. [] if there is none."""
    root = key_of(place.platform, place.channel, place.thread)
    for holder in await db.origins.holders(place.platform, place.channel, place.thread, [root]):
        seqs = [seq for role, seq in await db.origins.traced_to(holder, [root]) if role == "answer"]
        if shown := await db.entries.at(holder, seqs):
            turn = await db.entries.from_source(holder, shown[-1].source)
            # The root may be the turn's list of tool calls, which the answer followed.
            answers = _answers(shown) or _answers(turn)[-1:]
            question = [entry for entry in turn if entry.kind in _ASKED]
            return [await _copy(db, place, holder, entry) for entry in question + answers]
    return []


def _answers(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.kind is Kind.ASSISTANT and not entry.calls]


async def _copy(db: Records, place: Place, holder: int, entry: Entry) -> Entry:
    source = [key_of(place.platform, place.channel, entry.source)] if entry.is_said else []
    origins = (*source, *await db.origins.keys_of(holder, entry.seq))
    image = (await db.entries.images(holder, [entry.seq])).get(entry.seq) if entry.image else None
    return replace(entry, seq=0, source="", origins=origins, image=image, provider_state=None)
