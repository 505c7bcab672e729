"""!pin: add text that every request carries, word for word."""

from bot.commands.registry import command
from bot.context.counting import counted
from bot.context.limits import PINS
from bot.domain.cards import Card
from bot.domain.conversation import Entry, Kind
from bot.domain.errors import Refusal
from bot.domain.tasks import Lane
from bot.jobs.job import Job
from bot.wording import memory as words


async def sized_pin(job: Job, entry: Entry) -> Entry:
    """The pin, counted. Raises Refusal if the pins would take more than their share."""
    context, entry = await job.context(), await counted(job.services.counter, entry)
    token_limits = context.token_limits
    room = token_limits.share(PINS) - sum(other.tokens for other in context.pins if other.seq != entry.seq)
    if entry.tokens > room:
        raise Refusal(
            words.PIN_TOO_LARGE(
                size=token_limits.scaled(entry.tokens), room=token_limits.scaled(max(0, room))
            )
        )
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
