import asyncio
import time
import traceback
from email.utils import formatdate

import pytest

from adapters.llm.failures import failure
from bot.domain.errors import Cause, ModelError, Overflow, Rejected
from bot.domain.llm import ChatMessage
from bot.domain.settings import Endpoint, Model
from longthread.demo.processes import free_port
from tests.support.endpoint import Reply
from tests.support.endpoint_wire import delta
from tests.support.virtual_time import skip
from tests.support.waiting import until

PAGE = "<html><title>Sign in</title></html>"
NO_CREDIT = {"error": {"message": "You exceeded your current quota.", "code": "insufficient_quota"}}
FAULTS = {
    "401": (Reply(status=401), Cause.KEY, 1),
    "403": (Reply(status=403), Cause.KEY, 1),
    "Gemini's bad key": (
        Reply(status=400, error=[{"error": {"message": "API key not valid."}}]),
        Cause.KEY,
        1,
    ),
    "429": (Reply(status=429), Cause.BUSY, 3),
    "429 for an hour": (Reply(status=429, headers={"Retry-After": "3600"}), Cause.BUSY, 1),
    "429 without credit": (Reply(status=429, error=NO_CREDIT), Cause.REJECTED, 1),
    "500": (Reply(status=500), Cause.SERVER, 3),
    "a gateway's page": (Reply(status=502, html=PAGE), Cause.SERVER, 3),
    "a page with 200": (Reply(html=PAGE), Cause.NOT_AN_API, 1),
    "a redirect": (Reply(status=302, html=""), Cause.NOT_AN_API, 1),
    "JSON without end": (Reply(html="[" * 100_000), Cause.NOT_AN_API, 1),
    "other JSON": (Reply(error={"status": "up"}), Cause.NOT_AN_API, 1),
    "an error with 200": (Reply(error="Overloaded"), Cause.SERVER, 3),
    "no JSON in the stream": (Reply(events=["data: hello"]), Cause.NOT_AN_API, 1),
    "odd JSON in the stream": (Reply(events=["data: [1]"]), Cause.NOT_AN_API, 1),
    "an error in the stream": (Reply("Half", stream_error="Overloaded"), Cause.SERVER, 3),
    "an error event": (Reply(events=["event: error\ndata: Overloaded"]), Cause.SERVER, 3),
    "a 429 in the stream": (Reply(events=[{"error": {"code": 429, "message": "Slow"}}]), Cause.BUSY, 3),
    "a cut connection": (Reply("Half", cut=True), Cause.INTERRUPTED, 3),
    "no finish_reason": (Reply(events=[delta(content="Half"), "data: [DONE]"]), Cause.INTERRUPTED, 3),
    "max_tokens": (Reply(status=400, error="Invalid max_tokens: the range is [1, 8192]"), Cause.REJECTED, 1),
}


@pytest.mark.parametrize(("reply", "cause", "tries"), FAULTS.values(), ids=FAULTS)
async def test_faults_are_named_and_retried_if_worth_it(ask, api, endpoint, reply, cause, tries):
    endpoint.script(*[reply] * 4)
    with pytest.raises(ModelError) as caught:
        await ask(api=api)
    assert (caught.value.cause, len(endpoint.requests)) == (cause, tries)
    assert not isinstance(caught.value, Overflow)
    assert "<html>" not in caught.value.detail


@pytest.mark.parametrize("reason", ["error", "insufficient_system_resource", "aborted"])
async def test_a_retry_starts_the_text_afresh(ask, endpoint, shown, reason):
    endpoint.script(Reply("Half", finish=reason), "Whole")
    assert (await ask()).text == "Whole"
    assert shown == ["Half", "Whole"]


async def test_retry_after_is_waited_for(ask, endpoint):
    endpoint.script(Reply(status=429, headers={"Retry-After": "0.2"}))
    start = time.monotonic()
    assert (await ask()).text == "Noted."
    assert time.monotonic() - start >= 0.2


def test_retry_after_may_be_a_date():
    headers = {"retry-after": formatdate(time.time() + 3600, usegmt=True)}
    error = failure(503, "", Endpoint(id="a", base_url="http://127.0.0.1"), headers=headers)
    assert error.seconds == pytest.approx(3600, abs=60)


async def test_a_server_that_is_down(ask):
    with pytest.raises(ModelError) as caught:
        await ask(base_url=f"http://127.0.0.1:{free_port()}/v1")
    assert caught.value.cause is Cause.UNREACHABLE


async def test_the_deadline_ends_a_stream_that_keeps_dripping(ask, endpoint, shown):
    endpoint.script(Reply(["."] * 100_000, pause=0.01))
    call = asyncio.create_task(ask(timeout_seconds=1_000))
    for _ in range(2):  # neither silence is as long as the deadline
        shown.clear()
        await until(lambda: shown)
        skip(600)
    with pytest.raises(ModelError) as caught:
        await call
    assert caught.value.cause is Cause.TIMEOUT
    await until(lambda: endpoint.requests[0].closed)


async def test_a_stream_left_open_after_its_end_holds_nothing_up(ask, endpoint):
    endpoint.script(Reply(events=[delta("stop", content="Done"), "data: [DONE]"], hold=asyncio.Event()))
    assert (await ask()).text == "Done"


async def test_a_rejected_effort_is_told_apart(ask, api, endpoint):
    endpoint.efforts.remove("max")  # which stands for ultra on the Messages API
    with pytest.raises(ModelError) as rejected:
        await ask(api=api, level="ultra")
    endpoint.script(Reply(status=400, error="Unknown parameter: top_k"))
    with pytest.raises(ModelError) as other:
        await ask(api=api, level="high")
    assert (rejected.value.cause, other.value.cause) == (Cause.EFFORT, Cause.REJECTED)


async def test_an_overflow_names_the_real_sizes(ask, api, endpoint):
    with pytest.raises(Overflow) as caught:
        await ask(ChatMessage("user", "x" * 40_000), id="small", api=api, max_output_tokens=500)
    assert (caught.value.tokens, caught.value.window, len(endpoint.requests)) == (10_003, 8_192, 1)


async def test_echoed_secrets_are_redacted(ask, endpoint, caplog):
    caplog.set_level("INFO")
    key, token = "sk-" + "k" * 400, "header-secret"
    endpoint.script(Reply(status=401, error=f"Neither {key} nor {token}\nis right. {'.' * 900}"))
    with pytest.raises(ModelError) as caught:
        await ask(api_key=key, headers={"X-Auth": f"Token {token}"})
    assert caught.value.detail.startswith("HTTP 401: Neither … nor … is right.")
    assert len(caught.value.detail) <= 300
    assert "Neither" not in caplog.text + "".join(traceback.format_exception(caught.value))


async def test_a_key_in_the_address_stays_out_of_the_log(ask, endpoint, caplog):
    caplog.set_level("DEBUG")
    endpoint.script(Reply(status=500))
    await ask(base_url=f"{endpoint.url}?key=sesame")
    assert "failed: server" in caplog.text
    assert "sesame" not in caplog.text


async def test_an_unusable_proxy_is_named(ask, monkeypatch):
    monkeypatch.setenv("all_proxy", "socks://127.0.0.1:1")
    with pytest.raises(ModelError) as caught:
        await ask()
    assert (caught.value.cause, "ALL_PROXY" in caught.value.detail) == (Cause.UNREACHABLE, True)


SORTED = [  # status, the provider's words, and whether a smaller request may be accepted
    (400, "Bad request", True),
    (422, "La requête est trop longue", True),
    (413, "<html>Request Entity Too Large</html>", True),
    (400, "Content Exists Risk", True),
    (400, "Provider returned error", True),
    (403, "This model requires moderation, and your input was flagged", True),
    (500, "image input is not supported", True),
    (400, "messages.1.content.0: Invalid `signature` in `thinking` block", True),
    (400, "input length and `max_tokens` exceed the limit: 9000 + 500 > 8192", True),
    (400, "Your credit balance is too low", False),
    (402, "Pay first", False),
    (400, "Incorrect API key provided", False),
    (400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", False),
    (400, "maxOutputTokens must be under 8193", False),
    (422, "top_k: Extra inputs are not permitted", False),
    (400, "budget_tokens must be at least 1024", False),
    (400, "The model `big` does not exist", False),
    (404, "Not found", False),
    (400, "Your organization must be verified to stream this model.", False),
    (400, "User location is not supported for the API use.", False),
    (400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set', False),
    (400, "Unsupported parameter: 'temperature' is not supported with this model.", False),
    (400, "The `reasoning_content` in the thinking mode must be passed back to the API.", True),
    (400, "`thinking` blocks in the latest assistant message cannot be modified.", True),
    (400, "The request was rejected because it was considered high risk", True),
]


@pytest.mark.parametrize(("status", "words", "is_recoverable"), SORTED)
def test_only_errors_about_the_account_or_the_config_are_not_recovered(status, words, is_recoverable):
    extra_body = {"top_k": 5, "provider": {"sort": "price"}, "thinking": {"budget_tokens": 9}}
    model = Model(id="big", base_url="http://127.0.0.1", context_window=8192, extra_body=extra_body)
    body = words if words.startswith("<") else {"error": {"message": words, "type": "invalid_request_error"}}
    assert isinstance(failure(status, body, model), Rejected) == is_recoverable
