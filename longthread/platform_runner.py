"""Running one platform in this process: its connection, its events and its jobs."""

import asyncio
import logging

from bot.inbox.dispatcher import Dispatcher
from bot.jobs.services import Services
from bot.ports.platform import Platform
from storage.replicas.platform_lease import PlatformLease

logger = logging.getLogger(__name__)

DRAIN_SECONDS = 20  # Kubernetes allows 30 by default


class PlatformRunner:
    """Serves a platform while this replica holds its lease."""

    def __init__(
        self, platform: Platform, services: Services, platform_lease: PlatformLease, *, exclusive: bool
    ) -> None:
        self._platform = platform
        self._services = services
        self._platform_lease = platform_lease
        self._exclusive = exclusive
        self._active = False

    def trouble(self) -> str | None:
        """Why this platform is not ready, if it is not. A standby replica counts as ready."""
        if self._active and (trouble := self._platform.trouble()):
            return f"{self._platform.name}: {trouble}"
        return None if self._active or self._platform_lease.is_standby else f"{self._platform.name}: starting"

    async def run(self) -> None:
        """Until cancelled. Then jobs under way get some time to end, and the rest is handed over."""
        await self._platform_lease.serve(self._work, exclusive=self._exclusive)

    async def _work(self) -> None:
        self._active = True
        try:
            async with self._platform.connected():
                logger.info("connected to %s", self._platform.name)
                dispatcher = Dispatcher(self._services, self._platform, self._platform_lease.owner)
                dispatching = asyncio.create_task(dispatcher.run())
                try:
                    await self._platform.listen()
                finally:
                    await dispatcher.drain(DRAIN_SECONDS if self._platform_lease.is_held else 0)
                    dispatching.cancel()
                    await asyncio.wait([dispatching])
        finally:
            self._active = False
