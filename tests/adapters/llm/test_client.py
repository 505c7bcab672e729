import asyncio

import pytest

from bot.domain.llm import ChatMessage, Image, Usage
from tests.support.endpoint import Reply
from tests.support.endpoint_wire import delta
from tests.support.waiting import until


async def test_an_answer_streams_and_reports_its_usage(ask, api, endpoint, shown):
    endpoint.script(Reply(["One", "\u2028two", " 三"]))
    first, second = await ask(api=api), await ask(api=api)
    assert shown[:3] == ["One", "One\u2028two", "One\u2028two 三"]
    usage = Usage(11, 4, 0, 0 if api == "messages" else None)
    assert (first.text, first.usage, first.cut_off) == ("One\u2028two 三", usage, False)
    assert second.usage.cached == (0 if api == "messages" else 11)  # which caches only what is marked


async def test_empty_cut_off_and_uncounted_answers_come_back_as_they_are(ask, api, endpoint):
    endpoint.script(Reply("", finish="length", usage=False))
    completion = await ask(api=api)
    assert (completion.text, completion.cut_off, completion.usage) == ("", True, None)
    assert len(endpoint.requests) == 1


async def test_a_server_that_does_not_stream_is_understood(ask, endpoint, shown):
    endpoint.script(Reply(error={"choices": [{"message": {"content": "Whole"}, "finish_reason": "stop"}]}))
    assert (await ask()).text == "Whole"
    assert shown == ["Whole"]


async def test_an_answer_is_kept_when_only_its_usage_is_lost(ask, endpoint):
    endpoint.script(Reply(events=[delta("stop", content="Done")], cut=True))
    assert (await ask()).text == "Done"


@pytest.mark.parametrize(
    ("chunks", "text"),
    [
        (["<think>secret</think>\n\nHi"], "Hi"),
        (["\n<th", "ink>sec", "ret</th", "ink>", "\n", "\nHi"], "Hi"),
        (["<think>secret, and never closed"], ""),
        (["Use <think>", " tags</think>"], "Use <think> tags</think>"),
        (["<t", "able>"], "<table>"),
        (["<"], "<"),
        (["  ", "  indented"], "    indented"),
        (["a\ud83d", "\ude00b"], "a😀b"),
        (["\ud83d", "\ude00"], "😀"),
        (["a\ude00\x00", "b\ud83d"], "a\ufffd\ufffdb\ufffd"),
    ],
)
async def test_text_is_storable_and_without_leading_thoughts(ask, endpoint, shown, chunks, text):
    endpoint.script(Reply(chunks))
    assert (await ask()).text == text
    assert all(text.startswith(partial) for partial in shown)


async def test_a_lone_surrogate_in_the_request_does_not_fail_it(ask, api, endpoint):
    await ask(ChatMessage("user", "a\ud800b"), api=api)
    assert endpoint.requests[0].last == "a?b"


@pytest.mark.parametrize(
    ("settings", "fields"),
    [
        ({}, {}),
        ({"level": "high"}, {"reasoning_effort": "high"}),
        ({"level": "off"}, {}),
        (
            {"level": "off", "efforts": {"off": {"thinking": {"type": "disabled"}}}},
            {"thinking": {"type": "disabled"}},
        ),
        ({"level": "ultra", "efforts": {"ultra": {"reasoning_effort": "max"}}}, {"reasoning_effort": "max"}),
        ({"level": "low", "efforts": {"low": {}}}, {}),
        ({"level": "low", "extra_body": {"reasoning_effort": "high"}}, {"reasoning_effort": "low"}),
        (
            {
                "level": "off",
                "efforts": {"off": {"kwargs": {"think": False}}},
                "extra_body": {"kwargs": {"a": 1}},
            },
            {"kwargs": {"a": 1, "think": False}},
        ),
        ({"max_output_tokens": 900}, {"max_tokens": 900}),
        (
            {"max_output_tokens": 900, "max_output_field": "max_completion_tokens"},
            {"max_completion_tokens": 900},
        ),
        ({"may_call": False}, {}),
        ({"api": "responses", "level": "high"}, {"store": False, "reasoning": {"effort": "high"}}),
        ({"api": "responses", "max_output_tokens": 900}, {"store": False, "max_output_tokens": 900}),
    ],
)
async def test_only_the_fields_asked_for_are_sent(ask, endpoint, settings, fields):
    await ask(**settings)
    always = ("model", "messages", "input", "stream", "stream_options")
    assert {key: value for key, value in endpoint.requests[0].body.items() if key not in always} == fields


async def test_credentials_and_headers(ask, endpoint):
    await ask(api_key="")
    await ask(api_key="key", headers={"X-Team": "blue"}, base_url=f"{endpoint.url}?api-version=1")
    await ask(api_key="key", headers={"Authorization": "Basic abc"})
    sent = [{name.lower(): value for name, value in request.headers.items()} for request in endpoint.requests]
    assert [headers.get("authorization") for headers in sent] == [None, "Bearer key", "Basic abc"]
    assert sent[1]["x-team"] == "blue"


@pytest.mark.parametrize(
    ("api", "part"),
    [
        ("chat", {"type": "image_url", "image_url": {"url": "data:image/png;base64,UE5H"}}),
        ("responses", {"type": "input_image", "image_url": "data:image/png;base64,UE5H", "detail": "auto"}),
    ],
)
async def test_images_follow_the_text(ask, endpoint, api, part):
    await ask(ChatMessage("user", "Look", images=(Image("image/png", b"PNG"),)), api=api)
    [request] = endpoint.requests
    assert (request.last, request.messages[0]["content"][1]) == ("Look", part)


async def test_cancelling_closes_the_connection(ask, api, endpoint, shown):
    endpoint.script(Reply(["a", "b"], hold=asyncio.Event()))
    call = asyncio.create_task(ask(api=api))
    await until(lambda: shown)
    call.cancel()
    await until(lambda: endpoint.requests[0].closed)
    assert (await ask(api=api)).text == "Noted."


@pytest.mark.parametrize("kind", [ValueError, TimeoutError])
async def test_an_error_from_the_listener_passes_through_and_closes_the_connection(ask, endpoint, kind):
    def listener(text):
        raise kind("the listener's own")

    endpoint.script(Reply(["a", "b"], hold=asyncio.Event()))
    with pytest.raises(kind, match="listener"):
        await ask(on_text=listener)
    await until(lambda: endpoint.requests[0].closed)


async def test_hundreds_of_streams_are_open_at_once(ask, endpoint, shown):
    release = asyncio.Event()
    endpoint.script(*[Reply(["a", "b"], hold=release)] * 300)
    calls = asyncio.gather(*(ask() for _ in range(300)))
    await until(lambda: len(shown) == 300)
    release.set()
    assert {completion.text for completion in await calls} == {"ab"}
