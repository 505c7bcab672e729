"""The `remember` tool: proposing a note, which is kept only if a person agrees."""

from bot.domain.cards import Card
from bot.domain.errors import Refusal, ToolError
from bot.domain.llm import ToolSpec
from bot.domain.tasks import TurnState
from bot.domain.text import storable
from bot.jobs.notebook import Notebook
from bot.jobs.store import JobStore
from bot.tools.approval import Approvals
from bot.tools.tool import Tool, ToolInput, object_schema
from bot.wording import notes as words

_KEPT = "The note is kept."


async def remember(
    call: ToolInput, store: JobStore, turn: TurnState, notebook: Notebook, approvals: Approvals
) -> str:
    conversation = store.conversation
    if not (text := storable(call.arguments["text"]).strip()):
        raise ToolError("the note is empty")
    is_restricted = store.restrictions.inherited(call.context.model.title, conversation.floor)
    if is_restricted or conversation.copied_from.keys() - {conversation.place.channel}:
        # Who may read a copy is checked again and again, which could not be done for a note made from it.
        raise ToolError("this conversation has text from another channel, so a person must type !remember")
    async with store.reading() as db:
        if any(note.text == text for note in await db.notes.of(conversation.place)):
            return _KEPT
    try:
        key = store.claim.key_of(f"note {call.key}")
        note = await notebook.draft(call.context, text, turn.source, key)  # first, so nobody agrees in vain
        await approvals.obtain(call.key, call.name, call.arguments, Card(title=words.PROPOSAL(), text=text))
        async with store.writing() as tx:
            await notebook.keep(tx, note)
    except Refusal as refusal:
        raise ToolError(str(refusal)) from None
    return _KEPT


TOOL = Tool(
    ToolSpec(
        "remember",
        "Propose a lasting note for all conversations here. A person confirms it.",
        object_schema({"text": {"type": "string"}}, "text"),
    ),
    remember,
    for_subagents=False,
)
