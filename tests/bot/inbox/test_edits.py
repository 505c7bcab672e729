import asyncio
from pathlib import Path

from sqlalchemy import make_url

from storage.db.tables import metadata
from storage.search import tables as _search_tables  # noqa: F401 (puts them in the metadata)
from tests.support.bot import filler, is_summary
from tests.support.endpoint import Call, Reply
from tests.support.leftovers import holders_of
from tests.support.waiting import until


async def test_an_edit_replaces_the_text_and_is_not_answered(start, chat, endpoint, opened, talk):
    await start()
    thread = await opened("We ship on Monday")
    await chat.edit(thread, "We ship on Tuesday")
    request = await talk(thread, "When?")
    assert "Monday" not in request.text
    assert request.texts[1] == "Ann: We ship on Tuesday"
    assert len(endpoint.requests) == 2


async def test_a_message_that_still_waits_is_changed_before_the_model_sees_it(start, chat, endpoint, talk):
    bot = await start()
    endpoint.script(Reply(["Slow ", "answer."], hold=(hold := asyncio.Event())))
    thread = await chat.start("First")
    secret, typo, pin = [await chat.say(thread, text) for text in ("hunter2", "tpyo", "!pin Friday")]
    await chat.delete(secret)
    await chat.edit(typo, "typo")
    await chat.edit(pin, "!pin Monday")
    hold.set()
    await bot.settled()
    assert [request.last for request in endpoint.requests] == ["Ann: First", "Ann: typo"]
    assert "[Pinned by Ann:] Monday" in (await talk(thread, "When?")).text


async def test_a_call_by_edit_that_still_waits_follows_its_message(start, chat, endpoint):
    bot = await start(reply="mention")
    endpoint.script(Reply(["Slow ", "answer."], hold=(hold := asyncio.Event())))
    thread = await chat.start("First")
    await until(lambda: endpoint.requests)
    secret, typo = [await chat.say(thread, text) for text in ("hunter2", "tpyo")]
    await chat.edit(secret, "hunter2", mention=True)
    await chat.edit(typo, "tpyo", mention=True)
    await chat.delete(secret)
    await chat.edit(typo, "typo", mention=True)
    hold.set()
    await bot.settled()
    _, second = endpoint.requests
    assert second.last.endswith("typo")
    assert await holders_of(bot, "hunter2") == []


async def test_an_edit_of_a_compacted_message_reaches_the_model(start, chat, opened, talk):
    await start()
    thread = await opened(filler(200, "We ship on Monday"))
    await talk(thread, "Fine")
    await chat.ask(thread, "!compact", "Conversation checkpoint")
    for day in ("Tuesday", "Friday"):
        await chat.edit(thread, f"We ship on {day}")
    request = await talk(thread, "When do we ship?")
    assert "It now reads:) We ship on Friday" in request.last
    assert "Monday" not in request.text
    assert "Tuesday" not in request.text


async def test_a_deleted_message_that_was_compacted_is_gone_from_everywhere(
    start, chat, endpoint, opened, talk, database_url
):
    secret = "swordfish-7731"

    async def respond(request):
        if is_summary(request):
            return f"The password is {secret}." if secret in request.text else "They talked."
        return (
            Reply(calls=[Call("recall", {"query": "password"})]) if "Look it up" in request.last else "Noted."
        )

    bot = await start({"Large": {"id": "large", "context_window": 128_000, "tools": True}})
    endpoint.respond = respond
    thread = await opened(filler(200, "Before"))
    await talk(thread, "Fine")
    await chat.ask(thread, "!compact", "Conversation checkpoint")
    message = await chat.say(
        thread, filler(200, f"The password is {secret}"), file=("a.txt", "text/plain", secret.encode())
    )
    await bot.settled()
    for question in (filler(200, "Later"), "Look it up"):
        await talk(thread, question)
        await chat.ask(thread, "!compact", "Conversation checkpoint")
    await chat.ask(thread, "!summary", secret)
    await chat.ask(thread, "!recall password", secret)
    await bot.settled()  # until its job ends, that card is stored too

    await chat.delete(message)
    await bot.settled()

    if (url := make_url(database_url)).get_backend_name() == "sqlite":
        for file in Path(url.database).parent.glob("longthread.db*"):
            assert secret.encode() not in file.read_bytes()
    for table in metadata.tables:
        assert secret not in str(await bot.sql(f"SELECT * FROM {table}"))
    request = await talk(thread, "What is the password?")
    assert secret not in str(request.body)
    assert "They talked." in request.text  # the summary from before the message still stands
    await chat.ask(thread, "!recall swordfish", "Nothing in this conversation")
    await chat.ask(thread, "!export", "Exported")
    export = (await chat.uploads(thread))["conversation.md"].decode()
    assert secret not in export
    assert "Later" in export


async def test_a_staged_card_that_quotes_a_deleted_message_is_not_sent(start, chat, opened):
    bot = await start()
    thread = await opened()
    message = await chat.say(thread, "!pin swordfish")
    await chat.sees(thread, "Pinned")
    chat.slack.api.fail("chat.postMessage", "internal_error", times=1_000)
    await chat.say(thread, "!pins")
    await until(lambda: "swordfish" in str(chat.slack.api.called("chat.postMessage")))

    await chat.delete(message)

    assert await holders_of(bot, "swordfish") == []
    chat.slack.api.mend("chat.postMessage")
    await chat.sees(thread, "deleted meanwhile")
    assert not any("swordfish" in shown.text for shown in chat.shown(thread))
