import asyncio

import pytest

from tests.support import documents
from tests.support.bot import SMALL, filler, sqlite_only
from tests.support.endpoint import Reply
from tests.support.waiting import until

NOTES = ("notes.txt", "text/plain", b"\xef\xbb\xbfThe launch is in Oslo.\r\n")


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """A busy machine may take more than the usual few seconds from a file to its caption."""
    monkeypatch.setattr("bot.domain.captions.SECONDS_APART", 60)


async def test_only_a_multimodal_model_gets_an_image(start, chat, endpoint, opened, talk):
    await start({**SMALL, "Eye": {"id": "large", "context_window": 128_000, "multimodal": True}})
    endpoint.without_images = {"small"}
    thread = await opened()

    request = await talk(thread, "What is this?", file=("cat.png", "image/png", documents.image()))
    assert "cat.png, which you cannot see" in request.last
    await chat.sees(thread, "Small cannot see images", "Eye")

    await chat.ask(thread, "!model eye", "Switched")
    assert "data:image/png" in str((await talk(thread, "!retry")).body)


@sqlite_only
@pytest.mark.parametrize("file_first", [True, False])
async def test_a_file_and_its_caption_get_one_answer(start, chat, endpoint, opened, file_first):
    bot = await start()
    thread = await opened()
    if file_first:
        await chat.say(thread, "", file=NOTES)
        await chat.say(thread, "Where is it?")
    else:
        endpoint.script(Reply(["Which ", "file?"], hold=(hold := asyncio.Event())))
        await chat.say(thread, "Where is it?")
        await chat.say(thread, "", file=NOTES)
        await until(lambda: len(endpoint.requests) == 2)
        hold.set()
    await bot.settled()

    assert len(chat.shown(thread)) == 2
    assert "Where is it?" in endpoint.requests[-1].last
    assert "The launch is in Oslo.\n" in endpoint.requests[-1].last


@sqlite_only
async def test_a_file_whose_caption_never_comes_is_answered(start, opened, talk, monkeypatch):
    monkeypatch.setattr("bot.domain.captions.SECONDS_APART", 0.1)
    await start()
    assert "The launch is in Oslo." in (await talk(await opened(), "", file=NOTES)).last


@sqlite_only
async def test_a_late_file_does_not_take_the_size_of_the_answer_that_it_discards(
    start, chat, endpoint, opened
):
    bot = await start(SMALL)
    thread = await opened()
    endpoint.script(Reply(filler(2000), hold=(hold := asyncio.Event())), Reply("Seen.", usage=False))
    await chat.say(thread, "Where is it?")
    await chat.say(thread, "", file=("a.txt", "text/plain", filler(800).encode()))
    await until(lambda: len(endpoint.requests) == 2)
    hold.set()
    await bot.settled()

    card = await chat.ask(thread, "!context", "Context ")
    assert int(card.text.split()[1].replace(",", "")) == pytest.approx(endpoint.requests[-1].tokens, rel=0.2)


@sqlite_only
async def test_a_file_that_cannot_be_read_is_named_and_the_thread_goes_on(
    start, chat, endpoint, opened, talk
):
    await start(limits={"file_bytes": 100_000})
    thread = await opened()
    await chat.ask(thread, "Sum up", "scan", file=("a.pdf", "application/pdf", documents.scanned_pdf()))
    await chat.ask(thread, "Sum up", "limit of 100,000 bytes", file=("b.txt", "text/plain", b"x" * 100_001))
    await talk(thread, "Never mind")
    assert len(endpoint.requests) == 2


@sqlite_only
async def test_the_model_gets_every_slice_and_the_sender_hears_of_what_was_not_read(
    start, chat, opened, talk
):
    await start({"Eye": {"id": "large", "context_window": 128_000, "multimodal": True}})
    thread = await opened()
    request = await talk(thread, "Read it", file=("page.png", "image/png", documents.image(300, 4000)))
    assert str(request.body).count("data:image/png") == 3
    assert "page.png, slice 3 of 3" in str(request.body)

    logs = documents.zipped({"a.log": b"disk \xff full"})
    request = await talk(thread, "Why?", file=("logs.zip", "application/zip", logs))
    assert "disk \ufffd full" in request.last
    await chat.sees(thread, "logs.zip/a.log", "the first in line 1")


@sqlite_only
async def test_a_small_window_gets_the_top_slices_and_everyone_is_told(start, chat, opened, talk):
    await start({"Eye": SMALL["Small"] | {"multimodal": True}})
    thread = await opened()
    request = await talk(thread, "Read it", file=("page.png", "image/png", documents.image(700, 7000)))
    assert len(request.image_sizes) == 2
    assert "top 2 of 5 slices" in request.last
    await chat.sees(thread, "page.png", "top 2 of 5 slices")
