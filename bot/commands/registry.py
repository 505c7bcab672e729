"""What is known about each command, and how one is run."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from bot.domain.button_sets import Binding, has_changed
from bot.domain.cards import Card
from bot.domain.errors import Refusal
from bot.domain.tasks import Claim, Command, Lane
from bot.jobs.budgets import Budgets
from bot.jobs.injector import Injector
from bot.jobs.replies import Replies
from bot.wording import Sentence
from bot.wording import commands as words

# Its parameters are filled by their types (see bot/inbox/wiring.py); a `str` is the text after the name.
# It returns its reply, or else concludes the job itself.
Handler = Callable[..., Awaitable[Card | None]]


@dataclass(frozen=True)
class Definition:
    run: Handler
    lane: Lane
    help: Sentence | None  # without it, only a button can give this command
    takes: str
    admin: bool
    spends: bool  # it calls a model, so rates and budgets apply
    free_alone: bool  # without an argument it calls no model, so only rates apply
    shows_history: bool  # it shows stored text, so who may read its copies is checked first
    bound_to: Binding | None  # its buttons go out of date when this field of the conversation changes


REGISTRY: dict[str, Definition] = {}


def command(
    name: str,
    lane: Lane,
    help: Sentence | None = None,
    *,
    takes: str = "",
    admin: bool = False,
    spends: bool = False,
    free_alone: bool = False,
    shows_history: bool = False,
    bound_to: Binding | None = None,
) -> Callable[[Handler], Handler]:
    def register(run: Handler) -> Handler:
        REGISTRY[name] = Definition(
            run, lane, help, takes, admin, spends, free_alone, shows_history, bound_to
        )
        return run

    return register


async def run_command(
    given: Command, injector: Injector, claim: Claim, budgets: Budgets, replies: Replies
) -> None:
    definition = REGISTRY[given.name]
    if definition.admin and not given.sender.admin:
        raise Refusal(words.ADMINS_ONLY())
    # Checked at the press too, but the jobs that were ahead in the queue have run since.
    if has_changed(definition.bound_to, given.card_state, claim.conversation):
        raise Refusal(words.OUT_OF_DATE())
    calls_model = definition.spends and (given.argument or not definition.free_alone)
    if calls_model and not claim.resumed and (refusal := await budgets.refusal()):
        raise Refusal(refusal)
    if card := await injector.call(definition.run, given, given.argument):
        await replies.respond(card)
