"""The private menus that stand in for slash commands, which Slack does not deliver from a thread."""

from collections.abc import Sequence

from adapters.slack.api import Json
from adapters.slack.blocks import button, plain_text, rich_text, run
from adapters.slack.markup import escaped
from bot.domain.text import one_line
from bot.ports.platform import KnownThread
from bot.wording import slack as wording

CHOICE = "choice"  # starts the action id in the thread chooser
CONTROL = "control"  # and among a conversation's controls

_CONTROLS = {
    "/model": wording.MODEL,
    "/effort": wording.EFFORT,
    "/context": wording.CONTEXT,
    "/usage": wording.USAGE,
    "/compact": wording.COMPACT,
    "/new": wording.NEW,
}
_LONGEST_VALUE = 2_000


def notice(text: str, link: str = "") -> Json:
    runs = [run(f"{text} "), run(wording.OPEN_THREAD(), link=link)] if link else [run(text)]
    return {"text": escaped(text), "blocks": [rich_text(runs)]}


def chooser(command: str, request_id: str, threads: Sequence[KnownThread], top_level: str) -> Json:
    """All that a click needs is in its button, so that any replica can take it.

    `top_level` labels the choice of no thread, if that is offered.
    """
    choices = [(thread.opening.strip() or wording.UNTITLED(), thread.place.thread) for thread in threads]
    if top_level:
        choices.append((top_level, ""))
    if not choices:
        return notice(wording.NO_THREADS())
    question = wording.WHICH_THREAD(command=one_line(command, 60))
    blocks = [rich_text([run(question, bold=True)])]
    for label, thread in choices:
        choose = button(wording.CHOOSE(), CHOICE, {"command": command, "thread": thread, "id": request_id})
        if len(choose["value"]) > _LONGEST_VALUE:
            return notice(wording.TOO_LONG_TO_CHOOSE())
        if threads and not thread:
            blocks.append({"type": "divider"})
        blocks.append({"type": "section", "text": plain_text(label, 120), "accessory": choose})
    return {"text": escaped(question), "blocks": blocks}


def controls(thread: str) -> Json:
    buttons = [
        button(label(), f"{CONTROL}:{command}", {"command": command, "thread": thread})
        for command, label in _CONTROLS.items()
    ]
    title = rich_text([run(wording.CONTROLS(), bold=True)])
    return {"text": wording.CONTROLS(), "blocks": [title, {"type": "actions", "elements": buttons}]}
