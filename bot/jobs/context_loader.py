"""Loading a conversation's context: everything that its next request would carry."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from bot.context.calibration import Calibration
from bot.context.context import Context
from bot.context.counting import Suffix
from bot.context.limits import RECALL
from bot.context.preamble import Preamble, build_preamble
from bot.context.stamps import Clock
from bot.domain.conversation import Conversation, Kind, RunningCount
from bot.domain.llm import ToolSpec
from bot.domain.settings import Model, Settings
from bot.domain.tasks import TurnState
from bot.jobs.injector import injectable
from bot.jobs.store import JobStore
from bot.ports.library import Library
from bot.ports.llm import Counter
from bot.ports.store import Records
from bot.rules.policy import Policy
from bot.wording import prompts


class ToolSpecs(Protocol):
    def __call__(self, *, subagent: bool) -> Sequence[ToolSpec]:
        """The tools that a model is offered, always in the same order."""


@injectable
class ContextLoader:
    settings: Settings
    store: JobStore
    turn: TurnState
    calibration: Calibration
    counter: Counter
    library: Library
    tool_specs: ToolSpecs
    policy: Policy

    async def load(self, conversation: Conversation | None = None) -> Context:
        """Load the context of the job's conversation, or of a changed copy. Older history is not read."""
        async with self.store.reading() as db:
            return await self.read(db, conversation or self.store.conversation)

    async def load_abridged(self) -> Context:
        """Load a context that has the right size, but may lack most entries. It can only be added to."""
        conversation = self.store.conversation
        count = conversation.running_count
        is_usable = count and count.model == self._model(conversation).title
        async with self.store.reading() as db:
            return await self.read(db, conversation, count if is_usable else None)

    async def read(
        self, db: Records, conversation: Conversation, count: RunningCount | None = None
    ) -> Context:
        model = self._model(conversation)
        checkpoint = await db.checkpoints.get(conversation.checkpoint_id)
        if count:
            entries = await db.entries.context(conversation, count.upto, also=count.kept)
        else:
            entries = await db.entries.context(
                conversation, checkpoint.upto if checkpoint else conversation.floor
            )
        notes = await db.notes.of(conversation.place)
        restrictions = await self.store.load_restrictions(db)
        token_limits = self.calibration.token_limits(model, conversation.reported_count)
        recalled_tokens = min(conversation.recalled_tokens, token_limits.share(RECALL))
        return Context(
            conversation,
            model,
            token_limits,
            self.preamble(model),
            pins=tuple(entry for entry in entries if entry.kind is Kind.PIN),
            notes=tuple(note.entry(self.settings.zone) for note in notes),
            checkpoint=checkpoint,
            recalled=Suffix("", recalled_tokens, conversation.recalled_items),
            clock=Clock.of(self.settings.zone, self.counter),
            restrictions=restrictions,
            unloaded=count,
        ).plus(*(entry for entry in entries if entry.kind is not Kind.PIN))

    def _model(self, conversation: Conversation) -> Model:
        """After a crash, the model that began an answer finishes it."""
        return self.settings.find_model(self.turn.model) or self.settings.model_or_default(conversation.model)

    def for_model(self, context: Context, model: Model) -> Context:
        """The same conversation, as another model would get it."""
        token_limits = self.calibration.token_limits(model, context.conversation.reported_count)
        recalled = replace(context.recalled, tokens=min(context.recalled.tokens, token_limits.share(RECALL)))
        return replace(
            context, model=model, token_limits=token_limits, preamble=self.preamble(model), recalled=recalled
        )

    def preamble(self, model: Model, *, subagent: bool = False) -> Preamble:
        tools = self.tool_specs(subagent=subagent) if model.tools else ()
        system = prompts.SUBAGENT if subagent else self.settings.system_prompt or prompts.SYSTEM
        instructions = self.policy.rules.instructions if self.policy.rules else None
        return build_preamble(
            self.counter,
            system,
            self.store.conversation.place,
            self.library,
            tools,
            self.settings.zone,
            instructions,
        )
