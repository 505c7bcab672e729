"""The `read_channel` tool: the latest messages of the channel that the conversation is in."""

from dataclasses import replace
from datetime import datetime

from bot.context.counting import start_of
from bot.domain.errors import Refusal, ToolError
from bot.domain.events import Message, Place
from bot.domain.llm import ToolSpec
from bot.domain.settings import Settings
from bot.elsewhere import when
from bot.elsewhere.copies import Copier, by_thread, origins_of
from bot.elsewhere.reader import ChannelReader
from bot.jobs.cancellation import Cancellation
from bot.jobs.store import JobStore
from bot.ports.channels import Reading, Span
from bot.ports.llm import Counter
from bot.tools.tool import Tool, ToolInput, object_schema
from bot.wording import prompts

_MOST_MESSAGES = 200
_PATIENCE, _SECONDS = 5, 20
_NOTES_TOKENS = 150
_LEAST_TOKENS = 100


async def read_channel(
    call: ToolInput,
    settings: Settings,
    place: Place,
    reader: ChannelReader,
    copier: Copier,
    counter: Counter,
    cancellation: Cancellation,
    store: JobStore,
) -> str:
    now, until = datetime.now(settings.zone), call.arguments.get("until")
    start = when.start_of(call.arguments.get("since") or "24h", now)
    end = when.start_of(until, now) if until else now.timestamp()
    if start is None or end is None:
        raise ToolError("give a time such as 3h, 2 days, Monday or 2026-01-31 09:00")
    span, reading = Span(place.channel, start, end, _MOST_MESSAGES), Reading(_PATIENCE)
    try:
        async with cancellation.stoppable():
            found = await reader.span(span, reading, _SECONDS)
    except Refusal as refusal:
        raise ToolError(f"{refusal} Tell the person that you could not read the channel.") from None

    room, lines = max(_LEAST_TOKENS, call.max_tokens - _NOTES_TOKENS), dict[str, str]()
    most, withheld = room // 2, await _withheld(store, call.context.model.title, found.messages)
    for message in reversed(found.messages):
        # One placeholder, since a result that held the text would be withheld as a whole.
        line = prompts.WITHHELD if message.id in withheld else _line(copier, counter, message, most)
        if (room := room - counter.count(line) - 1) < 0 and lines:
            break
        lines[message.id] = line
        call.origins.extend(() if message.id in withheld else origins_of(message))
        call.read.append((place.channel, message.sent_at))
    shown, notes = [message for message in found.messages if message.id in lines], list(found.gaps)
    if shown and (len(shown) < len(found.messages) or len(reading) >= span.most):
        oldest = datetime.fromtimestamp(shown[0].sent_at + 1, settings.zone)
        notes.append(f"There is more. Call again with until={oldest:%Y-%m-%d %H:%M:%S}.")
    messages = [lines[message.id] for thread in by_thread(shown) for message in thread]
    return "\n".join([*(messages or ["No messages."]), *notes])


async def _withheld(store: JobStore, model: str, messages: list[Message]) -> set[str]:
    """The ids of forwards from a channel whose rules keep them from the model, and of answers about it."""
    if not store.restrictions.may_apply:
        return set()
    origins = {message.id: origins_of(message) for message in messages}
    async with store.reading() as db:
        inherited = await db.origins.inherited([key for keys in origins.values() for key in keys])
    return {
        message_id
        for message_id, keys in origins.items()
        if not all(store.restrictions.allow(model, (key, *inherited.get(key, ()))) for key in keys)
    }


def _line(copier: Copier, counter: Counter, message: Message, tokens: int) -> str:
    copy = copier.as_entry(message)
    start = start_of(counter, copy.text, tokens)
    if left_out := len(copy.text) - len(start):
        copy = replace(copy, text=start + prompts.gap(left_out))
    return prompts.read_from_channel(copy)


def _is_offered(settings: Settings, place: Place) -> bool:
    return settings.beyond_thread and not place.direct


TOOL = Tool(
    ToolSpec(
        "read_channel",
        "Read this channel's latest messages and threads. Times are like 3h, Monday or 2026-01-31 09:00.",
        object_schema({"since": {"type": "string"}, "until": {"type": "string"}}),
    ),
    read_channel,
    for_subagents=False,  # what one makes of the text could not be traced to its messages
    offered_if=_is_offered,
)
