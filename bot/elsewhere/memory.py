"""Channel memory: what the channel's other conversations hold on a question, as far as it may be read."""

import time
from collections.abc import Sequence
from dataclasses import field
from datetime import datetime

from bot.context.counting import NO_SUFFIX, Suffix, suffix
from bot.domain.errors import Refusal
from bot.domain.events import key_of
from bot.domain.settings import Settings
from bot.domain.tasks import Lane
from bot.elsewhere.reader import ChannelReader
from bot.jobs.indexing import index_later
from bot.jobs.injector import injectable
from bot.jobs.store import JobStore
from bot.ports.channel_search import ChannelArchive, ChannelIndex, Spot
from bot.ports.llm import Counter
from bot.ports.platform import Platform
from bot.recall.channel import (
    AFTER,
    BEFORE,
    REACH,
    Stretch,
    best_of,
    best_spots,
    quoted,
    stretch_of,
    to_follow,
    with_corrections,
)
from bot.recall.question import Question, read_question, with_subject
from bot.wording import prompts
from bot.wording import recall as words

_KEPT_SHARE = 1 / 3
_INDEXING_SECONDS = 2  # that a question waits, when much is still to be indexed


@injectable
class ChannelMemory:
    settings: Settings
    store: JobStore
    archive: ChannelArchive
    reader: ChannelReader
    platform: Platform
    counter: Counter
    gap: str = field(default="", init=False)  # why the search was not whole, for the asker
    _found: dict[str, tuple[ChannelIndex, list[Spot], float]] = field(default_factory=dict, init=False)

    @property
    def is_on(self) -> bool:
        return self.settings.memory == "channel"

    async def prepare(self) -> None:
        """Index all that is new in the channel. This may take minutes."""
        while self.is_on and not await self.archive.index_some(self.store.conversation.place):
            pass

    async def search(self, text: str, earlier: Sequence[str] = ()) -> list[Stretch]:
        """Best first. Asked again, it gives the same, apart from what has been erased since.

        A follow-up takes its subject from the `earlier` messages, which are given newest first.
        """
        if not self.is_on:
            return []
        if text in self._found:
            return await self._read(*self._found[text])
        await self._catch_up()
        conversation = self.store.conversation
        if not (index := await self.archive.index_of(conversation.place)):
            return []
        question, since = self._question(text, earlier), 0.0
        spots = await best_spots(self.archive, index, question, conversation, since)
        if stretches := await self._read(index, spots, since):
            oldest = min(stretch.oldest for stretch in stretches)
            try:
                since = await self.reader.usable_since(oldest)
            except Refusal as refusal:
                self.gap = words.CHANNEL_NOT_SEARCHED(reason=refusal)
                return []
            if since > oldest:
                spots = await best_spots(self.archive, index, question, conversation, since)
                stretches = await self._read(index, spots, since)
        self._found[text] = index, spots, since
        return stretches

    def link(self, stretch: Stretch) -> str:
        return self.platform.link(stretch.place, stretch.hit.source)

    def left_for_thread(self, stretches: Sequence[Stretch], tokens: int) -> int:
        """The thread's own hits come first. A long thread has enough to fill any budget, so some is kept."""
        return tokens - self.as_suffix(stretches, int(tokens * _KEPT_SHARE)).tokens

    def as_suffix(self, stretches: Sequence[Stretch], tokens: int) -> Suffix:
        """What a request carries of them, within so many tokens."""
        if not stretches:
            return NO_SUFFIX
        room = tokens - suffix(self.counter, prompts.from_channel("")).tokens
        text, items = quoted(stretches, self.link, room, self.counter, self.settings.zone)
        whole = suffix(self.counter, prompts.from_channel(text))
        return Suffix(whole.text, whole.tokens, items, is_from_channel=True) if items else NO_SUFFIX

    async def origins_of(self, stretches: Sequence[Stretch]) -> list[str]:
        """The keys of all whose deletion must erase a stored text that quotes these."""
        keys = []
        async with self.store.reading() as db:
            for stretch in stretches:
                excerpts = stretch.needed + stretch.optional
                sources = {excerpt.source for excerpt in excerpts if excerpt.source}
                keys += await db.origins.bylines_of(stretch.place, stretch.conversation_id, sources)
                for excerpt in excerpts:
                    keys.append(key_of(stretch.place.platform, stretch.place.channel, excerpt.source))
                    keys += await db.origins.keys_of(stretch.conversation_id, excerpt.seq)
        return list(dict.fromkeys(keys))

    def _question(self, text: str, earlier: Sequence[str]) -> Question:
        today = datetime.now(zone := self.settings.zone).date()
        question = read_question(text, today, zone)
        return with_subject(question, earlier, today) if earlier and question.is_follow_up else question

    async def _catch_up(self) -> None:
        conversation, deadline = self.store.conversation, time.monotonic() + _INDEXING_SECONDS
        while not await self.archive.index_some(conversation.place, besides=conversation.id):
            if time.monotonic() > deadline:
                self.gap = words.STILL_INDEXING()
                async with self.store.writing() as tx:
                    if not await tx.db.inbox.is_busy(conversation.id, Lane.INDEX):
                        await index_later(tx, f"channel {self.store.claim.key}")
                return

    async def _read(self, index: ChannelIndex, spots: list[Spot], since: float) -> list[Stretch]:
        stretches = [
            stretch_of(spot, nearby, since)
            for spot, nearby in (await self.archive.read(index, spots, BEFORE, AFTER)).items()
        ]
        best = best_of(stretches)
        places = to_follow(best)
        later = await self.archive.read(index, list(places), 0, REACH)
        return [
            with_corrections(each, later[each.spot].excerpts, since, places[each.spot])
            if each.spot in later
            else each
            for each in best
        ]
