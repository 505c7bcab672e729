"""The `recall` tool: searching the originals, and paging through a large one."""

from bot.context.counting import start_of
from bot.context.limits import EXCERPT
from bot.domain.errors import ToolError
from bot.domain.excerpts import Excerpt
from bot.domain.llm import ToolSpec
from bot.domain.tasks import TurnState
from bot.elsewhere.memory import ChannelMemory
from bot.jobs.store import JobStore
from bot.ports.llm import Counter
from bot.ports.search import Recaller
from bot.tools.tool import Tool, ToolInput, object_schema
from bot.wording import prompts, transcript

_HITS, _CORRECTIONS = 8, 4
_LABEL_TOKENS = 50
_CHARACTERS_PER_TOKEN = 6
_LONGEST_ENTRY = 2**30


async def recall(
    call: ToolInput,
    store: JobStore,
    turn: TurnState,
    recaller: Recaller,
    counter: Counter,
    memory: ChannelMemory,
) -> str:
    conversation, arguments = store.conversation, call.arguments
    query, seq = arguments.get("query"), int(arguments.get("entry", 0))
    # Few enough that the result need not itself be cut.
    tokens = max(1, min(call.max_tokens, call.context.share(EXCERPT * 2)) - _LABEL_TOKENS)
    if seq > conversation.last_seq:
        raise ToolError(f"there is no entry {seq}")
    if seq in call.context.left_out:
        return prompts.WITHHELD if seq in call.context.withheld else prompts.OMITTED
    if query:
        hits = await recaller.search(conversation, query, _HITS, seq or None)
        later = [] if seq else await recaller.corrections(conversation, query, turn.asked - 1, _CORRECTIONS)
        stretches = [] if seq else await memory.search(query)
        room = memory.left_for_thread(stretches, tokens)
        corrections = _fitting(call, counter, later, room // 2)
        ending = prompts.corrections("\n\n".join(corrections.values())) if corrections else ""
        hits = [hit for hit in hits if hit not in corrections]
        matches = _fitting(call, counter, hits, room - counter.count(ending))
        call.origins.extend(store.restrictions.origins_of(hit.seq for hit in matches | corrections))
        own = "\n\n".join(filter(None, (*matches.values(), ending)))
        if others := memory.as_suffix(stretches, tokens - counter.count(own)).text:
            call.origins.extend(await memory.origins_of(stretches))
            call.read.extend((each.place.channel, each.oldest) for each in stretches)
        return "\n\n".join(filter(None, (own or prompts.NO_HITS * (not others), others, memory.gap)))
    if not seq:
        raise ToolError("give a query, an entry or both")
    offset = min(int(arguments.get("offset", 0)), _LONGEST_ENTRY)
    async with store.reading() as db:
        found = await db.entries.read(conversation, seq, offset, tokens * _CHARACTERS_PER_TOKEN)
    if found is None:
        raise ToolError(f"there is no entry {seq}")
    call.origins.extend(store.restrictions.origins_of([seq]))
    return transcript.page(seq, offset, start_of(counter, found[0], tokens), found[1])


def _fitting(call: ToolInput, counter: Counter, found: list[Excerpt], tokens: int) -> dict[Excerpt, str]:
    """The first of those that this model may get, written out. The last may be cut, within its frame."""
    written, zone = {}, call.context.clock.zone
    for hit in (each for each in found if each.seq not in call.context.left_out):
        whole = transcript.hit(hit, zone)
        if (size := counter.count(whole) + 1) > tokens:
            frame = counter.count(transcript.hit(hit._replace(text="…"), zone)) + 1
            if start := start_of(counter, hit.text, max(0, tokens - frame)):
                written[hit] = transcript.hit(hit._replace(text=f"{start}…"), zone)
            break
        written[hit], tokens = whole, tokens - size
    return written


TOOL = Tool(
    ToolSpec(
        "recall",
        "Search this conversation's full history, files and tool output with query. "
        "With entry, search only that entry or, without query, read it from offset.",
        object_schema(
            {
                "query": {"type": "string"},
                "entry": {"type": "integer", "minimum": 0},
                "offset": {"type": "integer", "minimum": 0},
            }
        ),
    ),
    recall,
    position=1,
)
