"""What is known about each command, and how one is run."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from bot.domain.button_sets import Binding
from bot.domain.cards import Card
from bot.domain.errors import Refusal
from bot.domain.tasks import Command, Lane
from bot.jobs import budgets
from bot.jobs.job import Job
from bot.wording import Sentence
from bot.wording import commands as words

# Gets the job and the text after the name. It returns its reply, or else concludes the job itself.
Handler = Callable[[Job, str], Awaitable[Card | None]]


@dataclass(frozen=True)
class Definition:
    run: Handler
    lane: Lane
    help: Sentence | None  # without it, only a button can give this command
    takes: str
    admin: bool
    spends: bool  # it calls a model, so rates and budgets apply
    bound_to: Binding | None


REGISTRY: dict[str, Definition] = {}


def command(
    name: str,
    lane: Lane,
    help: Sentence | None = None,
    *,
    takes: str = "",
    admin: bool = False,
    spends: bool = False,
    bound_to: Binding | None = None,
) -> Callable[[Handler], Handler]:
    def register(run: Handler) -> Handler:
        REGISTRY[name] = Definition(run, lane, help, takes, admin, spends, bound_to)
        return run

    return register


async def run_command(job: Job, given: Command) -> None:
    definition = REGISTRY[given.name]
    if definition.admin and not given.sender.admin:
        raise Refusal(words.ADMINS_ONLY())
    if definition.spends and not job.claim.resumed and (refusal := await budgets.refusal(job)):
        raise Refusal(refusal)
    if card := await definition.run(job, given.argument):
        await job.respond(card)
