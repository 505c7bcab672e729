"""Claiming jobs: their order, rival workers, and takeovers."""

import asyncio

import pytest

from bot.domain.errors import LeaseLost
from bot.domain.tasks import Lane
from storage.maintenance.migrate import opened
from storage.store import SqlStore
from tests.support.queue import claim, enqueue, finish


async def test_a_lane_runs_in_order_and_a_turn_waits_for_earlier_quick_jobs(store):
    await enqueue(store, "a", Lane.QUICK, Lane.TURN, Lane.TURN, Lane.DRAFT)
    await enqueue(store, "a", Lane.QUICK)  # a repeat
    rounds = []
    while jobs := await claim(store):
        assert await claim(store, "rival") == []
        rounds.append([job.key for job in jobs])
        for job in jobs:
            await finish(store, job)
    assert rounds == [["a0", "a3"], ["a1"], ["a2"]]


async def test_rivals_never_claim_the_same_job(store):
    for thread in range(40):
        await enqueue(store, f"t{thread}-", Lane.TURN)
    rivals = await asyncio.gather(*(claim(store, f"rival {number}") for number in range(8)))
    while rest := await claim(store):  # a rival that read the queue too early has come away with nothing
        rivals.append(rest)
    keys = [job.key for jobs in rivals for job in jobs]
    assert len(keys) == len(set(keys)) == 40


async def test_a_worker_whose_lease_was_taken_over_can_write_nothing(store):
    await enqueue(store, "a", Lane.TURN)
    (old,) = await claim(store, "frozen", seconds=-1)
    (new,) = await claim(store)
    assert (new.attempt, new.resumed) == (2, True)

    with pytest.raises(LeaseLost):
        await finish(store, old)
    async with store.writing() as db:
        assert await db.leases.renew("frozen", [old.lease], 60) == set()
        await db.leases.release(old)
    await finish(store, new)


@pytest.mark.parametrize(("forgive", "attempt"), [(True, 2), (False, 11)])
async def test_a_takeover_counts_against_a_job_unless_its_worker_forgives_it(store, forgive, attempt):
    await enqueue(store, "t", Lane.TURN)
    (slow,) = await claim(store, seconds=0)
    for _ in range(10):
        (taker,) = await claim(store, seconds=0)
        async with store.writing() as db:
            await db.leases.release(slow, forgive=forgive)
        slow = taker

    assert slow.attempt == attempt


async def test_a_claim_passes_over_a_lease_whose_holder_is_in_a_transaction(postgres_url):
    async with opened(postgres_url) as database:
        store = SqlStore(database)
        await enqueue(store, "frozen", Lane.TURN)
        (frozen,) = await claim(store, seconds=0)
        other = await enqueue(store, "other", Lane.TURN)

        async with store.writing(frozen.lease) as db:
            assert [job.conversation.id for job in await claim(store, "rival")] == [other.id]
            await db.inbox.finish(frozen.id)


async def test_two_jobs_that_change_each_others_conversation_take_turns(postgres_url):
    """As two !forget do. Were each to lock its own first, PostgreSQL would end one for a deadlock."""
    async with opened(postgres_url) as database:
        store = SqlStore(database)
        ids = [(await enqueue(store, thread, Lane.TURN)).id for thread in "ab"]

        async def change_both(job):
            async with store.writing(job.lease, also_in=ids) as db:
                await asyncio.sleep(0.1)
                for conversation_id in await db.origins.lock(ids):
                    await db.conversations.revise(conversation_id)

        await asyncio.gather(*map(change_both, await claim(store)))
        async with store.reading() as db:
            assert [(await db.conversations.get(each)).revision for each in ids] == [2, 2]
