"""Whatever the windows, the messages, the tool calls and the switches."""

import json
import os
import random
import re

import pytest

from bot.context.limits import TokenLimits
from bot.domain.settings import Compaction, Model
from tests.support.bot import filler, is_summary, sqlite_only
from tests.support.endpoint import Call, Reply

STEPS = 30


def some_models(chance):
    models = {}
    for name in ("aa", "bb", "cc"):
        window = chance.choice([1024, 2048, 4096, 8192, 16_000, 41_000])
        models[name] = {
            "id": name,
            "context_window": window,
            "tools": window > 2048 and chance.random() < 0.7,
        }
        if chance.random() < 0.3 and window > 4096:
            models[name]["compact_percent"] = chance.randrange(30, 100)
        if chance.random() < 0.3 and window > 2048:
            models[name]["max_output_tokens"] = int(window * chance.uniform(0.1, 0.6))
    return models


class Provider:
    """Answers at any length, calls tools, and now and then fails at a summary."""

    def __init__(self, chance, limits_of, flaky):
        self._chance, self._limits_of, self._flaky = chance, limits_of, flaky
        self.has_failed = False

    async def __call__(self, request):
        chance, line = self._chance, self._limits_of[request.model].compact_at
        if is_summary(request):
            if self._flaky and chance.random() < 0.3:
                self.has_failed = True
                return chance.choice(
                    [Reply(""), Reply(status=400, error="No."), Reply("Cu", finish="length")]
                )
            return filler(
                chance.randrange(int(re.search(r"at most (\d+) words", request.last)[1]) // 2 + 1), "Sum"
            )
        if request.tools and request.body.get("tool_choice") != "none" and chance.random() < 0.5:
            names = chance.choices(["short", "medium", "long", "missing"], k=chance.randint(1, 4))
            return Reply(calls=[Call("load_skill", json.dumps({"name": name})) for name in names])
        return filler(int(line * chance.random() ** 4 / 2), "Said")


@sqlite_only
@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 4))))
async def test_no_request_crosses_the_threshold_and_no_message_is_lost(start, chat, endpoint, tmp_path, seed):
    chance = random.Random(seed)
    models = some_models(chance)
    limits_of = {
        name: TokenLimits.of(Model(base_url=endpoint.url, **keys), Compaction())
        for name, keys in models.items()
    }
    endpoint.windows = {name: token_limits.window for name, token_limits in limits_of.items()}
    endpoint.without_tools = {name for name, keys in models.items() if not keys["tools"]}
    endpoint.scale = 1.3 if seed % 2 else 1.0
    endpoint.respond = provider = Provider(chance, limits_of, flaky=seed % 3 == 0)
    for name, tokens in {"short": 20, "medium": 900, "long": 12_000}.items():
        (folder := tmp_path / "skills" / name).mkdir(parents=True)
        (folder / "SKILL.md").write_text(f"---\ndescription: A skill\n---\n{filler(tokens)}")
    bot = await start(models, skills_dir=tmp_path / "skills", limits={"tool_steps": 6})
    thread, said, current = await chat.say(None, "Hello"), [], "aa"

    async def tell(text, **how):
        seen = len(chat.shown(thread))
        await chat.say(thread, text, **how)
        await bot.settled()  # and so, compaction ends
        return " ".join(shown.text for shown in chat.shown(thread)[seen:])

    counted = set()
    await tell("!help")  # so that it listens here
    for step in range(STEPS):
        first, kind = len(endpoint.requests), chance.random()
        if kind < 0.15:
            wanted = chance.choice(list(models))
            shown = await tell(f"!model {wanted}")
            shown = await tell("!yes") if "summarise its older part" in shown else shown
            current = wanted if "Switched" in shown else current
        elif kind < 0.2:
            await tell(chance.choice(["!compact", f"!pin {filler(chance.randrange(60), 'Pin')}"]))
        else:
            text = filler(
                int(limits_of[current].compact_at * 1.1 * chance.random() ** 3), f"<message {step}>"
            )
            answered = kind > 0.35
            shown = await tell(text, mention=answered, by="ann" if answered else "bob")
            if "left it out" not in shown:
                said.append(text)
            assert not answered or re.search("ctx|left it out|no longer fits|no text", shown), shown

        for request in endpoint.requests[first:]:
            token_limits = limits_of[request.model]
            if request.model in counted or endpoint.scale == 1:
                assert request.refused is None, step
                assert is_summary(request) or request.tokens <= (
                    token_limits.max_input if provider.has_failed else token_limits.compact_at
                )
            elif request.refused:
                assert "maximum context length" in request.refused
            if request.finished and not (is_summary(request) and provider.has_failed):
                counted.add(request.model)
        (provider.has_failed,) = (await bot.sql("SELECT compaction_held FROM conversations"))[0]

    stored = await bot.sql("SELECT text FROM entries WHERE kind = 'user' AND NOT withdrawn ORDER BY seq")
    assert [text for (text,) in stored if text in said] == said
    await tell("Is that all?", mention=True)
    await tell("!export")
    export = b"".join((await chat.uploads(thread)).values()).decode()
    sent = "".join(request.text for request in endpoint.requests)
    for text in said:
        assert text in export
        assert seed % 3 == 0 or text.partition(">")[0] + ">" in sent
