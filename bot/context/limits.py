"""A model's limits, and the translation between our count and its provider's."""

import math
from dataclasses import dataclass

from bot.domain.conversation import ReportedCount
from bot.domain.settings import Compaction, Model

# Fractions of `compact_at`.
KEPT = 0.25  # stays word for word; also the most that one tool result may take
ALL_FILES = 0.5  # for one message's files where the context has no room to spare
FOLDED = 0.2  # for what stands in for a larger file
SUMMARY = 0.15
PINS = RECALL = EXCERPT = 0.10
MOST_NOTES = 2 * PINS  # they were measured against one conversation's model, and another's may be smaller
MOST_FIXED = 0.8  # for pins, tools and standing instructions; more leaves no room to talk
DRAFT_FROM = 0.85
WARN_FROM = 0.90


@dataclass(frozen=True)
class TokenLimits:
    """A model's limits, in its provider's tokens. "Local" tokens are those that we count ourselves."""

    window: int
    compact_at: int  # a request that would cross it is compacted first
    max_input: int  # the largest request that fits
    ratio: float = 1.0
    reported_count: ReportedCount | None = None

    @classmethod
    def of(
        cls,
        model: Model,
        compaction: Compaction,
        ratio: float = 1.0,
        reported_count: ReportedCount | None = None,
    ) -> "TokenLimits":
        window, output = model.context_window, model.max_output_tokens or 0
        reserve = max(min(compaction.reserve_tokens, window // 2), output)
        compact_at = min(window - reserve, int(window * (model.compact_percent or 100) / 100))
        return cls(window, compact_at, window - max(reserve // 5, output), ratio, reported_count)

    def size(self, local: int, content: int) -> int:
        """What the provider would count for a whole request."""
        if (reported_count := self.reported_count) and content >= reported_count.certain:
            return reported_count.reported + self.to_provider(
                max(local - reported_count.local, content - reported_count.certain)
            )
        return self.to_provider(local)

    def to_provider(self, local: int) -> int:
        return math.ceil(local * self.ratio)

    def to_local(self, tokens: float) -> int:
        return max(0, int(tokens / self.ratio))

    def share(self, fraction: float) -> int:
        """A fraction of `compact_at`, in local tokens."""
        return self.to_local(self.compact_at * fraction)
