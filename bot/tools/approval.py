"""Asking a person before a call runs. The question and its deadline are stored, so both survive a restart."""

import asyncio
import json
import time
from dataclasses import field, replace
from typing import NamedTuple

from bot.domain.approvers import Approvers
from bot.domain.button_sets import CLOSED, ButtonSet
from bot.domain.cards import NO, YES, Button, Card
from bot.domain.errors import ToolError
from bot.domain.events import THE_BOT, Person
from bot.domain.llm import Json
from bot.domain.settings import Settings
from bot.domain.tasks import TurnState
from bot.domain.text import storable
from bot.jobs.cancellation import Cancellation
from bot.jobs.injector import injectable
from bot.jobs.replies import Replies
from bot.jobs.store import JobStore, Transaction
from bot.ports.platform import Platform
from bot.ports.store import Records, Store
from bot.rules.policy import Policy
from bot.wording import prompts
from bot.wording import tools as words

_MOST_CHARACTERS = 20_000  # nobody should approve what they cannot see
_MOST_NAMED = 5
_LOST_SIGNAL_SECONDS = 5  # the longest delay if another replica's signal never arrives
_OUTCOMES = {YES: words.APPROVED, NO: words.REFUSED, CLOSED: words.EXPIRED}
_NAMED_OUTCOMES = {YES: words.APPROVED_BY, NO: words.REFUSED_BY}


class Answer(NamedTuple):
    icon: str
    by: Person | None = None

    @property
    def outcome(self) -> str:
        return _NAMED_OUTCOMES[self.icon](name=self.by.name) if self.by else _OUTCOMES[self.icon]()


@injectable
class Approvals:
    settings: Settings
    store: JobStore
    signals: Store
    turn: TurnState
    asker: Person
    replies: Replies
    cancellation: Cancellation
    policy: Policy
    platform: Platform
    _one_at_a_time: asyncio.Lock = field(default_factory=asyncio.Lock, init=False)  # so !yes is unambiguous

    async def obtain(
        self,
        key: str,
        tool: str,
        arguments: Json,
        card: Card | None = None,
        *,
        listed: tuple[str, ...] | None = None,
    ) -> None:
        """Ask for approval of a call. Raises ToolError unless someone who may says yes in time.

        `listed` are the tool's own approvers.
        """
        slot = f"approval {key}"
        shown = storable(json.dumps(arguments, ensure_ascii=False, indent=2))
        if len(shown) > _MOST_CHARACTERS:
            raise ToolError(f"arguments of over {_MOST_CHARACTERS:,} characters cannot be shown for approval")
        card = card or Card(title=words.APPROVE(tool=tool), text=shown)
        async with self._one_at_a_time:
            if not (answer := await self._answer(slot)):
                answer = await self._ask(slot, tool, card, self._approvers(listed))
            await self._say(slot, replace(card, note=answer.outcome))
            self.turn.approvals.pop(slot, None)
        if answer.icon != YES:
            raise ToolError(prompts.REFUSED if answer.icon == NO else prompts.NOT_APPROVED)

    async def close_all(self, tx: Transaction) -> None:
        """Withdraw the questions that nobody waits for any more, after !stop or a crash."""
        for slot, (_, title) in self.turn.approvals.items():
            await self._close(tx.db, slot)
            await tx.stage(slot, Card(title=title, note=words.WITHDRAWN()))

    def _approvers(self, listed: tuple[str, ...] | None) -> Approvers | None:
        lists = tuple(filter(None, (listed, self.policy.rules.approvers if self.policy.rules else None)))
        return Approvers(lists, self.asker.id) if lists else None

    async def _who_approves(self, slot: str, tool: str, card: Card, approvers: Approvers | None) -> str:
        """The card's note. Raises ToolError if no approver would see it."""
        minutes, place = round(self.settings.limits.approval_seconds / 60, 1), self.store.conversation.place
        if not approvers:
            return words.WHO_APPROVES(name=self.asker.name, minutes=minutes)
        if not (names := [] if place.direct else await self.platform.channels.present(place, approvers)):
            async with self.store.writing() as tx:
                await tx.audit("refusal", tool, "no approver", by=THE_BOT, part=slot)
            await self._say(slot, replace(card, note=words.NO_APPROVER()))
            raise ToolError(prompts.NO_APPROVER)
        shown = ", ".join(storable(name) for name in names[:_MOST_NAMED]) + ", …" * (len(names) > _MOST_NAMED)
        return words.APPROVERS_CAN(names=shown, minutes=minutes)

    async def _ask(self, slot: str, tool: str, card: Card, approvers: Approvers | None) -> Answer:
        seconds = self.settings.limits.approval_seconds
        note = await self._who_approves(slot, tool, card, approvers)
        self.cancellation.check_stop()
        deadline, _ = self.turn.approvals.setdefault(slot, (time.time() + seconds, card.title))
        choices = (
            Button(YES, words.RUN(), f"approve {tool}", "primary"),
            Button(NO, words.REFUSE(), f"deny {tool}", "danger"),
        )
        await self._say(slot, replace(card, note=note, buttons=choices), approvers)
        pressed = self.signals.subscribe("press")
        while not (answer := await self._answer(slot)):
            if time.time() >= deadline:
                async with self.store.writing() as tx:
                    if await self._close(tx.db, slot):
                        await tx.audit("refusal", tool, "expired", by=THE_BOT, part=slot)
                return await self._answer(slot) or Answer(CLOSED)
            await self.cancellation.wait(pressed, min(deadline - time.time(), _LOST_SIGNAL_SECONDS))
            pressed.clear()
        return answer

    async def _say(self, slot: str, card: Card, approvers: Approvers | None = None) -> None:
        async with self.store.writing() as tx:
            await tx.stage(slot, card, only_for=self.asker.id, approvers=approvers)
        await self.replies.deliver(slot)

    async def _answer(self, slot: str) -> Answer | None:
        async with self.store.reading() as db:
            button_set = await self._buttons(db, slot)
        if not (button_set and button_set.pressed):
            return None
        return Answer(button_set.pressed[0], button_set.rules.answered_by)

    async def _close(self, db: Records, slot: str) -> bool:
        """True if nobody had answered."""
        if not (button_set := await self._buttons(db, slot)):
            return False
        return await db.button_sets.press(button_set, CLOSED) and not button_set.pressed

    async def _buttons(self, db: Records, slot: str) -> ButtonSet | None:
        place = self.store.conversation.place
        return await db.button_sets.find(place.platform, place.channel, self.store.claim.key_of(slot))
