"""The parts that all jobs of a process share. A command, tool or step can ask for each by its type."""

from dataclasses import dataclass

from bot.context.calibration import Calibration
from bot.domain.settings import Settings
from bot.jobs.outages import Outages
from bot.ports.channel_search import ChannelArchive
from bot.ports.files import FileReader
from bot.ports.library import Library
from bot.ports.llm import Counter, Models
from bot.ports.search import Recaller
from bot.ports.store import Store
from bot.ports.tool_servers import ToolServers
from bot.rules.rulebook import Rulebook


@dataclass(frozen=True)
class Services:
    settings: Settings
    rulebook: Rulebook
    store: Store
    models: Models
    counter: Counter
    calibration: Calibration
    outages: Outages
    recaller: Recaller
    channel_archive: ChannelArchive
    files: FileReader
    library: Library
    tool_servers: ToolServers
