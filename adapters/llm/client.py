"""Streaming a completion from an endpoint, with a deadline and a few short retries."""

import asyncio
import json
import logging
import random
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

import httpx
from httpx_sse import ServerSentEvent

from adapters.llm import chat, responses
from adapters.llm.apis import APIS
from adapters.llm.cache_marks import MarkSupport
from adapters.llm.connections import Connections, read_json
from adapters.llm.events import is_event_stream, read_events
from adapters.llm.failures import TransientError, failure
from adapters.llm.fields import effort_fields
from adapters.llm.inline_reasoning import AnswerText
from adapters.llm.stream_parser import StreamError, StreamParser
from adapters.llm.tries import tracking
from bot.domain.errors import Cause, ModelError
from bot.domain.llm import Completion, Json, Request, Try

logger = logging.getLogger(__name__)

_QUIRKS = chat.QUIRKS | responses.QUIRKS
TRIES = 3
LONGEST_PAUSE = 20  # if the endpoint asks for more, the person had better be told
_LINGER = 0.2  # for a stream to end after its last event, so that its connection can be used again
# Handing over the whole text for every chunk would be quadratic, so a long one first has to grow by a share.
_SHORT_TEXT, _GROWTH = 16_000, 1 / 256


class ModelClient:
    def __init__(self, first_pause: float = 0.5) -> None:
        self._connections = Connections()
        self._first_pause = first_pause
        self.marks = MarkSupport()
        self._quirks: defaultdict[str, set[str]] = defaultdict(set)
        self._reasons_unopened: dict[tuple[str, str | None], bool] = {}  # by model and effort

    async def complete(
        self, request: Request, on_text: Callable[[str], None], tries: list[Try] | None = None
    ) -> Completion:
        attempt = partial(
            self._attempt_learning_quirks, on_text=on_text, tries=[] if tries is None else tries
        )
        # A total, because keep-alive comments would reset a read timeout for ever.
        deadline = asyncio.timeout(request.model.timeout_seconds)
        try:
            async with deadline:
                for number in range(1, TRIES if request.retry else 1):
                    try:
                        return await self.marks.send(request, attempt)
                    except ModelError as error:
                        if not _is_worth_retrying(error):
                            raise
                        pause = self._pause(error, number)
                    await asyncio.sleep(pause)
                return await self.marks.send(request, attempt)
        except TimeoutError:
            if not deadline.expired():
                raise
            raise ModelError(
                Cause.TIMEOUT, f"no whole answer in {request.model.timeout_seconds:g} s"
            ) from None

    async def close(self) -> None:
        await self._connections.close()

    async def _attempt_learning_quirks(
        self, request: Request, on_text: Callable[[str], None], tries: list[Try]
    ) -> Completion:
        """A refusal may show how this model wants requests with tools. That is then remembered."""
        known = self._quirks[request.model.title]
        met = frozenset(known if request.tools else ())
        try:
            return await self._attempt(request, met, on_text, tries)
        except ModelError as error:
            logger.info("A call to %s failed: %s", request.model.title, error.cause)
            asked = {field for field, wording in _QUIRKS.items() if wording.search(error.detail)}
            if not request.tools or asked <= met:
                raise
            known |= asked
        return await self._attempt(request, met | asked, on_text, tries)

    async def _attempt(
        self, request: Request, quirks: frozenset[str], on_text: Callable[[str], None], tries: list[Try]
    ) -> Completion:
        model = request.model
        mode = (model.title, request.effort)
        text = AnswerText(expect_unopened=self._reasons_unopened.get(mode, False))
        api = APIS[model.api]
        effort = effort_fields(request, api.effort_field)
        parser, body = api.parser(text), api.body(request, quirks, effort)

        with tracking(tries, parser) as tracker:
            try:
                async with self._connections.open(model, api.path, body, tracker.sent) as response:
                    del body  # a long request is not kept for as long as its answer takes
                    if is_event_stream(response):
                        tracker.is_accepted = True
                        await _follow(read_events(response), parser, on_text)
                    else:
                        await _read_whole(response, request, effort, parser, on_text)
            except StreamError as reported:
                raise failure(200, reported.body, model, effort) from None
            except ModelError as error:
                if not (parser.finished and error.cause is Cause.INTERRUPTED):  # else only the usage is lost
                    raise
        if not parser.finished:
            raise ModelError(Cause.INTERRUPTED, "the stream ended before the answer did")
        with _translating_parse_errors():
            calls = parser.calls()
            # Reasoning is wanted back within a tool loop. On other turns it would only fill the window.
            provider_state = parser.provider_state() if calls else None
        said = parser.whole_text()
        self._reasons_unopened[mode] = text.unopened
        return Completion(
            said, calls, parser.usage, parser.cut_off, provider_state, parser.reasoned or text.reasoned
        )

    def _pause(self, error: ModelError, failures: int) -> float:
        if isinstance(error, TransientError) and error.seconds is not None:
            return error.seconds
        return self._first_pause * failures * random.uniform(1, 2)


def _is_worth_retrying(error: ModelError) -> bool:
    if isinstance(error, TransientError):
        return (error.seconds or 0) <= LONGEST_PAUSE
    return error.cause in (Cause.UNREACHABLE, Cause.INTERRUPTED)


async def _follow(
    events: AsyncIterator[ServerSentEvent], parser: StreamParser, on_text: Callable[[str], None]
) -> None:
    shown, retracted = 0, False
    async for event in events:
        data = event.data.strip()
        if data == "[DONE]":
            parser.end()
            break
        with _translating_parse_errors():
            parser.read({"error": data} if event.event == "error" and data[0] != "{" else json.loads(data))
        length = len(parser.text)
        if length > shown * (1 if shown < _SHORT_TEXT else 1 + _GROWTH) or parser.text.unopened != retracted:
            shown, retracted = length, parser.text.unopened
            on_text(parser.text.so_far())
        if parser.finished and not parser.awaits_done:
            break
    with suppress(TimeoutError, ModelError):
        async with asyncio.timeout(_LINGER):
            async for _ in events:
                pass


async def _read_whole(
    response: httpx.Response,
    request: Request,
    effort: Json,
    parser: StreamParser,
    on_text: Callable[[str], None],
) -> None:
    """An error, or the answer of a server that does not stream."""
    answer = await read_json(response, request.model, effort)
    with _translating_parse_errors():
        parser.read(answer)
    parser.end()
    if not parser.finished:
        raise ModelError(Cause.NOT_AN_API, "JSON that is no completion")
    if parser.text:
        on_text(parser.text.so_far())


@contextmanager
def _translating_parse_errors() -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise ModelError(Cause.NOT_AN_API, "an answer in a form that the API does not have") from None
