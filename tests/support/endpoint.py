"""A strict stand-in for a hosted model, on loopback.

    async with Endpoint(windows={"small": 8192}) as endpoint:  # or the fixture `endpoint`
        endpoint.script(Reply(status=500), "The second try works.")  # the next replies, in order
        endpoint.respond = my_async_function  # Received -> Reply or str, once the script has run out

The models are the keys of `windows`. All take tools and images, unless `without_tools` or
`without_images` names them. Their cache matches any prefix, unless `caches` names another kind.
"""

import asyncio
import json
import math
import re
import zlib
from base64 import b64decode
from collections import deque
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO

import pytest
from aiohttp import web
from PIL import Image

from tests.support import endpoint_messages as anthropic
from tests.support import endpoint_wire as wire
from tests.support.endpoint_cache import Cache, check_marks, marks_in
from tests.support.endpoint_rules import (
    Refused,
    check_messages,
    check_reasoning,
    check_tools,
    count_tokens,
    has_images,
)
from tests.support.endpoint_shapes import check_shapes

_APIS = {"/v1/chat/completions": "chat", "/v1/responses": "responses", "/v1/messages": "messages"}
_STREAMS = {"chat": wire.ChatStream, "responses": wire.ResponsesStream, "messages": anthropic.MessagesStream}


@dataclass
class Call:
    name: str
    arguments: dict | str = field(default_factory=dict)  # a string is sent as it is
    id: str | None = None


@dataclass
class Reply:
    text: str | list[str] = ""  # a list is sent chunk by chunk
    pause: float = 0  # seconds between chunks
    hold: asyncio.Event | None = None  # awaited after the first chunk
    calls: list[Call] | tuple[Call, ...] = ()
    reasoning: str = ""
    finish: str | None = None  # such as "length"
    usage: bool | dict = True  # False reports none; a dict is sent as it is
    status: int = 200
    error: str | dict | list | None = None  # with a status: the message, or the whole body
    headers: dict = field(default_factory=dict)
    html: str | None = None
    stream_error: str | None = None  # an error event after the text
    cut: bool = False  # the connection drops after the text
    endless: list | bytes | None = None  # events, or raw bytes, that are repeated until the client hangs up
    events: list | None = None  # the whole stream by hand: dicts are data, strings are raw lines

    @property
    def chunks(self):
        return [chunk for chunk in ([self.text] if isinstance(self.text, str) else self.text) if chunk]


BAD_SETTING = Reply(status=400, error="max_tokens is out of range.")  # no smaller request mends it


_STAMP = re.compile(r"^(?:\[This channel .*\n\n)?\[(?:\w{3} \d{4}-\d\d-\d\d )?\d\d:\d\d\] ", re.MULTILINE)


@dataclass
class Received:
    path: str
    body: dict
    headers: dict
    messages: list = field(default_factory=list)  # in Chat Completions form, whichever API was used
    tokens: int = 0
    cached: int = 0
    cache_write: int | None = None
    refused: str | None = None  # why the stand-in itself refused; a scripted error does not count
    closed: bool = False  # the client hung up before the end
    finished: bool = False

    @property
    def api(self):
        return _APIS.get(self.path)

    @property
    def marks(self):
        return marks_in(self)

    @property
    def model(self):
        return self.body.get("model")

    @property
    def tools(self):
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", ())]

    @property
    def stamped(self):
        """The messages' texts as they were sent."""
        return [wire.text_of(message) for message in self.messages]

    @cached_property
    def texts(self):
        """Without the times and the notes on the channel, which differ from run to run."""
        return [_STAMP.sub("", text) for text in self.stamped]

    @cached_property
    def text(self):
        return "\n".join(self.texts)

    @property
    def image_sizes(self):
        """The width and height of each image, which is how tests tell images apart."""
        found = re.findall(r'"data:image/\w+;base64,([^"]+)"', json.dumps(self.messages))
        return [Image.open(BytesIO(b64decode(data))).size for data in found]

    @property
    def last(self):
        return self.texts[-1]


class Endpoint:
    def __init__(self, windows=None, *, key=None, scale=1.0, record=True):
        self.windows = windows or {"large": 128_000, "small": 8_192}
        self.key = key
        self.scale = scale
        self.record = record  # False keeps memory flat in a long run
        self.without_tools = set()
        self.without_images = set()
        self.needs_reasoning = set()  # models that demand reasoning_content, as DeepSeek's do
        self.efforts = {"none", "minimal", "low", "medium", "high", "xhigh", "max"}
        self.embedding_models = {"embedder"}
        self.pages = {}  # path -> JSON for a GET, such as another provider's list of models
        self.not_found = None  # JSON to send with status 200 in place of a 404, as LM Studio does
        self.caches = {}  # model -> "openai" or "anthropic", which is also the Messages API's own
        self.cache = Cache()
        self.rules = {}  # model -> HiddenRules
        self.down = {}  # model -> the Reply that all its requests get
        self.requests = []  # for completions
        self.embedding_requests = []
        self._script = deque()

    def script(self, *replies):
        self._script.extend(replies)

    async def respond(self, request):
        return Reply("Noted.")

    async def embed(self, texts):
        """Texts that share words lie close. A replacement may also return a Reply with a status."""
        vectors = [[0.0] * 64 for _ in texts]
        for vector, text in zip(vectors, texts, strict=True):
            for word in re.findall(r"\w+", text.lower()) or [""]:
                vector[zlib.crc32(word.encode()) % 64] += 1
        return [[value / math.hypot(*vector) for value in vector] for vector in vectors]

    @property
    def refusals(self):
        return [request.refused for request in self.requests if request.refused]

    async def start(self, port=0):
        app = web.Application(client_max_size=100_000_000)
        for path in _APIS:
            app.router.add_post(path, self._complete)
        app.router.add_post("/v1/embeddings", self._embeddings)
        app.router.add_get("/{path:.*}", self._page)
        app.router.add_post("/{path:.*}", self._page)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", port, backlog=1024).start()
        self.port = self._runner.addresses[0][1]
        self.url = f"http://127.0.0.1:{self.port}/v1"
        return self

    async def stop(self):
        await self._runner.cleanup()

    async def __aenter__(self):
        return await self.start()

    async def __aexit__(self, *_):
        await self.stop()

    async def _complete(self, http):
        request = Received(http.path, await http.json(), dict(http.headers))
        try:
            self._admit(http, request)
        except Refused as refusal:
            request.refused = str(refusal)
            if request.api == "messages" and type(refusal) is Refused:
                body = anthropic.error_body(refusal.status, str(refusal))
                return web.json_response(body, status=refusal.status)
            return refusal.response()
        finally:
            if self.record:
                self.requests.append(request)
        try:
            reply = self.down.get(request.model) or (
                self._script.popleft() if self._script else await self.respond(request)
            )
            return await self._send(http, request, Reply(reply) if isinstance(reply, str) else reply)
        except (asyncio.CancelledError, ConnectionError):
            request.closed = not request.finished
            raise asyncio.CancelledError from None

    def _admit(self, http, request):
        body, model = request.body, request.model
        check_shapes(request.api, body, is_openai=self.caches.get(str(model)) == "openai")
        is_chat, is_anthropic = request.api == "chat", request.api == "messages"
        if is_anthropic:
            request.messages = anthropic.as_messages(body)
            anthropic.check_request(body, http.headers)
        elif is_chat:
            request.messages = body["messages"]
        else:
            request.messages = wire.as_messages(body["input"])
            check_reasoning(body["input"])
        self._check_access(http, model, self.windows)
        check_messages(request.messages)
        cache = self.caches.get(model, "anthropic" if is_anthropic else "prefix")
        check_marks(cache, request)
        check_tools(body, request.messages, model not in self.without_tools)
        if model in self.without_images and has_images(request.messages):
            raise Refused("image_url is only supported by certain models.")
        turns = [message for message in request.messages if message["role"] == "assistant"]
        if (
            model in self.needs_reasoning
            and request.tools
            and not all(t.get("reasoning_content") for t in turns)
        ):
            raise Refused("The `reasoning_content` in the thinking mode must be passed back to the API.")
        effort = body.get("reasoning_effort") if is_chat else body.get("reasoning", {}).get("effort")
        effort = body.get("output_config", {}).get("effort", effort)
        if effort is not None and effort not in self.efforts:
            raise Refused(f"Unsupported value: 'reasoning_effort' does not support '{effort}' here.")

        size = sum(map(count_tokens, filter(None, [body.get("tools"), *request.messages])))
        request.tokens = int(size * self.scale)
        cap = (
            body.get("max_tokens") or body.get("max_completion_tokens") or body.get("max_output_tokens") or 0
        )
        if is_anthropic and request.tokens > self.windows[model]:
            raise Refused(f"prompt is too long: {request.tokens} tokens > {self.windows[model]} maximum")
        if is_anthropic and request.tokens + cap > self.windows[model]:
            sizes = f"{request.tokens} + {cap} > {self.windows[model]}"
            raise Refused(f"input length and `max_tokens` exceed context limit: {sizes}")
        if request.tokens + cap > self.windows[model]:
            raise Refused(
                f"This model's maximum context length is {self.windows[model]} tokens. However, you "
                f"requested {request.tokens + cap} tokens ({request.tokens} in the messages, {cap} in the "
                "completion).",
                code="context_length_exceeded",
            )
        if model in self.rules:
            self.rules[model].check(request, http.content_length)
        read, written = self.cache.serve(cache, request)
        request.cached, request.cache_write = int(read * self.scale), written and int(written * self.scale)

    def _check_access(self, http, model=None, models=(None,)):
        given = http.headers.get("Authorization", "").removeprefix("Bearer ")
        if "anthropic-version" in http.headers:
            given = http.headers.get("x-api-key", "")
        if self.key and given != self.key:
            raise Refused(f"Incorrect API key provided: {given}.", 401, "invalid_api_key")
        if model not in models:
            raise Refused(f"The model `{model}` does not exist.", 404, "model_not_found")

    async def _send(self, http, request, reply):
        if reply.html is not None or reply.status != 200 or reply.error:
            request.finished = True
            return _error_response(reply)
        if not request.body.get("stream"):
            return Refused("This stand-in only streams.").response()
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream", **reply.headers})
        await response.prepare(http)
        stream = _STREAMS[request.api](request, reply, self.scale)
        for index, chunk in enumerate(reply.chunks):
            if index and reply.pause:
                await asyncio.sleep(reply.pause)
            await response.write(wire.encoded([*([] if index else stream.opening()), stream.text(chunk)]))
            if not index and reply.hold:
                await reply.hold.wait()
        if not reply.chunks:
            await response.write(wire.encoded(reply.events or stream.opening()))
            if reply.hold:
                await reply.hold.wait()
        if reply.endless:
            again = reply.endless if isinstance(reply.endless, bytes) else wire.encoded(reply.endless)
            while True:
                await response.write(again * (1 + 65_536 // len(again)))
                await asyncio.sleep(0)
        request.finished = True
        if reply.cut:
            http.transport.close()
        elif reply.stream_error:
            await response.write_eof(wire.encoded([stream.error(reply.stream_error)]))
        elif reply.events is None:
            await response.write_eof(wire.encoded(stream.closing()))
        return response

    async def _embeddings(self, http):
        request = Received(http.path, await http.json(), dict(http.headers))
        self.embedding_requests.append(request)
        texts = request.body["input"]
        try:
            self._check_access(http, request.model, self.embedding_models)
            if not texts or not all(texts) or len(texts) > 2048:
                raise Refused("'$.input' is invalid.")
            if any(count_tokens({"content": text}) > 8192 for text in texts):
                raise Refused("This model's maximum context length is 8192 tokens.")
        except Refused as refusal:
            request.refused = str(refusal)
            return refusal.response()
        vectors = await self.embed(texts)
        if isinstance(vectors, Reply):
            return _error_response(vectors)
        rows = [
            {"object": "embedding", "index": at, "embedding": vector} for at, vector in enumerate(vectors)
        ]
        return web.json_response({"object": "list", "data": rows})

    async def _page(self, http):
        listed = [{"id": model, "max_model_len": window} for model, window in self.windows.items()]
        pages = {"/v1/models": {"object": "list", "data": listed}} | self.pages
        if http.method != "GET" or pages.get(http.path) is None:
            if self.not_found:
                return web.json_response(self.not_found)
            return web.Response(status=404, text="404 page not found")
        try:
            self._check_access(http)
        except Refused as refusal:
            return refusal.response()
        return web.json_response(pages[http.path])


def _error_response(reply):
    if reply.html is not None:
        return web.Response(status=reply.status, text=reply.html, content_type="text/html")
    error = reply.error or "Something went wrong."
    body = {"error": {"message": error}} if isinstance(error, str) else error
    return web.json_response(text=json.dumps(body), status=reply.status, headers=reply.headers)


@pytest.fixture
async def endpoint():
    async with Endpoint() as running:
        yield running
