"""How a chat platform describes itself to the program, which lists them in longthread/platforms.py."""

from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from bot.domain.findings import Finding

if TYPE_CHECKING:
    from aiohttp.web import RouteDef

    from bot.ports.platform import KeyValueStore, Platform, Receiver

SettingsT = TypeVar("SettingsT")


@dataclass(frozen=True)
class Dependencies:
    """What the program offers a platform to build itself from."""

    receiver: "Receiver"
    key_values: "KeyValueStore"
    data_dir: Path
    share: Callable[[], float]  # this replica's fraction of the platform's rate limits
    add_routes: Callable[[Sequence["RouteDef"]], None]  # to the program's HTTP server


@dataclass(frozen=True)
class PlatformDescriptor(Generic[SettingsT]):
    """What `run` and `doctor` need to know about a platform.

    Every command loads every descriptor, so `build` and `check` import the platform's libraries when called.
    """

    name: str  # of its table in the config, and for --only
    build: Callable[[SettingsT, Dependencies], "Platform"]
    # It also gets data_dir, and the channels of any platform that rules and budgets name.
    check: Callable[[SettingsT, Path, Sequence[str]], Coroutine[Any, Any, list[Finding]]]
    exclusive: bool = False  # only one replica at a time may serve it
    # It reads events from a checkpoint that it saves after them, so those lost in a power cut come again.
    replays_events: bool = False
    uses_data_dir: bool = False
