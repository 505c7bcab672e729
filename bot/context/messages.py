"""Entries as chat messages: one system message, then strictly alternating roles, with every call answered."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from bot.context.breakpoints import with_breakpoints
from bot.context.preamble import Preamble
from bot.domain.conversation import RESULTS, Entry, Kind
from bot.domain.llm import ChatMessage
from bot.domain.settings import Cache, Model
from bot.wording import prompts, transcript


def messages_of(
    model: Model,
    preamble: Preamble,
    opening: Sequence[str],
    entries: Sequence[Entry],
    recalled: str,
    last: str,
    cache: Cache,
    stamps: Mapping[int, str],
) -> tuple[ChatMessage, ...]:
    """The chat messages of one request.

    `opening` leads the first user turn, `recalled` ends the latest one, and `last` ends the request.
    `stamps` go before the entries of their seqs.
    """
    messages = [ChatMessage("user", text) for text in opening]
    with_tools = bool(preamble.tools)
    for entry in _in_call_order(entries):
        messages.append(_message_of(entry, stamps.get(entry.seq, ""), model, with_tools=with_tools))
    if not messages or messages[0].role != "user":
        messages.insert(0, ChatMessage("user", prompts.RESUME))
    system = ChatMessage("system", preamble.system)
    sent = (system, *_merged(_paired(messages)))
    lasting = [len(message.text) for message in sent]
    if recalled:
        # Within a turn it stays with the question, so that each tool step repeats the request before it.
        asked = max(index for index, message in enumerate(messages) if message.role == "user")
        messages.insert(asked + 1, ChatMessage("user", recalled))
    if last:
        messages.append(ChatMessage("user", last))
    if recalled or last:
        sent = (system, *_merged(_paired(messages)))
    return with_breakpoints(sent, lasting, cache)


def _in_call_order(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Results are stored as they finish, but some chat templates match them to their calls by position."""
    places: dict[str, int] = {}
    for are_results, group in groupby(entries, key=lambda entry: entry.kind in RESULTS):
        run = list(group)
        if are_results:
            run.sort(key=lambda result: places.get(result.call_id, 0))
        else:
            places = {call.id: place for place, call in enumerate(run[-1].calls)}
        yield from run


def _message_of(entry: Entry, stamp: str, model: Model, *, with_tools: bool) -> ChatMessage:
    text = stamp + transcript.rendered(entry)
    if entry.kind is Kind.ASSISTANT:
        if with_tools:
            return ChatMessage("assistant", text, calls=entry.calls, provider_state=entry.provider_state)
        calls = (transcript.call_as_text(call.name, call.arguments) for call in entry.calls)
        return ChatMessage("assistant", "\n".join(filter(None, (text, *calls))))
    if entry.kind in RESULTS:
        if with_tools:
            return ChatMessage("tool", text, call_id=entry.call_id)
        return ChatMessage("user", transcript.result_as_text(entry.speaker, text))
    if entry.image:
        if model.multimodal:
            return ChatMessage("user", text, images=(entry.image,))
        return ChatMessage("user", stamp + transcript.unseen_image(entry))
    return ChatMessage("user", text)


def _paired(messages: Iterable[ChatMessage]) -> Iterator[ChatMessage]:
    """Fill the holes that a stopped or failed turn leaves."""
    unanswered: list[str] = []
    previous = ""
    for message in messages:
        if message.role == "tool":
            unanswered.remove(message.call_id)
        else:
            yield from _missing(unanswered)
            if message.role == "user" and (unanswered or previous == "tool"):
                yield ChatMessage("assistant", prompts.INTERRUPTED)
            unanswered = [call.id for call in message.calls]
        previous = message.role
        yield message
    yield from _missing(unanswered)


def _missing(call_ids: Sequence[str]) -> list[ChatMessage]:
    return [ChatMessage("tool", f"Error: {prompts.MAY_HAVE_RUN}", call_id=call_id) for call_id in call_ids]


def _merged(messages: Iterable[ChatMessage]) -> Iterator[ChatMessage]:
    for role, group in groupby(messages, key=lambda message: message.role):
        run = list(group)
        if role == "tool" or len(run) == 1:
            yield from run
        else:
            text = "\n\n".join(message.text for message in run if message.text)
            yield replace(
                run[-1], text=text, images=tuple(image for message in run for image in message.images)
            )
