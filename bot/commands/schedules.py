"""!schedule, !schedules and !unschedule: asking something later. bot/inbox/scheduled.py does the asking."""

from collections.abc import Sequence
from datetime import datetime

from bot.commands.near_misses import command_meant
from bot.commands.parsing import by_number, parse_command
from bot.commands.registry import command
from bot.domain.cards import Card, Row
from bot.domain.errors import Refusal
from bot.domain.events import Person, Place, key_of
from bot.domain.schedules import Schedule
from bot.domain.settings import Settings
from bot.domain.tasks import Command, Lane
from bot.domain.text import one_line
from bot.elsewhere.when import start_of
from bot.jobs.store import JobStore
from bot.schedules.when import read_when, when_and_text
from bot.wording import elsewhere as catchup_words
from bot.wording import schedules as words
from bot.wording import turns as turn_words

MOST_PER_PERSON = 10
_SHOWN_CHARACTERS = 300


@command("schedule", Lane.TURN, words.SCHEDULE_HELP, takes="WHEN: TEXT")
async def schedule(given: Command, settings: Settings, store: JobStore, place: Place) -> None:
    if not (place.thread or place.direct):
        raise Refusal(words.WHERE())
    now, (timing, text) = datetime.now(settings.zone), when_and_text(given.argument)
    if not (text and (when := read_when(timing, now))):
        fault = words.UNCLEAR(when=one_line(timing, 100)) if text else words.WHAT()
        raise Refusal(f"{fault}\n{words.EXAMPLES(zone=settings.timezone)}")
    _check_text(text, settings, place, now)
    owner, origin = given.sender, key_of(place.platform, place.channel, given.source)
    async with store.writing() as tx:
        db, here = tx.db, tx.conversation.id
        if await db.origins.deleted([origin]):
            raise Refusal(turn_words.DELETED_MEANWHILE())
        await db.inbox.lock_person(owner.id)
        if await db.schedules.count_by(owner.id) >= MOST_PER_PERSON:
            raise Refusal(words.TOO_MANY(limit=MOST_PER_PERSON))
        by = owner.id, owner.name, now.timestamp()
        await db.schedules.add(Schedule(here, given.source, origin, *by, timing, when.cron, when.first, text))
        await tx.audit("schedule", given.source, "added")
        sentence = words.REPEATS if when.cron else words.ONCE
        number = len(await db.schedules.of(here))
        await tx.conclude(Card(text=sentence(number=number, next=_moment(when.first, settings))))


@command("schedules", Lane.QUICK, words.SCHEDULES_HELP)
async def schedules(settings: Settings, store: JobStore) -> Card:
    async with store.reading() as db:
        return _list(await db.schedules.of(store.conversation.id), settings)


@command("unschedule", Lane.TURN, words.UNSCHEDULE_HELP, takes="N")
async def unschedule(number: str, settings: Settings, store: JobStore, asker: Person) -> Card | None:
    async with store.writing() as tx:
        if found := by_number(listed := await tx.db.schedules.of(tx.conversation.id), number):
            if found.author_id != asker.id and not asker.admin:
                raise Refusal(words.NOT_YOURS(name=found.author))
            await tx.db.schedules.remove(found)
            await tx.audit("schedule", found.source, "removed")
            await tx.conclude(Card(text=words.UNSCHEDULED(text=one_line(found.text, 200)), quotes=True))
            return None
    return _list(listed, settings, words.NO_SUCH(number=one_line(number, 20)) if number else words.WHICH())


def _check_text(text: str, settings: Settings, place: Place, now: datetime) -> None:
    """What would be refused at every run is refused now."""
    name, argument = parse_command(text) or ("", "")
    if name not in ("", "catchup") or (not name and command_meant(text)):
        raise Refusal(words.ONLY_CATCHUP())
    if name and not settings.beyond_thread:
        raise Refusal(catchup_words.TURNED_OFF())
    if name and place.direct:
        raise Refusal(catchup_words.CATCHUP_WHERE())
    if argument and start_of(argument, now) is None:
        raise Refusal(catchup_words.CATCHUP_WHEN(today=now.date()))


def _list(listed: Sequence[Schedule], settings: Settings, preface: str = "") -> Card:
    if not listed:
        return Card(text=words.NONE())
    rows = tuple(
        Row(
            f"{number}. {each.author} · {each.timing} · {words.NEXT(next=_moment(each.next_at, settings))}",
            one_line(each.text, _SHOWN_CHARACTERS),
        )
        for number, each in enumerate(listed, 1)
    )
    return Card(title=words.SCHEDULES(), text=preface, rows=rows, quotes=True)


def _moment(at: float, settings: Settings) -> str:
    local = datetime.fromtimestamp(at, settings.zone)
    return f"{words.WEEKDAYS().split()[local.weekday()]} {local:%Y-%m-%d %H:%M} ({settings.timezone})"
