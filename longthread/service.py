"""`longthread run`: wiring the parts together, starting them, and stopping them."""

import asyncio
import gc
import logging
import os
import secrets
import signal
import socket
import sys
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress

from aiohttp import web

from adapters.chat.descriptor import Dependencies
from adapters.files.reader import AttachmentReader
from adapters.library.folders import FileLibrary
from adapters.llm.client import ModelClient
from adapters.llm.embeddings import EmbeddingClient, embedding_endpoint
from adapters.llm.tokenizer import shared_tokenizer
from adapters.mcp.servers import McpServers
from bot.context.calibration import Calibration
from bot.domain.errors import StorageError
from bot.inbox.receiver import EventReceiver
from bot.jobs.outages import Outages
from bot.jobs.services import Services
from bot.recall import Recall
from bot.rules.rulebook import Rulebook
from bot.wording import language
from longthread.config import Config
from longthread.http import serving
from longthread.platform_runner import PlatformRunner
from longthread.platforms import PLATFORMS, configured_platforms
from longthread.scheduled_cleanup import cleaning_on_schedule
from storage.db.database import Database
from storage.maintenance.migrate import migrate_in_subprocess
from storage.queries.key_values import SqlKeyValueStore
from storage.replicas.platform_lease import PlatformLease
from storage.search import SqlArchive, SqlChannelArchive
from storage.store import SqlStore

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 2
# At Python's 700, a busy bot spends twice as long collecting, and a turn leaves next to nothing to collect.
_NEW_OBJECTS_PER_COLLECTION = 10_000
# A turn needs the GIL back after each of its hundred system calls. Beside a busy thread, such as one that
# folds a log, Python would make it wait 5 ms each time.
_SWITCH_SECONDS = 0.0001
_STOP_SECONDS = 24  # a little more than jobs get to end


async def serve(config: Config, platforms: Sequence[str], models: ModelClient | None = None) -> None:
    language.set(config.language)
    service = Service(config, models)
    running = asyncio.create_task(service.run(platforms))

    def stop() -> None:
        if not service.stopping:
            logger.info("stopping")
            service.stopping = True
            running.cancel()
            asyncio.get_running_loop().call_later(_STOP_SECONDS, _give_up)

    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop)
    with suppress(asyncio.CancelledError):
        await running
    logger.info("stopped")


def _give_up() -> None:
    """Exit at once when shutdown hangs, as on a stalled database. Jobs survive it as they do a crash."""
    logger.error("could not stop in good order")
    os._exit(1)


class Service:
    """Builds the bot's parts from the config, and runs them until cancelled."""

    def __init__(self, config: Config, models: ModelClient | None = None) -> None:
        self.stopping = False
        self._config = config
        self._models = models
        self._owner = f"{socket.gethostname()} {os.getpid()} {secrets.token_hex(4)}"
        self._database = Database(config.database)
        self._store = SqlStore(self._database)
        self._rulebook = Rulebook(config, self._store)
        self._tokenizer = shared_tokenizer(config.tokenizer)
        self._tool_servers = McpServers(config.mcp)
        self._runners: list[PlatformRunner] = []
        self._routes: list[web.RouteDef] = []
        self._starting: str | None = "starting"

    async def run(self, platforms: Sequence[str]) -> None:
        config = self._config
        async with AsyncExitStack() as stack:
            stack.push_async_callback(self._database.close)
            services = self._services(stack)
            self._runners = [self._runner(name, services) for name in platforms]
            await stack.enter_async_context(serving(config.server, self._store, self.troubles, self._routes))
            await self._open_database(services)
            if config.mcp:
                await stack.enter_async_context(self._tool_servers)
            stack.enter_context(cleaning_on_schedule(config.cleanup, self._rulebook, self._store))
            # Outside the group below, so that /stop still arrives while answers are being finished.
            stack.callback(asyncio.create_task(self._store.signals.listen()).cancel)
            gc.freeze()  # what was made so far lives for ever, and need not slow each collection
            gc.set_threshold(_NEW_OBJECTS_PER_COLLECTION)
            sys.setswitchinterval(_SWITCH_SECONDS)
            self._starting = None
            async with asyncio.TaskGroup() as group:
                for runner in self._runners:
                    group.create_task(runner.run())

    def _services(self, stack: AsyncExitStack) -> Services:
        config = self._config
        models, embedder = self._models or ModelClient(), None
        stack.push_async_callback(models.close)
        if endpoint := embedding_endpoint(config):
            embedder = EmbeddingClient(endpoint)
            stack.push_async_callback(embedder.close)
        library = FileLibrary(config.workspace_dir, config.skills_dir)
        for finding in library.findings:
            logger.warning("%s: %s. %s", finding.subject, finding.text, finding.remedy)
        return Services(
            config,
            self._rulebook,
            self._store,
            models,
            self._tokenizer,
            Calibration(config.compaction),
            Outages(),
            Recall(
                SqlArchive(self._database),
                self._tokenizer,
                embedder,
                config.recall.embedding_model or "",
                config.zone,
            ),
            SqlChannelArchive(self._database),
            AttachmentReader(config.limits),
            library,
            self._tool_servers,
        )

    def _runner(self, name: str, services: Services) -> PlatformRunner:
        config, descriptor = self._config, PLATFORMS[name]
        platform_lease = PlatformLease(self._database, name, self._owner, config.limits.lease_seconds)
        dependencies = Dependencies(
            receiver=EventReceiver(
                config, self._store, self._rulebook, durable=not descriptor.replays_events
            ),
            key_values=SqlKeyValueStore(self._database),
            data_dir=config.data_dir,
            share=platform_lease.share,
            add_routes=self._routes.extend,
        )
        platform = descriptor.build(configured_platforms(config)[name], dependencies)
        return PlatformRunner(platform, services, platform_lease, exclusive=descriptor.exclusive)

    async def _open_database(self, services: Services) -> None:
        while True:
            try:
                await migrate_in_subprocess(self._database, self._config.database)
                async with self._store.reading() as db:
                    return await services.calibration.load(db.ledger, self._config.models)
            except StorageError as error:
                self._starting = f"database: {error}"
                logger.warning("waiting for the database: %s", error)
                await asyncio.sleep(_RETRY_SECONDS)

    async def troubles(self) -> list[str]:
        if self._starting or self.stopping:
            return [self._starting or "stopping"]
        found = [await self._store.trouble(), *(runner.trouble() for runner in self._runners)]
        return [trouble for trouble in found if trouble]
