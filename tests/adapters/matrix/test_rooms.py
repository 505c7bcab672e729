"""Which rooms the bot gets into."""

import pytest

from adapters.matrix.rooms import Room
from bot.domain.cards import Card
from tests.support.matrix_adapter import Adapter
from tests.support.waiting import until


async def membership(chat, room, by="ann"):
    state = await chat.members[by].call("GET", "rooms", room, "state", "m.room.member", chat.bot)
    return state["membership"]


async def test_only_an_allowed_persons_invitation_is_accepted(matrix_chat, tmp_path):
    chat, adapter = matrix_chat, Adapter(matrix_chat, tmp_path)
    async with adapter.running():
        eves = await chat.create_room(by="eve", invite=[chat.bot])
        await chat.welcome()
        await adapter.texts()
        assert await membership(chat, eves, "eve") == "invite"

    adapter.configure(allow=[chat.user_id("eve")])
    async with adapter.running():  # once the config is mended, she need not invite it again
        await adapter.got(await chat.send(eves, {"msgtype": "m.text", "body": "hi"}, by="eve"))


async def test_listed_rooms_are_the_only_groups_and_the_bot_follows_their_upgrades(matrix_chat, tmp_path):
    chat, adapter = matrix_chat, Adapter(matrix_chat, tmp_path)
    ann, address = chat.members["ann"], f"#team-{chat.tag}:localhost"
    await ann.call("PUT", "directory", "room", address, body={"room_id": chat.room})
    adapter.configure(rooms=[address])
    async with adapter.running():
        other = await chat.create_room(name="Other", invite=[chat.bot])
        await chat.welcome()
        await adapter.texts()
        assert await membership(chat, other) == "leave"

        new = await upgraded(ann, chat.room)
        await chat.joined(new)
        assert await adapter.texts(new) == []
    async with adapter.running():
        await adapter.texts(new)
    assert adapter.moves == [("matrix", chat.room, new)]


async def test_an_upgraded_dm_stays_a_dm(plain):
    chat = plain.chat
    old = await chat.direct()
    new = await upgraded(chat.members["ann"], old)
    await chat.invite(new)  # as apps do, since nobody can join a private room uninvited
    await chat.joined(new)
    message = await plain.got(await chat.send(new, {"msgtype": "m.text", "body": "still there?"}))
    assert (message.place.direct, message.place.thread) == (True, "")
    assert plain.moves == [("matrix", old, new)]
    await plain.reply(message.place).finish(Card(text="yes"))
    await until(lambda: any(e["room_id"] == new and e["content"].get("body") == "yes" for e in chat.events))


async def upgraded(member, room):
    return (await member.call("POST", "rooms", room, "upgrade", body={"new_version": "12"}))[
        "replacement_room"
    ]


@pytest.mark.parametrize("value", ["5", -1, 2.5, True, None, {}])
def test_a_rotation_period_that_is_no_count_gives_the_default(value):
    room, content = Room("!a"), {"rotation_period_ms": value, "rotation_period_msgs": value}
    room.apply({"type": "m.room.encryption", "state_key": "", "content": content})
    assert (room.rotation_ms, room.rotation_messages) == (604_800_000, 100)
