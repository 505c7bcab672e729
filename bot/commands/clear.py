"""!clear: explain that a chat has no screen to clear."""

from bot.commands.registry import command
from bot.domain.cards import Card
from bot.domain.tasks import Lane
from bot.wording import compaction as words


@command("clear", Lane.QUICK, words.CLEAR_HELP)
async def clear() -> Card:
    return Card(text=words.NO_SCREEN())
