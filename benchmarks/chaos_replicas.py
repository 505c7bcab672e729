"""The replicas of a chaos run, and the blows that strike them."""

import asyncio
import signal
from contextlib import suppress
from functools import partial

import httpx

from benchmarks.chaos_backlog import eventually
from tests.support.bot import Process

BLOWS = ("kill", "freeze", "database restart", "terminate")
_USUAL = "import longthread.cli; longthread.cli.app()"
# Unlike an assignment, a patch fails if its target has moved.
_WITHOUT_EPOCH_CHECK = """
import asyncio, unittest.mock, longthread.cli
unittest.mock.patch("storage.queries.leases.Leases.fence", lambda *_: asyncio.sleep(0)).start()
longthread.cli.app()
"""


async def start_replicas(stack, plan, config):
    program = ("-c", _USUAL if plan.epoch_check else _WITHOUT_EPOCH_CHECK)
    bots = [Process(config, name=f"replica{number}", program=program) for number in range(plan.replicas)]
    for bot in bots:
        stack.push_async_exit(bot)
        await _start(bot)
    return bots


async def strike(blow, bots, postgres, backlog, lease, outcome):
    if blow == "database restart":
        await asyncio.to_thread(postgres.restart, "immediate")
    else:
        owners = str(await backlog.query("SELECT owner FROM leases WHERE owner IS NOT NULL"))
        busiest = max(bots, key=lambda bot: owners.count(f" {bot.process.pid} "))
        if blow == "freeze":
            busiest.process.send_signal(signal.SIGSTOP)
            await asyncio.sleep(lease + 2)
            busiest.process.send_signal(signal.SIGCONT)
        else:
            if blow == "terminate":
                busiest.process.send_signal(signal.SIGTERM)
                await eventually(partial(_has_ended, busiest))
                if (status := busiest.process.returncode) != 0:
                    outcome.fault(None, f"a replica had the status {status} after SIGTERM")
            await busiest.kill()
            await _start(busiest)
    for bot in bots:
        if not await eventually(partial(_is_ready_or_dead, bot)) or await _has_ended(bot):
            outcome.fault(None, f"a replica was not ready after the {blow}")
            await bot.kill()
            await _start(bot)
    outcome.blows[blow] += 1


async def _start(bot):
    await bot.start(ready=False, seconds=600)
    await eventually(partial(_is_ready_or_dead, bot))


async def _has_ended(bot):
    return bot.process.returncode is not None


async def _is_ready_or_dead(bot):
    with suppress(httpx.HTTPError):
        return (await bot.get("/readyz")).status_code == 200
    return await _has_ended(bot)
