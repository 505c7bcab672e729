"""!pin: add text that every request carries, word for word."""

from dataclasses import replace

from bot.commands.registry import command
from bot.context.context import Context
from bot.context.counting import counted
from bot.domain.cards import Card
from bot.domain.conversation import Entry, Kind
from bot.domain.errors import Refusal
from bot.domain.tasks import Command, Lane
from bot.jobs.context_loader import ContextLoader
from bot.jobs.store import JobStore
from bot.ports.llm import Counter
from bot.wording import pins as words


async def sized_pin(counter: Counter, context: Context, entry: Entry) -> Entry:
    """The pin, counted. Raises Refusal if pins and notes would take more than their share."""
    entry = await counted(counter, entry)
    if entry.tokens > (room := context.room_for_standing(entry)):
        to_provider = context.token_limits.to_provider
        raise Refusal(words.PIN_TOO_LARGE(size=to_provider(entry.tokens), room=to_provider(room)))
    return entry


@command("pin", Lane.TURN, words.PIN_HELP, takes="TEXT")
async def pin(given: Command, store: JobStore, contexts: ContextLoader, counter: Counter) -> None:
    if not given.argument:
        raise Refusal(words.PIN_WHAT())
    context = await contexts.load()
    entry = replace(given.entry(Kind.PIN, given.argument), speaker=context.name_of(given.sender))
    entry = await sized_pin(counter, context, entry)
    async with store.writing() as tx:
        await tx.append([entry])
        await tx.conclude(Card(text=words.PINNED(number=len(context.pins) + 1)))
