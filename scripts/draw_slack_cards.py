"""Draws docs/images/slack-cards.png: the real process, a scripted model, and a look-alike of Slack.

Run `.venv/bin/python -m scripts.draw_slack_cards`. It needs npm, Chromium and the Lato font.
"""

import asyncio
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from PIL import Image, ImageChops

from adapters.slack.blocks import rich_text, run
from tests.support.bot import Process, filler, is_summary, write_config
from tests.support.endpoint import Endpoint, Reply
from tests.support.slack.chat import SlackChat
from tests.support.slack.workspace import Slack

SCRIPTS = Path(__file__).parent
PICTURE = SCRIPTS.parent / "docs/images/slack-cards.png"
PACKAGES = ("slack-blocks-to-jsx@1.1.1", "react@18", "react-dom@18")
CAPTION = "A drawing made from the bot's real Slack blocks, with a scripted model. It is not Slack itself."
MODELS = {
    "Deep Model": {
        "id": "deep",
        "context_window": 128_000,
        "prices": {"input": 1.25, "output": 10, "cached": 0.125},
    },
    "Fast Model": {
        "id": "fast",
        "context_window": 64_000,
        "prices": {"input": 0.25, "output": 2, "cached": 0.025},
    },
}
FACT = "Finance needs the old table until the March audit."
OPENING = f"We move orders to a new table on Friday. {FACT} What is the safest order of steps?"
PLAN = """1. Write to both `orders` and `orders_v2`.
2. Copy the old rows over, in batches.
3. Switch reads, and watch the error rate."""
FOLLOW_UP = "And how do we roll back?"
ROLLBACK = """Both tables are current, so the last release still works:

```sh
helm rollback shop 41 --wait
```"""
LATE_QUESTION = "Can I drop the old table now?"
LATE_ANSWER = "Not yet. Ann said at the start that **Finance needs it until the March audit**."
SUMMARY = "Ann and Bob are moving the shop's orders to a new table. " * 90


async def respond(request):
    if is_summary(request):
        return Reply(SUMMARY)
    if LATE_QUESTION in request.last:
        text = LATE_ANSWER if FACT in request.last else "I do not know."
    else:
        text = PLAN if OPENING in request.last else ROLLBACK if FOLLOW_UP in request.last else filler(700)
    return Reply([text[:20], text[20:]], pause=0.5)


async def converse(chat):
    """Columns of messages, each as it looked when it was new."""

    def said(by, text):
        return {"name": by.title(), "blocks": [rich_text([run(text)])]}

    def drawn(shown):
        return {"name": "Longthread", "blocks": chat.slack.messages[chat.channel, shown.id].blocks}

    async def exchange(by, text, *parts):
        mention = not text.startswith("!")
        shown = await chat.ask(thread, text, *parts, by=by, mention=mention)
        return [said(by, f"@Longthread {text}" if mention else text), drawn(shown)]

    thread = await chat.start(OPENING)
    first = [said("ann", f"@Longthread {OPENING}"), drawn(await chat.sees(thread, "ctx"))]
    first += await exchange("bob", FOLLOW_UP, "ctx")
    first += await exchange("ann", "!schedule every weekday 9:00: What is still open?", "9:00")

    for _ in range(15):  # enough to fill the window
        await chat.ask(thread, filler(6_800), "ctx", mention=True)
    second = [drawn(await chat.sees(thread, "Conversation checkpoint"))]
    second += await exchange("bob", LATE_QUESTION, "March audit", "ctx")
    second += await exchange("ann", "!model", "Fast Model")
    return [
        {"title": "A team works in a thread", "messages": first},
        {"title": "100,000 tokens later, in the same thread", "messages": second},
    ]


async def collect(folder):
    windows = {model["id"]: model["context_window"] for model in MODELS.values()}
    async with Slack() as slack, Endpoint(windows) as endpoint:
        endpoint.respond, chat = respond, SlackChat(slack)
        async with Process(write_config(folder, chat.config, endpoint, MODELS)):
            return await converse(chat)


def draw(columns, folder):
    subprocess.run(["npm", "install", "--silent", "--prefix", folder, *PACKAGES], check=True)
    script = shutil.copy(SCRIPTS / "slack-cards.mjs", folder)
    page, shot = folder / "cards.html", folder / "cards.png"
    content = json.dumps({"columns": columns, "caption": CAPTION}).encode()
    page.write_bytes(subprocess.check_output(["node", script], input=content, cwd=folder))
    quiet = ["--no-first-run", "--disable-background-networking", "--disable-component-update"]
    sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []  # Chromium does not start as root with it
    size = ["--window-size=1240,1400", "--force-device-scale-factor=1.5", "--hide-scrollbars"]
    files = [f"--user-data-dir={folder / 'profile'}", f"--screenshot={shot}", page.as_uri()]
    subprocess.run(
        ["chromium", "--headless", *quiet, *sandbox, *size, *files], check=True, capture_output=True
    )
    image = Image.open(shot).convert("RGB")
    _, margin, _, bottom = ImageChops.invert(image).getbbox()
    PICTURE.parent.mkdir(exist_ok=True)
    image.crop((0, 0, image.width, bottom + margin)).save(PICTURE, optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        draw(asyncio.run(collect(Path(name))), Path(name))
    print(PICTURE)
