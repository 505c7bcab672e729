import asyncio

import pytest

from adapters.chat.live_reply import LiveReply
from tests.support.bot import SMALL, filler, sqlite_only
from tests.support.chat import DIRECT
from tests.support.endpoint import BAD_SETTING, Reply
from tests.support.waiting import until


async def test_it_follows_one_person_and_listens_once_there_are_several(start, chat, endpoint, opened, talk):
    bot = await start()
    thread = await opened()
    await bot.settled()
    await bot.restart()
    await talk(thread, "A plain follow-up")

    await chat.say(thread, "I think it is Friday", by="bob")
    await chat.say(thread, "No, Tuesday")
    await chat.say(thread, "I am not allowed", by="eve", mention=True)
    request = await talk(thread, "Who is right?", by="bob", mention=True)

    assert request.last == "Bob: I think it is Friday\n\nAnn: No, Tuesday\n\nBob: Who is right?"
    assert len(endpoint.requests) == 3


@sqlite_only
@pytest.mark.parametrize(("reply", "answers"), [("mention", 1), ("auto", 2), ("always", 3)])
async def test_reply_says_which_follow_ups_are_answered(start, chat, endpoint, opened, reply, answers):
    bot = await start(reply=reply)
    thread = await opened()
    for person in ("ann", "bob"):
        await chat.say(thread, "And this?", by=person)
    await bot.settled()
    assert len(endpoint.requests) == answers


async def test_called_into_a_thread_it_reads_that_first(start, chat, endpoint, talk):
    await start()
    thread = await chat.say(None, "The build is red", by="bob")
    await chat.say(thread, "Since noon")
    await chat.ask(thread, "!model small", "Switched to Small")

    request = await talk(thread, "Why?", mention=True)

    assert request.last == "Bob: The build is red\n\nAnn: Since noon\n\nAnn: Why?"
    assert request.model == "small"
    chat.slack.announce(chat.slack.messages[chat.channel, thread])  # Slack sends it again
    await chat.slack.settled()
    assert (await talk(thread, "Well?", mention=True)).last == "Ann: Well?"
    await chat.sees(await chat.start("Elsewhere"), "Large ·")


async def test_a_dm_and_a_thread_are_different_conversations(start, opened, talk):
    await start()
    await opened("In the channel")
    await talk(DIRECT, "In private")
    request = await talk(DIRECT, "Again")
    assert "In private" in request.text
    assert "In the channel" not in request.text


async def test_turns_keep_their_order_while_other_threads_and_quick_commands_go_on(
    start, chat, endpoint, opened
):
    bot = await start()
    endpoint.script(Reply(["Slow ", "answer."], hold=(hold := asyncio.Event())))
    thread = await chat.start("First")
    await until(lambda: endpoint.requests)
    await chat.say(thread, "Second")

    await opened("Another thread")
    await chat.ask(thread, "!context", "/ 128,000 tokens")
    await chat.ask(thread, "!model small", "Switched to Small")
    hold.set()
    await bot.settled()

    await chat.sees(thread, "Slow answer.", "Large ·")
    assert endpoint.requests[-1].texts[1:] == ["Ann: First", "Slow answer.", "Ann: Second"]
    assert endpoint.requests[-1].model == "small"


async def test_stop_closes_the_connection_and_retry_answers_again(start, chat, endpoint, talk):
    await start()
    endpoint.script(Reply(["Half an ", "answer"], hold=asyncio.Event()))
    thread = await chat.start("Tell me")
    await chat.sees(thread, "Half an")

    await chat.say(thread, "!stop")
    stopped = await chat.sees(thread, "Half an", "Stopped.")
    await until(lambda: endpoint.requests[0].closed)
    await chat.press(stopped, "Retry")
    await chat.sees(thread, "Answer 2.")

    assert endpoint.requests[1].messages == endpoint.requests[0].messages
    assert (await talk(thread, "!retry")).messages == endpoint.requests[0].messages


async def test_stop_is_answered_while_a_finished_answer_waits_for_the_platform(
    start, chat, endpoint, opened, monkeypatch
):
    waiting, is_back = asyncio.Event(), asyncio.Event()

    async def throttled(reply, card, finish=LiveReply.finish):
        if card.markdown == "Answer 2.":
            waiting.set()
            await is_back.wait()
        return await finish(reply, card)

    monkeypatch.setattr(LiveReply, "finish", throttled)
    await start()
    thread = await opened()
    await chat.say(thread, "More")
    await until(waiting.is_set)
    await chat.ask(thread, "!stop", "Nothing is running")
    is_back.set()
    await chat.sees(thread, "Answer 2.", " · ctx ")


@sqlite_only
@pytest.mark.parametrize(
    ("fault", "tries", "sentence"),
    [
        (Reply(status=401, error="Incorrect API key: sk-12***89"), 1, "refused the API key"),
        (Reply(status=429, headers={"Retry-After": "0"}), 3, "limiting our requests"),
        (Reply(status=500, headers={"Retry-After": "0"}), 3, "reported an error"),
        (Reply(html="<h1>Sign in</h1>"), 1, "check base_url"),
        (Reply("Half", stream_error="The engine is overloaded"), 3, "The engine is overloaded"),
        (Reply("Half", cut=True), 3, "broke off"),
        (
            Reply(status=400, error="max_tokens is out of range: at most 4096"),
            1,
            "max_tokens is out of range",
        ),
        (Reply(""), 1, "returned no text"),
    ],
)
async def test_a_failure_is_a_plain_sentence_and_the_question_is_kept(
    start, chat, endpoint, opened, fault, tries, sentence
):
    await start()
    thread = await opened()
    endpoint.script(*[fault] * tries)

    failure = await chat.ask(thread, "The question", sentence)
    assert "sk-12" not in failure.text
    assert len(endpoint.requests) == 1 + tries
    await chat.press(failure, "Retry")
    await chat.sees(thread, f"Answer {2 + tries}.")
    assert endpoint.requests[-1].texts[1:] == ["Ann: Hello", "Answer 1.", "Ann: The question"]


async def test_a_retry_that_fails_keeps_the_old_answer_and_its_button_outlasts_other_talk(
    start, chat, endpoint, opened, talk
):
    await start()
    thread = await opened()
    endpoint.script(BAD_SETTING)
    failure = await chat.ask(thread, "!retry", "rejected")
    await chat.say(thread, "It broke", by="bob")
    await chat.ask(thread, "!recall answer", "Answer 1.")
    await chat.press(failure, "Retry")
    await chat.sees(thread, "Answer 3.")
    assert (await talk(thread, "Next", mention=True)).texts[1:] == [
        "Ann: Hello\n\nBob: It broke",
        "Answer 3.",
        "Ann: Next",
    ]


async def test_awkward_text_is_answered_or_refused_and_the_thread_goes_on(
    start, chat, endpoint, opened, talk
):
    await start()
    thread = await opened()
    assert "<|endoftext|>" in (await talk(thread, "<|endoftext|>")).last
    assert "a\ufffdb\ufffdc" in (await talk(thread, "a\ud800b\0c")).last
    await talk(thread, " " * 1_000_000)
    await chat.ask(thread, f"a{' ' * 1_000_000}b", "1,000,002 characters", "limit is 200,000")
    endpoint.script("Odd \ud800\0 output")
    await talk(thread, "And now?")
    await talk(thread, "Still there?")


async def test_a_message_too_large_for_the_model_stays_out(start, chat, opened, talk):
    await start(default_model="Small")
    thread = await opened()
    await chat.ask(thread, filler(5000, "Huge"), "room for only", "Split it", "Large")
    await chat.ask(thread, "!retry", "no message to answer again")
    assert "Huge" not in (await talk(thread, "Next")).text


async def test_the_footer_sums_every_call(start, chat, endpoint):
    await start({"Deep": {"id": "large", "context_window": 128_000, "effort": "high"}})

    def reported(tokens, cached):
        usage = {
            "prompt_tokens": tokens,
            "completion_tokens": 1550,
            "prompt_tokens_details": {"cached_tokens": cached},
        }
        return Reply("Yes.", usage=usage)

    endpoint.script(reported(26_000, 18_000), reported(26_700, 26_000))
    thread = await chat.start("One")
    await chat.sees(thread, "↑26.0k")
    await chat.ask(thread, "Two", "Deep · high · ↑52.7k ↓3.1k · 83.5% cached · ", " tok/s · ctx 2")


@sqlite_only
async def test_without_reported_usage_the_estimate_is_marked(start, chat, endpoint):
    await start()
    endpoint.script(Reply("Yes.", usage=False))
    answer = await chat.sees(await chat.start("One"), "↑~", "↓~1 ")
    assert "cached" not in answer.text


@sqlite_only
@pytest.mark.parametrize(
    ("reply", "counts", "total"),
    [
        ({}, {"completion_tokens": 700}, 800),
        ({"reasoning": "Hm."}, {"completion_tokens": 700}, 500),
        ({}, {"completion_tokens": 700, "completion_tokens_details": {"reasoning_tokens": 300}}, 500),
        ({}, {"completion_tokens": 400, "total_tokens": 800}, 500),
        ({}, {"completion_tokens": 7000}, 500),
        ({}, {"completion_tokens": 0}, 500),
    ],
)
async def test_an_answer_has_its_reported_size_unless_that_includes_reasoning(
    start, chat, endpoint, opened, reply, counts, total
):
    await start()
    endpoint.script(Reply(filler(400), usage={"prompt_tokens": 100} | counts, **reply))
    card = await chat.ask(await opened(), "!context", "Context ")
    assert int(card.text.split()[1]) == pytest.approx(total, rel=0.1)


async def test_one_wild_count_does_not_lock_a_model(start, chat, endpoint, opened):
    await start(SMALL)
    endpoint.script(Reply("Hi.", usage={"prompt_tokens": 7000, "completion_tokens": 2}))
    await opened()
    await opened(filler(500), by="bob")


async def test_a_provider_that_cuts_silently_is_named_once(start, chat, endpoint, opened, talk):
    bot = await start()
    thread = await opened()
    for _ in range(2):
        endpoint.script(Reply("Hm.", usage={"prompt_tokens": 512, "completion_tokens": 2}))
        await talk(thread, filler(3000))
    await bot.settled()
    assert sum("context_window" in shown.text for shown in chat.shown(thread)) == 1


async def test_a_message_that_always_fails_is_set_aside(start, chat, opened, talk, monkeypatch):
    from bot.context import context

    def allergic(model, preamble, opening, entries, *rest, usual=context.messages_of):
        assert not any("poison" in entry.text for entry in entries)
        return usual(model, preamble, opening, entries, *rest)

    monkeypatch.setattr(context, "messages_of", allergic)
    monkeypatch.setattr("bot.inbox.worker._PAUSE_SECONDS", 0)
    await start()
    thread = await opened()
    await chat.say(thread, "Some poison")
    assert "poison" not in (await talk(thread, "Next")).text
    await chat.sees(thread, "set it aside")


@sqlite_only
async def test_chinese_is_spoken_if_the_config_says_so(start, chat):
    await start(SMALL, language="zh")
    await chat.sees(await chat.start("！ＣＯＮＴＥＸＴ"), "上下文", "系统提示词")


@sqlite_only
async def test_an_old_question_is_answered_with_the_time_now(start, chat, talk, opened, endpoint):
    bot = await start()
    thread = await opened()
    assert "time now" not in endpoint.requests[0].last
    await bot.settled()
    await bot.sql("UPDATE entries SET at = 0")
    asked, now = (await talk(thread, "!retry")).stamped[-1].split("\n\n")[-2:]
    assert asked == "[Thu 1970-01-01 00:00] Ann: Hello"
    assert now.endswith("] [This is the time now.]")
    assert "1970" not in now
