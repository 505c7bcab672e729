"""Messages whose keys come late, or never."""

from contextlib import contextmanager

from adapters.matrix import undecrypted
from tests.support.chat import DIRECT
from tests.support.matrix_adapter import Adapter
from tests.support.waiting import until


@contextmanager
def keys_held_back(member):
    """The member's app begins new keys, and its messages that carry them are kept in the list."""
    held, send = [], member.app.send

    async def holding(method, path, *request, **options):
        if "/sendToDevice/" in path:
            held.append(lambda: send(method, path + "&", *request, **options))
            return await send(method, path.replace("?", "-nothing?"), '{"messages": {}}', *request[1:])
        return await send(method, path, *request, **options)

    member.app.olm.outbound_group_sessions.clear()
    member.app.send = holding
    yield held
    del member.app.send


async def test_a_message_is_read_when_its_key_comes_even_after_a_restart(
    encrypted_matrix_chat, tmp_path, monkeypatch
):
    monkeypatch.setattr(undecrypted, "KEY_WAIT_SECONDS", 600)
    chat, adapter = encrypted_matrix_chat, Adapter(encrypted_matrix_chat, tmp_path)
    async with adapter.running():
        await chat.welcome()
        with keys_held_back(chat.members["ann"]) as held:
            late = await chat.start("late")
        await until(lambda: late in str(adapter.notes))
    async with adapter.running():
        assert adapter.events == []
        for send in held:
            await send()
        assert (await adapter.got(late)).text == "late"
        await until(lambda: late not in str(adapter.notes))


async def test_without_its_key_a_message_gets_a_notice_but_a_group_is_not_flooded(encrypted, monkeypatch):
    chat = encrypted.chat
    await chat.direct()
    monkeypatch.setattr(undecrypted, "KEY_WAIT_SECONDS", 0.05)
    with keys_held_back(chat.members["ann"]):
        group = [await chat.say(None, "one"), await chat.say(None, "two")]
        await chat.edit(group[0], "three")
        direct = [await chat.say(DIRECT, "one"), await chat.say(DIRECT, "two")]
    for event_id in (group[0], direct[1]):
        assert "could not decrypt" in (await encrypted.got(event_id)).notice
    assert sorted(event.id for event in encrypted.events) == sorted([group[0], *direct])

    with keys_held_back(chat.members["ann"]):  # in a thread, the model is to hear of it too
        sealed = await chat.say(group[0], "four")
    assert (await encrypted.got(f"{sealed} gap")).left_out == "unreadable"
    question = await encrypted.got(await chat.say(group[0], "five", by="bob", mention=True))
    earlier = await encrypted.platform.earlier(question, 10)
    assert [(each.id, each.left_out) for each in earlier] == [
        (group[0], "unreadable"),
        (sealed, "unreadable"),
    ]
