"""!restore takes back !new."""

import time

from storage.maintenance.cleanup import clean_idle
from tests.support.bot import filler, sqlite_only

CHECKPOINT, TAKEN_BACK = "Conversation checkpoint", "!new is taken back"


async def test_it_goes_back_step_by_step_with_summary_pins_and_recall(start, chat, talk, opened):
    async def compact():
        await talk(thread, filler(300))
        await talk(thread, "Fine")
        await chat.ask(thread, "!compact", CHECKPOINT)

    await start()
    thread = await opened("The heron nests in May")
    await chat.ask(thread, "!pin Use metric units", "Pinned")
    await compact()
    await chat.ask(thread, "!recall heron", "nests in May")
    await chat.ask(thread, "!new", "New conversation")
    await talk(thread, "The otter sleeps")
    await compact()
    await chat.ask(thread, "!recall otter", "sleeps")

    await chat.ask(thread, "!restore", "I will not compact again")
    assert "metric" not in (await talk(thread, "Well?")).text
    await chat.ask(thread, "!restore", TAKEN_BACK)
    request = await talk(thread, "Where does the heron nest?")
    for part in ("Use metric units", "They talked.", "The otter sleeps", "nests in May"):
        assert part in request.text
    await chat.ask(thread, "!recall otter", "sleeps")


@sqlite_only
async def test_it_brings_back_nothing_deleted_or_cleaned(start, chat, talk, opened):
    bot, thread = await start(), await opened(filler(300, "First"))
    secret = await chat.say(thread, "The code is marmot")
    await talk(thread, "Fine")
    await chat.ask(thread, "!compact", CHECKPOINT)
    await chat.ask(thread, "!new", "New conversation", by="bob")
    await chat.delete(secret)
    await chat.ask(thread, "!restore", TAKEN_BACK)
    text = (await talk(thread, "Without a mention")).text  # it is Ann's thread again
    assert ("First" in text, "marmot" in text, "They talked." in text) == (True, False, False)

    first = await chat.ask(thread, "!new", "New conversation")
    await talk(thread, "Between")
    await chat.ask(thread, "!new", "New conversation")
    await chat.press(first, "Restore")
    await chat.sees(thread, "out of date")
    await bot.settled()
    await clean_idle(bot.database, time.time() + 1, {})
    await chat.ask(thread, "!restore", "nothing to restore")


@sqlite_only
async def test_it_must_fit(start, chat, opened):
    await start()
    thread = await opened(filler(12_000))
    await chat.ask(thread, "!new", "New conversation")
    await chat.ask(thread, "!model Small", "Switched")
    await chat.ask(thread, "!restore", "It would fit: Large")
