"""!help: list the commands."""

from bot.commands.registry import REGISTRY, command
from bot.domain.cards import Card, Row
from bot.domain.events import Person
from bot.domain.tasks import Lane
from bot.rules.description import describe
from bot.rules.policy import Policy
from bot.wording import commands as words


@command("help", Lane.QUICK, words.HELP_HELP)
async def show_help(asker: Person, policy: Policy) -> Card:
    rows = tuple(
        Row(f"!{name} {definition.takes}".strip(), definition.help())
        for name, definition in sorted(REGISTRY.items())
        if definition.help and (asker.admin or not definition.admin)
    )
    return Card(
        title=words.COMMANDS(), rows=rows, note="\n".join(filter(None, (words.PREFIXES(), describe(policy))))
    )
