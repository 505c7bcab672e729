"""A real MCP server for tests. Run this file for stdio, or with `--port N` for streamable HTTP.

NOTES_FILE gets a line for each run of `note`, `hang` and `die`. Over HTTP, TOKEN demands a bearer token.
"""

import argparse
import asyncio
import json
import os
import random
import socket
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

WORDS = (
    "harbour",
    "invoice",
    "quartz",
    "meadow",
    "signal",
    "lantern",
    "budget",
    "copper",
    "orbit",
    "thistle",
)


def stdio_entry(name="test", notes=None, **settings):
    """An [[mcp]] entry as a dict. The model sees its tools as `test__add` and so on."""
    env = {"NOTES_FILE": str(notes)} if notes else {}
    return {"name": name, "command": sys.executable, "args": ["-P", __file__], "env": env, **settings}


@asynccontextmanager
async def http_server(port=0, **env):
    """Runs the server with these variables, and gives its url."""
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-P", __file__, "--port", str(port), env=env, stdout=asyncio.subprocess.PIPE
    )
    try:
        yield _url(await process.stdout.readline())
    finally:
        if process.returncode is None:
            process.kill()
        await process.communicate()


class Shared:
    """A server over HTTP for many tests, each of which has an event loop of its own."""

    def __init__(self, notes):
        self.notes = notes

    def __enter__(self):
        command = [sys.executable, "-P", __file__, "--port", "0"]
        self._process = subprocess.Popen(command, env={"NOTES_FILE": str(self.notes)}, stdout=subprocess.PIPE)
        self.url = _url(self._process.stdout.readline())
        self.entry = {"name": "test", "url": self.url}
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.communicate()


def report_text(number, characters):
    """Varied text of exactly this length, with `needle-<number>-x7` in its middle."""
    chance = random.Random(number)
    lines = (
        f"Row {row}: {' '.join(chance.choices(WORDS, k=6))} {chance.randrange(100_000)}.\n"
        for row in range(characters // 40 + 1)
    )
    filler, needle = "".join(lines), f" needle-{number}-x7 "
    rest = max(characters - len(needle), 0)
    return filler[: rest // 2] + needle + filler[rest // 2 : rest]


def _url(first_line):
    return f"http://127.0.0.1:{int(first_line)}/mcp"


def _write(line):
    if path := os.environ.get("NOTES_FILE"):
        with Path(path).open("a") as notes:
            notes.write(line + "\n")


def _build():
    from mcp.server.mcpserver import Context, Image, MCPServer
    from mcp.server.mcpserver.exceptions import ToolError

    server = MCPServer("test", log_level="CRITICAL")
    tool = server.tool(structured_output=False)

    @tool
    def add(a: int, b: int):
        """Add two numbers."""
        return str(a + b)

    @tool
    def note(text: str):
        """Write a note down."""
        _write(text)
        return "noted"

    @tool
    def report(number: int, characters: int):
        """Fetch a long report."""
        return report_text(number, characters)

    @tool
    async def hang():
        """Never answer."""
        _write("hang")
        try:
            await asyncio.Event().wait()
        finally:
            if path := os.environ.get("NOTES_FILE"):
                os.close(os.open(f"{path}.cancelled", os.O_CREAT))

    @tool
    def fail():
        """Report an error."""
        raise ToolError("the printer is on fire")

    @tool
    def die():
        """End the server in mid-call."""
        _write("die")
        os._exit(1)

    @tool
    def environment():
        """The server's variables, folder and process id, as JSON."""
        return json.dumps({"env": dict(os.environ), "cwd": str(Path.cwd()), "pid": os.getpid()})

    @tool
    def picture():
        """A caption and an image."""
        return ["A chart\0", Image(data=b"not really", format="png")]

    @tool
    async def learn(name: str, context: Context):
        """Gain a tool."""
        server.add_tool(lambda: "learnt", name=name)
        await context.notify_tools_changed()
        await context.session.send_tool_list_changed()
        return "done"

    return server


def _serve_http(server, port):
    import uvicorn
    from starlette.responses import Response

    app = server.streamable_http_app()
    token = os.environ.get("TOKEN")

    async def guarded(scope, receive, send):
        refused = (
            token
            and "headers" in scope
            and (b"authorization", f"Bearer {token}".encode()) not in scope["headers"]
        )
        await (Response(status_code=401) if refused else app)(scope, receive, send)

    listener = socket.create_server(("127.0.0.1", port))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(guarded, log_level="critical")).run([listener])


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--port", type=int)
    if (chosen := parser.parse_args().port) is not None:
        _serve_http(_build(), chosen)
    else:
        print("stderr of the test server", file=sys.stderr)
        _build().run()
