import asyncio

import pytest

from tests.support.bot import SMALL, filler, is_summary, sqlite_only
from tests.support.endpoint import BAD_SETTING, Reply
from tests.support.waiting import until

LINE = 4096


def summaries(endpoint):
    return [request for request in endpoint.requests if is_summary(request)]


def summarise_with(endpoint, *replies):
    """The next summaries; then the usual ones again."""
    usual, waiting = endpoint.respond, list(replies)

    async def respond(request):
        return waiting.pop(0) if waiting and is_summary(request) else await usual(request)

    endpoint.respond = respond


def refusing_past(window, usual, overflows):
    """A server whose error names no figure."""

    async def respond(request):
        if request.tokens <= window:
            return await usual(request)
        overflows.append(request)
        return Reply(status=400, error="The prompt is too long.")

    return respond


async def near_the_threshold(opened, talk):
    thread = await opened(filler(850, "Oldest"))
    for _ in range(3):
        await talk(thread, filler(850))
    return thread


@sqlite_only
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (BAD_SETTING, "rejected the request"),
        (Reply(" \n"), "came back empty"),
        (Reply("They ta", finish="length"), "cut off"),
        (Reply(filler(400)), "not shorter"),
    ],
)
async def test_a_failed_summary_leaves_the_history_whole(start, chat, endpoint, opened, talk, reply, cause):
    await start()
    thread = await opened(filler(300, "Oldest"))
    await talk(thread, "Fine")
    summarise_with(endpoint, reply)

    card = await chat.ask(thread, "!compact the budget", "Compaction failed", cause)
    assert card.buttons == ("Retry compaction", "New conversation")
    await chat.ask(thread, "!summary", "There is no summary")
    await chat.press(card, "Retry compaction")
    await chat.sees(thread, "Conversation checkpoint")
    assert "Oldest" in summaries(endpoint)[-1].text
    assert "keep this: the budget" in summaries(endpoint)[-1].last


async def test_one_message_goes_from_compacting_to_the_checkpoint(start, chat, endpoint, opened, talk):
    await start()
    thread = await opened(filler(12_800, "See INC-4821 and v2.3.1"))
    await chat.ask(thread, "!compact", "nothing new")
    await talk(thread, "The last turn")
    summarise_with(endpoint, Reply(["Ann uses v2.3.1 ", "and v9.9.9."], hold=(hold := asyncio.Event())))

    compacting = await chat.ask(thread, "!compact", "Compacting")
    hold.set()
    card = await chat.sees(thread, "Conversation checkpoint", "10% → 0%", "Exact strings put back")
    assert (card.id, card.buttons) == (compacting.id, ("View summary", "Restore"))
    await chat.ask(thread, "!summary", "v2.3.1 and v9.9.9 [unverified].", "INC-4821")
    await chat.ask(thread, "!compact", "nothing new")
    assert len(summaries(endpoint)) == 1
    assert (await talk(thread, "Next")).texts[1].endswith("[End]\n\nAnn: The last turn")


async def test_stop_ends_a_compaction(start, chat, endpoint, opened, talk):
    await start()
    thread = await opened(filler(300))
    await talk(thread, "Fine")
    summarise_with(endpoint, Reply(["They ", "talked."], hold=asyncio.Event()))
    compacting = await chat.ask(thread, "!compact", "Compacting")
    await until(lambda: summaries(endpoint))
    await chat.say(thread, "!stop")
    assert (await chat.sees(thread, "Stopped.")).id == compacting.id
    await until(lambda: summaries(endpoint)[0].closed)


async def test_the_draft_is_written_ahead_and_survives_a_restart(start, chat, endpoint, opened, talk):
    bot = await start(SMALL)
    thread = await near_the_threshold(opened, talk)
    await bot.settled()
    (draft,) = summaries(endpoint)
    assert draft.messages[:-1] == endpoint.requests[-2].messages[: len(draft.messages) - 1]

    typo = await chat.say(thread, filler(250, "tpyo"))
    await chat.sees(thread, "⚠️")
    await chat.edit(typo, filler(250, "typo"))  # which the draft does not cover
    assert "Oldest" in endpoint.requests[-1].text
    warned = chat.shown(thread)[-1]
    assert "⚠️" in warned.text
    assert warned.buttons == ("Compact context", "New conversation")
    await bot.settled()
    await bot.restart()
    request = await talk(thread, filler(500))

    assert "They talked." in request.texts[1]
    assert LINE * 0.2 < request.tokens < LINE * 0.6
    await chat.sees(thread, "Conversation checkpoint")
    await bot.settled()
    assert summaries(endpoint) == [draft]


async def test_only_the_turn_that_crosses_the_threshold_waits_for_the_draft(
    start, chat, endpoint, opened, talk
):
    await start(SMALL)
    summarise_with(endpoint, Reply(["The slow ", "draft."], hold=(hold := asyncio.Event())))
    thread = await near_the_threshold(opened, talk)
    await until(lambda: summaries(endpoint))
    await talk(thread, "Not over it yet")

    await chat.ask(thread, filler(800), "Compacting")
    hold.set()
    await until(lambda: "The slow draft." in endpoint.requests[-1].text)
    assert len(summaries(endpoint)) == 1


@sqlite_only
@pytest.mark.parametrize("deleted", ["question", "oldest"])
async def test_a_compaction_that_a_deletion_has_made_needless_leaves_no_progress_bar(
    start, chat, endpoint, opened, talk, deleted
):
    bot = await start(SMALL)
    summarise_with(endpoint, Reply(["The slow ", "draft."], hold=asyncio.Event()))
    thread = await near_the_threshold(opened, talk)
    await until(lambda: summaries(endpoint))
    question = await chat.say(thread, filler(800))
    bar = await chat.sees(thread, "Compacting")
    await bot.stores("SELECT id FROM inbox WHERE CAST(posted AS text) LIKE :id", id=f"%{bar.id}%")

    await chat.delete(question if deleted == "question" else thread)
    await bot.settled()
    assert (await chat.sees(thread, "This step was interrupted.")).id == bar.id
    assert ("Stopped." if deleted == "question" else "Answer") in chat.shown(thread)[-1].text


@pytest.mark.parametrize("change", ["!new", "!model twin", "edit", "delete"])
@pytest.mark.parametrize("finished", [True, False])
async def test_a_stale_draft_is_never_used(start, chat, endpoint, opened, talk, change, finished):
    bot = await start({**SMALL, "Twin": SMALL["Small"]})
    summarise_with(endpoint, Reply(["The stale ", "draft."], hold=(hold := asyncio.Event())))
    thread = await near_the_threshold(opened, talk)
    await until(lambda: summaries(endpoint))
    if finished:
        hold.set()
        await bot.settled()

    if change.startswith("!"):
        await chat.say(thread, change)
    else:
        await (chat.edit(thread, filler(850, "Edited")) if change == "edit" else chat.delete(thread))
    await talk(thread, "Go on")
    hold.set()
    await bot.settled()
    for _ in range(2):
        await talk(thread, filler(2100))

    await chat.sees(thread, "Conversation checkpoint")
    assert not any("stale" in request.text for request in endpoint.requests)


async def test_restore_discards_the_draft(start, chat, endpoint, opened, talk):
    bot = await start(SMALL)
    thread = await opened(filler(300, "Restored"))
    await talk(thread, "Fine")
    await chat.ask(thread, "!compact", "Conversation checkpoint")
    summarise_with(endpoint, "The stale draft.")
    for _ in range(4):
        await talk(thread, filler(850))
    await bot.settled()
    assert len(summaries(endpoint)) == 2

    await chat.ask(thread, "!restore", "Restored")
    await talk(thread, filler(1000))
    assert "They talked." in (await talk(thread, filler(3000))).text
    assert "Restored" in summaries(endpoint)[2].text


async def test_a_thread_that_it_only_listens_to_is_kept_under_the_threshold(
    start, chat, endpoint, opened, talk
):
    bot = await start(SMALL)
    thread = await opened()
    summarise_with(endpoint, Reply(""))
    for _ in range(16):
        await chat.say(thread, filler(500), by="bob")
        await bot.settled()
    written = len(summaries(endpoint))
    assert (await talk(thread, "So?", mention=True)).tokens < LINE
    assert 1 < written < 5


async def test_after_a_failure_it_answers_while_the_request_fits(start, chat, endpoint, opened, talk):
    await start(SMALL)
    thread = await opened(filler(2500, "Oldest"))
    summarise_with(endpoint, *[Reply("")] * 2)

    assert "Oldest" in (await talk(thread, filler(2000))).text
    await chat.sees(thread, "Compaction failed", "still fits")
    assert (await talk(thread, filler(500))).tokens > LINE
    assert len(summaries(endpoint)) == 1

    card = await chat.ask(thread, filler(3000, "Waiting"), "Compaction failed", "no longer fits")
    await chat.press(card, "Retry compaction")
    await until(lambda: "Waiting" in endpoint.requests[-1].last)
    assert endpoint.requests[-1].tokens <= LINE
    assert endpoint.refusals == []


async def test_finished_pieces_are_not_done_again(start, chat, endpoint, opened, talk):
    await start(summary_model="Small")
    thread = await opened(filler(4000, "Part0"))
    for part in range(1, 4):
        await talk(thread, filler(4000 if part < 3 else 15_000, f"Part{part}"))
    await talk(thread, "Fine")
    summarise_with(endpoint, "First piece.", BAD_SETTING)

    await chat.press(await chat.ask(thread, "!compact", "Compaction failed"), "Retry compaction")
    await chat.sees(thread, "Conversation checkpoint")

    assert {request.model for request in summaries(endpoint)} == {"small"}
    assert sum("Ann: Part0 and" in request.text for request in summaries(endpoint)) == 1
    assert "First piece." in summaries(endpoint)[2].text
    assert sum(request.text.count("and the ") for request in summaries(endpoint)[2:]) > 11_400
    assert endpoint.refusals == []


async def test_after_a_failed_compression_the_old_model_stays(start, chat, endpoint, opened, talk):
    await start()
    thread = await opened(filler(6000))
    summarise_with(endpoint, *[Reply(filler(1000))] * 2)
    await chat.ask(thread, "!model small", "will overflow")
    await chat.ask(thread, "!yes", "too long", "still Large")
    assert (await talk(thread, "Hi")).model == "large"


async def test_a_summary_too_large_for_the_new_model_is_summarised_again(start, chat, endpoint, opened, talk):
    await start()
    thread = await opened(filler(9000))
    await talk(thread, "Fine")
    summarise_with(endpoint, filler(5000))
    await chat.ask(thread, "!compact", "Conversation checkpoint")
    await chat.ask(thread, "!model small", "will overflow")
    await chat.ask(thread, "!yes", "Switched to Small")
    assert (await talk(thread, "Hi")).tokens < 500


@pytest.mark.parametrize("error", [None, "The prompt is too long."])
async def test_an_overflow_gets_one_compaction_and_one_retry(start, chat, endpoint, opened, talk, error):
    """The config claims twice the server's real window."""
    await start({"Small": {"id": "small", "context_window": 40_000}})
    thread = await opened(filler(3000))
    await talk(thread, filler(3000))
    if error:
        endpoint.windows["small"] = 40_000
        endpoint.script(Reply(status=400, error=error))

    assert "They talked." in (await talk(thread, filler(1000 if error else 3000))).text
    assert [is_summary(request) for request in endpoint.requests[2:]] == [False, True, False]
    if error:
        endpoint.respond = refusing_past(8192, endpoint.respond, overflows := [])
    for _ in range(10):
        await talk(thread, filler(2000))
    assert len(overflows if error else endpoint.refusals) == 1


async def test_a_second_overflow_is_recovered_from(start, chat, endpoint, opened, talk):
    await start()
    thread = await opened(filler(500))
    overflow = Reply(status=400, error="The prompt is too long.")
    endpoint.script(overflow, "They talked.", overflow)
    assert (await talk(thread, "More")).last.endswith("Ann: More")
    await chat.sees(thread, "refused the conversation", "too long")


async def test_restore_says_which_model_it_would_fit(start, chat, opened, talk):
    await start()
    thread = await opened(filler(9000))
    await chat.ask(thread, "!model small", "will overflow")
    await chat.ask(thread, "!yes", "Switched to Small")
    await chat.ask(thread, "!restore", "Small takes at most 7,373", "It would fit: Large")
