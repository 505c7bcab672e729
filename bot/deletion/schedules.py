"""Ending the schedule that a message made."""

from bot.commands.parsing import argument_of, parse_command
from bot.deletion.target import Target
from bot.domain.events import key_of
from bot.ports.store import Records
from bot.schedules.when import when_and_text


async def erase_schedule(db: Records, target: Target) -> bool:
    """False if there was none. If only an edit of its question is gone, it asks the earlier one."""
    origin = key_of(target.platform, target.channel, target.message_id)
    if target.files_left is not None or not (schedule := await db.schedules.made_by(origin)):
        return False
    timing, text = when_and_text(argument_of("schedule", target.text_left or ""))
    if text and timing == schedule.timing and (text == schedule.text or not parse_command(text)):
        await db.schedules.rewrite(schedule, text)
    else:
        await db.schedules.remove(schedule)
        await db.audit.record(target.removal_of("schedule"))
    return True
