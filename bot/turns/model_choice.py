"""Telling people when the rules give them another model than their conversation has had."""

from bot.context.context import Context
from bot.domain.cards import Card
from bot.domain.conversation import Conversation, Entry, Kind
from bot.domain.events import THE_BOT
from bot.domain.settings import Model
from bot.jobs.context_loader import ContextLoader
from bot.jobs.injector import injectable
from bot.jobs.replies import Replies
from bot.jobs.store import JobStore
from bot.rules.policy import Policy
from bot.wording import rules as words

_SLOT = "moved"


@injectable
class ModelChoice:
    policy: Policy
    store: JobStore
    contexts: ContextLoader
    replies: Replies

    async def settle(self, context: Context) -> Context:
        """Move a conversation whose model the channel does not list to the channel's default."""
        former = self.policy.everywhere.find_model(context.conversation.model or _last_to_answer(context))
        if self.policy.refusal or not former or self.policy.for_anyone.find_model(former.title):
            return context
        # A new thread has only inherited the model, from a default that was chosen before the rules.
        is_new = not (context.conversation.last_seq or context.conversation.revision)
        async with self.store.writing() as tx:
            chosen = await tx.db.conversations.default_model(tx.conversation.place)
            model = self.policy.for_anyone.model_or_default(chosen)
            await tx.revise(model=model.title)
            if not is_new:
                await tx.audit("model_switch", model.title, "by the channel's rules", by=THE_BOT)
                await tx.stage(_SLOT, Card(text=words.MOVED(former=former.title, model=model.title)))
        if not is_new:
            await self.replies.deliver(_SLOT)
        return await self.contexts.load()

    def notes(self, context: Context) -> list[str]:
        """What goes under the answer that ends this context."""
        notes, own = [], self._kept_from_asker(context.conversation)
        if own:
            notes.append(words.ANSWERED_BY_ANOTHER(own=own.title, model=context.model.title))
        before = context.entries[:-1]
        told_at = max((each.seq for each in before if _is_answer_of(each, context.model)), default=0)
        if any(entry.seq > told_at and entry.seq in context.withheld for entry in before):
            notes.append(words.WITHHELD(model=context.model.title))
        if self._is_first_to_inherit(context):
            notes.append(words.INHERITS())
        return notes

    def _is_first_to_inherit(self, context: Context) -> bool:
        restricted = context.restrictions.withheld_from(None)
        answers = [each.seq for each in context.entries if _is_answer_of(each, context.model)]
        return bool(answers) and restricted.intersection(answers[-2:]) == {answers[-1]}

    def _kept_from_asker(self, conversation: Conversation) -> Model | None:
        chosen = self.policy.for_anyone.find_model(conversation.model)
        return chosen if chosen and self.policy.why_not(chosen) else None


def _is_answer_of(entry: Entry, model: Model) -> bool:
    return entry.kind is Kind.ASSISTANT and not entry.calls and entry.speaker == model.title


def _last_to_answer(context: Context) -> str | None:
    return next((each.speaker for each in reversed(context.entries) if each.kind is Kind.ASSISTANT), None)
