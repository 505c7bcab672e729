"""What the providers' own counts have taught us about each model."""

from bot.context.gauge import Gauge
from bot.errors import Overflow
from bot.log import Anchor
from bot.settings import Compaction, Model
from bot.store import Ledger

_FADE = 0.9
_REMEMBERED_CALLS = 20
_TELLING_SIZE = 1000  # below it, a chat template's few tokens distort a ratio
_CUTTING_BELOW = 0.6
# Ratios err upward: too high costs a little room, too low an overflow.
_SLACK_SHARE = 1.02
_AFTER_OVERFLOW = 1.25


def is_cut_silently(count: Anchor) -> bool:
    is_telling = count.certain >= _TELLING_SIZE and not count.has_images
    return is_telling and count.reported < count.certain * _CUTTING_BELOW


def _ratio(local: float, reported: float) -> float:
    return max(_CUTTING_BELOW, reported / local * _SLACK_SHARE)


class Calibration:
    def __init__(self, compaction: Compaction) -> None:
        self._compaction = compaction
        self._sums: dict[str, tuple[float, float]] = {}  # local and reported; older calls fade
        self._windows: dict[str, int] = {}  # where a provider has named a smaller one than the config

    async def load(self, ledger: Ledger, models: tuple[Model, ...]) -> None:
        for model in models:
            for local, reported in await ledger.comparisons(model.title, _REMEMBERED_CALLS):
                self.learn(model, local, reported)

    def learn(self, model: Model, local: int, reported: int) -> None:
        earlier = self._sums.get(model.title, (0, 0))
        self._sums[model.title] = (earlier[0] * _FADE + local, earlier[1] * _FADE + reported)

    def learn_from_overflow(self, model: Model, local: int, error: Overflow) -> None:
        if error.window and (model.max_output_tokens or 0) * 2 < error.window < model.context_window:
            self._windows[model.title] = error.window
        if error.tokens or not error.window:
            guess = local * self.gauge(model).ratio * _AFTER_OVERFLOW
            self._sums[model.title] = (local, error.tokens or guess)

    def gauge(self, model: Model, anchor: Anchor | None = None) -> Gauge:
        """A conversation's own last count says most about it, since ratios differ by language."""
        anchor = anchor if anchor and anchor.model == model.title else None
        sums = self._sums.get(model.title)
        if anchor and not anchor.has_images and (anchor.reported >= _TELLING_SIZE or not sums):
            sums = (anchor.certain, anchor.reported)
        if window := self._windows.get(model.title):
            model = model.model_copy(update={"context_window": window})
        return Gauge.of(model, self._compaction, _ratio(*sums) if sums else 1.0, anchor)
