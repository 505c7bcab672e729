from itertools import pairwise

import pytest

from tests.support.bot import SMALL, filler, is_summary, slow_on_postgresql

RECALLED = "\n\n[Excerpts from earlier"
FIRST = "The outage is tracked as INC-4821, and the mascot is a heron."


def without_recall(request):
    *earlier, last = request.messages
    return [*earlier, last | {"content": last["content"].partition(RECALLED)[0]}]


@pytest.fixture
def checkpoints(chat):
    return lambda thread: sum("Conversation checkpoint" in shown.text for shown in chat.shown(thread))


@pytest.fixture
async def long_thread(start, chat, endpoint, opened, talk, checkpoints):
    """Ten compactions in."""

    async def respond(request):
        return "They talked." if is_summary(request) else "Noted."

    endpoint.respond = respond
    bot = await start(SMALL)
    thread, turn = await opened(FIRST), 0
    await chat.ask(thread, "!pin Always answer in haiku.", "Pinned")
    while checkpoints(thread) < 10:
        await talk(thread, filler(700, f"Now for build b{(turn := turn + 1):04}"))
        await bot.settled()
    return thread


async def test_nothing_is_lost_and_the_cache_holds(long_thread, endpoint, talk):
    request = await talk(long_thread, "What was the outage's ticket?")
    assert "Always answer in haiku." in request.texts[1]
    assert f"Ann: {FIRST}" in request.last

    asked = [request for request in endpoint.requests[1:] if not is_summary(request)]
    assert sum(RECALLED in request.last for request in asked) > 30
    breaks = [
        after.messages[: len(before.messages)] != without_recall(before) for before, after in pairwise(asked)
    ]
    assert sum(breaks) == 10
    assert not any(first and second for first, second in pairwise(breaks))


@slow_on_postgresql
async def test_restore_gives_back_the_request_that_it_would_have_been(long_thread, chat, talk, checkpoints):
    question = "Which bird is the mascot?"

    def check_continues(before, after, *added):
        kept = without_recall(before)
        assert after.body | {"messages": after.messages[: len(kept)]} == before.body | {"messages": kept}
        assert after.texts[len(kept) :] == [each for text in added for each in ("Noted.", text)]

    before = await talk(long_thread, question)
    assert "heron" in before.last
    await chat.ask(long_thread, "!compact", "Conversation checkpoint")
    await chat.ask(long_thread, "!restore", "Restored")
    after = await talk(long_thread, question)
    check_continues(before, after, before.last)

    await chat.ask(long_thread, "!compact", "Conversation checkpoint")
    await talk(long_thread, filler(1500))
    before = await talk(long_thread, question)
    await talk(long_thread, crossing := filler(2500))
    await chat.ask(long_thread, "!restore", "Restored")
    after = await talk(long_thread, question)
    assert checkpoints(long_thread) == 13
    check_continues(before, after, f"Ann: {crossing}", before.last)
    assert after.tokens > 4096


async def test_a_correction_outlasts_compaction_and_a_follow_up(start, chat, endpoint, opened, talk):
    async def respond(request):
        return "The review is in the annex." if is_summary(request) else "Noted."

    endpoint.respond = respond
    await start(SMALL)
    thread = await opened("The review is in room B-204.")
    for text in (FIRST, filler(300), filler(300), "Scratch that, we moved to the annex.", filler(1500)):
        await talk(thread, text)
    await chat.ask(thread, "!compact", "Conversation checkpoint")
    for question in ("Where is the review?", "And who booked it?"):
        request = await talk(thread, question)
        above, _, recalled = request.text.partition(RECALLED)
        assert "INC-4821" in above
        assert "B-204" not in above
        assert recalled.index("later one stands") < recalled.index("B-204") < recalled.index("Scratch that")
