"""Whatever the provider refuses, the next plain message is answered, with its history."""

import pytest

from tests.support.bot import MODELS, filler, is_summary, sqlite_only
from tests.support.documents import image, screenshot
from tests.support.endpoint import Call, Reply
from tests.support.hidden_rules import AT_MOST_FORTY, NINE_CHARACTERS, VAGUE, HiddenRules

ABLE = {name: keys | {"multimodal": True, "tools": True} for name, keys in MODELS.items()}
LOOKUP = Reply(calls=[Call("recall", {"query": "code"}, "call_" + "x" * 50)], reasoning="Signed.")


@pytest.fixture
def turn(chat, endpoint, talk):
    """Says something to the bot. Returns the request that was answered, and the turn's number of calls."""

    async def say(thread, text, *parts, **how):
        before = len(endpoint.requests)
        await chat.ask(thread, text, *parts or (" · ctx ",), mention=True, **how)
        calls = [request for request in endpoint.requests[before:] if not is_summary(request)]
        assert len(calls) <= 6
        return next((call for call in reversed(calls) if not call.refused), None), len(calls)

    return say


@pytest.fixture
def assert_recovered(turn):
    async def check(thread, *history):
        request, calls = await turn(thread, "Plain")
        assert calls == 1
        assert [part for part in history if part not in request.text] == []
        return request

    return check


@pytest.mark.parametrize("error", VAGUE[::4])
async def test_a_refused_image_becomes_a_placeholder_and_the_others_stay(
    start, chat, endpoint, opened, turn, assert_recovered, error
):
    await start(ABLE)
    endpoint.rules["large"] = HiddenRules(image_size=(33, 33), error=error)
    thread = await opened()
    await turn(thread, "Good", file=("good.png", "image/png", image(40, 40)))

    request, _ = await turn(thread, "Bad", file=("bad.png", "image/png", image(33, 33)))
    notice = await chat.sees(thread, "The image bad.png, from Ann", "still stored")
    assert "good.png" not in notice.text
    assert "An image is left out" in request.last
    assert (await assert_recovered(thread, "Hello", "Bad")).image_sizes == [(40, 40)]
    assert len((await turn(thread, "!retry small"))[0].image_sizes) == 2


@sqlite_only
async def test_old_images_give_way_to_a_limit_on_bytes(start, endpoint, opened, turn, assert_recovered):
    await start(ABLE)
    endpoint.rules["large"] = HiddenRules(most_bytes=2**20)
    thread = await opened()
    for width in (500, 501, 502):
        request, _ = await turn(thread, "Look", file=("s.png", "image/png", screenshot(width)))
        assert request.image_sizes == [(width, 360)]
    await assert_recovered(thread, "Hello")


@pytest.mark.parametrize("language", ["en", "zh"])
async def test_a_refused_question_leaves_the_context_until_it_is_retried(
    start, chat, endpoint, opened, turn, assert_recovered, language
):
    bot = await start(language=language)
    endpoint.rules["large"] = HiddenRules("zebra")
    thread = await opened()
    told = {"en": "refused this message", "zh": "拒绝了这条消息"}[language]
    await turn(thread, "A zebra", told)
    await assert_recovered(thread, "Hello", "Answer 1.")
    assert await bot.sql("SELECT withdrawn FROM entries WHERE text = 'A zebra'") == [(False,)]

    await turn(thread, "Another zebra", told)
    endpoint.rules.clear()
    assert "Another zebra" in (await turn(thread, "!retry"))[0].last


@sqlite_only
@pytest.mark.parametrize("place", range(4))
async def test_one_overheard_message_is_singled_out(
    start, chat, endpoint, opened, turn, assert_recovered, place
):
    await start()
    endpoint.rules["large"] = HiddenRules("zebra", error=VAGUE[4])
    thread = await opened()
    for number in range(4):
        await chat.say(thread, "A zebra" if number == place else f"Aside {number}", by="bob")
    await turn(thread, "Well?")
    await chat.sees(thread, "with this in it", "A message from Bob")
    await assert_recovered(thread, "Answer 1.", *(f"Aside {n}" for n in range(4) if n != place))


@sqlite_only
async def test_a_stretch_leaves_if_no_one_message_can_be_blamed(
    start, chat, endpoint, opened, turn, assert_recovered
):
    bot = await start()
    endpoint.rules["large"] = HiddenRules("zebra")
    thread = await opened()
    for number in range(6):
        await chat.say(thread, f"Aside {number} {'zebra' * (number in (0, 5))}", by="bob")
    await turn(thread, "Well?")
    await chat.sees(thread, "Perhaps only one is the cause", "And 1 more")
    assert (await assert_recovered(thread, "Hello", "Well?")).text.count("is left out") == 1
    assert len(await bot.sql("SELECT seq FROM entries WHERE text LIKE 'Aside%' AND NOT withdrawn")) == 6


async def test_an_edit_is_a_suspect_and_mending_it_brings_it_back(
    start, chat, endpoint, opened, turn, assert_recovered
):
    await start()
    endpoint.rules["large"] = HiddenRules("zebra")
    thread = await opened()
    early = await chat.say(thread, "A horse", by="bob")
    for number in range(9):
        await turn(thread, f"Question {number}")
    await chat.edit(early, "A zebra", by="bob")
    await turn(thread, "Well?")
    await assert_recovered(thread, "Hello", *(f"Question {number}" for number in range(9)))
    await chat.edit(early, "A donkey", by="bob")
    await assert_recovered(thread, "A donkey")


@sqlite_only
async def test_a_step_that_did_not_help_leaves_no_trace(
    start, chat, endpoint, opened, turn, assert_recovered
):
    bot = await start(ABLE)
    endpoint.rules["large"] = HiddenRules("zebra")
    endpoint.script(LOOKUP)
    thread = await opened(filler(3000, "Oldest"))
    await turn(thread, "Look", file=("good.png", "image/png", image()))
    await chat.say(thread, "A zebra", by="bob")

    assert len((await turn(thread, "Well?"))[0].image_sizes) == 1
    assert any(map(is_summary, endpoint.requests))
    request = await assert_recovered(thread, "Oldest")
    assert len(request.image_sizes) == 1
    assert request.messages[2]["reasoning_content"] == "Signed."
    assert await bot.sql("SELECT id FROM checkpoints") == []
    await chat.ask(thread, "!context", "128,000")


@sqlite_only
async def test_a_provider_that_refuses_everything_for_a_while_leaves_no_trace(
    start, endpoint, opened, turn, assert_recovered
):
    await start()
    thread = await opened(filler(3000, "Oldest"))
    endpoint.rules["large"] = HiddenRules("Longthread")
    await turn(thread, "Unlucky", "rejected the request")
    endpoint.rules.clear()
    await assert_recovered(thread, "Oldest", "Answer 1.", "Unlucky")


@sqlite_only
async def test_a_refusal_by_chance_costs_nothing_but_a_call(start, endpoint, opened, turn):
    await start()
    thread = await opened()
    endpoint.script(Reply(status=400, error="Upstream error."))
    request, calls = await turn(thread, "Again")
    assert (request.texts[1:], calls) == (["Ann: Hello", "Answer 1.", "Ann: Again"], 2)


async def test_a_message_that_recall_brings_back_leaves_recall(start, chat, endpoint, opened, turn):
    await start()
    thread = await opened("The mascot is a zebra.")
    await turn(thread, filler(600))
    await turn(thread, "Fine")
    await chat.ask(thread, "!compact", "Conversation checkpoint")
    await turn(thread, "Thanks")
    endpoint.rules["large"] = HiddenRules("zebra")

    await turn(thread, "What is the mascot?")
    await chat.sees(thread, "with this in it", "A message from Ann")
    request, calls = await turn(thread, "So what is the mascot?")
    assert ("They talked." in request.text, calls) == (True, 1)


@sqlite_only
async def test_refused_tool_output_is_left_out_and_the_turn_goes_on(
    start, chat, endpoint, opened, turn, assert_recovered, tmp_path
):
    skill = tmp_path / "skills" / "zoo"
    skill.mkdir(parents=True)
    (skill / "SKILL.md").write_text("---\nname: zoo\ndescription: Animals\n---\nFeed the zebra.")
    await start(ABLE, skills_dir=skill.parent)
    endpoint.rules["large"] = HiddenRules("zebra")
    endpoint.script(Reply(calls=[Call("load_skill", {"name": "zoo"})]))
    thread = await opened()
    await chat.sees(thread, "Output of the tool load_skill")
    assert "left out" in (await assert_recovered(thread, "Hello")).texts[3]


@sqlite_only
async def test_a_refused_summary_is_left_out(start, chat, endpoint, opened, turn, assert_recovered):
    await start()
    thread = await opened(filler(600))
    await turn(thread, "Fine")
    await chat.ask(thread, "!compact", "Conversation checkpoint")
    endpoint.rules["large"] = HiddenRules("They talked")
    await turn(thread, "Well?")
    await chat.sees(thread, "The summary of the older messages")
    await assert_recovered(thread, "Fine")


@sqlite_only
@pytest.mark.parametrize("error", VAGUE[:3])
async def test_a_smaller_window_in_unknown_words_is_compacted_for_and_remembered(
    start, chat, endpoint, opened, turn, error
):
    await start()
    endpoint.rules["large"] = HiddenRules(window=8000, error=error)
    thread = await opened(filler(1500))
    while not endpoint.refusals:
        request, _ = await turn(thread, filler(1500))
    assert "They talked." in request.text
    await chat.sees(thread, "Conversation checkpoint")
    refusals = len(endpoint.refusals)
    for _ in range(8):
        assert (await turn(thread, filler(1500)))[1] == 1
    assert len(endpoint.refusals) == refusals
    assert not any("left" in shown.text for shown in chat.shown(thread))


@sqlite_only
async def test_a_window_far_smaller_than_the_thread(start, chat, endpoint, opened, turn, assert_recovered):
    await start(MODELS | {"Liar": {"id": "liar", "context_window": 128_000}})
    endpoint.windows["liar"], endpoint.rules["liar"] = 128_000, HiddenRules(window=4096)
    thread = await opened(filler(9000, "Part0"))
    for part in range(1, 4):
        await turn(thread, filler(9000, f"Part{part}"))
    await chat.ask(thread, "!model liar", "Liar")

    assert "They talked." in (await turn(thread, "Well?"))[0].text
    read = "".join(each.text for each in endpoint.requests if is_summary(each) and not each.refused)
    assert read.count("and the") > 17_900
    await assert_recovered(thread, "Well?")


@sqlite_only
@pytest.mark.parametrize("api", ["chat", "responses"])
async def test_reasoning_of_earlier_turns_goes_once_it_is_refused(start, chat, endpoint, opened, turn, api):
    await start({"Large": ABLE["Large"] | {"api": api, "extra_body": {"thinking": {"type": "enabled"}}}})
    error = (400, "messages.1.content.0: Invalid `signature` in `thinking` block")
    endpoint.rules["large"] = HiddenRules(stale_reasoning=True, error=error)
    endpoint.script(LOOKUP)
    thread = await opened()
    assert (await turn(thread, "Next"))[1] == 2

    endpoint.script(LOOKUP)
    request, calls = await turn(thread, "Look again")
    assert (str(request.body).count("Signed."), calls) == (1, 2)
    assert (await turn(thread, "And on"))[1] == 1
    assert not any("left" in shown.text for shown in chat.shown(thread))


@sqlite_only
@pytest.mark.parametrize("pattern", [NINE_CHARACTERS, AT_MOST_FORTY])
async def test_ids_suit_the_model_that_gets_them(start, chat, endpoint, opened, assert_recovered, pattern):
    await start(ABLE)
    endpoint.rules["small"] = HiddenRules(call_ids=pattern)
    endpoint.script(LOOKUP, LOOKUP)
    thread = await opened()
    await chat.ask(thread, "!model small", "Small")
    first, second = await assert_recovered(thread), await assert_recovered(thread)
    assert first.messages == second.messages[: len(first.messages)]
    assert len({message["tool_call_id"] for message in first.messages if message["role"] == "tool"}) == 2


async def test_a_summary_finds_the_one_refused_message_among_many(
    start, chat, endpoint, opened, turn, assert_recovered
):
    bot = await start()
    thread = await opened(filler(600))
    for number in range(40):
        await chat.say(thread, f"Aside {number}. {'zebra' * (number == 23)}", by="bob")
    await turn(thread, "Fine")
    endpoint.rules["large"] = HiddenRules("zebra")

    await chat.ask(thread, "!compact", "Conversation checkpoint")
    await bot.settled()
    await chat.sees(thread, "with this in it", "A message from Bob")
    read = "".join(each.text for each in endpoint.requests if is_summary(each) and not each.refused)
    assert [number for number in range(40) if f"Aside {number}." not in read] == [23]
    await assert_recovered(thread, "They talked.")
    await chat.ask(thread, "!context", "128,000")


@sqlite_only
@pytest.mark.parametrize("tokens", range(950, 1011, 12))
async def test_a_summary_stops_halving_at_a_turn_that_gets_no_smaller(
    start, chat, endpoint, opened, turn, tokens
):
    """Near 1,000 tokens, the date that opens a call decides whether a turn seems worth halving."""
    bot = await start()
    thread = await opened(filler(600))
    await turn(thread, filler(tokens, "zebra"))
    await turn(thread, "Fine")
    endpoint.rules["large"] = HiddenRules("zebra")

    await chat.say(thread, "!compact")
    await bot.settled()
    await chat.sees(thread, "Conversation checkpoint")
    assert sum(is_summary(each) for each in endpoint.requests) <= 12


@sqlite_only
@pytest.mark.parametrize("refused", [(0,), (4,), (0, 4), (1, 2, 5)])
async def test_a_summary_gets_through_a_long_message_with_several_refused_parts(
    start, chat, endpoint, opened, turn, refused
):
    bot = await start()
    thread = await opened(filler(600))
    await turn(thread, " ".join(filler(1000, f"Part {n}. {'zebra' * (n in refused)}") for n in range(6)))
    await turn(thread, "Fine")
    endpoint.rules["large"] = HiddenRules("zebra")

    await chat.say(thread, "!compact")
    await bot.settled()
    await chat.sees(thread, "Conversation checkpoint")
    read = "".join(each.text for each in endpoint.requests if is_summary(each) and not each.refused)
    assert read.count("Part 3.") == 1
    assert sum(is_summary(each) for each in endpoint.requests) <= 30


@sqlite_only
async def test_a_tool_call_written_as_text_replaces_no_summary(start, chat, endpoint, opened, turn):
    await start()
    thread = await opened(filler(600))
    await turn(thread, filler(600))
    await chat.ask(thread, "!compact", "Conversation checkpoint")
    await turn(thread, "Fine")
    endpoint.script('<tool_call>\n{"name": "recall", "arguments": {"query": "all"}}\n</tool_call>')
    await chat.ask(thread, "!compact", "a tool call instead of a summary")
    await chat.ask(thread, "!summary", "They talked.")
