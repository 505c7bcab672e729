"""The limits on how fast one person may ask, and on how much may wait."""

import asyncio
import time
from dataclasses import field

from bot.commands import REGISTRY
from bot.domain.cards import Card
from bot.domain.errors import Refusal
from bot.domain.events import Message, MessageChange
from bot.domain.settings import Limits, Settings
from bot.domain.tasks import MAIN, Claim, Command, HandlePress, Notice, sender_of
from bot.jobs.cancellation import Cancellation
from bot.jobs.injector import injectable
from bot.jobs.replies import Replies
from bot.jobs.store import JobStore
from bot.ports.store import Records
from bot.turns.reply_policy import wants_answer
from bot.wording import turns as words

_MINUTE = 60
_LATE_SECONDS = 10
_LEAST_REPLIES = 20  # a minute; a low limit on answers is no reason to ration commands
_ALWAYS_OBEYED = ("stop", "yes", "no")


async def over_limit(db: Records, limits: Limits, conversation_id: int, message: Message) -> str | None:
    """Why a question is refused as it arrives, if it is."""
    if limits.requests_per_minute:
        await db.inbox.lock_person(message.sender.id)
    backlog = await db.inbox.backlog(conversation_id, message.sender.id, counted_at(message))
    if 0 < limits.requests_per_minute <= backlog.within_a_minute:
        return words.TOO_FAST(limit=limits.requests_per_minute)
    if backlog.of_conversation >= limits.queue_per_conversation:
        return words.THREAD_QUEUE_FULL(limit=limits.queue_per_conversation)
    if backlog.of_person >= limits.queue_per_person:
        return words.PERSON_QUEUE_FULL(limit=limits.queue_per_person)
    return None


def counted_at(message: Message) -> float:
    """When it was sent, so that what piles up while the bot is away is not refused as a flood."""
    return min(message.sent_at, time.time())


@injectable
class Rates:
    """Holds a job to its sender's rates when it starts, since only then is it certain what the job is."""

    settings: Settings
    store: JobStore
    claim: Claim
    replies: Replies
    cancellation: Cancellation
    _counted: bool = field(default=False, init=False)
    _muted: bool = field(default=False, init=False)

    async def admit(self) -> bool:
        """False if the job is part of a flood, and is ignored. Raises Refusal if it asks for too much."""
        if not (limit := self.settings.limits.requests_per_minute):
            return True
        task = self.claim.task
        if isinstance(task, Notice | HandlePress):  # a press still acts: each button does so only once
            await self.count_reply()
        elif isinstance(task, Command) and task.source:
            await self.count_reply()
            if self._muted and task.name not in _ALWAYS_OBEYED:
                return False
        if self._spends():
            await self._count_answer(limit)
        return True

    async def count_reply(self) -> None:
        """Count a command or a refusal, once for a job. The first one too many is told of the limit."""
        rate, task = self.settings.limits.requests_per_minute, self.claim.task
        if not rate or self._counted or self.claim.resumed:
            return
        person_id = task.sender_id if isinstance(task, MessageChange) else sender_of(task).id
        limit, key = max(rate, _LEAST_REPLIES), f"replies {person_id}"
        async with self.store.writing(durable=False) as tx:
            await tx.db.inbox.lock_person(person_id)
            since, count = map(int, (await tx.db.key_values.get(key) or "0 0").split())
            if time.time() - since > _MINUTE:
                since, count = int(time.time()), 0
            await tx.db.key_values.put(key, f"{since} {count + 1}")
            if count == limit:
                await tx.stage("flood", Card(text=words.FLOOD(limit=limit)))
        self._counted, self._muted = True, count >= limit
        if count == limit:
            await self.replies.deliver("flood")

    def mute_flood(self) -> None:
        """Drop the job's reply, if it is past the limit."""
        if self._muted:
            self.claim.progress.staged.pop(MAIN, None)

    def _spends(self) -> bool:
        task = self.claim.task
        if self.claim.progress.turn.is_ingested:
            return False
        if isinstance(task, Message):
            return wants_answer(self.settings.reply, task, self.store.conversation)
        return isinstance(task, Command) and REGISTRY[task.name].spends

    async def _count_answer(self, limit: int) -> None:
        """Count what reception could not: a button's command, or a message that looked overheard.

        A late one may be honest or backdated. It counts again by our clock, and waits for a free place.
        """
        claim, person_id, at = self.claim, sender_of(self.claim.task).id, self.claim.sent_at
        is_late = time.time() - at > _LATE_SECONDS
        if is_late or not claim.metered:
            async with self.store.writing(durable=False) as tx:
                await tx.db.inbox.lock_person(person_id)
                backlog = await tx.db.inbox.backlog(claim.conversation.id, person_id, at)
                if not claim.metered and backlog.within_a_minute >= limit:
                    raise Refusal(words.TOO_FAST(limit=limit))
                if is_late:
                    at = max(time.time(), await tx.db.inbox.nth_latest_metered(claim, limit) + _MINUTE)
                await tx.db.inbox.meter(claim.id, at)
        if (wait := at - time.time()) > 0:
            async with self.cancellation.stoppable():
                await asyncio.sleep(wait)
