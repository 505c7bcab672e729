"""!retry: answer the last message again, perhaps with another model."""

from bot.commands.button_presses import ButtonPresses
from bot.commands.model import models_meant
from bot.commands.registry import command
from bot.domain.conversation import Kind
from bot.domain.errors import Refusal
from bot.domain.events import Message, Person
from bot.domain.settings import Model
from bot.domain.tasks import Command, Lane, TurnState
from bot.jobs.context_loader import ContextLoader
from bot.jobs.store import JobStore
from bot.rules.policy import Policy
from bot.turns.ingest import Ingestion
from bot.turns.model_choice import ModelChoice
from bot.turns.turn import Turn
from bot.wording import prompts
from bot.wording import turns as words


@command("retry", Lane.TURN, words.RETRY_HELP, takes="[MODEL]", spends=True, bound_to="asked")
async def retry(
    name: str,
    policy: Policy,
    model_choice: ModelChoice,
    store: JobStore,
    state: TurnState,
    asker: Person,
    contexts: ContextLoader,
    ingestion: Ingestion,
    turn: Turn,
    given: Command,
    presses: ButtonPresses,
) -> None:
    conversation = store.conversation
    if not state.is_ingested:
        if given.source and await presses.redo():
            return
        if conversation.asked <= conversation.floor:
            raise Refusal(words.NOTHING_TO_RETRY())
        context = await model_choice.settle(await contexts.load())
        if name:
            context = contexts.for_model(context, _named_model(policy, name))
        # Tool calls stay: they have had their effects, and the model should not ask for them again.
        since = (entry for entry in context.entries if entry.seq > conversation.asked)
        state.replaces = [entry.seq for entry in since if entry.kind is Kind.ASSISTANT and not entry.calls]
        async with store.writing() as tx:
            asked = await tx.db.entries.page(conversation.id, conversation.asked - 1, 1)
            if [entry.seq for entry in asked] != [conversation.asked] or asked[0].text == prompts.DELETED:
                raise Refusal(words.NOTHING_TO_RETRY())
            await tx.change(omissions=conversation.omissions_without([conversation.asked]))
            await ingestion.begin_answer(tx, context, asked)
    # The question is stored, so only its id matters. With the time 0, no waiting file pairs with it.
    await turn.take(Message(state.source, conversation.place, asker, "", 0))


def _named_model(policy: Policy, name: str) -> Model:
    found, fault = models_meant(policy, name)
    if len(found) != 1:
        titles = ", ".join(model.title for model in found or policy.settings.models)
        raise Refusal(f"{fault} {words.RETRY_WITH(models=titles)}")
    return found[0]
