"""Finding what is stored of a person or a channel. It only reads, so it also serves a dry run."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from bot.domain.conversation import ANSWERING, IN_SUMMARIES, Kind
from bot.domain.erasure import Outline, Subject
from bot.domain.events import Place, key_of
from bot.ports.store import Records


@dataclass
class Survey:
    """The seqs that are still to be erased, by conversation, and the keys of their chat messages."""

    own: dict[int, list[int]] = field(default_factory=dict)  # the subject's messages, with their answers
    copies: dict[int, list[int]] = field(default_factory=dict)  # other entries that hold text of those
    focused: dict[int, list[int]] = field(default_factory=dict)  # summaries from here on had a focus or note
    messages: set[str] = field(default_factory=set)
    events: set[str] = field(default_factory=set)  # commands too, which may have left no entry
    answers: set[str] = field(default_factory=set)

    @property
    def conversations(self) -> set[int]:
        return {each for seqs in (self.own, self.copies) for each in seqs if seqs[each]}


async def survey(db: Records, subject: Subject, earlier: Survey | None = None) -> Survey:
    """`earlier` is a survey that was carried out since, after which its messages name nobody."""
    earlier = earlier or Survey()
    found = Survey(messages=set(earlier.messages), answers=set(earlier.answers))
    found.events = await db.erasures.events_of(subject)
    if subject.kind == "person":
        # Cards, which may repeat their words. A model's answer goes only with its question, below.
        replies = await db.erasures.replies_to(subject)
        found.answers |= replies.difference(await db.origins.inherited(replies))
    for conversation_id in {*await db.erasures.conversations_of(subject), *earlier.own}:
        place = (await db.conversations.get(conversation_id)).place
        own = list(_own(await db.erasures.outline(conversation_id), place, subject, found.messages))
        found.own[conversation_id] = [entry.seq for entry in own if entry.has_text or entry.is_visible]
        found.answers |= await db.erasures.showing(conversation_id, {entry.seq for entry in own})

    traced: dict[int, set[int]] = defaultdict(set)
    keys = found.messages | found.events | found.answers
    for conversation_id, role, seq in await db.erasures.traced_to(subject, keys):
        if role in IN_SUMMARIES:
            found.focused.setdefault(conversation_id, []).append(seq)
        else:
            traced[conversation_id].add(seq)
    for conversation_id, seqs in traced.items():
        seqs.difference_update(found.own.get(conversation_id, ()))
        copies = (entry for entry in await db.erasures.outline(conversation_id) if entry.seq in seqs)
        found.copies[conversation_id] = [
            entry.seq for entry in copies if entry.has_text or (entry.is_visible and not entry.is_result)
        ]
    return found


def _own(entries: Sequence[Outline], place: Place, subject: Subject, messages: set[str]) -> Iterator[Outline]:
    """What the subject said, and the answers to that. The keys of what was said are added to `messages`."""
    spoke_last = False
    for entry in entries:
        key, is_theirs = key_of(place.platform, place.channel, entry.source), False
        if subject.covers(place.channel, entry.speaker_id):
            is_theirs = spoke_last = True
            if entry.source and entry.kind not in (Kind.COPY, *ANSWERING) and entry.speaker_id:
                messages.add(key)
        elif entry.kind in ANSWERING:  # one that was copied to a DM's thread follows its question
            is_theirs = key in messages if entry.source else spoke_last
        elif entry.speaker_id:
            spoke_last = False
        if is_theirs:
            yield entry
