"""Opens the SDK's transport to one server: a process, or streamable HTTP."""

import logging
import os
import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import anyio
import httpx2
from mcp.client import Transport, stdio
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage

from adapters.mcp.settings import McpServer

EVENT_BYTES = 32 * 2**20

_Streams = tuple[Any, Any]  # to read from and to write to; the SDK does not export their types

# The SDK would hand HOME, PATH and more to every server, and has no option against it.
# Hence the narrow range of its versions in pyproject.toml.
stdio.DEFAULT_INHERITED_ENV_VARS.clear()

# Its logs quote what servers send, and addresses that may hold a token. "client" is its session's logger.
for _name in ("mcp", "client", "httpx2"):
    logging.getLogger(_name).setLevel(logging.CRITICAL + 1)


class Unavailable(Exception):
    """Why a server cannot be used, in words that hold no secret."""

    def __init__(self, text: str, remedy: str) -> None:
        super().__init__(text)
        self.remedy = remedy


def open_transport(
    server: McpServer, on_exit: Callable[[], None], on_status: Callable[[int], None]
) -> Transport:
    """Open the transport to a server, and watch it for failures.

    The SDK tells neither when a process has ended, nor which HTTP status a request got.
    """
    if server.url:
        return _http(server, server.url, on_status)
    assert server.command
    return _process(_parameters(server, server.command), on_exit)


@asynccontextmanager
async def _http(server: McpServer, url: str, on_status: Callable[[int], None]) -> AsyncIterator[_Streams]:
    async def note_status(response: httpx2.Response) -> None:
        if response.request.method == "POST":
            on_status(response.status_code)

    async with (
        httpx2.AsyncClient(
            headers={name: value.get_secret_value() for name, value in server.headers.items()},
            timeout=httpx2.Timeout(10, read=None, pool=None),  # each request has its own deadline
            event_hooks={"response": [note_status]},
        ) as http,
        streamable_http_client(
            url, http_client=http, max_sse_event_size=EVENT_BYTES, keep_open_on_network_error=True
        ) as streams,
    ):
        yield streams


def _parameters(server: McpServer, command: str) -> stdio.StdioServerParameters:
    env = {name: value.get_secret_value() for name, value in server.env.items()}
    if server.cwd and not server.cwd.is_dir():
        raise Unavailable(f"its cwd {server.cwd} is not a folder", "Correct cwd.")
    wanted = str(server.cwd / command) if server.cwd and os.sep in command else command
    program = shutil.which(wanted, path=env.get("PATH")) or shutil.which(wanted)
    if program is None:
        raise Unavailable(
            "its command was not found, or may not be run",
            "Install it, or give its full path. Only the program goes in command; the rest goes in args.",
        )
    return stdio.StdioServerParameters(
        command=str(Path(program).absolute()), args=list(server.args), env=env, cwd=server.cwd
    )


@asynccontextmanager
async def _process(
    parameters: stdio.StdioServerParameters, on_exit: Callable[[], None]
) -> AsyncIterator[_Streams]:
    relay, relayed = anyio.create_memory_object_stream[SessionMessage | Exception]()

    async def pass_on() -> None:
        with relay, suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            async for message in read:
                await relay.send(message)
        on_exit()

    # The SDK stops a process in good order only once it has started, so a start is never cut short.
    starting = anyio.CancelScope(shield=True)
    with starting, relay, relayed, Path(os.devnull).open("w") as nowhere:  # noqa: ASYNC230
        async with (
            stdio.stdio_client(parameters, nowhere) as (read, write),
            anyio.create_task_group() as tasks,
        ):
            starting.shield = False
            tasks.start_soon(pass_on)
            yield relayed, write
            tasks.cancel_scope.cancel()
