"""!help: list the commands, in groups, so that the list fits on a phone."""

from bot.commands.registry import REGISTRY, command
from bot.domain.cards import Card, Row
from bot.domain.events import Person
from bot.domain.tasks import Lane
from bot.domain.text import plain
from bot.rules.description import describe
from bot.rules.policy import Policy
from bot.wording import commands as words


@command("help", Lane.QUICK, words.HELP_HELP, takes="[COMMAND|all]")
async def show_help(topic: str, asker: Person, policy: Policy) -> Card:
    groups = {
        title(): allowed
        for title, names in words.GROUPS
        if (allowed := [name for name in names.split() if asker.admin or not REGISTRY[name].admin])
    }
    topic = plain(topic).lstrip("!/")
    topic = words.CHINESE_NAMES.get(topic, topic)
    explained = [
        name for title, names in groups.items() if topic in ("all", plain(title), *names) for name in names
    ]
    if explained:
        rows = tuple(Row(_usage(name), says()) for name in explained if (says := REGISTRY[name].help))
        return Card(title=words.COMMANDS(), rows=rows, note=words.PREFIXES())
    # Without their arguments, a group takes about one line of a phone.
    rows = tuple(Row(title, " ".join(f"!{name}" for name in names)) for title, names in groups.items())
    note = "\n".join(filter(None, (words.MORE_HELP(), describe(policy))))
    return Card(title=words.COMMANDS(), rows=rows, note=note)


def _usage(name: str) -> str:
    return f"!{name} {REGISTRY[name].takes}".strip()
