"""What people do in a room reaches the core, and its cards reach them, with and without encryption."""

from dataclasses import replace

import pytest

from adapters.matrix import typing_notices
from bot.domain.cards import NO, YES, Button, Card
from bot.domain.errors import Refusal, Undeliverable
from bot.domain.events import ButtonPress, MessageChange, Person, Place
from tests.support.chat import DIRECT
from tests.support.matrix_adapter import SentMessages
from tests.support.waiting import until

PICTURE = ("cat.png", "image/png", b"\x89PNG" + bytes(range(256)) * 40)


async def test_a_question_a_card_a_press_an_edit_and_a_deletion(either):
    chat, ann = either.chat, Person(either.chat.user_id("ann"), "Ann", admin=True)
    thread = await chat.start("hello")
    question = await either.got(thread)
    assert (question.text, question.mentioned, question.sender) == ("hello", True, ann)
    assert question.place == Place("matrix", chat.room, thread)

    buttons = (Button(YES, "Go on", "compact"), Button(NO, "Cancel", "cancel"))
    await either.reply(question.place).finish(Card(markdown="**Sure?**", buttons=buttons))
    card = await chat.sees(thread, "Sure?", "!yes")
    assert (card.buttons, card.edits) == (("Go on", "Cancel"), 0)
    assert chat.related(thread, "m.thread")[0]["sealed"] == chat.encrypted
    await until(lambda: len(chat.related(card.id, "m.annotation")) == 2)
    assert [e["content"]["m.relates_to"]["key"] for e in chat.related(card.id, "m.annotation")] == [YES, NO]

    await chat.press(card, "Cancel")
    await chat.edit(thread, "Longthread: goodbye")
    await chat.delete(thread)
    await until(lambda: len(either.events) == 4)
    assert [replace(event, id="") for event in either.events[1:]] == [
        ButtonPress("", "matrix", chat.room, card.id, NO, ann),
        MessageChange("", "matrix", chat.room, thread, ann.id, "goodbye"),
        MessageChange("", "matrix", chat.room, thread, ann.id, None),
    ]


async def test_a_dm_is_one_conversation_and_a_thread_in_it_another(encrypted):
    chat = encrypted.chat
    first = await encrypted.got(await chat.say(DIRECT, "hi"))
    assert first.place == Place("matrix", chat.dm, "", direct=True)
    assert (await encrypted.got(await chat.say(first.id, "aside"))).place == replace(
        first.place, thread=first.id
    )
    await encrypted.reply(first.place).finish(Card(text="hello"))
    await chat.sees(DIRECT, "hello")


async def test_strangers_and_malformed_events_do_not_reach_the_core_and_a_notice_is_a_bots(plain):
    chat = plain.chat
    thread = await chat.start("from a stranger", by="eve")
    reaction = {"m.relates_to": {"rel_type": "m.annotation", "event_id": thread, "key": YES}}
    await chat.send(chat.room, reaction, by="eve", kind="m.reaction")
    notice = {"msgtype": "m.notice", "body": "Longthread: hi", "m.mentions": {"user_ids": [chat.bot]}}
    await chat.send(chat.room, notice, by="bob")
    await chat.send(chat.room, {"m.relates_to": 7}, kind="m.reaction")
    await plain.texts()  # Ann may see the bot join before its own sync does
    place, sent = Place("matrix", chat.room, thread), SentMessages()
    await plain.reply(place, sent).finish(Card(markdown="its own " * 5000))
    await plain.reply(place, sent).finish(Card(text="shorter, so it deletes a part"))
    await plain.texts()
    assert [(e.text, e.sender.bot, e.mentioned) for e in plain.events] == [("hi", True, False)]


async def test_a_thread_under_way_is_read_as_it_now_stands(encrypted):
    chat = encrypted.chat
    root = await chat.say(None, "the plan")
    await chat.edit(root, "the new plan")
    first = await encrypted.got(await chat.say(root, "one", by="bob"))
    assert [m.text for m in await encrypted.platform.earlier(first, 10)] == ["the new plan"]
    await chat.say(root, "not allowed", by="eve")
    await chat.delete(await chat.say(root, "deleted"))
    await chat.edit(await chat.say(root, "tow"), "two")
    call = await encrypted.got(await chat.say(root, "help", mention=True))
    await chat.say(root, "later")

    earlier = await encrypted.platform.earlier(call, 10)
    assert [(m.sender.name, m.text) for m in earlier] == [
        ("Ann", "the new plan"),
        ("Bob", "one"),
        ("Ann", "two"),
    ]
    assert {message.place for message in earlier} == {call.place}
    assert [m.text for m in await encrypted.platform.earlier(call, 2)] == ["the new plan", "two"]
    (mark,) = await encrypted.platform.earlier(replace(call, place=replace(call.place, thread="$gone")), 5)
    assert mark.left_out == "unreadable"


async def test_files_go_both_ways(either, tmp_path):
    chat, platform = either.chat, either.platform
    message = await either.got(await chat.say(None, "what is it?", mention=True, file=PICTURE))
    (file,) = message.files
    assert (message.text, file.name, file.media_type) == ("what is it?", "cat.png", "image/png")
    assert await platform.download(file, len(PICTURE[2])) == PICTURE[2]
    for declared in (file.size, 1, None):
        with pytest.raises(Refusal, match=r"cat\.png is larger than the limit of 1,000 bytes"):
            await platform.download(replace(file, size=declared), 1000)

    (tmp_path / "export.md").write_text("# 你好")
    await platform.upload(message.place, tmp_path / "export.md")
    await until(lambda: chat.related(message.id, "m.thread"))
    assert await chat.uploads(message.id) == {"export.md": "# 你好".encode()}


async def test_a_file_that_cannot_be_had_is_refused_with_the_cause(plain):
    chat = plain.chat
    stored = (await chat.members["ann"].attach(*PICTURE))["url"]
    for source, cause in [
        ({"url": f"{chat.homeserver.url}/cat.png"}, "not stored on a homeserver"),
        ({"url": "mxc://../config"}, "not stored on a homeserver"),
        ({"url": "mxc://localhost/missing"}, "404 M_NOT_FOUND"),
        ({"file": {"url": stored, "key": {"k": "a"}, "hashes": {"sha256": "b"}}}, "encryption key"),
    ]:
        message = await plain.got(await chat.send(chat.room, {"msgtype": "m.file", "body": "a", **source}))
        with pytest.raises(Refusal, match=cause):
            await plain.platform.download(message.files[0], 10**6)


async def test_a_mention_takes_the_files_that_it_follows_or_replies_to(plain):
    chat = plain.chat

    async def reply_to(event_id):
        relation = {"m.in_reply_to": {"event_id": event_id}}
        content = {"msgtype": "m.text", "body": "Longthread: this", "m.relates_to": relation}
        [quote] = (await plain.got(await chat.send(chat.room, content))).quotes
        return [file.name for file in quote.files]

    picture = await chat.say(None, "", file=PICTURE)
    caption = await plain.got(await chat.start("what is it?"))
    moved = plain.events[-2]
    assert (moved.id, moved.place, moved.mentioned) == (picture, caption.place, True)
    assert await plain.platform.earlier(moved, 10) == []

    assert await reply_to(picture) == ["cat.png"]
    assert await reply_to(await chat.say(None, "", file=PICTURE, by="eve")) == []


async def test_a_reply_mentions_the_bot_only_if_it_is_to_the_bot(plain):
    chat, place = plain.chat, await plain.thread()
    await plain.reply(place).finish(Card(text="an answer"))
    answer = await chat.sees(place.thread, "an answer")

    async def reply_to(event_id):
        content = {
            "msgtype": "m.text",
            "body": f"> <{chat.user_id('ann')}> Longthread: hello\n\nwhy?",
            "m.mentions": {"user_ids": [chat.bot]},
            "m.relates_to": {"m.in_reply_to": {"event_id": event_id}},
        }
        return await plain.got(await chat.send(chat.room, content))

    assert not (await reply_to(place.thread)).mentioned
    to_the_bot = await reply_to(answer.id)
    assert (to_the_bot.text, to_the_bot.mentioned, to_the_bot.place) == ("why?", True, place)


async def test_a_long_answer_is_shown_once_whole_and_in_order(encrypted):
    place = await encrypted.thread()
    lines = [f"{n}. <b> & 长线程 🧵 " + "word " * 8 for n in range(1100)]
    answer = "\n".join(line.strip() for line in lines)
    assert len(answer) > 60_000
    sent = SentMessages()
    await encrypted.reply(place, sent).finish(
        Card(markdown="x " * 60_000)
    )  # so that the next is sent as edits
    await encrypted.reply(place, sent).finish(Card(markdown=answer))
    await until(lambda: "\n".join(s.text for s in encrypted.chat.shown(place.thread)) == answer)

    await encrypted.reply(place, sent).finish(Card(text="short"))
    await until(lambda: [s.text for s in encrypted.chat.shown(place.thread)] == ["short"])


async def test_the_bot_types_until_the_last_answer_in_the_room_is_done(plain, monkeypatch):
    monkeypatch.setattr(typing_notices, "_SHOWN_MILLISECONDS", 120_000)  # so that none ends by itself
    message = await plain.got(await plain.chat.start("hello"))
    room = plain.chat.members["ann"].app.rooms[plain.chat.room]
    async with plain.platform.working(message):
        async with plain.platform.working(message):
            await until(lambda: room.typing_users == [plain.chat.bot])
        await plain.reply(message.place).finish(Card(text="the first is done"))
        await plain.chat.sees(message.id, "the first is done")
        assert room.typing_users == [plain.chat.bot]
    await until(lambda: not room.typing_users)


async def test_a_reply_in_a_room_that_the_bot_was_removed_from_is_given_up(plain):
    chat, place = plain.chat, await plain.thread()
    await chat.members["ann"].call("POST", "rooms", chat.room, "kick", body={"user_id": chat.bot})
    with pytest.raises(Undeliverable):
        await plain.reply(place).finish(Card(text="too late"))

    await chat.say(None, "while it was out")
    await until(lambda: chat.bot not in chat.members["ann"].app.rooms[chat.room].users)
    await chat.welcome()
    assert await plain.texts() == ["hello"]
