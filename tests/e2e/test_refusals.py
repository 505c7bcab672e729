"""A provider's hidden rules, met by the real process on each platform."""

from tests.support.bot import MODELS, filler, is_summary
from tests.support.documents import image, screenshot
from tests.support.endpoint import Call, Reply
from tests.support.hidden_rules import NINE_CHARACTERS, HiddenRules

ABLE = {"multimodal": True, "tools": True}


async def test_a_thread_outlives_every_kind_of_refusal(launch, chat, endpoint):
    endpoint.windows["strict"] = 128_000
    rules = HiddenRules("zebra", (33, 33), 2**20, 9000, stale_reasoning=True)
    endpoint.rules = {"large": rules, "strict": HiddenRules(call_ids=NINE_CHARACTERS)}
    models = {
        "Large": MODELS["Large"] | ABLE | {"fallback": "Strict"},
        "Strict": {"id": "strict", "context_window": 128_000} | ABLE,
    }
    bot = await launch(models)

    async def say(text, *parts, **how):
        """The last request that was accepted, and how many calls it took."""
        before = len(endpoint.requests)
        await chat.ask(thread, text, *parts or (" · ctx ",), mention=True, **how)
        await bot.settled()
        calls = [request for request in endpoint.requests[before:] if not is_summary(request)]
        assert len(calls) <= 6
        return next(call for call in reversed(calls) if not call.refused), len(calls)

    endpoint.script(Reply(calls=[Call("recall", {"query": "code"}, "call-" * 12)], reasoning="Signed."))
    thread = await chat.start("The code is 4711.")
    await chat.sees(thread, " · ctx ")
    request, calls = await say("Reasoning is stale now")
    assert ("4711" in request.text, calls) == (True, 2)

    request, _ = await say("See this", "refused", "odd.png", file=("odd.png", "image/png", image(33, 33)))
    assert "An image is left out" in request.text
    await say("A zebra!", "refused this message")
    for width in (300, 301, 302):
        request, _ = await say("And this", file=(f"{width}.png", "image/png", screenshot(width)))
    assert request.image_sizes == [(301, 360), (302, 360)]

    await bot.restart()
    request, calls = await say("Still there?")
    assert ("4711" in request.text, calls) == (True, 1)

    endpoint.down["large"] = Reply(status=503, headers={"Retry-After": "0"})
    request, _ = await say("Anyone?", "Large is not available, so Strict answered.")
    assert (request.model, "4711" in request.text) == ("strict", True)
    endpoint.down.clear()

    thread = await chat.start(filler(5000))
    await chat.sees(thread, " · ctx ")
    await say(filler(3000))
    await say(filler(1500), "Conversation checkpoint")
    assert (await say(filler(1500)))[1] == 1
