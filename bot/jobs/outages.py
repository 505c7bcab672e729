"""Which models are down, as far as this process has seen."""

import time

from bot.domain.errors import Cause, ModelError
from bot.domain.settings import Model

_SLOW_SECONDS = 8  # a call that fails more quickly is cheap enough to make in every turn
_SKIP_SECONDS = 60


class Outages:
    def __init__(self) -> None:
        self._skip_until: dict[str, float] = {}  # by title, on the monotonic clock

    def note_failure(self, model: Model, error: ModelError, seconds: float) -> None:
        was_slow = seconds > _SLOW_SECONDS or error.cause is Cause.TIMEOUT
        self._skip_until[model.title] = time.monotonic() + (_SKIP_SECONDS if was_slow else 0)

    def note_success(self, model: Model) -> None:
        self._skip_until.pop(model.title, None)

    def is_down(self, model: Model) -> bool:
        """Whether its last call ended in an outage. One try is then enough to see if it is back."""
        return model.title in self._skip_until

    def should_skip(self, model: Model) -> bool:
        """Whether even one try would keep a person waiting."""
        return time.monotonic() < self._skip_until.get(model.title, 0)
