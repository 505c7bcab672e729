"""Matrix's entry in the table of platforms."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from adapters.chat.descriptor import Dependencies, PlatformDescriptor
from adapters.matrix.settings import NAME, MatrixSettings
from bot.domain.findings import Finding

if TYPE_CHECKING:
    from bot.ports.platform import Platform


def _build(settings: MatrixSettings, given: Dependencies) -> "Platform":
    from adapters.matrix.platform import MatrixPlatform

    return MatrixPlatform(settings, given.receiver, given.key_values, given.data_dir)


async def _check(settings: MatrixSettings, data_dir: Path, channels: Sequence[str]) -> list[Finding]:
    from adapters.matrix.checks import check

    return await check(settings, data_dir, channels)


# Exclusive, because two processes cannot share a device's encryption keys.
MATRIX = PlatformDescriptor(NAME, _build, _check, exclusive=True, replays_events=True, uses_data_dir=True)
