"""Buttons, pressed or typed. A press that counts turns its job into the button's command."""

from bot.commands.registry import REGISTRY, command
from bot.domain.button_sets import ButtonSet, state_of
from bot.domain.cards import NO, YES, Button, Card
from bot.domain.errors import Refusal
from bot.domain.tasks import Choice, Command, Lane
from bot.jobs.job import Job
from bot.wording import commands as words

_CARDS_SEARCHED = 20


async def choose(job: Job, choice: Choice) -> None:
    async with job.reading() as db:
        button_set = await db.button_sets.find(job.place.platform, job.place.channel, choice.button_set)
    if button_set is None or (button := button_set.button(choice.icon)) is None:
        raise Refusal(words.OUT_OF_DATE())
    await _press(job, button_set, button)


async def _press(job: Job, button_set: ButtonSet, button: Button) -> None:
    name, _, argument = button.command.partition(" ")
    definition, rules = REGISTRY[name], button_set.rules
    if definition.admin and not job.asker.admin:
        raise Refusal(words.ADMINS_ONLY())
    if rules.only_for not in (None, job.asker.id) and not job.asker.admin:
        raise Refusal(words.NOT_YOURS())
    field = definition.bound_to
    if button_set.is_open(button) and not (field and rules.state[field] != state_of(job.conversation)[field]):
        async with job.writing() as db:
            if await db.button_sets.press(button_set, button.icon):
                return await job.become(db, definition.lane, Command(name, argument, job.asker))
    raise Refusal(words.OUT_OF_DATE())


async def _answer(job: Job, icon: str) -> None:
    async with job.reading() as db:
        offers = await db.button_sets.latest(job.conversation.id, _CARDS_SEARCHED)
    for button_set in offers:
        if (button := button_set.button(icon)) and button_set.is_open(button):
            return await _press(job, button_set, button)
    raise Refusal(words.NO_QUESTION())


@command("yes", Lane.QUICK, words.YES)
async def yes(job: Job, _: str) -> None:
    await _answer(job, YES)


@command("no", Lane.QUICK, words.NO)
async def no(job: Job, _: str) -> None:
    await _answer(job, NO)


@command("cancel", Lane.QUICK)
async def cancel(job: Job, _: str) -> Card:
    return Card(text=words.CANCELLED())


@command("approve", Lane.QUICK)
@command("deny", Lane.QUICK)
async def settle(job: Job, _: str) -> None:
    """The press is all that it takes: the turn that asked sees it, and updates its own card."""
