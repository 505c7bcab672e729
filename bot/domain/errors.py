"""Every error that crosses a boundary, arranged by what its catcher does next."""

from enum import StrEnum


class LongthreadError(Exception):
    pass


# Tell the person, and go on.


class Refusal(LongthreadError):
    """The request will not be met. The message is a sentence for the person who made it."""


class ChatUnavailable(Refusal):
    """The chat server is away, slow or busy, so another try may succeed."""


class BudgetSpent(Refusal):
    """A call was not made, because a budget is spent."""


class Barred(Refusal):
    """A call was not made, because the rules allow no model."""


class Cause(StrEnum):
    KEY = "key"  # 401, 403
    BUSY = "busy"  # 429
    SERVER = "server"  # 5xx, or an error inside a stream
    UNREACHABLE = "unreachable"
    TIMEOUT = "timeout"
    NOT_AN_API = "not_an_api"  # HTML, or anything else that is no answer
    INTERRUPTED = "interrupted"  # the stream ended early
    EFFORT = "effort"  # the endpoint rejects the effort level
    REJECTED = "rejected"  # any other 4xx
    QUESTION = "question"  # the endpoint refuses the person's own message, and takes a request without it
    EMPTY = "empty"
    RUNAWAY = "runaway"  # the stream went past a limit of size


class ModelError(LongthreadError):
    """A model call failed, after any retries. `detail` is short and holds no secret."""

    def __init__(self, cause: Cause, detail: str = "") -> None:
        super().__init__(cause.value)  # the detail may quote a message, so it stays out of tracebacks
        self.cause = cause
        self.detail = detail

    @property
    def is_outage(self) -> bool:
        """Whether the provider answers nobody just now, so that another model may stand in."""
        return self.cause in (Cause.BUSY, Cause.SERVER, Cause.UNREACHABLE, Cause.TIMEOUT, Cause.INTERRUPTED)


class NoCredit(ModelError):
    def __init__(self, detail: str) -> None:
        super().__init__(Cause.REJECTED, detail)

    @property
    def is_outage(self) -> bool:
        return True


class SummaryError(LongthreadError):
    """No usable summary came back. The message is a sentence that says why."""


class Unanswerable(LongthreadError):
    """The request does not fit, and the card of the failed compaction has said so."""


class Stopped(LongthreadError):
    """Someone said !stop."""


# Shrink the request, and try again.


class Rejected(ModelError):
    """The provider refuses this request, for a reason that may lie in its messages."""

    def __init__(self, detail: str, *, is_deliberate: bool = False, blames_content: bool = False) -> None:
        super().__init__(Cause.REJECTED, detail)
        self.is_deliberate = is_deliberate  # not a passing fault: the same request would fail again
        self.blames_content = blames_content  # it speaks of moderation or an image, and not of size
        self.extra_calls = 0  # that were already spent on other forms of this request


class Overflow(Rejected):
    """The provider says plainly that the request has too many tokens."""

    def __init__(self, detail: str, tokens: int | None = None, window: int | None = None) -> None:
        super().__init__(detail, is_deliberate=True)
        self.tokens = tokens  # the request's size and the real window, where the provider names them
        self.window = window


class CardTooLong(LongthreadError):
    """The card needs more chat messages than one reply may have."""


# Tell the model, and go on.


class ToolError(LongthreadError):
    pass


# Leave the job for another try.


class StorageError(LongthreadError):
    """The database is away or full. Nothing was stored, so nothing may be acknowledged."""


class LeaseLost(LongthreadError):
    """Another worker has taken the conversation over."""


# Give up.


class Undeliverable(LongthreadError):
    """The platform will never take this: the channel is gone, or the bot was removed from it."""
