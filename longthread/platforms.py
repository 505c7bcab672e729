"""The table of chat platforms, from which `run`, `--only` and `doctor` follow.

Each needs a field of the same name in Config.
"""

from typing import Any

from adapters.chat.descriptor import PlatformDescriptor
from adapters.matrix.descriptor import MATRIX
from adapters.slack.descriptor import SLACK
from longthread.config import Config

PLATFORMS: dict[str, PlatformDescriptor[Any]] = {platform.name: platform for platform in (SLACK, MATRIX)}


def configured_platforms(config: Config) -> dict[str, Any]:
    """The settings of each platform that has a table in the config, by name."""
    return {name: settings for name in PLATFORMS if (settings := getattr(config, name))}
