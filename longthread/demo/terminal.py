"""The chat as the terminal shows it: one line in, then the bot's messages as they stream."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import import_module

import httpx
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.panel import Panel
from rich.spinner import Spinner
from rich.text import Text

from longthread.demo import tour
from longthread.demo.models import DemoModel
from longthread.demo.session import Session

_PROMPT = "you> "
_WIDEST = 100
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # a model's text must not steer the terminal
_WELCOME = """
You are in a Matrix room with Longthread, on a private homeserver that is deleted when you leave.
{model.about}

Type {tour} to watch an old fact come back after a compaction, or just chat.

The bot offers this model twice, with small context windows that fill quickly: \
as Roomy ({model.roomy.window:,} tokens) and as Snug ({model.snug.window:,}).
  1. Ask for long answers, and see ctx rise under each. !context says why.
  2. Above {snug_share:.0%}, the conversation is too long for Snug: try !model snug, and then !yes.
  3. Past 50%, your next message sets off a compaction. Then ask about something older.

To press a button, type the command beside it. !help lists all commands. Ctrl-D or Ctrl-C leaves.
"""


def open_console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False)
    console.width = min(console.width, _WIDEST)
    return console


def chat(console: Console, session: Session, model: DemoModel) -> None:
    snug_share = model.snug.window / 2 / model.roomy.window
    console.print(_WELCOME.format(model=model, snug_share=snug_share, tour=tour.COMMAND))
    for line in filter(str.strip, _lines(console)):
        if line.strip().lower() == tour.COMMAND:
            _give_tour(console, session)
        else:
            _say(console, session, line)


def _give_tour(console: Console, session: Session) -> None:
    for number, step in enumerate(tour.STEPS, 1):
        console.print(f"\n{number}/{len(tour.STEPS)}  {step.explanation}", style="bold")
        console.print(_PROMPT + step.line)
        _say(console, session, step.line)
    console.print(f"\n{tour.ENDING}", style="bold")


def _say(console: Console, session: Session, line: str) -> None:
    try:
        messages = _stream(console, session.follow(line))
    except httpx.HTTPStatusError as refusal:
        console.print(f"The homeserver did not take that: {refusal.response.json()['error']}")
        return
    if excerpts := session.bot.take_excerpts():
        console.print(_panel(excerpts, "Recalled: the model got this with your message", "cyan"))
    console.print(*_panels(messages))


def _lines(console: Console) -> Iterator[str]:
    if sys.stdin.isatty():
        with suppress(ImportError):
            import_module("readline")  # gives `input` its editing and history
        with suppress(EOFError):
            while True:
                yield input(_PROMPT)
        console.print()
    else:
        for raw in sys.stdin.buffer:
            if line := raw.decode("utf-8-sig", errors="replace").strip():
                console.print(_PROMPT + line)
                yield line


def _stream(console: Console, states: Iterator[list[str]]) -> list[str]:
    """Shows the messages while they change, then clears them and returns their last state."""
    spinner = Spinner("dots")
    with Live(spinner, console=console, transient=True, refresh_per_second=5) as live:
        for messages in states:
            live.update(Group(*_panels(messages), spinner))
    return messages


def _panels(texts: Iterable[str]) -> list[RenderableType]:
    return [_panel(text, "Longthread", "dim") for text in texts]


def _panel(text: str, title: str, border: str) -> Panel:
    return Panel(Text(_CONTROLS.sub("", text)), title=title, title_align="left", border_style=border)
