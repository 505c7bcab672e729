"""Erasing from one conversation's history: the entries, and then all that was made from them."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.commands.parsing import argument_of
from bot.compaction.dropping import drop_summaries
from bot.deletion.target import Target
from bot.domain.conversation import IN_SUMMARIES, Conversation, Entry, Kind
from bot.domain.tasks import Lane, UpdateIndex
from bot.jobs.erased import erased
from bot.ports.store import Records
from bot.tools.builtin import delegate, read_attachment, recall
from bot.wording import prompts

_FILES = (Kind.ATTACHMENT, Kind.IMAGE)
_REMEMBERED_EDITS = 50


@dataclass(frozen=True)
class Erased:
    """What a deletion took from a history."""

    entries: Sequence[Entry] = ()  # as they were
    summaries: bool = False
    outside: bool = False  # text that is in no history, and that a job may have read: a note, a schedule

    def __bool__(self) -> bool:
        return bool(self.entries or self.summaries or self.outside)


async def erase_history(db: Records, conversation: Conversation, target: Target) -> Erased:
    traced = await db.origins.traced_to(conversation.id, target.keys)
    own = await _own_entries(db, conversation, target) if target.is_in(conversation) else []
    others = await db.entries.at(conversation.id, [seq for role, seq in traced if role not in IN_SUMMARIES])
    if target.text_left is not None:  # the message's files stay
        others = [entry for entry in others if entry.kind not in _FILES]
    found = {entry.seq: entry for entry in own + others if entry != erased(entry)}
    replacements = {seq: erased(entry) for seq, entry in found.items()}
    if own and target.text_left is not None and (restored := _restored(own[0], target.text_left)):
        found[restored.seq], replacements[restored.seq] = own[0], restored
    focused = [seq for role, seq in traced if role in IN_SUMMARIES]
    if not (found or focused):
        return Erased()

    await db.entries.rewrite(conversation.id, list(replacements.values()))
    if target.text_left is not None:
        await note_new_text(db, conversation.id, list(replacements))
    # A message leaves a placeholder, so that the answers around it still make sense.
    leaving = (
        seq
        for seq, entry in replacements.items()
        if entry.text == prompts.DELETED
        and entry.kind not in (Kind.USER, Kind.ASSISTANT)
        and not entry.call_id
    )
    await db.entries.withdraw(conversation.id, list(leaving))
    entries = list(found.values())
    return Erased(entries, await erase_derived(db, conversation, entries, focused))


async def note_new_text(db: Records, conversation_id: int, seqs: Sequence[int]) -> None:
    """Note that these entries were edited. Models get them again, and recovery suspects them early."""
    conversation = await db.conversations.get(conversation_id)
    edited = (*conversation.edited, *seqs)[-_REMEMBERED_EDITS:]
    await db.conversations.change(
        conversation_id, omissions=conversation.omissions_without(seqs), edited=edited
    )


async def erase_entries(db: Records, conversation: Conversation, seqs: Sequence[int]) -> Erased:
    """Erase entries that need leave no placeholder, unless a tool call needs its result."""
    if not (found := [each for each in await db.entries.at(conversation.id, seqs) if each != erased(each)]):
        return Erased()
    await db.entries.rewrite(conversation.id, [erased(entry) for entry in found])
    await db.entries.withdraw(conversation.id, [entry.seq for entry in found if not entry.call_id])
    return Erased(found, await erase_derived(db, conversation, found))


async def erase_derived(
    db: Records, conversation: Conversation, entries: Sequence[Entry], focused: Sequence[int] = ()
) -> bool:
    """Erase the recall results and summaries that may repeat these entries. True if any summary went.

    `focused` are further seqs whose summaries go: those written with a deleted focus or note.
    """
    firsts = conversation.first_on_each_side([entry.seq for entry in entries])
    for first in firsts:
        # The entry may be such a result itself.
        results = await _recalled_after(db, conversation.id, first - 1)
        reached = (
            result for result in results if first > conversation.floor or result.seq <= conversation.floor
        )
        await db.entries.rewrite(conversation.id, [erased(result) for result in reached])

    pins = conversation.first_on_each_side([entry.seq for entry in entries if entry.kind is Kind.PIN])
    covering = [*firsts, *conversation.first_on_each_side(focused)]
    revised = await drop_summaries(db, conversation, covering, pins)
    conversation = revised or conversation
    if entries and conversation.checkpoint_id:
        key = f"index erased {conversation.id} {conversation.revision} {entries[0].seq}"
        await db.inbox.add(conversation.id, key, Lane.INDEX, UpdateIndex(), at=time.time())
    return revised is not None


async def _recalled_after(db: Records, conversation_id: int, seq: int) -> list[Entry]:
    """What tools have read from the history, and sub-agents' reports of it. Nobody can delete those."""
    results = [
        result
        for tool in (recall.TOOL, read_attachment.TOOL)
        for result in await db.entries.results_of(conversation_id, tool.spec.name, seq)
    ]
    turns = {result.source for result in results if result.kind is Kind.ASIDE}
    reports = await db.entries.results_of(conversation_id, delegate.TOOL.spec.name, seq) if turns else []
    return results + [report for report in reports if report.source in turns]


async def _own_entries(db: Records, conversation: Conversation, target: Target) -> list[Entry]:
    """Those that the message itself brought, without the answers to it."""
    stored = await db.entries.from_source(conversation.id, target.message_id)
    said = [entry for entry in stored if entry.is_said]
    if target.text_left is not None:
        return [entry for entry in said if entry.kind in (Kind.USER, Kind.PIN)]
    if target.files_left is None:
        return said
    # Files that were stored without their ids are known only by name. If in doubt, they go.
    files = [entry for entry in said if entry.kind in _FILES]
    unknown = [entry for entry in files if not await db.origins.has_origin(conversation.id, entry.seq)]
    missing = Counter(entry.name for entry in unknown) - Counter(target.files_left)
    return [entry for entry in unknown if entry.name in missing]


def _restored(entry: Entry, text: str) -> Entry | None:
    """The entry with its earlier text. Its size is an upper estimate, since counting takes time."""
    if entry.kind is Kind.PIN:
        text = argument_of("pin", text)
    tokens = erased(entry).tokens + len(text.encode()) // 3
    return replace(entry, text=text, excerpt=None, tokens=tokens) if text else None
