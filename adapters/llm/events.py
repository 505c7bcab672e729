"""Reading server-sent events, within limits and without holding up other threads."""

import asyncio
from collections.abc import AsyncIterator

import httpx
from httpx_sse import EventSource, ServerSentEvent

from adapters.llm.stream_parser import check_limit

EVENT_BYTES = 8_000_000  # keep-alives before the event included
STREAM_BYTES = 256_000_000
STREAM_EVENTS = 1_000_000
_SLICE_BYTES = 8192


def is_event_stream(response: httpx.Response) -> bool:
    return response.is_success and "text/event-stream" in response.headers.get("content-type", "")


async def read_events(response: httpx.Response) -> AsyncIterator[ServerSentEvent]:
    """The events that hold data. Raises ModelError past a limit."""
    received = at_last_event = events = 0

    async def metered() -> AsyncIterator[bytes]:
        nonlocal received
        async for chunk in response.aiter_bytes():
            for start in range(0, len(chunk), _SLICE_BYTES):
                if start:
                    await asyncio.sleep(0)
                yield (piece := chunk[start : start + _SLICE_BYTES])
                received += len(piece)
                check_limit(received - at_last_event, EVENT_BYTES, "bytes without a whole event")
                check_limit(received, STREAM_BYTES, "bytes")

    source = httpx.Response(200, headers={"content-type": "text/event-stream"}, content=metered())
    async for event in EventSource(source).aiter_sse():
        events += 1
        check_limit(events, STREAM_EVENTS, "events")
        if event.data.strip():
            at_last_event = received
            yield event
