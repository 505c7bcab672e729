"""!unpin: remove a pin, by its number."""

from bot.commands.parsing import by_number
from bot.commands.pins import list_pins
from bot.commands.registry import command
from bot.domain.cards import Card
from bot.domain.tasks import Lane
from bot.domain.text import one_line
from bot.jobs.context_loader import ContextLoader
from bot.jobs.store import JobStore
from bot.wording import pins as words


@command("unpin", Lane.TURN, words.UNPIN_HELP, takes="N")
async def unpin(number: str, store: JobStore, contexts: ContextLoader) -> Card | None:
    pinned = (await contexts.load()).pins
    if (entry := by_number(pinned, number)) is None:
        return list_pins(
            pinned, words.NO_SUCH_PIN(number=one_line(number, 20)) if number else words.UNPIN_WHICH()
        )
    async with store.writing() as tx:
        await tx.withdraw([entry.seq])
        await tx.conclude(Card(text=words.UNPINNED(text=one_line(entry.text, 200)), quotes=True))
    return None
