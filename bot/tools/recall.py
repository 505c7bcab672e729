"""The `recall` tool: searching the originals, and paging through a large one."""

from bot.context.counting import start_of
from bot.domain.errors import ToolError
from bot.domain.llm import Json
from bot.jobs.job import Job
from bot.wording import prompts

_HITS = 8
_LABEL_TOKENS = 50
_CHARACTERS_PER_TOKEN = 6
_LONGEST_ENTRY = 2**30


async def recall(job: Job, arguments: Json, tokens: int) -> str:
    """At most about `tokens`, so that the result need not itself be cut."""
    counter, conversation = job.services.counter, job.conversation
    query, seq, tokens = (
        arguments.get("query"),
        int(arguments.get("entry", 0)),
        max(1, tokens - _LABEL_TOKENS),
    )
    if seq > conversation.last_seq:
        raise ToolError(f"there is no entry {seq}")
    if query:
        hits = await job.services.recaller.search(conversation, query, _HITS, seq or None)
        return start_of(counter, "\n\n".join(map(prompts.hit, hits)), tokens) or prompts.NO_HITS
    if not seq:
        raise ToolError("give a query, an entry or both")
    offset = min(int(arguments.get("offset", 0)), _LONGEST_ENTRY)
    async with job.reading() as db:
        found = await db.entries.read(conversation, seq, offset, tokens * _CHARACTERS_PER_TOKEN)
    if found is None:
        raise ToolError(f"there is no entry {seq}")
    return prompts.page(seq, offset, start_of(counter, found[0], tokens), found[1])
