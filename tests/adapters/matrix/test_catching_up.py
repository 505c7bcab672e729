"""Nothing is lost and nothing comes twice, whatever was down."""

from adapters.matrix import history, sync
from bot.domain.cards import Card
from tests.support.matrix_adapter import POISON, Adapter, SentMessages
from tests.support.waiting import until


async def test_a_restart_keeps_the_login_and_brings_just_what_was_missed(
    encrypted_matrix_chat, tmp_path, monkeypatch
):
    monkeypatch.setattr(sync, "TIMELINE_EVENTS", 2)
    monkeypatch.setattr(history, "PAGE_EVENTS", 3)
    chat = encrypted_matrix_chat
    adapter = Adapter(chat, tmp_path)
    async with adapter.running():
        await chat.welcome()
        place = await adapter.thread()
        await adapter.reply(place, SentMessages("unsaved")).finish(Card(text="half"))
        devices = await adapter.devices()

    missed = [f"missed {n}" for n in range(7)]
    for text in missed[:-1]:
        await chat.say(place.thread, text)
    await chat.say(place.thread, missed[-1], by="bob")  # under a key that the bot has not seen
    room = await chat.create_room(is_direct=True, invite=[chat.bot])
    known = chat.members["ann"].app.rooms
    await until(lambda: room in known and chat.bot in known[room].users)  # else her app sends it no key
    early = await chat.send(room, {"msgtype": "m.text", "body": "before it joined"})

    async with adapter.running():
        assert (await adapter.got(early)).place.direct
        assert await adapter.texts() == ["hello", *missed, "before it joined"]
        await adapter.reply(place, SentMessages("unsaved", resumed=True)).finish(Card(text="whole"))
        await chat.sees(place.thread, "whole")
        assert len(chat.shown(place.thread)) == 1
        assert await adapter.devices() == devices


async def test_what_was_said_before_the_first_start_or_the_invitation_is_not_answered(matrix_chat, tmp_path):
    chat = matrix_chat
    await chat.start("before the invitation")
    await chat.invite(chat.room)
    await chat.start("after the invitation")
    async with Adapter(chat, tmp_path / "first").running() as adapter:
        await chat.joined(chat.room)
        assert await adapter.texts() == ["after the invitation"]
    async with Adapter(chat, tmp_path / "second").running() as adapter:
        assert await adapter.texts() == []


async def test_the_checkpoint_never_passes_a_message_that_was_not_stored(matrix_chat, tmp_path):
    chat, adapter = matrix_chat, Adapter(matrix_chat, tmp_path)
    async with adapter.running():
        await chat.welcome()
        adapter.full = True
        await chat.start("one")
        await until(lambda: adapter.platform.trouble() == "the database takes no events")
    async with adapter.running():
        await until(lambda: adapter.platform.trouble() == "the database takes no events")
        await chat.start(POISON)
        await chat.start("two")
        adapter.full = False
        assert await adapter.texts() == ["one", "two"]
        await until(lambda: adapter.platform.trouble() is None)
    assert adapter.platform.trouble() == "not connected"
