"""The HTTP server: /healthz, /readyz, /metrics, and whatever a platform adds."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from bot import metrics
from bot.domain.errors import LongthreadError, StorageError
from bot.ports.store import Store
from longthread.config import Server

logger = logging.getLogger(__name__)

_QUEUE_SECONDS = 2


@asynccontextmanager
async def serving(
    address: Server,
    store: Store,
    troubles: Callable[[], Awaitable[list[str]]],
    routes: Sequence[web.RouteDef],
) -> AsyncIterator[None]:
    async def healthz(_: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def readyz(_: web.Request) -> web.Response:
        found = await troubles()
        return web.Response(status=503 if found else 200, text="\n".join([*(found or ["ok"]), ""]))

    async def metrics_page(_: web.Request) -> web.Response:
        with suppress(StorageError, TimeoutError):  # the other metrics matter most when the database is away
            async with asyncio.timeout(_QUEUE_SECONDS), store.reading() as db:
                depth, age = await db.inbox.depth()
                metrics.QUEUE_DEPTH.set(depth)
                metrics.QUEUE_AGE.set(age)
        return web.Response(
            body=generate_latest(metrics.REGISTRY), headers={"Content-Type": CONTENT_TYPE_LATEST}
        )

    app = web.Application()
    app.add_routes(
        [web.get("/healthz", healthz), web.get("/readyz", readyz), web.get("/metrics", metrics_page), *routes]
    )
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, address.host, address.port).start()
        except OSError as error:
            where = f"{address.host}:{address.port}"
            raise LongthreadError(
                f"Cannot listen on {where} ({error.strerror}). Change [server] port or host."
            ) from None
        logger.info("listening on http://%s:%d", address.host, runner.addresses[0][1])
        yield
    finally:
        await runner.cleanup()
