"""A message that gets no answer is added to a running count, and the context is not loaded for it."""

import random
from dataclasses import replace

import pytest

from bot.domain.conversation import Kind
from bot.domain.events import Person
from bot.jobs.replies import Replies
from bot.jobs.store import Transaction
from bot.turns.message_reader import gaps_since_answer
from bot.turns.overhearing import running_count
from storage.db.journal import Journal
from storage.queries import entries
from tests.support.bot import SMALL, filler, is_summary, sqlite_only
from tests.support.contexts import assistant, context, user


@pytest.fixture
def overhear(chat, monkeypatch):
    """Returns how many entries were read from the database for the message."""
    read, entry_of = [], entries._entry_of
    monkeypatch.setattr(entries, "_entry_of", lambda row: read.append(row) or entry_of(row))

    async def say(bot, thread, text):
        read.clear()
        await chat.say(thread, text, by="bob")
        await bot.settled()
        return len(read)

    return say


async def test_it_reads_no_more_in_a_long_thread_than_in_a_short_one(start, opened, overhear):
    bot, thread = await start(), await opened()
    assert [await overhear(bot, thread, f"Remark {number}") for number in range(12)] == [2] + [3] * 11


@sqlite_only
async def test_a_draft_begins_on_time_and_the_context_is_then_left_alone(start, endpoint, opened, overhear):
    bot, thread = await start(SMALL), await opened()
    for _ in range(3):
        await overhear(bot, thread, filler(1000))
    assert not any(map(is_summary, endpoint.requests))
    await overhear(bot, thread, filler(350))
    assert sum(map(is_summary, endpoint.requests)) == 1
    assert await overhear(bot, thread, "Noted") == 3


@sqlite_only
async def test_an_edit_of_an_earlier_message_is_counted(start, chat, endpoint, opened, overhear):
    bot, thread = await start(SMALL), await opened()
    earlier = await chat.say(thread, "Short", by="bob")
    for _ in range(3):
        await overhear(bot, thread, filler(900))
    await chat.edit(earlier, filler(700), by="bob")
    await bot.settled()
    assert not any(map(is_summary, endpoint.requests))
    await overhear(bot, thread, "Noted")
    assert sum(map(is_summary, endpoint.requests)) == 1


@sqlite_only
async def test_a_draft_begins_on_time_after_the_window_is_raised(start, endpoint, opened, overhear):
    bot, thread = await start(SMALL), await opened()
    for tokens in (1000, 1000, 1000, 680):
        await overhear(bot, thread, filler(tokens))
    await overhear(bot, thread, "Noted")
    await bot.sql("DELETE FROM checkpoints")  # the draft, which would still do for the larger window
    await bot.stop()
    bot = await start({"Small": SMALL["Small"] | {"context_window": 16_384}})
    for _ in range(2):
        await overhear(bot, thread, filler(1350))
    assert sum(map(is_summary, endpoint.requests)) == 1
    await overhear(bot, thread, filler(650))
    assert sum(map(is_summary, endpoint.requests)) == 2


@sqlite_only
async def test_a_checkpoint_is_on_the_disk_before_its_card_is_sent(start, opened, overhear, monkeypatch):
    def note_calls(owner, name):
        method = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: calls.append(name) or method(*given))

    bot, thread, calls = await start(SMALL), await opened(), []
    for tokens in (1000, 1000, 1000, 680):
        await overhear(bot, thread, filler(tokens))
    note_calls(Transaction, "stage")
    note_calls(Journal, "sync")
    note_calls(Replies, "_finish")
    await overhear(bot, thread, filler(600))
    assert "sync" in calls[calls.index("stage") : calls.index("_finish")]


@pytest.mark.parametrize("seed", range(5))
def test_an_abridged_context_measures_as_the_whole_one(seed):
    chance, at = random.Random(seed), 0
    whole = abridged = replace(context(), clock=replace(context().clock, time_tokens=3, dated_tokens=9))
    for seq in range(1, 80):
        at += chance.choice([1, 50_000])
        said = user(
            chance.randint(5, 50), kind=chance.choice([Kind.USER, Kind.QUOTE]), by=chance.choice("ab")
        )
        gap = replace(user(by=""), name="unreadable")
        entry = replace(chance.choice([said, said, said, gap, assistant()]), seq=seq, at=at)
        whole, abridged = whole.plus(entry), abridged.plus(entry)
        count = running_count(abridged, seq, 0)
        abridged = replace(
            whole, entries=tuple(e for e in whole.entries if e.seq in count.kept), unloaded=count
        )
        facts = [
            (c.local_tokens, c.content_tokens, c.name_of(Person("c", "A")), gaps_since_answer(c.entries))
            for c in (whole, abridged)
        ]
        assert facts[0] == facts[1]
    assert len(abridged.entries) <= 6
