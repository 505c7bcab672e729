"""What deleting 100,000 idle conversations does to live turns: `python -m benchmarks.cleanup`."""

import asyncio
import time
from statistics import median

from benchmarks.rig import add_old_conversations, report, running

IDLE = 100_000
TABLES = ("entries", "checkpoints", "inbox", "leases", "offers", "calls", "search_passages", "search_indexes")


async def measure(postgresql):
    async with running(postgresql=postgresql) as rig:
        await add_old_conversations(rig.bot.database, IDLE)
        usual = median([(await rig.turn(None, "Hello"))[1] for _ in range(50)])
        admin, _ = await rig.turn(None, "!cleanup")
        await rig.chat.say(admin, "!yes")
        began, turns = time.monotonic(), []
        while len(rig.chat.shown(admin)) < 2:
            turns.append((await rig.turn(None, "Hello"))[1])
            await asyncio.sleep(0.05)
        assert f"deleted: {IDLE:,}" in rig.chat.shown(admin)[1].text
        old = "SELECT id FROM conversations WHERE channel = 'C0OLD'"
        left = [
            await rig.bot.sql(f"SELECT 1 FROM {table} WHERE conversation_id IN ({old})") for table in TABLES
        ]
        report(
            database="PostgreSQL" if postgresql else "SQLite",
            cleanup_s=time.monotonic() - began,
            live_turns=len(turns),
            usual_turn_ms=usual * 1000,
            median_turn_ms=median(turns) * 1000,
            longest_delay_ms=(max(turns) - usual) * 1000,
            orphan_rows=sum(map(len, left)),
        )


if __name__ == "__main__":
    for on_postgresql in (False, True):
        asyncio.run(measure(on_postgresql))
