"""The parts that the core works with, and the context that they make of a conversation."""

from dataclasses import dataclass, replace

from bot.context.calibration import Calibration
from bot.context.context import Context
from bot.context.counting import Suffix
from bot.context.limits import RECALL
from bot.context.preamble import Preamble, build_preamble
from bot.domain.conversation import Conversation, Kind
from bot.domain.events import Place
from bot.domain.settings import Model, Settings
from bot.ports.files import FileReader
from bot.ports.library import Library
from bot.ports.llm import Counter, Models
from bot.ports.search import Recaller
from bot.ports.store import Records, Store
from bot.ports.tool_servers import ToolServers
from bot.tools.specs import builtin_tools
from bot.wording import prompts


@dataclass(frozen=True)
class Services:
    settings: Settings
    store: Store
    models: Models
    counter: Counter
    calibration: Calibration
    recaller: Recaller
    files: FileReader
    library: Library
    tool_servers: ToolServers | None = None

    async def context(self, db: Records, conversation: Conversation, model: Model | None = None) -> Context:
        """Reads only what a request carries, however long the history is."""
        model = model or self.settings.model_or_default(conversation.model)
        checkpoint = await db.checkpoints.get(conversation.checkpoint_id)
        entries = await db.entries.context(
            conversation, checkpoint.upto if checkpoint else conversation.floor
        )
        token_limits = self.calibration.token_limits(model, conversation.reported_count)
        return Context(
            conversation,
            model,
            token_limits,
            self.preamble(conversation.place, model),
            pins=tuple(entry for entry in entries if entry.kind is Kind.PIN),
            checkpoint=checkpoint,
            entries=tuple(entry for entry in entries if entry.kind is not Kind.PIN),
            recalled=Suffix(
                "", min(conversation.recalled_tokens, token_limits.share(RECALL)), conversation.recalled_items
            ),
        )

    def for_model(self, context: Context, model: Model) -> Context:
        """The same conversation, as another model would get it."""
        conversation = context.conversation
        token_limits = self.calibration.token_limits(model, conversation.reported_count)
        return replace(
            context,
            model=model,
            token_limits=token_limits,
            preamble=self.preamble(conversation.place, model),
            recalled=replace(
                context.recalled, tokens=min(context.recalled.tokens, token_limits.share(RECALL))
            ),
        )

    def preamble(self, place: Place, model: Model, *, subagent: bool = False) -> Preamble:
        tools = []
        if model.tools:
            tools = builtin_tools(skills=bool(self.library.skills), delegate=not subagent)
            tools += [tool.spec for tool in self.tool_servers.tools()] if self.tool_servers else []
        system = prompts.SUBAGENT if subagent else self.settings.system_prompt or prompts.SYSTEM
        return build_preamble(self.counter, system, place, self.library, tools)
