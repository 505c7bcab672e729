"""!fork, through the real process on each platform, across a restart into the other language."""

from tests.support.bot import is_summary
from tests.support.leftovers import until_holders

ANSWERED = " · ctx "


async def test_a_fork_carries_on_and_goes_its_own_way(launch, chat, endpoint):
    async def respond(request):
        return "关于索引的摘要。" if is_summary(request) else "Noted."

    async def ask(thread, text):
        await chat.ask(thread, text, ANSWERED)
        return endpoint.requests[-1]

    endpoint.respond = respond
    bot = await launch()
    parent = await chat.start("The index is a B-tree")
    await chat.sees(parent, ANSWERED)
    secret = await chat.say(parent, "The code is zebra-71")
    await chat.sees(parent, ANSWERED, after=1)
    await chat.ask(parent, "!pin Use metric units", "Pinned")
    await chat.ask(parent, "!model Small", "Small")
    typed = await chat.say(parent, "!fork")
    card, root = await chat.sees(parent, "Forked."), await chat.sees(None, "Ann forked")
    assert chat.leads_to(card, root.id)
    assert chat.leads_to(root, typed)

    await bot.stop()
    bot.config.write_text('language = "zh"\n' + bot.config.read_text())
    await bot.start()
    await ask(parent, "Later in the parent")
    request = await ask(root.id, "Later in the fork")
    assert request.body["model"] == "small"
    assert all(part in request.text for part in ("B-tree", "zebra-71", "Use metric units", "Noted."))
    assert "Later in the parent" not in request.text
    assert "Later in the fork" not in (await ask(parent, "And now?")).text

    await chat.ask(root.id, "!FORK 索引", "已分叉")
    focused = await chat.sees(None, "分叉了一段对话", "索引")
    assert "索引" in endpoint.requests[-1].last
    request = await ask(focused.id, "What is the code?")
    assert "关于索引的摘要。" in request.text
    assert "zebra-71" in request.last  # by recall
    assert chat.leads_to(await chat.ask(focused.id, "!recall zebra", "zebra-71"), secret)

    await bot.settled()
    await chat.delete(secret)
    await until_holders(bot, "zebra-71", any_left=False)
    await until_holders(bot, "B-tree", any_left=True)
    assert len(chat.shown(None)) == 2
    assert '"error"' not in bot.log
