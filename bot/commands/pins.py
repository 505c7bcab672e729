"""Text that every request carries, word for word."""

from collections.abc import Sequence

from bot.commands.parsing import plain
from bot.commands.registry import command
from bot.context.counting import counted
from bot.context.limits import PINS
from bot.domain.cards import Card, Row
from bot.domain.conversation import Entry, Kind
from bot.domain.errors import Refusal
from bot.domain.tasks import Lane
from bot.domain.text import one_line
from bot.jobs.job import Job
from bot.wording import memory as words


async def sized_pin(job: Job, entry: Entry) -> Entry:
    """The pin, counted. Raises Refusal if the pins would take more than their share."""
    context, entry = await job.context(), await counted(job.services.counter, entry)
    gauge = context.gauge
    room = gauge.share(PINS) - sum(other.tokens for other in context.pins if other.seq != entry.seq)
    if entry.tokens > room:
        raise Refusal(words.PIN_TOO_LARGE(size=gauge.scaled(entry.tokens), room=gauge.scaled(max(0, room))))
    return entry


@command("pin", Lane.TURN, words.PIN_HELP, takes="TEXT")
async def pin(job: Job, text: str) -> None:
    if not text:
        raise Refusal(words.PIN_WHAT())
    entry = await sized_pin(job, job.entry(Kind.PIN, text))
    number = len((await job.context()).pins) + 1
    async with job.writing() as db:
        await job.append(db, [entry])
        await job.conclude(db, Card(text=words.PINNED(number=number)))


@command("pins", Lane.QUICK, words.PINS_HELP)
async def pins(job: Job, _: str) -> Card:
    return _listed((await job.context()).pins)


@command("unpin", Lane.TURN, words.UNPIN_HELP, takes="N")
async def unpin(job: Job, number: str) -> Card | None:
    pinned = (await job.context()).pins
    by_number = {str(place): entry for place, entry in enumerate(pinned, 1)}
    if (entry := by_number.get(plain(number).strip("#."))) is None:
        return _listed(
            pinned, words.NO_SUCH_PIN(number=one_line(number, 20)) if number else words.UNPIN_WHICH()
        )
    async with job.writing() as db:
        await db.log.withdraw(job.conversation.id, [entry.seq])
        await job.conclude(db, Card(text=words.UNPINNED(text=one_line(entry.text, 200))))
    return None


def _listed(pinned: Sequence[Entry], preface: str = "") -> Card:
    if not pinned:
        return Card(text=words.NO_PINS())
    rows = tuple(Row(f"{place}. {entry.speaker}", entry.text) for place, entry in enumerate(pinned, 1))
    return Card(title=words.PINS(), text=preface, rows=rows)
