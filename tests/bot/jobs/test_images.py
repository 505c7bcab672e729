import pytest

from adapters.files import worker
from storage.queries import entries
from tests.support import documents
from tests.support.bot import MODELS

EYE = {"Eye": {"id": "large", "context_window": 128_000, "multimodal": True}}


@pytest.fixture
def loaded(monkeypatch):
    """The size of each image that is read from the database."""
    sizes, image = [], entries.Image

    def noting(media_type, data, seq):
        sizes.extend([len(data)] if data else [])
        return image(media_type, data, seq)

    monkeypatch.setattr(entries, "Image", noting)
    return sizes


async def test_an_images_bytes_are_loaded_only_to_be_sent(start, chat, opened, talk, loaded):
    bot = await start(EYE | MODELS)
    thread, picture = await opened(), documents.image()
    first = await talk(thread, "What is this?", file=("cat.png", "image/png", picture))
    await chat.say(thread, "Only overheard", by="bob")
    await chat.ask(thread, "!context", "Eye")
    await chat.ask(thread, "!model large", "Switched")
    await talk(thread, "And without eyes?", mention=True)
    await chat.ask(thread, "!model eye", "Switched")
    await bot.settled()
    assert loaded == []

    again = await talk(thread, "And now?", mention=True)
    assert loaded == [len(picture)]
    assert again.messages[: len(first.messages)] == first.messages


async def test_many_unseen_images_are_not_taken_for_silent_cutting(start, chat, opened, talk, monkeypatch):
    async def read_here(request, data):  # seventy processes would take long
        return worker.read(request, data)

    monkeypatch.setattr("adapters.files.reader._run", read_here)
    bot = await start()
    thread = await opened()
    await chat.say(thread, "Bob is here, so the rest is overheard", by="bob")
    for number in range(70):
        file = (f"Screenshot of the dashboard {number}.png", "image/png", documents.image())
        await chat.say(thread, "", by="bob", file=file)
    await bot.settled()

    assert (await talk(thread, "How many?", mention=True)).text.count("which you cannot see") == 70
    await bot.settled()
    assert await bot.sql("SELECT id FROM conversations WHERE warned_of_cutting") == []
