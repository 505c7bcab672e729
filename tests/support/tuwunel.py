"""A proxy in front of Synapse that pages through a room as Tuwunel does.

There, a sync's `next_batch` is the position of the newest event itself, and /messages leaves out the events
at both `from` and `to`.
"""

from collections import defaultdict
from contextlib import asynccontextmanager

import aiohttp
from aiohttp import web
from yarl import URL


@asynccontextmanager
async def paging_as_tuwunel(homeserver_url):
    newest = defaultdict(set)  # by next_batch: the last event of each room in that sync

    async def forward(request):
        address = URL(homeserver_url + request.raw_path, encoded=True)
        headers = {key: request.headers[key] for key in ("Authorization",) if key in request.headers}
        data = await request.read()
        async with session.request(request.method, address, headers=headers, data=data) as response:
            body = await response.json()
        if request.path.endswith("/sync"):
            timelines = (
                room["timeline"]["events"] for room in body.get("rooms", {}).get("join", {}).values()
            )
            newest[body.get("next_batch")] |= {events[-1]["event_id"] for events in timelines if events}
        elif request.path.endswith("/messages"):
            hidden = {each for end in ("from", "to") for each in newest.get(request.query.get(end), ())}
            body["chunk"] = [event for event in body["chunk"] if event["event_id"] not in hidden]
        return web.json_response(body, status=response.status)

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
