"""Asking a person before a call runs. The question and its deadline are stored, so both survive a restart."""

import asyncio
import json
import time
from dataclasses import replace

from bot.domain.button_sets import CLOSED, ButtonSet
from bot.domain.cards import NO, YES, Button, Card
from bot.domain.errors import ToolError
from bot.domain.llm import Json
from bot.domain.text import storable
from bot.jobs.job import Job
from bot.ports.store import Records
from bot.wording import prompts
from bot.wording import tools as words

_MOST_CHARACTERS = 20_000  # nobody should approve what they cannot see
_OUTCOMES = {YES: words.APPROVED, NO: words.REFUSED, CLOSED: words.EXPIRED}


class Approvals:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._one_at_a_time = asyncio.Lock()  # so that /yes can mean only one call

    async def obtain(self, key: str, tool: str, arguments: Json) -> None:
        """Raises ToolError unless the asker or an admin says yes in time."""
        job, slot = self._job, f"approval {key}"
        shown = storable(json.dumps(arguments, ensure_ascii=False, indent=2))
        if len(shown) > _MOST_CHARACTERS:
            raise ToolError(f"arguments of over {_MOST_CHARACTERS:,} characters cannot be shown for approval")
        card = Card(title=words.APPROVE(tool=tool), text=shown)
        async with self._one_at_a_time:
            if not (answer := await self._answer(slot)):
                answer = await self._ask(slot, card)
            await self._say(slot, replace(card, note=_OUTCOMES[answer]()))
            job.turn.approvals.pop(slot, None)
        if answer != YES:
            raise ToolError(prompts.REFUSED if answer == NO else prompts.NOT_APPROVED)

    async def close_all(self, db: Records) -> None:
        """The questions that nobody waits for any more, after /stop or a crash."""
        for slot, (_, title) in self._job.turn.approvals.items():
            await self._close(db, slot)
            await self._job.stage(db, slot, Card(title=title, note=words.WITHDRAWN()))

    async def _ask(self, slot: str, card: Card) -> str:
        job, seconds = self._job, self._job.settings.limits.approval_seconds
        job.cancellation.check_stop()
        deadline, _ = job.turn.approvals.setdefault(slot, (time.time() + seconds, card.title))
        choices = (
            Button(YES, words.RUN(), "approve", "primary"),
            Button(NO, words.REFUSE(), "deny", "danger"),
        )
        note = words.WHO_APPROVES(name=job.asker.name, minutes=round(seconds / 60, 1))
        await self._say(slot, replace(card, note=note, buttons=choices), only_for=job.asker.id)
        while not (answer := await self._answer(slot)):
            if time.time() < deadline:
                await job.cancellation.pause()
            else:
                async with job.writing() as db:
                    await self._close(db, slot)
                return await self._answer(slot) or CLOSED
        return answer

    async def _say(self, slot: str, card: Card, *, only_for: str | None = None) -> None:
        async with self._job.writing() as db:
            await self._job.stage(db, slot, card, only_for=only_for)
        await self._job.replies.deliver(slot)

    async def _answer(self, slot: str) -> str | None:
        async with self._job.reading() as db:
            button_set = await self._offer(db, slot)
        return button_set.pressed[0] if button_set and button_set.pressed else None

    async def _close(self, db: Records, slot: str) -> None:
        if button_set := await self._offer(db, slot):
            await db.button_sets.press(button_set, CLOSED)

    async def _offer(self, db: Records, slot: str) -> ButtonSet | None:
        place = self._job.place
        return await db.button_sets.find(place.platform, place.channel, self._job.claim.key_of(slot))
