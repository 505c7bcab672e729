import re

import pytest

from tests.support.bot import SMALL, filler, sqlite_only
from tests.support.endpoint import Call, Reply
from tests.support.logs import log_lines, with_line

ODD = "the kettle is singing"
TOLD = "too large for"
LINES = log_lines("plain", 1000)
LARGE = {"Large": {"id": "large", "context_window": 128_000}}
WITH_TOOLS = {"Small": SMALL["Small"] | {"tools": True}}


def log(lines):
    return "app.log", "text/plain", with_line(LINES[:lines], ODD).encode()


def times_told(chat, thread):
    return sum(TOLD in shown.text for shown in chat.shown(thread))


@sqlite_only
@pytest.mark.parametrize(
    ("before", "size", "is_whole"),
    [(0, 3100, True), (0, 3500, False), (1500, 2200, False), (2900, 700, True)],
)
async def test_a_file_is_whole_if_the_request_stays_under_85_percent_or_it_is_small(
    start, chat, opened, talk, before, size, is_whole
):
    await start(SMALL)
    thread = await opened(filler(before, "Hello"))
    request = await talk(thread, "Read this", file=("a.txt", "text/plain", filler(size).encode()))
    assert (filler(size) in request.last) == is_whole
    assert request.tokens < 4096 * (0.85 if size > 1024 else 1)
    assert times_told(chat, thread) == (not is_whole)


@sqlite_only
async def test_a_folded_log_has_its_odd_line_and_recall_finds_the_rest(start, chat, opened, talk):
    await start(SMALL)
    thread = await opened()
    request = await talk(thread, "What went wrong?", file=log(1000))
    assert ODD in request.last
    assert "×1000" in request.last
    assert LINES[400] not in request.last
    assert LINES[400] in (await talk(thread, f"And {LINES[400].split()[4]}?")).last
    assert times_told(chat, thread) == 1


async def test_the_tool_comes_with_the_file_and_stays_but_what_it_read_is_deleted_with_it(
    start, chat, endpoint, opened, talk
):
    async def read(entry):
        endpoint.script(Reply(calls=[Call("read_attachment", {"entry": entry, "from_line": 401})]))
        return await talk(thread, "Read on")

    bot = await start(WITH_TOOLS)
    thread = await opened()
    assert "read_attachment" not in endpoint.requests[0].tools
    message = await chat.say(thread, "What went wrong?", file=log(1000))
    await bot.settled()
    first = endpoint.requests[-1]
    assert "read_attachment" in first.tools
    entry = int(re.search(r"as entry (\d+)", first.last)[1])
    assert f"401: {LINES[400]}" in (await read(entry)).last

    await chat.ask(thread, "!compact", "checkpoint")
    assert f"401: {LINES[400]}" in (await read(entry)).last
    assert f"The last large one was {entry}" in (await read(1)).last

    await chat.delete(message)
    request = await read(entry)
    assert "is no attachment" in request.last
    assert request.tools == first.tools
    assert not await bot.sql("SELECT seq FROM entries WHERE text LIKE '%served%' OR excerpt LIKE '%served%'")

    await chat.say(thread, "!new")
    assert "read_attachment" not in (await talk(thread, "Hello again")).tools


@sqlite_only
async def test_a_file_that_was_only_overheard_is_told_of_with_the_next_answer(start, chat, opened, talk):
    bot = await start(SMALL, reply="mention")
    thread = await opened()
    await chat.say(thread, "Look, Ann", by="bob", file=log(1000))
    await bot.settled()
    assert not times_told(chat, thread)
    assert ODD in (await talk(thread, "What went wrong?", mention=True)).last
    assert times_told(chat, thread) == 1


@sqlite_only
async def test_a_whole_file_is_folded_for_a_smaller_model(start, chat, opened, talk):
    await start(LARGE | WITH_TOOLS)
    thread = await opened()
    assert LINES[400] in (await talk(thread, "What went wrong?", file=log(500))).last
    request = await talk(thread, "!retry small")
    assert (request.model, ODD in request.text, "read_attachment" in request.tools) == ("small", True, True)
    assert times_told(chat, thread) == 1


@sqlite_only
async def test_a_whole_file_is_folded_if_the_provider_counts_far_more(start, chat, endpoint, talk):
    await start(SMALL)
    endpoint.scale = 4
    thread = await chat.say(None, "What went wrong?", mention=True, file=log(100))
    await chat.sees(thread, " · ctx ")
    assert [bool(request.refused) for request in endpoint.requests] == [True, False]
    assert ODD in endpoint.requests[-1].last
    assert times_told(chat, thread) == 1
