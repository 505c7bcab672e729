"""Telling which requests a provider has served, and so will charge for."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from adapters.llm.stream_parser import StreamParser
from bot.domain.errors import Cause, ModelError
from bot.domain.llm import Try


@dataclass
class Tracker:
    """Keeps one request in the caller's list of tries, from when it is sent, unless it is refused."""

    tries: list[Try]
    current: Try = field(default_factory=Try)
    is_accepted: bool = False  # an answer has begun to come

    def sent(self) -> None:
        if self.current not in self.tries:  # through a proxy, the tunnel's request comes first
            self.tries.append(self.current)

    def was_refused(self, error: ModelError) -> bool:
        if self.current.output or (self.is_accepted and self.current.usage):
            return False
        # Gateways open the stream first, and then pass on a refusal inside it.
        is_refusal = error.cause in (Cause.BUSY, Cause.KEY, Cause.EFFORT, Cause.REJECTED)
        return is_refusal or not self.is_accepted


@contextmanager
def tracking(tries: list[Try], parser: StreamParser | None = None) -> Iterator[Tracker]:
    """Track one request. If it is cancelled while it waits for headers, it stays: the provider is at work."""
    tracker = Tracker(tries)
    current = tracker.current
    if parser is not None:
        current.output = parser.output
    try:
        try:
            yield tracker
        finally:
            current.ended = time.monotonic()
            if parser is not None:
                current.usage, current.is_whole = parser.usage, parser.finished
    except ModelError as error:
        if current in tries and tracker.was_refused(error):
            tries.remove(current)
        raise
