"""!effort: choose how hard the model thinks."""

from bot.commands.registry import command
from bot.domain.cards import Card, Row
from bot.domain.settings import EFFORTS, Settings
from bot.domain.tasks import Lane
from bot.domain.text import one_line, plain
from bot.jobs.store import JobStore
from bot.wording import buttons
from bot.wording import models as words


@command("effort", Lane.QUICK, words.EFFORT_HELP, takes="[LEVEL]")
async def effort(given: str, settings: Settings, store: JobStore) -> Card | None:
    current, level = settings.model_or_default(store.conversation.model), plain(given)
    if level in EFFORTS:
        text = words.EFFORT_SET(level=level)
        if level == "off" and "off" not in current.efforts:
            text += f" {words.MAY_STILL_REASON(model=current.title)}"
        async with store.writing() as tx:
            await tx.change(effort=level)
            await tx.conclude(Card(text=text))
        return None
    chosen = store.conversation.effort or current.effort
    return Card(
        title=words.EFFORT(),
        text=words.NO_SUCH_LEVEL(level=one_line(given, 40)) if given else "",
        rows=tuple(
            Row(each, words.HINTS[each]() + (f" · {words.CURRENT()}" if each == chosen else ""))
            for each in EFFORTS
        ),
        note="" if chosen else words.NO_EFFORT(),
        buttons=buttons.numbered("effort", EFFORTS),
    )
