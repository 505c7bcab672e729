"""Channel memory, through the real process on each platform. It is turned on at a restart."""

from urllib.parse import unquote

from tests.support.chat import DIRECT
from tests.support.leftovers import until_holders

ANSWERED = " · ctx "


async def test_a_new_thread_finds_what_the_channel_has_settled(launch, chat, endpoint):
    async def ask(text, where=chat, **how):
        thread = await where.start(text, **how)
        await where.sees(thread, ANSWERED)
        return thread, endpoint.requests[-1].last

    bot = await launch(lead_in=0)
    english, _ = await ask("For the index we take brin-77")
    await ask("数据库索引定为哈希")
    await chat.ask(DIRECT, "My own index is private-55", ANSWERED)
    assert "brin-77" not in (await ask("What about the index?"))[1]

    await bot.stop()
    bot.config.write_text('memory = "Channel"\nlanguage = "zh"\n' + bot.config.read_text())
    await bot.start()
    thread, request = await ask("What did we decide about the index?")
    assert "brin-77" in request
    assert english.replace(".", "") in unquote(request)
    assert "private-55" not in request
    assert "哈希" in (await ask("索引是怎么定的？"))[1]
    hits = await chat.ask(thread, "!recall index", "brin-77", "其他消息列")
    assert chat.leads_to(hits, english)
    assert hits.text.index("What did we decide") < hits.text.index("brin-77")

    if "[matrix]" in chat.config:  # where a newcomer may not read the past
        room, rule = await chat.another(private=True, members=["ann"]), {"history_visibility": "joined"}
        await room.members["ann"].call(
            "PUT", "rooms", room.room, "state", "m.room.history_visibility", body=rule
        )
        await ask("The vault opens with early-11", room)
        assert "early-11" in (await ask("And the vault?", room))[1]
        await chat.member("bob")
        await room.admit("bob")
        await ask("The vault opens with late-22", room)
        _, request = await ask("What opens the vault?", room, by="bob")
        assert "late-22" in request
        assert "early-11" not in request

    await bot.settled()
    await chat.delete(english)
    await until_holders(bot, "brin-77", any_left=False)
    assert '"error"' not in bot.log
