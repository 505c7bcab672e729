"""What the input of a long thread costs under each kind of cache, on a simulated clock.

    python -m benchmarks.bill PAUSES.json [--seeds 20]

The file is a list of equally likely pauses between two questions, in seconds. The product decides when and
where to cut, and builds each request; the model, the caches and the recalled excerpts are simulated. The
baseline sends its whole history, compacts at the same line, recalls nothing, and sets no marks.
"""

import argparse
import json
import random
import tomllib
from dataclasses import dataclass, field, replace
from datetime import UTC
from functools import cache
from pathlib import Path
from statistics import mean, stdev
from unittest.mock import patch

from adapters.llm.apis import APIS
from benchmarks.bill_caches import COUNTER, Cache
from bot.compaction.cuts import automatic_cut, draft_cut, idle_cut, wants_draft
from bot.compaction.idle import worth_until
from bot.compaction.summary_plan import SummaryPlan
from bot.context.context import Context
from bot.context.counting import NO_SUFFIX, suffix
from bot.context.limits import TokenLimits
from bot.context.preamble import build_preamble
from bot.context.stamps import Clock
from bot.domain.conversation import Checkpoint, Conversation, Entry, Kind
from bot.domain.events import Place
from bot.domain.settings import Compaction, Model
from bot.wording import prompts, transcript
from longthread.presets import PRESETS

TURNS, QUESTION, ANSWER, SUMMARY, WINDOW = 300, 300, 700, 2_500, 128_000
ANSWER_SECONDS, SUMMARY_SECONDS = 10, 30
OUTPUT_PRICE = 5
START = 1_800_000_000
PLACE = Place("slack", "C1", "1")
API_OF = {"prefix": "chat", "openai": "responses", "anthropic": "messages"}
# The kind of cache, the life of a prefix cache in seconds, and the model's other keys.
SETTINGS = (
    ("anthropic", None, {}),
    ("anthropic", None, {"cache_ttl": "1h"}),
    ("anthropic", None, {"idle_compact_seconds": 240}),
    ("anthropic", None, {"cache_ttl": "1h", "idle_compact_seconds": 3300}),
    ("openai", None, {}),
    ("openai", None, {"cache_ttl": "12h"}),
    ("openai", None, {"idle_compact_seconds": 1500}),
    ("prefix", 600, {}),
    ("prefix", 600, {"idle_compact_seconds": 240}),
    ("prefix", 3600, {}),
    ("prefix", 259_200, {}),
    ("prefix", 259_200, {"compact_percent": 40}),
)


def text_of(tokens, tag):
    """A stand-in, which is quicker to handle than a text of that size."""
    return f"{tag} <{tokens} tokens>"


@dataclass
class Bill:
    cost: float = 0
    excerpts: int = 0
    summaries: int = 0
    late_tokens: int = 0  # after the first compaction
    late_read: int = 0


@dataclass
class Thread:
    """The bot's steps in one conversation, without its store or its chat."""

    model: Model
    cache: Cache
    now: float
    is_baseline: bool = False
    bill: Bill = field(default_factory=Bill)
    draft: Checkpoint | None = None  # its `at` is when it is ready

    def __post_init__(self):
        limits = TokenLimits.of(self.model, Compaction())
        preamble, clock = build_preamble(COUNTER, prompts.SYSTEM, PLACE), Clock.of(UTC, COUNTER)
        self.context = Context(Conversation(1, PLACE), self.model, limits, preamble, clock=clock)

    def turn(self, pause):
        asked_at = self.now
        self._append(Kind.USER, QUESTION, "Ann")
        self._prepare()
        self._send(self.context)
        self._append(Kind.ASSISTANT, ANSWER, self.model.title)
        self.now += ANSWER_SECONDS
        if not (self.is_baseline or self.draft) and wants_draft(self.context):
            self.draft = self._summarise(draft_cut(self.context))
        idle = self.model.idle_compact_seconds
        if idle and ANSWER_SECONDS + idle < pause and not (self.draft and self.draft.idle):
            until = worth_until(self.model, asked_at, self.now)
            self.now += idle
            if self.now <= until and (upto := idle_cut(self.context)):
                self.draft = replace(self._summarise(upto), idle=True)
        self.now = asked_at + max(pause, ANSWER_SECONDS)

    def _append(self, kind, tokens, speaker):
        conversation = self.context.conversation
        seq = conversation.last_seq + 1
        entry = Entry(kind, text_of(tokens, seq), 0, self.now, seq, speaker)
        entry = replace(entry, tokens=suffix(COUNTER, transcript.rendered(entry)).tokens)
        conversation = replace(conversation, last_seq=seq, asked=seq if kind is Kind.USER else seq - 1)
        self.context = replace(self.context.plus(entry), conversation=conversation)

    def _prepare(self):
        context = self.context
        has_idle_draft = self.draft and self.draft.idle and self.draft.at <= self.now
        if has_idle_draft or context.size > context.compact_at:
            context, self.draft = context.after(self.draft or self._summarise(automatic_cut(context))), None
        if context.has_archive and not self.is_baseline:
            excerpts = suffix(COUNTER, text_of(Compaction().recall_tokens, f"recalled {self.now}"))
            context = replace(context, recalled=excerpts)
            self.bill.excerpts += excerpts.tokens
        self.context = context

    def _summarise(self, upto):
        writer = replace(self.context, recalled=NO_SUFFIX)
        plan = SummaryPlan(writer, writer, "", COUNTER)
        base = writer.after(self.draft) if self.draft and plan.can_build_on(self.draft, upto) else writer
        piece = [entry for entry in base.entries if entry.seq <= upto]
        self._send(plan.request(base.checkpoint, piece, plan.words))
        self.bill.summaries += 1
        return Checkpoint(upto, text_of(SUMMARY, f"summary {upto}"), SUMMARY, self.now + SUMMARY_SECONDS)

    def _send(self, context):
        charge = self.cache.charge(APIS[self.model.api].body(context.request(), frozenset(), {}), self.now)
        self.bill.cost += charge.cost
        if self.context.checkpoint:
            self.bill.late_tokens += charge.tokens
            self.bill.late_read += charge.read


@cache
def play(pauses, seed, kind, seconds=None, is_baseline=False, **keys):
    keys |= {"api": API_OF[kind], "cache": "prefix" if is_baseline else kind}
    model = Model(id="model", base_url="http://localhost", context_window=WINDOW, **keys)
    chance = random.Random(seed)
    thread = Thread(model, Cache(kind, seconds), START + chance.uniform(0, 86_400), is_baseline)
    with patch("time.time", lambda: thread.now):
        for _ in range(TURNS):
            thread.turn(chance.choice(pauses))
    return thread.bill


def setting_of(preset):
    """Its kind of cache, and its other keys that bear on the bill."""
    table = tomllib.loads("\n".join(preset.lines))
    keys = {key: value for key, value in table.items() if key.startswith(("cache_", "idle_", "compact_"))}
    return table.get("cache", "prefix"), keys


def main(path, seeds):
    pauses = tuple(json.loads(path.read_text()))
    for kind in ("openai", "anthropic"):
        bill = play((0,), 0, kind)
        print(f"{kind}, no pauses: {bill.late_read / bill.late_tokens:.1%} cached after the first compaction")
    print(f"\nMeans of {seeds} threads. Costs are for a turn, in plain input tokens.")
    print("cache | keys | cost | baseline | excerpts | ratio (sd) | summaries | with their output | presets")
    for kind, seconds, keys in SETTINGS:
        ours = [play(pauses, seed, kind, seconds, **keys) for seed in range(seeds)]
        theirs = [play(pauses, seed, kind, seconds, is_baseline=True) for seed in range(seeds)]
        cost, baseline = (mean(bill.cost for bill in bills) / TURNS for bills in (ours, theirs))
        spread = stdev(one.cost / other.cost for one, other in zip(ours, theirs, strict=True))
        summaries = mean(bill.summaries for bill in ours)
        row = (
            f"{kind}, {seconds} s" if seconds else kind,
            ", ".join(f"{key} = {value}" for key, value in keys.items()),
            *(f"{each:,.0f}" for each in (cost, baseline, mean(bill.excerpts for bill in ours) / TURNS)),
            f"{cost / baseline:.3f} ({spread:.3f})",
            f"{summaries:.1f}",
            f"{cost + summaries * SUMMARY * OUTPUT_PRICE / TURNS:,.0f}",
            " ".join(name for name, preset in PRESETS.items() if setting_of(preset) == (kind, keys)),
        )
        print(" | ".join(row), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pauses", type=Path)
    parser.add_argument("--seeds", type=int, default=20)
    arguments = parser.parse_args()
    main(arguments.pauses, arguments.seeds)
