"""A proxy in front of Synapse, for what other homeservers, or other times, would answer."""

from contextlib import asynccontextmanager

import aiohttp
from aiohttp import web
from yarl import URL


@asynccontextmanager
async def altering(homeserver_url, alter):
    """`alter(request, body)` changes an answer's JSON in place, and may return another status."""

    async def forward(request):
        address = URL(homeserver_url + request.raw_path, encoded=True)
        headers = {key: request.headers[key] for key in ("Authorization",) if key in request.headers}
        data = await request.read()
        async with session.request(request.method, address, headers=headers, data=data) as response:
            body = await response.json()
        status = alter(request, body) or response.status
        return web.json_response(body, status=status)

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", forward)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True)
    async with aiohttp.ClientSession() as session:
        await runner.setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            yield f"http://127.0.0.1:{runner.addresses[0][1]}"
        finally:
            await runner.cleanup()
