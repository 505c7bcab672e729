"""Where to ask for a request to be cached, at providers that find a prefix only at a breakpoint."""

from collections.abc import Sequence
from dataclasses import replace

from bot.domain.llm import ChatMessage
from bot.domain.settings import CACHES, Cache


def with_breakpoints(
    messages: Sequence[ChatMessage], lasting: Sequence[int], cache: Cache
) -> tuple[ChatMessage, ...]:
    """The messages, with as many breakpoints as the cache takes.

    `lasting` has an item for each message up to the last that the next request will repeat: how many of its
    characters that will repeat.
    """

    if not CACHES[cache].breakpoints:
        return tuple(messages)

    def last(before: int, *roles: str) -> int:
        return next((at for at in reversed(range(before)) if messages[at].role in roles), 0)

    end = last(len(lasting), "user", "tool")  # OpenAI takes no mark on what its model said
    said = last(end, "assistant")
    wanted = (
        end,  # for the next request to read
        # The two that this request may read are marked again, since a provider looks back only so far.
        last(said, "user", "tool"),  # where the request before it ended
        last(said, "user"),  # that one's question: what followed it no longer matches once its excerpts go
        0,  # the tools and the system message, which outlast a compaction
    )
    chosen = list(dict.fromkeys(wanted))[: CACHES[cache].breakpoints]
    return tuple(
        replace(message, breakpoint=lasting[at]) if at in chosen else message
        for at, message in enumerate(messages)
    )
