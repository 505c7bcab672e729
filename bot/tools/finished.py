"""The finished parts of a turn's tool steps. Each is stored at once, so that a restart repeats none."""

from dataclasses import field, replace

from bot.domain.conversation import Entry, Kind
from bot.domain.tasks import TurnState
from bot.jobs.indexing import index_if_abridged
from bot.jobs.injector import injectable
from bot.jobs.store import JobStore, Transaction


@injectable
class FinishedWork:
    """The text is stored as entries, where it can be erased. The job's progress holds only their seqs."""

    store: JobStore
    turn: TurnState
    _earlier: dict[int, Entry] | None = field(default=None, init=False)

    async def earlier(self, key: str) -> Entry | None:
        """What an earlier try at the job has stored under this key."""
        if self._earlier is None:
            self._earlier = {entry.seq: entry for entry in await self._stored()}
        return self._earlier.get(self.turn.finished.get(key, 0))

    async def keep_result(self, key: str, result: Entry, tool: str, outcome: str, *, aside: bool) -> Entry:
        """Store and log a call's result. A sub-agent's is kept `aside`: out of the thread's requests."""
        async with self.store.writing() as tx:
            stored = await self._keep(tx, key, replace(result, kind=Kind.ASIDE) if aside else result)
            await tx.audit("tool_call", tool, outcome, part=key)
            await index_if_abridged(tx, [stored])
        return stored

    async def keep_calls(self, key: str, said: Entry) -> None:
        """Store a sub-agent's calls. They only serve a restart, so they are kept out of recall."""
        async with self.store.writing() as tx:
            stored = await self._keep(tx, key, replace(said, kind=Kind.ASIDE, source=self.turn.source))
            await tx.withdraw([stored.seq])

    async def _keep(self, tx: Transaction, key: str, entry: Entry) -> Entry:
        [stored] = await tx.append([entry])
        # A transaction that failed may have noted this seq, and its entry was never stored.
        kept = {other: seq for other, seq in self.turn.finished.items() if seq < stored.seq}
        self.turn.finished = kept | {key: stored.seq}
        await tx.save_progress()
        return stored

    async def _stored(self) -> list[Entry]:
        if not self.turn.finished:
            return []
        async with self.store.reading() as db:
            return await db.entries.from_source(self.store.conversation.id, self.turn.source)
