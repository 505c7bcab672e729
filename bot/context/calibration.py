"""What the providers' own counts have taught us about each model."""

import logging

from bot.context.context import Context
from bot.context.limits import TokenLimits
from bot.domain.conversation import ReportedCount
from bot.domain.errors import Overflow, Rejected
from bot.domain.settings import Compaction, Model
from bot.ports.store.usage import Ledger

logger = logging.getLogger(__name__)

_FADE = 0.9
_REMEMBERED_CALLS = 500  # enough to hold one near the window, or a restarted process would guess it too low
_SIGNIFICANT_SIZE = 1000  # below it, a chat template's few tokens distort a ratio
_CUTTING_BELOW = 0.6
_LEAST_BELIEVED, _MOST_BELIEVED = 0.6, 3.0  # times our own count
_LEAST_RATIO, _MOST_RATIO = 0.25, 3.0  # one wild report must not leave a model with no room for anyone
_SLACK = 1.02  # ratios err upward: too high costs a little room, too low an overflow
_AFTER_OVERFLOW = 1.25
_LEAST_GUESSED_WINDOW = 2048
_WINDOW_PER_FIXED = 3  # half may be reserved for the answer, and there must be room to talk


def is_cut_silently(count: ReportedCount, context: Context) -> bool:
    if (
        count.certain < _SIGNIFICANT_SIZE
        or count.has_images
        or count.reported >= count.certain * _CUTTING_BELOW
    ):
        return False
    # We may count Russian or Hindi at two or three times its tokens, as it has that many bytes a letter.
    text = "".join(message.text for message in context.request().messages)
    return count.reported < count.certain * _CUTTING_BELOW * len(text) / len(text.encode())


def is_believable(local: int, reported: int) -> bool:
    """Whether our count and the provider's are close enough to be counts of the same text."""
    return local * _LEAST_BELIEVED <= reported <= local * _MOST_BELIEVED


def _credible(local: float, reported: float) -> tuple[float, float]:
    """A small request may raise a ratio, but is no reason to trust that texts are cheap."""
    return local, reported if local >= _SIGNIFICANT_SIZE else max(reported, local)


class Calibration:
    """Learns the ratio between our token count and each provider's."""

    def __init__(self, compaction: Compaction) -> None:
        self._compaction = compaction
        self._sums: dict[str, tuple[float, float]] = {}  # local and reported; older calls fade
        self._windows: dict[str, int] = {}  # where a provider has named a smaller one than the config
        self._overflowed: set[str] = set()
        self._largest: dict[str, int] = {}  # of the accepted requests, in local tokens

    async def load(self, ledger: Ledger, models: tuple[Model, ...]) -> None:
        for model in models:
            for local, reported in await ledger.comparisons(model.title, _REMEMBERED_CALLS):
                self.learn(model, local, reported)
                self.note_accepted(model, local)

    def learn(self, model: Model, local: int, reported: int) -> None:
        earlier, latest = self._sums.get(model.title, (0, 0)), _credible(local, reported)
        self._sums[model.title] = (earlier[0] * _FADE + latest[0], earlier[1] * _FADE + latest[1])

    def note_accepted(self, model: Model, local: int) -> None:
        self._largest[model.title] = max(local, self.largest_accepted(model))

    def largest_accepted(self, model: Model) -> int:
        return self._largest.get(model.title, 0)

    def may_be_too_large(self, request: Context, error: Rejected) -> bool:
        """Whether its size is a likely reason why this request was refused."""
        return not error.blames_content and request.local_tokens > self.largest_accepted(request.model)

    def learn_too_large(self, refused: Context) -> None:
        """Lower the window, after a request was refused and a shorter form of it was accepted.

        The window is a guess, so it always leaves room for the pins and tools that were just accepted.
        """
        model, local = refused.model, refused.local_tokens
        largest = self.largest_accepted(model)
        self._largest[model.title] = largest = largest if largest < local else 0  # the window has shrunk
        fitting = self.token_limits(model).to_provider(
            max(largest, local // 2, refused.fixed * _WINDOW_PER_FIXED)
        )
        self._lower_window(model, max(fitting, _LEAST_GUESSED_WINDOW) + (model.max_output_tokens or 0))

    def learn_from_overflow(self, model: Model, local: int, error: Overflow) -> None:
        """Correct the ratio or the window after a provider refused a request as too large.

        An error that names no figure blames our count at first, and the window if it comes again.
        """
        size, window = self.token_limits(model).to_provider(local), error.window
        if error.tokens:
            self._sums[model.title] = (local, error.tokens)
        elif not window and model.title in self._overflowed and size >= _LEAST_GUESSED_WINDOW:
            window = size
        elif not window:
            self._sums[model.title] = (local, size * _AFTER_OVERFLOW)
        self._overflowed.add(model.title)
        if window and (model.max_output_tokens or 0) * 2 < window:
            self._lower_window(model, window)

    def _lower_window(self, model: Model, window: int) -> None:
        if window < self.token_limits(model).window:
            self._windows[model.title] = window
            logger.warning(
                "%s overflows at %d tokens, so its context_window is too high", model.title, window
            )

    def token_limits(self, model: Model, reported_count: ReportedCount | None = None) -> TokenLimits:
        """The model's limits. The conversation's own last count is preferred: ratios differ by language."""
        reported_count = reported_count if reported_count and reported_count.model == model.title else None
        sums = self._sums.get(model.title)
        if (
            reported_count
            and not reported_count.has_images
            and (reported_count.reported >= _SIGNIFICANT_SIZE or not sums)
        ):
            sums = _credible(reported_count.certain, reported_count.reported)
        if window := self._windows.get(model.title):
            model = model.model_copy(update={"context_window": window})
        ratio = min(max(_LEAST_RATIO, sums[1] / sums[0] * _SLACK), _MOST_RATIO) if sums else 1.0
        return TokenLimits.of(model, self._compaction, ratio, reported_count)
