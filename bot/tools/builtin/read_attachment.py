"""The `read_attachment` tool: searching a large file, and reading a range of its lines."""

import asyncio
from collections.abc import Sequence

from bot.context.counting import start_of
from bot.context.limits import EXCERPT
from bot.domain.conversation import Entry, Kind
from bot.domain.errors import ToolError
from bot.domain.framing import tagged, word
from bot.domain.llm import Json, ToolSpec
from bot.jobs.store import JobStore
from bot.logs.lines import lines_of, place_of, terms_in
from bot.ports.llm import Counter
from bot.tools.tool import Tool, ToolInput, object_schema
from bot.wording import prompts

_NOTES_TOKENS, _LEAST_TOKENS = 120, 50
_AROUND_MATCH = 400  # characters


async def read_attachment(call: ToolInput, store: JobStore, counter: Counter) -> str:
    conversation, seq = store.conversation, int(call.arguments["entry"])
    if seq in call.context.left_out:
        return prompts.WITHHELD if seq in call.context.withheld else prompts.OMITTED
    found = []
    async with store.reading() as db:
        if await db.entries.read(conversation, seq, 0, 0):  # which knows what may still be read
            found = await db.entries.at(conversation.id, [seq])
    if not (found and found[0].kind is Kind.ATTACHMENT):
        raise ToolError(f"entry {seq} is no attachment. The last large one was {conversation.large_file}.")
    call.origins.extend(store.restrictions.origins_of([seq]))
    tokens = max(_LEAST_TOKENS, min(call.max_tokens, call.context.share(EXCERPT)) - _NOTES_TOKENS)
    return await asyncio.to_thread(result_of, counter, found[0], call.arguments, tokens)


def result_of(counter: Counter, file: Entry, arguments: Json, tokens: int) -> str:
    lines = lines_of(file.text)
    first = int(arguments.get("from_line") or 1)
    last = min(int(arguments.get("to_line") or len(lines)), len(lines))
    if first > last:
        raise ToolError(f"there are no such lines: the file has lines 1 to {len(lines)}")
    numbers: Sequence[int] = range(first, last + 1)
    heading, terms = f"{word(file.name)}, {len(lines)} lines.", []
    if search := arguments.get("search"):
        terms = terms_in(file.text, search)
        numbers = [n for n in numbers if lines[n - 1] and place_of(terms, lines[n - 1]) is not None]
        if not numbers:
            return f"{prompts.NO_HITS} A search is for plain text, not for a regular expression."
        heading += f" Matches in lines {first} to {last}: {len(numbers)}."

    shown, notes = list[str](), []
    for number in numbers:
        line = prompts.numbered_line(number, _around_match(terms, lines[number - 1]))
        if (start := start_of(counter, line, tokens)) != line and shown:
            notes.append(f"[There is more. Call again with from_line={number}.]")
            break
        if start != line:
            offset = sum(map(len, lines[: number - 1])) + number - 1
            notes.append(f"[Line {number} is cut. Read it with recall: entry {file.seq}, offset {offset}.]")
        shown.append(start)
        tokens = max(0, tokens - counter.count(start) - 1)
    return "\n".join([f"[{heading}]", tagged("\n".join(shown)), *notes])


def _around_match(terms: Sequence[str], line: str) -> str:
    if (place := place_of(terms, line)) is None:
        return line
    start, end = max(0, place - _AROUND_MATCH // 2), place + _AROUND_MATCH
    return f"{'…' * bool(start)}{line[start:end]}{'…' * (end < len(line))}"


def _has_large_file(store: JobStore) -> bool:
    """True until !new, also once the file is compacted or deleted: each change of tools spoils the cache."""
    return store.conversation.large_file > store.conversation.floor


_LINE = {"type": "integer", "minimum": 0}
TOOL = Tool(
    ToolSpec(
        "read_attachment",
        "Read a range of an attached file's lines. With search, only those that hold this plain text, "
        "in any case; a|b finds either.",
        object_schema(
            {
                "entry": {"type": "integer"},
                "search": {"type": "string", "maxLength": 200},
                "from_line": _LINE,
                "to_line": _LINE,
            },
            "entry",
        ),
    ),
    read_attachment,
    offered_if=_has_large_file,
    position=200,
)
