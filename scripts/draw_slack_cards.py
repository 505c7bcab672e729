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
MODELS = {
    "Deep Model": {"id": "deep", "context_window": 128_000, "effort": "high"},
    "Long Model": {"id": "long", "context_window": 1_000_000},
    "Fast Model": {"id": "fast", "context_window": 64_000},
}
QUESTION = "So how do we roll back if the migration fails?"
ANSWER = """Two steps, as we settled on **Tuesday**:

1. Stop the writers, so that `orders_v2` takes no new rows.
2. Roll the release back:

```sh
helm rollback shop 41 --wait
```"""
SUMMARY = "Ann is moving the shop's orders to a new table. " * 90


async def respond(request):
    if is_summary(request):
        return Reply(SUMMARY)
    text = ANSWER if QUESTION in request.last else filler(700)
    return Reply([text[:20], text[20:]], pause=1)


async def converse(chat):
    """Columns of messages, each as it looked when it was new."""

    async def exchange(text, *parts):
        shown = await chat.ask(thread, text, *parts)
        return [{"name": "Ann", "blocks": [rich_text([run(text)])]}, drawn(shown)]

    def drawn(shown):
        return {"name": "Longthread", "blocks": chat.slack.messages[chat.channel, shown.id].blocks}

    thread = await chat.start("Help me plan the migration.")
    await chat.sees(thread, "ctx")
    for _ in range(8):
        await chat.ask(thread, filler(6_500), "ctx")
    first = await exchange(QUESTION, "ctx") + await exchange("!context", "Context")
    second = await exchange("!model", "will overflow") + await exchange("!model fast", "Fast Model")
    await chat.press(chat.shown(thread)[-1], "Compress and switch")
    return [first, [*second, drawn(await chat.sees(thread, "Conversation checkpoint"))]]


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
    page.write_bytes(
        subprocess.check_output(["node", script], input=json.dumps(columns).encode(), cwd=folder)
    )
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
