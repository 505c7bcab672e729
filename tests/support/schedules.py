"""Letting schedules run without waiting for their times."""

import time


async def fall_due(bot, days_ago=0):
    """Make all schedules due, and wait until they have run."""
    past = time.time() - 1 - days_ago * 86_400
    await bot.sql("UPDATE schedules SET next_at = :past", past=past)
    await bot.sql("UPDATE timers SET due_at = :past", past=past)
    await bot.stores("SELECT 1 WHERE NOT EXISTS (SELECT id FROM schedules WHERE next_at = :past)", past=past)
    await bot.settled()
