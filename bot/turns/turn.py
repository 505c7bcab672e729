"""A turn, from the message to its answer."""

from bot.domain.errors import ModelError, Refusal, Stopped, Unanswerable
from bot.domain.events import Message
from bot.domain.settings import Settings
from bot.domain.tasks import TurnState
from bot.jobs.budgets import Budgets
from bot.jobs.contexts import ContextLoader
from bot.jobs.injector import injectable
from bot.ports.platform import Platform
from bot.tools.agent_loop import AgentLoop
from bot.turns.admit import Admission
from bot.turns.answer import Answer
from bot.turns.reply import FinalReply
from bot.turns.reply_policy import having_heard, wants_answer


@injectable
class Turn:
    settings: Settings
    platform: Platform
    state: TurnState
    contexts: ContextLoader
    budgets: Budgets
    admission: Admission
    agent_loop: AgentLoop
    answer: Answer
    reply: FinalReply

    async def take(self, message: Message) -> None:
        """Store the message and, if it is meant for the bot, answer it.

        After a crash, and for !retry, the message is stored already, and only the answer is left to give.
        """
        context, earlier = await self.contexts.load(), []
        if not self.state.is_admitted:
            earlier = await self.admission.earlier_messages(message)
            if not wants_answer(self.settings.reply, message, having_heard(context.conversation, earlier)):
                return await self.admission.overhear(context, [*earlier, message])
            if refusal := await self.budgets.refusal():
                return await self.admission.overhear(context, [*earlier, message], refusal)

        async with self.platform.working(message):
            admitted = (
                context if self.state.is_admitted else await self.admission.admit(context, earlier, message)
            )
            if admitted is None:
                return None
            self.answer.start(admitted)
            try:
                response = await self.agent_loop.run(self.answer)  # prepare, call the model, run tools
                while response.completion.text and (
                    grown := await self.admission.admit_late_files(self.answer.context, message)
                ):
                    await self.answer.discard(response, grown)
                    response = await self.agent_loop.run(self.answer)
                return await self.reply.finish(response)
            except (Stopped, ModelError, Refusal, Unanswerable) as error:
                return await self.reply.break_off(error)
