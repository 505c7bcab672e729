"""A file and its mention as two events at the top of a room, through the whole service."""

import asyncio
import json

from tests.support.bot import InProcess, write_config
from tests.support.documents import image


async def test_a_file_before_or_after_its_mention_gets_one_answer(
    encrypted_matrix_chat, endpoint, tmp_path, monkeypatch
):
    for limit in ("bot.domain.captions.SECONDS_APART", "bot.domain.captions._FILE_SECONDS"):
        monkeypatch.setattr(limit, 120)  # which a busy machine keeps to as well
    chat, file_is_stored = encrypted_matrix_chat, asyncio.Event()

    async def respond(request):
        await file_is_stored.wait()
        return "Seen."

    endpoint.respond = respond
    models = {"Large": {"id": "large", "context_window": 128_000, "multimodal": True}}
    async with InProcess(write_config(tmp_path, chat.config, endpoint, models)) as bot:
        await chat.welcome()
        file_is_stored.set()
        file = await chat.say(None, "", file=("a.png", "image/png", image()))
        thread = await chat.start("What is this?")
        await chat.sees(thread, "Seen.")
        await bot.settled()
        (request,) = endpoint.requests
        assert request.text.count("What is this?") == 1
        assert "data:image/" in json.dumps(request.body)
        assert len(chat.shown(thread)) == 1

        await chat.delete(file)
        await chat.ask(thread, "And now?", "Seen.")
        assert "data:image/" not in json.dumps(endpoint.requests[-1].body)

        file_is_stored.clear()
        thread = await chat.start("And this?")
        await chat.say(None, "", file=("b.txt", "text/plain", b"a shopping list"))
        await chat.ask(thread, "!help", "!model")
        file_is_stored.set()
        await chat.sees(thread, "Seen.")
        await bot.settled()
        assert "a shopping list" in endpoint.requests[-1].text
        assert sum("Seen." in shown.text for shown in chat.shown(thread)) == 1
