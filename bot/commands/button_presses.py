"""Handling a button that was pressed or typed. A valid press turns its job into the button's command."""

from bot.commands.registry import REGISTRY, command
from bot.domain.button_sets import ButtonSet, has_changed
from bot.domain.cards import NO, YES, Button, Card
from bot.domain.errors import Refusal
from bot.domain.events import Person, Place
from bot.domain.tasks import Command, HandlePress, Lane
from bot.jobs.injector import injectable
from bot.jobs.store import JobStore
from bot.ports.store import Records
from bot.wording import commands as words

_CARDS_SEARCHED = 20


async def latest_question(db: Records, conversation_id: int) -> ButtonSet | None:
    latest = await db.button_sets.latest(conversation_id, _CARDS_SEARCHED)
    return next((button_set for button_set in latest if button_set.is_question), None)


@injectable
class ButtonPresses:
    store: JobStore
    place: Place
    asker: Person

    async def handle(self, pressed: HandlePress) -> None:
        async with self.store.reading() as db:
            button_set = await db.button_sets.find(self.place.platform, self.place.channel, pressed.offer)
        if button_set is None or (button := button_set.button(pressed.icon)) is None:
            raise Refusal(words.OUT_OF_DATE())
        await self._press(button_set, button)

    async def _press(self, button_set: ButtonSet, button: Button) -> None:
        name, _, argument = button.command.partition(" ")
        definition, rules = REGISTRY[name], button_set.rules
        if definition.admin and not self.asker.admin:
            raise Refusal(words.ADMINS_ONLY())
        if not rules.admit(self.asker, button.icon):
            raise Refusal(words.NOT_AN_APPROVER() if rules.approvers else words.NOT_YOURS())
        stale = has_changed(definition.bound_to, rules.state, self.store.conversation)
        if button_set.is_open(button) and not stale:
            async with self.store.writing() as tx:
                by = self.asker if definition.run is settle else None  # whom the turn's card is to name
                if await tx.db.button_sets.press(button_set, button.icon, by):
                    if by:
                        await tx.audit("approval" if button.icon == YES else "refusal", argument)
                    await tx.db.signal("press", everywhere=True)
                    given = Command(name, argument, self.asker, rules.source, card_state=rules.state)
                    return await tx.become(definition.lane, given)
        raise Refusal(words.OUT_OF_DATE())

    async def answer(self, icon: str, typed: Command) -> None:
        """Press the yes or no of the latest question, unless that was asked after the answer came."""
        async with self.store.reading() as db:
            question = await latest_question(db, self.store.conversation.id)
        if question and typed.question not in (None, question.key):
            raise Refusal(words.ANSWERED_EARLY())
        if question and (button := question.button(icon)) and question.is_open(button):
            return await self._press(question, button)
        raise Refusal(words.NO_QUESTION())

    async def redo(self) -> bool:
        """Press the Retry of a job that was just set aside, for someone who has typed it. False if none."""
        conversation = self.store.conversation
        async with self.store.reading() as db:
            latest = await db.button_sets.latest(conversation.id, 1)
        for button_set in latest:
            button, rules = button_set.rules.buttons[0], button_set.rules
            if button.is_redo and button_set.is_open(button) and rules.state["asked"] == conversation.asked:
                await self._press(button_set, button)
                return True
        return False


@command("yes", Lane.QUICK, words.YES)
async def yes(presses: ButtonPresses, typed: Command) -> None:
    await presses.answer(YES, typed)


@command("no", Lane.QUICK, words.NO)
async def no(presses: ButtonPresses, typed: Command) -> None:
    await presses.answer(NO, typed)


@command("cancel", Lane.QUICK)
async def cancel() -> Card:
    return Card(text=words.CANCELLED())


@command("approve", Lane.QUICK)
@command("deny", Lane.QUICK)
async def settle() -> None:
    """Do nothing more: the turn that asked sees the stored press, and updates its own card."""
