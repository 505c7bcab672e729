"""`requests_per_minute`, through the real process on each platform."""

import asyncio

from tests.support.endpoint import Reply
from tests.support.waiting import until


async def test_a_new_conversation_does_not_escape_the_rate(launch, chat, endpoint):
    bot, hold = await launch(limits={"requests_per_minute": 2}), asyncio.Event()
    endpoint.script(Reply(["Bu", "sy."], hold=hold))
    thread = await chat.start("Keep busy", by="bob")
    await until(lambda: endpoint.requests)
    # While the thread is Bob's, Ann's questions look overheard. Each !new then makes it hers.
    for text in (each for number in range(3) for each in ("!new", f"Question {number}")):
        await bot.stores("SELECT id FROM inbox WHERE key LIKE :key", key=f"%{await chat.say(thread, text)}")
    hold.set()
    await chat.sees(thread, "limit of 2 answers a minute")
    await bot.settled()
    assert [request.last[-10:] for request in endpoint.requests[1:]] == ["Question 0", "Question 1"]
