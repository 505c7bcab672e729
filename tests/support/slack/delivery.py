"""How Slack reaches an app: over any one of its sockets, or by signed HTTP, until it is acknowledged."""

import asyncio
import hmac
import itertools
import json
import random
import time
from urllib.parse import urlencode

import aiohttp
from aiohttp import web

SIGNING_SECRET = "stand-in-signing-secret"
# Slack waits three seconds. A command or a click has no second try, so a busy machine would fail the test.
PATIENT_SECONDS = 60


class Unacknowledged(Exception):
    pass


def signed(body, secret=SIGNING_SECRET, at=None):
    at = int(at or time.time())
    digest = hmac.new(secret.encode(), f"v0:{at}:{body}".encode(), "sha256").hexdigest()
    return {"x-slack-request-timestamp": str(at), "x-slack-signature": f"v0={digest}"}


class Delivery:
    def __init__(self, seed):
        self.request_url = None  # set it, and events go by HTTP
        self.ack_seconds = 3.0  # for an event
        self.retry_after = (0.2, 2, 10)  # Slack: at once, after a minute, after five
        self.duplicates = 0.0  # the share of events that are sent twice
        self.waits_for_socket = True  # else an event that finds no socket is lost
        self.sockets = []
        self.tickets = set()
        self.lost = []  # events that were never acknowledged
        self.retries = 0
        self.under_way = set()
        self._random = random.Random(seed)
        self._ids = itertools.count(1)
        self._acks = {}
        self._open = asyncio.Event()

    def ticket(self):
        self.tickets.add(ticket := f"ticket{next(self._ids)}")
        return ticket

    async def serve_socket(self, request):
        if request.query.get("ticket") not in self.tickets or len(self.sockets) >= 10:
            raise web.HTTPForbidden
        self.tickets.remove(request.query["ticket"])
        socket = web.WebSocketResponse(timeout=0.2)
        await socket.prepare(request)
        await socket.send_json({"type": "hello", "num_connections": len(self.sockets) + 1})
        self.sockets.append(socket)
        self._open.set()
        try:
            async for frame in socket:
                ack = json.loads(frame.data) if frame.type is aiohttp.WSMsgType.TEXT else {}
                _, waiting = self._acks.get(ack.get("envelope_id"), (None, None))
                if waiting and not waiting.done():
                    waiting.set_result(ack.get("payload") or {})
        finally:
            self.sockets.remove(socket)
            if not self.sockets:
                self._open.clear()
            for sent_on, waiting in self._acks.values():
                if sent_on is socket and not waiting.done():
                    waiting.set_result(None)
        return socket

    async def drop_sockets(self):
        await asyncio.gather(*(socket.close() for socket in self.sockets))

    async def refresh_sockets(self):
        for socket in list(self.sockets):
            await socket.send_json({"type": "disconnect", "reason": "refresh_requested"})

    async def stop_waiting(self):
        """The three seconds are up for all that the app has left unacknowledged on its one socket."""
        await self.send("events_api", {"type": "app_rate_limited"})  # any earlier ack has come by now
        for _, waiting in self._acks.values():
            if not waiting.done():
                waiting.set_result(None)

    async def close(self):
        for task in self.under_way:
            task.cancel()
        await asyncio.gather(*self.under_way, return_exceptions=True)
        await self.drop_sockets()

    def emit(self, payload, first_attempt=0):
        for _ in range(1 + (self._random.random() < self.duplicates)):
            task = asyncio.create_task(self._insist(payload, first_attempt))
            self.under_way.add(task)
            task.add_done_callback(self.under_way.discard)

    async def send(self, kind, payload, attempt=0):
        """One try. Returns the acknowledgement's payload."""
        try:
            async with asyncio.timeout(self.ack_seconds if kind == "events_api" else PATIENT_SECONDS):
                answer = await (self._post if self.request_url else self._push)(kind, payload, attempt)
        except (TimeoutError, aiohttp.ClientError, ConnectionError):
            answer = None
        if answer is None:
            raise Unacknowledged
        return answer

    async def _insist(self, payload, first_attempt):
        for attempt, wait in enumerate((0, *self.retry_after), first_attempt):
            await asyncio.sleep(wait)
            while not (self.request_url or self.sockets):
                if not self.waits_for_socket:
                    return self.lost.append(payload)
                await self._open.wait()
            try:
                return await self.send("events_api", payload, attempt)
            except Unacknowledged:
                self.retries += 1
        return self.lost.append(payload)

    async def _push(self, kind, payload, attempt):
        if not self.sockets:
            return None
        socket, envelope_id = self._random.choice(self.sockets), f"envelope{next(self._ids)}"
        envelope = {"type": kind, "envelope_id": envelope_id, "payload": payload}
        envelope["accepts_response_payload"] = kind == "slash_commands"
        if kind == "events_api":
            envelope |= {"retry_attempt": attempt, "retry_reason": "timeout" if attempt else ""}
        self._acks[envelope_id] = socket, (ack := asyncio.get_running_loop().create_future())
        try:
            await socket.send_json(envelope)
            return await ack
        finally:
            del self._acks[envelope_id]

    async def _post(self, kind, payload, attempt):
        if kind == "events_api":
            body, media_type = json.dumps(payload), "application/json"
        else:
            form = payload if kind == "slash_commands" else {"payload": json.dumps(payload)}
            body, media_type = urlencode(form), "application/x-www-form-urlencoded"
        headers = {"content-type": media_type, **signed(body)}
        if attempt:
            headers |= {"x-slack-retry-num": str(attempt), "x-slack-retry-reason": "http_timeout"}
        async with aiohttp.request("POST", self.request_url, data=body, headers=headers) as response:
            return json.loads(await response.text() or "{}") if response.status == 200 else None
