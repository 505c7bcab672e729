"""Asking a person before a call runs. The question and its deadline are stored, so both survive a restart."""

import asyncio
import json
import time
from dataclasses import field, replace

from bot.domain.button_sets import CLOSED, ButtonSet
from bot.domain.cards import NO, YES, Button, Card
from bot.domain.errors import ToolError
from bot.domain.events import Person
from bot.domain.llm import Json
from bot.domain.settings import Settings
from bot.domain.tasks import TurnState
from bot.domain.text import storable
from bot.jobs.cancellation import Cancellation
from bot.jobs.injector import injectable
from bot.jobs.replies import Replies
from bot.jobs.store import JobStore, Transaction
from bot.ports.store import Records, Store
from bot.wording import prompts
from bot.wording import tools as words

_MOST_CHARACTERS = 20_000  # nobody should approve what they cannot see
_LOST_SIGNAL_SECONDS = 5  # the longest delay if another replica's signal never arrives
_OUTCOMES = {YES: words.APPROVED, NO: words.REFUSED, CLOSED: words.EXPIRED}


@injectable
class Approvals:
    settings: Settings
    store: JobStore
    signals: Store
    turn: TurnState
    asker: Person
    replies: Replies
    cancellation: Cancellation
    _one_at_a_time: asyncio.Lock = field(default_factory=asyncio.Lock, init=False)  # so !yes is unambiguous

    async def obtain(self, key: str, tool: str, arguments: Json, card: Card | None = None) -> None:
        """Ask for approval of a call. Raises ToolError unless the asker or an admin says yes in time."""
        slot = f"approval {key}"
        shown = storable(json.dumps(arguments, ensure_ascii=False, indent=2))
        if len(shown) > _MOST_CHARACTERS:
            raise ToolError(f"arguments of over {_MOST_CHARACTERS:,} characters cannot be shown for approval")
        card = card or Card(title=words.APPROVE(tool=tool), text=shown)
        async with self._one_at_a_time:
            if not (answer := await self._answer(slot)):
                answer = await self._ask(slot, card)
            await self._say(slot, replace(card, note=_OUTCOMES[answer]()))
            self.turn.approvals.pop(slot, None)
        if answer != YES:
            raise ToolError(prompts.REFUSED if answer == NO else prompts.NOT_APPROVED)

    async def close_all(self, tx: Transaction) -> None:
        """Withdraw the questions that nobody waits for any more, after !stop or a crash."""
        for slot, (_, title) in self.turn.approvals.items():
            await self._close(tx.db, slot)
            await tx.stage(slot, Card(title=title, note=words.WITHDRAWN()))

    async def _ask(self, slot: str, card: Card) -> str:
        seconds = self.settings.limits.approval_seconds
        self.cancellation.check_stop()
        deadline, _ = self.turn.approvals.setdefault(slot, (time.time() + seconds, card.title))
        choices = (
            Button(YES, words.RUN(), "approve", "primary"),
            Button(NO, words.REFUSE(), "deny", "danger"),
        )
        note = words.WHO_APPROVES(name=self.asker.name, minutes=round(seconds / 60, 1))
        await self._say(slot, replace(card, note=note, buttons=choices), only_for=self.asker.id)
        pressed = self.signals.subscribe("press")
        while not (answer := await self._answer(slot)):
            if time.time() >= deadline:
                async with self.store.writing() as tx:
                    await self._close(tx.db, slot)
                return await self._answer(slot) or CLOSED
            await self.cancellation.wait(pressed, min(deadline - time.time(), _LOST_SIGNAL_SECONDS))
            pressed.clear()
        return answer

    async def _say(self, slot: str, card: Card, *, only_for: str | None = None) -> None:
        async with self.store.writing() as tx:
            await tx.stage(slot, card, only_for=only_for)
        await self.replies.deliver(slot)

    async def _answer(self, slot: str) -> str | None:
        async with self.store.reading() as db:
            button_set = await self._buttons(db, slot)
        return button_set.pressed[0] if button_set and button_set.pressed else None

    async def _close(self, db: Records, slot: str) -> None:
        if button_set := await self._buttons(db, slot):
            await db.button_sets.press(button_set, CLOSED)

    async def _buttons(self, db: Records, slot: str) -> ButtonSet | None:
        place = self.store.conversation.place
        return await db.button_sets.find(place.platform, place.channel, self.store.claim.key_of(slot))
