import asyncio
import re
from functools import partialmethod

import pytest

from adapters.mcp.servers import McpServers
from adapters.slack.reply import SlackReplyWriter
from bot.commands.button_presses import ButtonPresses
from tests.support.bot import MODELS, filler, is_summary, slow_on_postgresql, sqlite_only
from tests.support.endpoint import BAD_SETTING, Call, Reply
from tests.support.mcp_unusual_server import ENTRY as UNUSUAL
from tests.support.waiting import until

TOOLS = {"Large": MODELS["Large"] | {"tools": True}, "Small": MODELS["Small"]}
SAFE = ["add", "report", "fail", "hang"]


@pytest.fixture
def with_tools(start, tool_server, monkeypatch):
    # On a busy machine, the service would begin before the tools have loaded.
    monkeypatch.setattr(McpServers, "__init__", partialmethod(McpServers.__init__, wait_seconds=60))
    entry = tool_server.entry | {"safe": SAFE}
    return lambda models=TOOLS, **settings: start(models, **{"mcp": [entry]} | settings)


def calls(*pairs):
    return Reply(calls=[Call(*pair) for pair in pairs])


@sqlite_only
async def test_the_answer_stays_below_a_list_that_is_slow_to_post(with_tools, chat, endpoint, monkeypatch):
    async def post(writer, index, part, *, final, usual=SlackReplyWriter.post):
        if "test__add" in str(part):
            await asyncio.sleep(1.5)
        return await usual(writer, index, part, final=final)

    monkeypatch.setattr(SlackReplyWriter, "post", post)
    await with_tools()
    endpoint.script(calls(("test__add", {"a": 1, "b": 2})), Reply(["It is ", "3."], hold=asyncio.Event()))
    thread = await chat.start("Add")
    await chat.sees(thread, "It is")
    assert ["test__add" in shown.text for shown in chat.shown(thread)] == [True, False]


@sqlite_only
async def test_many_tools_and_unusual_schemas_are_offered_as_providers_take_them(
    with_tools, chat, endpoint, opened
):
    await with_tools(mcp=[UNUSUAL])
    endpoint.script(calls(("odd__a_empty", {}), ("odd__a_either", {"url": "x"}), ("odd__a_either", {})))
    thread = await opened()

    request = endpoint.requests[-1]
    empty, either, neither = (message["content"] for message in request.messages[-3:])
    assert empty == either == 'Found one.\n{"ids": [7]}'
    assert "do not fit the schema" in neither
    offered = [tool["function"]["name"] for tool in request.body["tools"]]
    assert len(offered) == 128
    first_left_out = int(offered[-1].removeprefix("odd__tool")) + 1
    await chat.ask(thread, "!context", f"{130 - first_left_out}, from odd__tool{first_left_out} on")


@sqlite_only
async def test_whatever_goes_wrong_with_a_call_goes_back_to_the_model(with_tools, chat, endpoint, opened):
    await with_tools()
    endpoint.script(
        calls(
            ("test__add", {"a": 1, "b": 2}),
            ("test__add", '{"a": 1,'),
            ("test__add", {"a": "one", "b": 2}),
            ("test__add", "[1, 2]"),
            ("shell", {}),
            ("test__fail", {}),
            ("recall", {"entry": 10**30}),
        )
    )
    thread = await opened()

    expected = [
        "3",
        "not JSON",
        "$.a: 'one' is not of type",
        "JSON object",
        "no tool named shell",
        "on fire",
        "no entry",
    ]
    for result, part in zip(endpoint.requests[1].texts[3:], expected, strict=True):
        assert part in result
    lines, answer = chat.shown(thread)
    assert (lines.text.count("✓"), lines.text.count("✗")) == (1, 6)
    assert "Answer 2." in answer.text


async def test_the_steps_have_a_limit_and_a_model_without_tools_can_take_over(
    with_tools, chat, endpoint, opened, talk
):
    await with_tools(limits={"tool_steps": 2})
    endpoint.without_tools, endpoint.needs_reasoning = {"small"}, {"large"}
    endpoint.script(*[Reply(calls=[Call("test__add", {"a": 20, "b": 22})], reasoning="Hm")] * 2)
    thread = await opened()
    assert endpoint.requests[-1].body["tool_choice"] == "none"
    assert endpoint.requests[-1].messages[2]["reasoning_content"] == "Hm"
    endpoint.requests.clear()

    await chat.ask(thread, "!model small", "Switched")
    assert "[Output of the tool test__add:]\n42" in (await talk(thread, "And?")).text
    assert endpoint.refusals == []


@pytest.mark.parametrize("api", ["chat", "responses"])
@slow_on_postgresql
async def test_forty_large_results_fit_a_small_window_and_can_still_be_found(with_tools, chat, endpoint, api):
    await with_tools({"Mid": {"id": "mid", "context_window": 32_000, "tools": True, "api": api}})
    endpoint.windows["mid"] = 32_000
    endpoint.script(
        *(calls(("test__report", {"number": number, "characters": 40_000})) for number in range(1, 41)),
        calls(("recall", {"query": "needle-1-x7"})),
    )

    async def respond(request):
        if found := re.search(r"entry (\d+), offset (\d+)\]\n[^\[]*needle-1-x7", request.last):
            return calls(("recall", {"entry": int(found[1]), "offset": int(found[2])}))
        return "Found it." if "needle-1-x7" in request.last and "of 40000]" in request.last else "Lost it."

    endpoint.respond = respond
    thread = await chat.start("Read all reports")
    for step in range(40):  # so that no one wait has to outlast them all
        await until(lambda step=step: len(endpoint.requests) > step)
    await chat.sees(thread, "Found it.")

    assert len(endpoint.requests) == 43
    assert "needle-1-x7" not in endpoint.requests[40].text
    assert max(request.tokens for request in endpoint.requests) <= 16_000
    assert sum(request.cached < request.tokens / 2 for request in endpoint.requests[3:]) <= 6
    assert endpoint.refusals == []


async def test_a_long_turn_is_compacted_between_calls(with_tools, chat, endpoint):
    await with_tools({"Small": MODELS["Small"] | {"tools": True}})
    steps = [Reply(filler(700, "Thinking"), calls=[Call("test__add", {"a": n, "b": 0})]) for n in range(10)]

    async def respond(request):
        return "They added." if is_summary(request) else steps.pop() if steps else "Done."

    endpoint.respond = respond
    steps.insert(0, BAD_SETTING)
    thread = await chat.start("Add them all up")
    await chat.press(await chat.sees(thread, "rejected"), "Retry")
    await chat.sees(thread, "Done.")
    assert "They added." in endpoint.requests[-1].text
    assert "Add them all up" in endpoint.requests[-1].last
    assert endpoint.refusals == []


@sqlite_only
@pytest.mark.parametrize(
    ("limits", "most"),
    [
        ({"tool_steps": 4}, 4),
        # When the fourth step spends it, the other two sub-agents may be in a step of their own.
        ({"budgets": [{"per": "person", "period": "day", "tokens": 2000}]}, 6),
    ],
)
async def test_sub_agents_share_the_turns_steps_and_budget(with_tools, endpoint, opened, limits, most):
    def may_call(request):
        return request.body.get("tool_choice") != "none"

    async def respond(request):
        name, arguments = (
            ("delegate", {"task": "Go"}) if "delegate" in request.tools else ("test__add", {"a": 1, "b": 1})
        )
        usage = {"prompt_tokens": 499, "completion_tokens": 1}
        return Reply(calls=[Call(name, arguments)] * 3, usage=usage) if may_call(request) else "Done."

    await with_tools(limits=limits)
    endpoint.respond = respond
    await opened()
    assert 4 <= sum(map(may_call, endpoint.requests)) <= most


@slow_on_postgresql
async def test_a_fan_out_of_sub_agents_is_bounded(with_tools, chat, endpoint, opened):
    hold, tasks = asyncio.Event(), [("delegate", {"task": "Add"})] * 32

    async def respond(request):
        if request.messages[-1]["role"] == "tool" or request.body.get("tool_choice") == "none":
            return "Done."
        if "delegate" in request.tools:
            return calls(*tasks) if "Fan out" in request.last else "Hello."
        await hold.wait()
        return calls(*[("test__add", {"a": 1, "b": 1})] * 32)

    bot = await with_tools()
    endpoint.respond = respond
    thread = await chat.start("Fan out")
    await until(lambda: len(endpoint.requests) > 4)
    await opened(by="bob")
    assert sum(request.last == "Add" for request in endpoint.requests) == 4
    hold.set()

    for least in range(32, 256, 32):  # so that no one wait has to outlast them all
        await bot.stores("SELECT 1 WHERE (SELECT count(*) FROM entries WHERE kind = 'aside') >= :n", n=least)
    await chat.sees(thread, "Done.", " · ctx ")
    ((made,),) = await bot.sql("SELECT count(*) FROM entries WHERE kind = 'aside'")
    assert 256 - 32 <= made <= 256 + 3 * 32
    assert endpoint.requests[-1].texts[-32:] == ["Done."] * 32


async def test_after_stop_the_model_learns_what_became_of_each_call(
    with_tools, chat, endpoint, talk, tool_server
):
    await with_tools()
    endpoint.script(
        calls(("test__add", {"a": 1, "b": 2}), ("test__hang", {}), ("test__note", {"text": "no"}))
    )
    thread = await chat.start("Go")
    await chat.sees(thread, "✓ test__add")
    await until(tool_server.notes.read_text)
    await chat.ask(thread, "!stop", "Stopped.")
    results = (await talk(thread, "Well?")).texts[3:6]
    assert all(
        part in text for part, text in zip(("3", "may not have run", "did not run"), results, strict=True)
    )


async def test_an_approval_expires(with_tools, chat, endpoint, opened, tool_server):
    bot = await with_tools(limits={"approval_seconds": 0.1})
    endpoint.script(calls(("test__note", {"text": "late"})))
    thread = await opened()
    await chat.sees(thread, "Nobody answered in time")
    await chat.ask(thread, "!yes", "no open question")
    assert "nobody approved" in endpoint.requests[1].last
    logged = await bot.sql("SELECT action, outcome FROM audit_log ORDER BY id")
    assert logged == [("refusal", "expired"), ("tool_call", "not run")]
    assert tool_server.notes.read_text() == ""


async def test_a_call_that_may_have_run_is_not_run_again(with_tools, chat, endpoint, talk, tool_server):
    bot = await with_tools()
    endpoint.script(calls(("test__hang", {})))
    thread = await chat.start("Go")
    await until(tool_server.notes.read_text)
    await bot.restart()
    await chat.sees(thread, "Answer 2.")
    assert "may or may not have run" in endpoint.requests[1].last
    assert tool_server.notes.read_text() == "hang\n"


async def test_a_yes_does_not_approve_a_call_that_was_asked_after_it(
    with_tools, chat, endpoint, opened, tool_server, monkeypatch
):
    answer, turns = ButtonPresses.answer, asyncio.Semaphore(0)

    async def slow_queue(*arguments):
        await turns.acquire()
        await answer(*arguments)

    monkeypatch.setattr(ButtonPresses, "answer", slow_queue)
    await with_tools()
    thread = await opened()
    endpoint.script(calls(("test__note", {"text": "first"})), calls(("test__note", {"text": "second"})))
    await chat.ask(thread, "Note both", "Run test__note?")
    await chat.say(thread, "!yes")
    await chat.say(thread, "!yes")
    turns.release()
    await chat.sees(thread, "Run test__note?", "second")
    turns.release()
    await chat.sees(thread, "came before my latest question")
    turns.release()
    await chat.ask(thread, "!no", " · ctx ")
    assert tool_server.notes.read_text() == "first\n"


async def test_a_sub_agent_has_a_fresh_context_and_the_same_approvals(
    with_tools, chat, endpoint, opened, tool_server
):
    await with_tools()
    thread = await opened("Small talk")
    endpoint.script(
        calls(("delegate", {"task": "Take a note"})),
        calls(("test__note", {"text": "private"}), ("delegate", {"task": "Deeper"})),
        "The note is taken.",
    )
    await chat.press(await chat.ask(thread, "Hand it on", "Run test__note?"), "Approve")
    await chat.sees(thread, "Answer 5.", " · ctx ")

    _, _, first, second, parent = endpoint.requests
    assert first.texts[1:] == ["Take a note"]
    assert "no tool named delegate" in second.last
    assert parent.last == "The note is taken."
    assert "private" not in str(parent.body)
    assert tool_server.notes.read_text() == "private\n"
    await chat.ask(thread, "!usage", "calls: 5")


async def test_stop_ends_a_sub_agent_and_closes_its_question(
    with_tools, chat, endpoint, opened, talk, tool_server
):
    await with_tools()
    thread = await opened()
    endpoint.script(calls(("delegate", {"task": "One"}), ("delegate", {"task": "Two"})))
    endpoint.script(calls(("test__note", {"text": "never"})), Reply(["Wor", "king"], hold=asyncio.Event()))
    question = await chat.ask(thread, "Hand it on", "Run test__note?")
    await until(lambda: len(endpoint.requests) == 4)

    await chat.ask(thread, "!stop", "Stopped.")
    await chat.sees(thread, "The turn ended first")
    await chat.press(question, "Approve")
    await chat.sees(thread, "out of date")
    await until(lambda: endpoint.requests[3].closed)
    await talk(thread, "Never mind")
    assert (endpoint.refusals, tool_server.notes.read_text()) == ([], "")


@sqlite_only
async def test_context_shows_every_row(with_tools, chat, endpoint, opened, talk, tmp_path, tool_server):
    (tmp_path / "skills/poems").mkdir(parents=True)
    (tmp_path / "skills/poems/SKILL.md").write_text("---\ndescription: Writes poems\n---\nAlways rhyme.")
    (tmp_path / "workspace").mkdir()
    (tmp_path / "workspace/team.md").write_text("We are in Oslo.")
    servers = [tool_server.entry | {"safe": SAFE}, {"name": "gone", "command": "false"}]
    await with_tools(skills_dir="skills", workspace_dir="workspace", mcp=servers)
    thread = await opened(filler(300, "The heron flies"))
    assert "poems: Writes poems" in endpoint.requests[0].text
    assert "Always rhyme" not in endpoint.requests[0].text
    await talk(thread, "Fine")
    await chat.ask(thread, "!compact", "checkpoint")
    await chat.ask(thread, "!pin Be brief", "Pinned")
    await chat.ask(thread, "!skill prose", "no skill named", "Writes poems")
    await chat.ask(thread, "!skill POEMS", "Loaded the skill poems")
    endpoint.script(calls(("load_skill", {"name": "poems"}), ("delegate", {"task": "Rhyme"})), "A rhyme.")
    request = await talk(thread, "What flies, the heron?", file=("a.txt", "text/plain", b"Birds"))
    assert request.text.count("Always rhyme.") == 2

    card = await chat.ask(
        thread, "!context", "not loaded: gone", "counted by bytes", "Largest is “Tool schemas”"
    )
    rows = re.findall(r"([\d,]+) tokens · ([\d.]+)%", card.text)
    total = int(re.search(r"Context ([\d,]+) /", card.text)[1].replace(",", ""))
    assert len(rows) == 13
    assert sum(int(tokens.replace(",", "")) for tokens, _ in rows) == total
    assert sum(round(float(percent) * 10) for _, percent in rows) == 1000
    assert request.tokens < total < request.tokens * 1.02
    await chat.press(card, "Detail")
    await chat.sees(thread, "└ test__add", "└ team.md", "└ poems", "└ a.txt", "Pins: !pins lists them")


@pytest.mark.parametrize(
    ("query", "fact", "correction"),
    [
        ("review room", "The review is in room 4.", "Scratch that, we moved to the annex."),
        ("评审 会议室", "评审在4号会议室。", "那里没空，改到附楼吧"),
    ],
)
async def test_recall_adds_the_correction_of_a_match_and_goes_with_it(
    start, chat, endpoint, opened, query, fact, correction
):
    bot, thread = await start(TOOLS, reply="mention"), await opened()
    for text in (fact, *(f"lorem ipsum dolor n{number}" for number in range(10))):
        await chat.say(thread, text, by="bob")
    message = await chat.say(thread, correction, by="bob")
    endpoint.script(calls(("recall", {"query": query})), "Noted.")
    await chat.ask(thread, "Look it up", "Noted.", mention=True)
    matches, _, later = endpoint.requests[-1].last.partition("the higher number stands")
    assert fact in matches
    assert correction in later
    assert "Look it up" not in later

    await chat.delete(message)
    await bot.settled()
    await chat.ask(thread, "And now?", " · ctx ", mention=True)
    assert correction not in endpoint.requests[-1].text


async def test_a_cut_recall_result_closes_its_frames_and_keeps_a_correction_that_matches(
    start, chat, endpoint, opened
):
    await start({"Tight": {"id": "large", "context_window": 4096, "tools": True}}, reply="mention")
    thread, correction = await opened(), "Scratch that, the review moved to the annex."
    notes = (f"Note {number}, on the review room: {filler(60)}" for number in range(6))
    for text in (*notes, "The review is in room 4.", correction):
        await chat.say(thread, text, by="bob")
    endpoint.script(calls(("recall", {"query": "review room"})), "Noted.")
    await chat.ask(thread, "Look it up", "Noted.", mention=True)
    result = endpoint.requests[-1].last
    assert result.count(correction) == 1
    assert "…\n</text>" in result
    assert result.count("<text>") == result.count("</text>")
