import asyncio

import pytest

from tests.support.chat import DIRECT
from tests.support.endpoint import Reply
from tests.support.waiting import until


@pytest.mark.parametrize("direct", [False, True])
async def test_retry_reads_a_damaged_jobs_message_from_the_chat(launch, chat, endpoint, direct):
    bot, hold = await launch(), asyncio.Event()
    endpoint.script(Reply(["Bu", "sy."], hold=hold), "Found again.")
    if direct:
        await chat.say(thread := DIRECT, "Hello")
    else:
        thread = await chat.start("Hello")
    await until(lambda: endpoint.requests)
    await chat.say(thread, "渡轮几点开？")
    async with asyncio.timeout(60):
        damage = "UPDATE inbox SET task = '{' WHERE task IS NOT NULL AND attempts = 0"
        while not await bot.sql(damage):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    hold.set()

    notice = await chat.sees(thread, "set it aside")
    await bot.settled()
    await chat.press(await chat.sees(thread, notice.text), "Retry")
    await chat.sees(thread, "Found again.")
    assert endpoint.requests[-1].last == "Ann: 渡轮几点开？"
