"""How long another thread waits while one turn fans out: `python -m benchmarks.fairness`.

The model makes 32 `delegate` calls, and each sub-agent makes 32 calls of an MCP tool.
"""

import asyncio
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.rig import running
from tests.support.bot import MODELS
from tests.support.endpoint import Call, Reply
from tests.support.mcp_server import Shared

TOOLS = {"Large": MODELS["Large"] | {"tools": True}}


async def fan_out(request):
    if request.messages[-1]["role"] == "tool" or request.body.get("tool_choice") == "none":
        return "Done."
    if "delegate" not in request.tools:
        return Reply(calls=[Call("test__add", {"a": 1, "b": 1})] * 32)
    return Reply(calls=[Call("delegate", {"task": "Add"})] * 32) if "Fan out" in request.last else "Hello."


async def measure(server, postgresql):
    mcp = [{"name": "test", "url": server.url, "safe": ["add"]}]
    async with running(postgresql=postgresql, models=TOOLS, mcp=mcp) as rig:
        rig.endpoint.respond = fan_out
        await rig.turn(None, "Warm up")
        _, alone = await rig.turn(None, "Hi", by="bob")
        began, thread, waits = time.perf_counter(), await rig.chat.start("Fan out"), []
        while not any("Done." in shown.text for shown in rig.chat.shown(thread)):
            waits.append((await rig.turn(None, "Hi", by="bob"))[1])
            await asyncio.sleep(0.2)
        ((results,),) = await rig.bot.sql("SELECT count(*) FROM entries WHERE kind = 'aside'")
        print(
            f"{'PostgreSQL' if postgresql else 'SQLite'}: {results} calls in "
            f"{time.perf_counter() - began:.1f} s. Another thread waits up to {max(waits):.2f} s, "
            f"and {alone:.2f} s alone."
        )


if __name__ == "__main__":
    with TemporaryDirectory() as folder, Shared(Path(folder, "notes")) as shared:
        for on_postgresql in (False, True):
            asyncio.run(measure(shared, on_postgresql))
