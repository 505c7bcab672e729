"""!pins: list the pins."""

from collections.abc import Sequence

from bot.commands.registry import command
from bot.domain.cards import Card, Row
from bot.domain.conversation import Entry
from bot.domain.tasks import Lane
from bot.jobs.context_loader import ContextLoader
from bot.wording import pins as words


@command("pins", Lane.QUICK, words.PINS_HELP)
async def pins(contexts: ContextLoader) -> Card:
    return list_pins((await contexts.load()).pins)


def list_pins(pinned: Sequence[Entry], preface: str = "") -> Card:
    if not pinned:
        return Card(text=words.NO_PINS())
    rows = tuple(Row(f"{place}. {entry.speaker}", entry.text) for place, entry in enumerate(pinned, 1))
    return Card(title=words.PINS(), text=preface, rows=rows, quotes=True)
