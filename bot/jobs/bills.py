"""What one model call has cost, worked out from its tries, whether or not it came to an end."""

import math
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bot.domain.events import Person
from bot.domain.llm import Try, Usage
from bot.domain.settings import Prices
from bot.domain.usage import Call, Purpose, cost_of

_BYTES_PER_TOKEN = 4


@dataclass
class Bill:
    """One call, from before it is sent until it is recorded."""

    purpose: Purpose
    model: str
    prices: Prices | None
    person: Person
    input: int = 0  # our estimate of the request
    ratio: float = 1.0  # of the provider's tokens to ours
    tries: list[Try] = field(default_factory=list)
    calls: list[Call] | None = None  # one for each try, once the call has ended
    is_stored: bool = False  # as an open call. Whoever deletes that row records the call, so only one does.
    is_recorded: bool = False
    key: str = field(default_factory=lambda: secrets.token_hex(12))

    def close(self, written: Sequence[int] | None = None) -> list[Call]:
        """End the call. `written` is our own count of each try's output, if there was time to make it."""
        if self.calls is None:
            self.calls = list(map(self._call, self.tries, written or map(_rough_count, self.tries)))
            self.tries = []
        return self.calls

    def so_far(self) -> Call:
        """What to record if nothing more is ever heard of the call."""
        calls = [self._call(each, _rough_count(each)) for each in self.tries or [Try()]]
        return replace(
            calls[-1],
            usage=Usage(sum(call.usage.input for call in calls), sum(call.usage.output for call in calls)),
            seconds=sum(call.seconds for call in calls),
            cost=sum(call.cost for call in calls),
            estimated=True,
        )

    def _call(self, served: Try, written: int) -> Call:
        usage = served.usage or Usage(0, 0)
        if estimated := not (served.usage and served.is_whole):
            output = max(usage.output, math.ceil(written * self.ratio))
            usage = replace(usage, input=usage.input or self.input, output=output)
        return Call(
            at=time.time(),
            purpose=self.purpose,
            model=self.model,
            person=self.person,
            usage=usage,
            # A wait for nothing says nothing about the model's speed.
            seconds=(served.ended or time.monotonic()) - served.began if usage.output else 0,
            cost=cost_of(usage, self.prices),
            estimated=estimated,
        )


def _rough_count(served: Try) -> int:
    return len(served.output) // _BYTES_PER_TOKEN
