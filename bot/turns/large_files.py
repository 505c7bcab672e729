"""Which attachments a request carries whole, and which are folded."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from bot.context.context import Context
from bot.context.counting import counted
from bot.context.limits import ALL_FILES, DRAFT_FROM, FOLDED, KEPT
from bot.domain.conversation import Entry, Kind
from bot.jobs.context_loader import ContextLoader
from bot.jobs.indexing import index_if_abridged
from bot.jobs.injector import injectable
from bot.jobs.store import Transaction
from bot.logs.folding import folded
from bot.ports.llm import Counter
from bot.wording import files as words

_MOST_FOLDED = 12_000  # tokens; each later request pays for them
_LEAST_FOLDED = 120  # the notes that go with a folded file
_TOOL_TOKENS = 150  # of the schema that it brings


@injectable
class LargeFiles:
    contexts: ContextLoader
    counter: Counter

    async def fitted(self, context: Context, entries: Sequence[Entry], room: int) -> list[Entry]:
        """The entries that are to follow the context, with those files folded that are too large.

        `room` is what compaction could leave for the files. A file within the usual shares is always whole,
        or a nearly full thread would fold the smallest.
        """
        if not any(map(is_file, entries)):
            return list(entries)
        rest = context.plus(*(entry for entry in entries if not is_file(entry)))
        limits = context.token_limits
        return await self._within(
            context, entries, room, free=limits.to_local(limits.compact_at * DRAFT_FROM - rest.size)
        )

    async def refolded(self, context: Context, asked: Sequence[Entry]) -> list[Entry]:
        """Those of a stored question's files that are folded now, since they proved too large after all."""
        whole = [entry for entry in asked if is_file(entry) and entry.excerpt is None]
        room = context.room - sum(context.tokens_of(entry) for entry in asked if entry not in whole)
        return [entry for entry in await self._within(context, whole, room, free=0) if is_folded(entry)]

    async def note_stored(self, tx: Transaction, stored: Sequence[Entry]) -> None:
        """Have recall and the tool reach what requests lack of these entries."""
        await index_if_abridged(tx, stored)
        if seqs := [entry.seq for entry in stored if is_folded(entry)]:
            await tx.change(large_file=max(*seqs, tx.conversation.large_file))

    def with_tool(self, context: Context, stored: Sequence[Entry]) -> Context:
        if not any(map(is_folded, stored)):
            return context
        return replace(context, preamble=self.contexts.preamble(context.model))

    async def _within(self, context: Context, entries: Sequence[Entry], room: int, free: int) -> list[Entry]:
        result = list(entries)
        sizes = {place: context.tokens_of(entry) for place, entry in enumerate(entries) if is_file(entry)}
        if not sizes or sum(sizes.values()) < free:
            return result
        shared = min(context.share(ALL_FILES), room - _TOOL_TOKENS)
        most = min(context.share(FOLDED), _MOST_FOLDED)
        least, used = min(most, shared // len(sizes)), 0
        for place in sorted(sizes, key=sizes.__getitem__):
            size = sizes.pop(place)
            taken = used + sum(min(later, least) for later in sizes.values())
            is_modest = size <= min(context.share(KEPT), shared - taken)
            if not (is_modest or taken + size < free - _TOOL_TOKENS):
                tokens = min(most, max(least, (shared - used) // (len(sizes) + 1)))
                result[place] = await self._folded(entries[place], tokens)
            used += context.tokens_of(result[place])
        return result

    async def _folded(self, file: Entry, tokens: int) -> Entry:
        frame = await counted(self.counter, replace(file, excerpt=""))
        excerpt = await asyncio.to_thread(folded, self.counter, file.text, tokens - frame.tokens)
        return min(file, await counted(self.counter, replace(file, excerpt=excerpt)), key=lambda e: e.tokens)


def is_file(entry: Entry) -> bool:
    return entry.kind is Kind.ATTACHMENT


def is_folded(entry: Entry) -> bool:
    return is_file(entry) and entry.excerpt is not None


def least_size(context: Context, entries: Sequence[Entry]) -> int:
    """The local tokens of these entries, with their files folded as far as they can be."""
    sizes = zip(entries, map(context.tokens_of, entries), strict=True)
    return sum(min(size, _LEAST_FOLDED) if is_file(entry) else size for entry, size in sizes)


def notices(context: Context, entries: Sequence[Entry]) -> list[str]:
    """What to tell of the folded files since the last answer. Some came while the bot only listened."""
    recent = [*takewhile(lambda entry: entry.kind is not Kind.ASSISTANT, reversed(entries))][::-1]
    sentence = words.FOLDED_WITH_TOOL if context.model.tools else words.FOLDED
    return [sentence(name=entry.name, model=context.model.title) for entry in recent if is_folded(entry)]
