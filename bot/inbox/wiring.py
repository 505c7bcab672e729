"""What a job is given. Commands, tools and steps ask for these, and for whatever is `@injectable`."""

from bot.commands.near_misses import command_meant
from bot.commands.parsing import parse_command
from bot.domain.events import Person, Place
from bot.domain.settings import Settings
from bot.domain.tasks import Claim, TurnState, sender_of
from bot.jobs.cancellation import Cancellation
from bot.jobs.command_parser import CommandGuesser, CommandParser
from bot.jobs.context_loader import ToolSpecs
from bot.jobs.injector import Injector, parameters_of
from bot.jobs.services import Services
from bot.jobs.store import JobStore
from bot.ports.platform import Platform
from bot.ports.search import Recaller
from bot.ports.tool_servers import ToolServers
from bot.rules.policy import Policy
from bot.rules.tool_servers import ChannelToolServers
from bot.tools.runner import ToolFinder
from bot.tools.toolbox import Toolbox


def injector_for(
    services: Services, platform: Platform, claim: Claim, cancellation: Cancellation
) -> Injector:
    place, asker = claim.conversation.place, sender_of(claim.task)
    policy = services.rulebook.policy(place, asker)
    may_embed = policy.settings.recall.embedding_model is not None
    injector: Injector = Injector(
        {kind: getattr(services, name) for name, kind in parameters_of(Services)}
        | {
            Platform: platform,
            Claim: claim,
            Place: place,
            Person: asker,
            TurnState: claim.progress.turn,
            Cancellation: cancellation,
            JobStore: JobStore(services.store, claim, services.rulebook.restrictions(place, policy)),
            # These are narrowed to what the rules allow here.
            Policy: policy,
            Settings: policy.settings,
            Recaller: services.recaller if may_embed else services.recaller.by_words(),
            ToolServers: ChannelToolServers(services.tool_servers, policy),
            # These come from folders that their users may not import.
            CommandParser: parse_command,
            CommandGuesser: command_meant,
            ToolSpecs: lambda *, subagent: injector.get(Toolbox).specs(subagent=subagent),
            ToolFinder: lambda spec: injector.get(Toolbox).find(spec),
        }
    )
    return injector
