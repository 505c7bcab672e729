import re
import time

from sqlalchemy import insert

from longthread.config_file import load_config
from storage.db.tables import entries
from tests.support.bot import MODELS, filler, sqlite_only


async def test_effort_is_stored_and_sent(start, chat, endpoint, opened, talk):
    thinking_off = {"efforts": {"off": {"thinking": {"type": "disabled"}}}}
    await start({"Large": MODELS["Large"], "Small": MODELS["Small"] | thinking_off})
    thread = await opened()
    assert "reasoning_effort" not in endpoint.requests[0].body

    picker = await chat.ask(thread, "!effort", "minimal", "Hard problems", "None is set")
    await chat.press(picker, "high")
    await chat.sees(thread, "Effort is now high")
    assert (await talk(thread, "Think")).body["reasoning_effort"] == "high"

    await chat.ask(thread, "!effort ULTRA", "Effort is now ultra")
    await chat.ask(thread, "Think", "rejects the effort level “ultra”")
    await chat.ask(thread, "!effort lots", "“lots” is not a level")
    await chat.ask(thread, "!effort off", "may still reason")
    assert "reasoning_effort" not in (await talk(thread, "Quick")).body
    await chat.ask(thread, "!model small", "Switched")
    assert (await talk(thread, "Quick")).body["thinking"] == {"type": "disabled"}


async def test_a_button_acts_once_and_says_when_it_is_out_of_date(start, chat, endpoint, opened, talk):
    bot = await start()
    thread = await opened(filler(5000))
    await talk(thread, "Fine")
    stale = await chat.ask(thread, "!model small", "will overflow")
    question = await chat.ask(thread, "!model small", "will overflow")

    for _ in range(3):
        await chat.press(question, "Compress and switch")
    await chat.press(question, "Cancel")
    await chat.press(stale, "Compress and switch", by="eve")
    await bot.settled()
    await chat.press(stale, "Compress and switch", by="bob")
    await bot.settled()

    texts = [shown.text for shown in chat.shown(thread)]
    assert sum("Conversation checkpoint" in text for text in texts) == 1
    assert sum("out of date" in text for text in texts) == 4
    assert len(endpoint.requests) == 3


async def test_yes_and_no_answer_the_latest_question(start, chat, opened, talk):
    await start()
    thread = await opened(filler(5000))
    await chat.ask(thread, "!yes", "no open question")
    await chat.ask(thread, "!model small", "will overflow")
    await chat.ask(thread, "!context", "tokens")
    await chat.ask(thread, "!NO", "Nothing has changed")
    await chat.ask(thread, "!model small", "will overflow")
    await chat.ask(thread, "!yes", "Switched to Small")
    assert (await talk(thread, "Hi")).model == "small"


async def test_new_empties_the_context_and_keeps_the_model(start, chat, endpoint, opened, talk):
    await start()
    thread = await opened(filler(200, "The codename is Heron"))
    await chat.ask(thread, "!model small", "Switched")
    await chat.ask(thread, "!pin Be brief", "Pinned")
    await chat.ask(thread, "!clear", "no screen to clear", "!new")
    await chat.ask(thread, "!new idea: rockets", "Nothing has changed")
    assert "Heron" in (await talk(thread, "Go on")).text
    await chat.ask(thread, "!compact", "Conversation checkpoint")

    await chat.ask(thread, "!new", "New conversation, with Small")
    request = await talk(thread, filler(200, "What is the codename?"))
    assert (request.model, len(request.messages)) == ("small", 2)
    assert "Be brief" not in request.text
    await talk(thread, "Fine")
    await chat.ask(thread, "!compact", "Conversation checkpoint")
    assert "Heron" not in (await talk(thread, "What is the codename?")).text
    await chat.ask(thread, "!recall Heron", "Nothing in this conversation")


async def test_recall_finds_originals_of_this_conversation_only(start, chat, opened, talk):
    await start()
    elsewhere = await opened(filler(200, "The ticket is INC-1111"))
    thread = await opened(filler(200, "The ticket is INC-4821"))
    for each in (elsewhere, thread):
        await talk(each, "Fine")
        await chat.ask(each, "!compact", "Conversation checkpoint")

    hits = await chat.ask(thread, '!recall "ticket" NEAR -x*', "Ann · 20", "INC-4821")
    assert f"p{thread.replace('.', '')}" in str(chat.slack.messages[chat.channel, hits.id])
    request = await talk(thread, "Which ticket?")
    assert "INC-4821" in request.last
    assert "INC-1111" not in request.text + hits.text
    await chat.ask(thread, "!recall", "Type what to look for")


async def test_pins_have_a_share_of_the_threshold_and_count_in_a_switch(start, chat, opened, talk):
    await start()
    thread = await opened()
    await chat.ask(thread, "!pins", "no pins")
    await chat.ask(thread, "!pin Use *metric* <units>", "number 1")
    await chat.ask(thread, f"!pin {filler(12_000)}", "That pin is 12,", "room for 10,")
    await chat.ask(thread, f"!pin {filler(4000)}", "number 2")
    await chat.ask(thread, "!model small", "will overflow whatever I compress")
    await chat.ask(thread, "!unpin 99", "There is no pin 99", "1. Ann", "Use *metric* <units>")
    await chat.ask(thread, "!unpin ２", "Unpinned")
    await chat.ask(thread, "!model small", "Switched")
    request = await talk(thread, "Hi")
    assert request.texts[1] == "[Pinned by Ann:] Use *metric* <units>\n\nAnn: Hello"


async def test_export_has_everything_and_is_split_where_needed(start, chat, opened, talk, monkeypatch):
    bot = await start()
    thread = await opened(filler(200, "### Not a heading"))
    await talk(thread, "Fine")
    await chat.ask(thread, "!compact", "Conversation checkpoint")
    await chat.ask(thread, "!new", "New conversation")
    blank = dict.fromkeys(("speaker_id", "source", "name", "call_id"), "")
    row = {"conversation_id": 1, "kind": "user", "tokens": 5, "at": time.time(), "speaker": "Ann", **blank}
    async with bot.database.writing() as connection:
        await connection.execute(
            insert(entries), [row | {"seq": seq, "text": f"第{seq}条"} for seq in range(5, 1205)]
        )
    monkeypatch.setattr("bot.commands.export._LARGEST_FILE", 25_000)

    await chat.ask(thread, "!export", "in 3 files")

    files = await chat.uploads(thread)
    assert max(map(len, files.values())) <= 25_000
    whole = "".join(file.decode() for file in files.values())
    assert re.findall(r"第(\d+)条", whole) == [str(seq) for seq in range(5, 1205)]
    order = ["> ### Not a heading", "## Checkpoint", "> They talked.", "> Fine", "A new conversation starts"]
    assert [whole.index(part) for part in order] == sorted(whole.index(part) for part in order)


async def test_only_admins_clean_up_and_see_the_report(start, chat, opened):
    bot = await start()
    idle, thread = await opened(by="bob"), await opened()
    await bot.settled()
    await bot.sql("UPDATE conversations SET active_at = 1 WHERE thread = :idle", idle=idle)
    for command in ("!cleanup", "!report"):
        await chat.ask(thread, command, "Only admins", by="bob")
    assert "!cleanup" not in (await chat.ask(thread, "!help", "!model !effort", by="bob")).text
    assert "!pin" not in (await chat.ask(thread, "!help  ！Effort", "!model [NAME]", "how hard")).text
    await chat.ask(thread, "!help ALL", "!model [NAME]", "!pin TEXT")

    question = await chat.ask(thread, "!cleanup", "idle for 90 days: 1")
    await chat.press(question, "Delete", by="bob")
    await chat.ask(thread, "!yes", "Conversations deleted: 1")
    await chat.ask(thread, "!cleanup", "No conversation has been idle")
    await chat.ask(thread, "!report", "calls: 2", "Person · Bob", "Model · Large")
    await chat.ask(thread, "!report by colour", "person, channel, model, day")


@sqlite_only
async def test_a_channels_default_is_the_model_of_its_new_threads(start, chat, opened, talk):
    from bot.domain.events import Message, Person, Place
    from bot.inbox.receiver import EventReceiver

    bot = await start()
    old = await opened()
    receiver = EventReceiver(load_config(bot.config), bot.service._store)
    await receiver.receive(
        Message("x", Place("slack", chat.channel), Person("U1", "Ann"), "/model small", time.time())
    )
    await chat.sees("", "New threads in this channel will use Small")
    assert (await talk(await opened(), "Hi")).model == "small"
    assert (await talk(old, "Hi")).model == "large"
