"""`longthread erase`, beside a running bot."""

import asyncio
import time
from contextlib import suppress

import pytest

from bot.deletion import erasure
from bot.domain.erasure import Subject
from longthread.erase import erase
from storage.db.database import Database
from storage.store import SqlStore
from tests.support.bot import filler, is_summary, load_config, longthread, sqlite_only
from tests.support.chat import DIRECT
from tests.support.endpoint import Call, Reply
from tests.support.leftovers import holders_of
from tests.support.waiting import until

MODELS = {"Large": {"id": "large", "context_window": 128_000, "tools": True}}
ANSWERED = " · ctx "
SECRET = "swordfish"
ONE_DATABASE_EACH = pytest.mark.parametrize(
    ("chat", "database_url"), [("slack", "sqlite"), ("matrix", "postgresql")], indirect=True
)


@pytest.fixture
def chat(request):
    return request.getfixturevalue(f"{getattr(request, 'param', 'slack')}_chat")


@pytest.fixture(autouse=True)
def summaries_repeat_the_secret(endpoint):
    async def respond(request):
        return f"They said {SECRET}." if is_summary(request) and SECRET in request.text else "Noted."

    endpoint.respond = respond


async def erased(bot, kind, subject_id):
    """As the command does it, on connections of its own."""
    database = Database(load_config(bot.config).database)
    try:
        await erase(database, Subject(kind, subject_id))
    finally:
        await database.close()
    await bot.settled()


async def opened(chat, text, by="ann"):
    thread = await chat.start(text, by=by)
    await chat.sees(thread, ANSWERED)
    return thread


async def spent(bot):
    return await bot.sql("SELECT sum(calls), sum(input), sum(output) FROM totals")


@ONE_DATABASE_EACH
async def test_a_person_goes_from_everywhere_and_is_not_read_in_again(start, chat, endpoint, capsys):
    bot = await start(MODELS, memory="channel")
    unasked = await chat.say(None, f"{SECRET} in passing", by="bob")
    shared = await opened(chat, "Ann's own words")  # whose lead-in copies that
    endpoint.script(Reply(calls=[Call("recall", {"query": SECRET})]), Reply([f"An answer with {SECRET}"]))
    await chat.ask(shared, f"{SECRET} asked {filler(300)}", ANSWERED, by="bob", mention=True)
    await chat.ask(shared, f"!pin {SECRET} pinned", "Pinned", by="bob")
    await chat.ask(shared, f"!remember {SECRET} noted", "Kept", by="bob")
    await chat.ask(shared, f"!schedule in 2 days: {SECRET} later", "Next run", by="bob")
    await chat.ask(shared, filler(300, "More of Ann's"), ANSWERED, mention=True)
    await chat.ask(shared, f"!compact {SECRET} focus", "Conversation checkpoint", by="bob")
    await chat.ask(shared, "!pins", SECRET)  # a card of the bot's, which the link below copies
    await chat.ask(shared, "!fork", "Forked")
    await opened(chat, f"See {chat.link(shared)}")
    await bot.settled()
    bob, before = chat.user_id("bob"), await spent(bot)
    assert {"entries", "checkpoints", "team_notes", "schedules"} <= set(await holders_of(bot, SECRET))

    await erased(bot, "person", bob)
    assert "1 note and 1 schedule" in capsys.readouterr().out
    assert [await holders_of(bot, text) for text in (SECRET, bob, "Bob")] == [[], [], []]
    assert await spent(bot) == before

    await SqlStore(bot.database).clean_idle(0)
    asked = len(endpoint.requests)
    await chat.ask(shared, "Still there?", ANSWERED, mention=True)
    assert "Ann's own words" in endpoint.requests[-1].text
    await chat.ask(shared, f"And {chat.link(unasked)}", "An admin has erased it", mention=True)
    await chat.ask(unasked, "What is this thread about?", ANSWERED, mention=True)
    await chat.sees(await chat.start(f"See {chat.link(shared)}"), "an admin has erased them")
    await chat.sees(await chat.start("!catchup"), ANSWERED)
    await bot.settled()
    assert not [request for request in endpoint.requests[asked:] if SECRET in str(request.body)]
    assert await holders_of(bot, SECRET) == []

    await chat.ask(shared, "Back again", ANSWERED, by="bob", mention=True)
    assert "Back again" in endpoint.requests[-1].text
    assert endpoint.refusals == []


async def test_an_answer_under_way_ends_and_is_counted_without_the_name(start, chat, endpoint):
    bot = await start()
    thread = await opened(chat, f"{SECRET} at first", by="bob")
    await chat.ask(thread, "!new", "New conversation")  # which keeps the first speaker, for !restore
    endpoint.script(Reply([f"Half of {SECRET} ", "and the rest."], hold=asyncio.Event()))
    await chat.say(thread, f"Tell me of {SECRET}", by="bob", mention=True)
    await until(lambda: any(SECRET in shown.text for shown in chat.shown(thread)))
    await chat.say(thread, f"{SECRET} waits", by="bob")
    await bot.stores("SELECT id FROM inbox WHERE CAST(task AS text) LIKE '%waits%'")
    await erased(bot, "person", chat.user_id("bob"))
    await chat.sees(thread, "dropped this reply")
    await bot.stores("SELECT person_id FROM totals GROUP BY person_id HAVING sum(calls) = 2")
    assert await bot.sql("SELECT DISTINCT person_id FROM totals") == [("erased",)]
    assert [await holders_of(bot, text) for text in (SECRET, chat.user_id("bob"))] == [[], []]
    await chat.ask(thread, "!restore", "!new is taken back")
    await chat.ask(thread, "Go on", ANSWERED, mention=True)


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
async def test_what_outlives_a_cleaned_thread_goes_too(start, chat, endpoint):
    bot = await start(MODELS, memory="channel")
    old = await opened(chat, f"The otter's name is {SECRET}", by="bob")
    parent = await opened(chat, filler(300))
    await chat.ask(parent, f"!fork {SECRET} focus", "Forked", by="bob")
    endpoint.script(Reply(calls=[Call("recall", {"query": "otter"})]))
    await opened(chat, "What is it called?")
    await bot.settled()
    await bot.sql(
        "UPDATE conversations SET active_at = 1 WHERE thread IN (:old, :parent)", old=old, parent=parent
    )
    assert await SqlStore(bot.database).clean_idle(2) == 2
    assert await bot.sql("SELECT seq FROM entries WHERE kind = 'tool' AND text LIKE :it", it=f"%{SECRET}%")
    await erased(bot, "person", chat.user_id("bob"))
    assert "checkpoints" not in await holders_of(bot, SECRET)
    assert not await bot.sql("SELECT seq FROM entries WHERE text LIKE :it", it=f"%name is {SECRET}%")


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
async def test_an_interrupted_erasure_is_finished_by_the_next(start, chat, monkeypatch):
    bot = await start()
    thread = await opened(chat, f"{SECRET} asked", by="bob")
    await chat.ask(thread, f"!fork {SECRET} focus", "Forked", by="bob")
    await opened(chat, "With a lead-in, which has the fork's first message")
    erase_entries, steps_left = erasure._erase_entries, 0

    async def until_interrupted(*arguments, **options):
        nonlocal steps_left
        if (steps_left := steps_left - 1) < 0:
            raise InterruptedError
        await erase_entries(*arguments, **options)

    monkeypatch.setattr(erasure, "_AT_ONCE", 1)
    monkeypatch.setattr(erasure, "_erase_entries", until_interrupted)
    for _ in range(3):
        steps_left = 3
        with suppress(InterruptedError):
            await erased(bot, "person", chat.user_id("bob"))
    monkeypatch.undo()
    await erased(bot, "person", chat.user_id("bob"))
    assert (await bot.sql("SELECT outcome FROM audit_log ORDER BY id"))[0] == ("begun",)
    await opened(chat, "With another lead-in")
    assert [await holders_of(bot, text) for text in (SECRET, chat.user_id("bob"), "Bob")] == [[], [], []]


@ONE_DATABASE_EACH
async def test_a_channel_goes_with_its_copies_elsewhere(start, chat, endpoint):
    bot = await start()
    there = await chat.another()
    thread = await opened(there, f"{SECRET} asked")
    await there.ask(thread, f"!remember {SECRET} noted", "Kept")
    await chat.ask(DIRECT, f"See {there.link(thread)}", ANSWERED)
    assert SECRET in endpoint.requests[-1].text
    await bot.settled()
    before = await spent(bot)

    await erased(bot, "channel", there.channel)
    assert await holders_of(bot, SECRET) == []
    assert await bot.sql("SELECT * FROM notes WHERE key LIKE 'channel name%'") == []
    assert await spent(bot) == before
    await chat.ask(DIRECT, f"See {there.link(thread)}", "An admin has erased it")
    await there.ask(thread, "Anew", ANSWERED)
    assert SECRET not in endpoint.requests[-1].text


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
async def test_the_command_asks_first_and_late_text_is_refused(start, chat, endpoint):
    bot, slack, bob = await start(), chat.slack, chat.user_id("bob")
    thread = await opened(chat, f"{SECRET} asked", by="bob")
    elsewhere = slack.post("C0OTHER", "", bob, f"{SECRET} forwarded")
    slack.post(chat.channel, thread, bob, f"{SECRET} missed", unheard=True)
    command = ("erase", "--config", bot.config, "--person", f" {bob.lower()}")
    status, output, errors = await longthread(*command)
    assert (status, "1 message" in output, "--yes" in errors) == (2, True, True)
    assert "entries" in await holders_of(bot, SECRET)

    await erased(bot, "person", bob)
    await bot.sql("UPDATE notes SET value = :at WHERE key LIKE 'slack%'", at=str(time.time() - 60))
    await bot.restart()  # which catches up
    slack.post(
        chat.channel,
        thread,
        chat.user_id("ann"),
        "Look",
        extra={"attachments": [slack.forward_of(elsewhere)]},
    )
    await chat.sees(thread, "could not read a message")
    await bot.settled()
    assert await holders_of(bot, SECRET) == []
    assert SECRET not in endpoint.requests[-1].text


@sqlite_only
async def test_the_handles_in_a_group_dms_name_are_never_stored(start, chat, opened):
    chat.slack.about[chat.channel] |= {
        "name": "mpdm-ann--robert-1",
        "is_mpim": True,
        "topic": {"value": "Tea"},
    }
    bot = await start()
    await opened()
    assert "conversations" in await holders_of(bot, "Tea")
    assert await holders_of(bot, "robert") == []
