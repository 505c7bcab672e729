"""A turn, from the message to its answer."""

from bot.context.context import Context
from bot.domain.errors import ModelError, Refusal, Stopped, Unanswerable
from bot.domain.events import Message
from bot.domain.settings import Settings
from bot.domain.tasks import TurnState
from bot.jobs.budgets import Budgets
from bot.jobs.command_parser import CommandGuesser
from bot.jobs.context_loader import ContextLoader
from bot.jobs.injector import injectable
from bot.jobs.store import JobStore
from bot.ports.platform import Platform
from bot.tools.agent_loop import AgentLoop
from bot.turns.edited_calls import as_new_question
from bot.turns.finish import TurnFinisher
from bot.turns.ingest import Ingestion
from bot.turns.main_agent import MainAgent
from bot.turns.model_choice import ModelChoice
from bot.turns.overhearing import Overhearing
from bot.turns.reply_policy import having_heard, owes_warning, wants_answer
from bot.wording import commands as words


@injectable
class Turn:
    settings: Settings
    platform: Platform
    state: TurnState
    contexts: ContextLoader
    budgets: Budgets
    ingestion: Ingestion
    overhearing: Overhearing
    agent_loop: AgentLoop
    agent: MainAgent
    finisher: TurnFinisher
    store: JobStore
    command_meant: CommandGuesser
    model_choice: ModelChoice

    async def take(self, message: Message) -> None:
        """Store the message and, if it is meant for the bot, answer it.

        After a crash, and for !retry, the message is stored already, and only the answer is left to give.
        """
        overhear = self.overhearing.overhear
        if message.sender.bot and self.ingestion.has_yet_to_read_thread(message):
            return await overhear([])  # it comes with the first person's message
        if self.state.is_ingested:
            return await self._answer(await self.contexts.load(), [], message)
        earlier = await self.ingestion.earlier_messages(message)
        heard = having_heard(self.store.conversation, [*earlier, message])
        if not wants_answer(self.settings.reply, message, heard):
            warn = owes_warning(self.settings.reply, message, heard)
            return await overhear([*earlier, message], warn_of_silence=warn)
        if name := self.command_meant(message.text):
            raise Refusal(words.DID_YOU_MEAN(name=name))
        context = await self.contexts.load()
        if message.called_by_edit:
            if not (unanswered := await as_new_question(self.store, context, message)):
                return None
            message = unanswered
        if refusal := await self.budgets.refusal():
            return await overhear([*earlier, message], refusal)
        return await self._answer(await self.model_choice.settle(context), earlier, message)

    async def _answer(self, context: Context, earlier: list[Message], message: Message) -> None:
        async with self.platform.working(message):
            ingested = (
                context if self.state.is_ingested else await self.ingestion.ingest(context, earlier, message)
            )
            if ingested is None:
                return None
            self.agent.start(ingested)
            try:
                response = await self.agent_loop.run(self.agent)  # prepare, call the model, run tools
                while response.completion.text and (
                    grown := await self.ingestion.ingest_late_files(self.agent.context, message)
                ):
                    await self.agent.discard(response, grown)
                    response = await self.agent_loop.run(self.agent)
                return await self.finisher.finish(response)
            except (Stopped, ModelError, Refusal, Unanswerable) as error:
                return await self.finisher.break_off(error)
