"""The lead-in, links, !catchup and read_channel, on each platform. The tests of one share a process."""

import copy
import re
import uuid
from contextlib import AsyncExitStack

import pytest
import pytest_asyncio

from tests.support import matrix
from tests.support.bot import filler, is_summary, patient, write_config
from tests.support.chat import DIRECT
from tests.support.endpoint import Call, Endpoint, Reply
from tests.support.leftovers import holders_of, until_holders
from tests.support.slack.chat import SlackChat
from tests.support.slack.delivery import PATIENT_SECONDS
from tests.support.slack.records import ANN, BOB
from tests.support.slack.workspace import Slack

pytestmark = pytest.mark.asyncio(loop_scope="module")

MODELS = {"Small": {"id": "small", "context_window": 8_192, "tools": True}}
ANSWERED = " · ctx "


class Scene:
    def __init__(self, bot, chat, endpoint):
        self.bot, self.chat, self.endpoint = bot, chat, endpoint

    async def ask(self, chat, text, thread=None, **how):
        """The request, and the answer as it is shown."""
        before = len(chat.shown(thread)) if thread else 0
        message = await chat.say(thread, text, mention=thread != DIRECT, **how)
        self.thread = thread or message
        shown = await chat.sees(self.thread, ANSWERED, after=before)
        return next(r for r in reversed(self.endpoint.requests) if not is_summary(r)), shown.text

    async def erases(self, chat, message, secret):
        await until_holders(self.bot, secret, any_left=True)
        await chat.delete(message)
        await until_holders(self.bot, secret, any_left=False)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def scene(request, tmp_path_factory, postgres):
    async with AsyncExitStack() as stack:
        url = None
        if request.param == "slack":
            chat = SlackChat(await stack.enter_async_context(Slack()))
            chat.slack.delivery.ack_seconds = PATIENT_SECONDS
            stack.callback(postgres.drop_database, url := postgres.create_database())
        else:
            team = matrix.team(request.getfixturevalue("homeserver"), encrypted=request.param == "encrypted")
            chat = await stack.enter_async_context(team)
            for name in ("bob", "eve"):
                await chat.member(name)
        endpoint = await stack.enter_async_context(Endpoint())
        folder = tmp_path_factory.mktemp("beyond")
        config = write_config(folder, chat.config, endpoint, MODELS, database_url=url, lead_in=3)
        bot = await stack.enter_async_context(patient(config))
        await chat.welcome()
        yield Scene(bot, chat, endpoint)
        assert '"error"' not in bot.log
        assert endpoint.refusals == []


def on(*platforms):
    return pytest.mark.parametrize("scene", platforms, indirect=True, scope="module")


everywhere, unencrypted = on("slack", "matrix", "encrypted"), on("slack", "matrix")


@pytest.fixture
def secret():
    return f"swordfish{uuid.uuid4().hex[:8]}"


async def hide_the_past(chat):
    """From whoever joins later. An encrypted room does so anyway."""
    if not chat.encrypted:
        path = ("rooms", chat.room, "state", "m.room.history_visibility")
        await chat.members["ann"].call("PUT", *path, body={"history_visibility": "joined"})


@everywhere
async def test_a_mention_brings_the_messages_before_it(scene, secret):
    chat = scene.chat
    await chat.say(None, "One too many")
    first = await chat.say(None, f"The disk is full: {secret}")
    await chat.say(first, "Inside a thread")
    await chat.say(None, "A stranger's words", by="eve")
    await chat.say(None, "Since nine", by="bob")
    request, shown = await scene.ask(chat, "Why?")
    assert re.search(
        rf"Ann: The disk is full: {secret}.*Bob: Since nine.*Ann: Why\?", request.text, re.DOTALL
    )
    assert not re.search("too many|Inside a thread|stranger's", request.text)
    assert ".allow: 1." in shown
    assert ".allow: 1." in request.text

    await scene.erases(chat, first, secret)
    request, _ = await scene.ask(chat, "And now?", scene.thread)
    assert "Since nine" in request.text


@on("matrix")
async def test_the_key_that_would_let_an_alert_in_is_named(scene, secret):
    await scene.chat.send(scene.chat.room, {"msgtype": "m.notice", "body": secret}, by="eve")
    request, shown = await scene.ask(scene.chat, "What does this alert mean?")
    assert secret not in request.text
    assert "matrix.bots" in shown


@on("matrix")
async def test_a_link_that_only_the_html_has_is_followed(scene, secret):
    chat = scene.chat
    html = f'Read <a href="{chat.link(await chat.say(None, secret))}">this</a>'
    before = len(chat.shown(DIRECT))
    await chat.send(await chat.direct(), {"msgtype": "m.text", "body": "Read this", "formatted_body": html})
    await chat.sees(DIRECT, ANSWERED, after=before)
    assert secret in scene.endpoint.requests[-1].text


@on("slack")
async def test_a_copy_has_what_its_original_forwards_until_that_is_deleted(scene, secret):
    chat, there = scene.chat, await scene.chat.another()
    original = await there.say(None, secret)
    share = {"is_share": True, "author_id": ANN, "text": secret, "from_url": there.link(original)}
    chat.slack.post(chat.channel, "", BOB, extra={"attachments": [share]})
    request, _ = await scene.ask(chat, "What is that?")
    assert request.text.count(secret) == 1
    await scene.erases(there, original, secret)
    scene.endpoint.script(Reply(calls=[Call("read_channel")]), "Read.")
    request, _ = await scene.ask(chat, "And now?", scene.thread)
    assert "What is that?" in request.last
    assert secret not in request.text


@unencrypted
async def test_a_link_brings_its_thread_and_recall_links_back(scene, secret):
    here, there = await scene.chat.another(private=True), await scene.chat.another()
    root = await there.say(None, "Which index?")
    linked = await there.say(root, f"A btree, {secret}", file=("plan.txt", "text/plain", b"Seq scan"))
    await there.say(root, "Agreed, on Friday", by="bob")
    await there.say(None, "Another matter")
    request, shown = await scene.ask(here, f"Is this right? {there.link(linked)}")
    assert re.search(r"Which index.*linked message.*A btree.*Seq scan.*Bob: Agreed", request.text, re.DOTALL)
    assert "Another matter" not in request.text
    assert "did not" not in shown

    hits = await here.ask(scene.thread, "!recall btree", secret)
    assert there.leads_to(hits, linked)
    await scene.erases(there, linked, secret)
    request, _ = await scene.ask(here, "And now?", scene.thread)
    assert "Agreed" in request.text
    assert "Seq scan" not in request.text


@unencrypted
async def test_private_text_is_used_only_for_those_who_may_read_it(scene, secret):
    chat, there = scene.chat, await scene.chat.another(private=True, members=["ann"])
    link = there.link(await there.say(None, secret))
    for by, reason in (("ann", "Not everyone who can read"), ("bob", "that you cannot read")):
        request, shown = await scene.ask(chat, f"Read {link}", by=by)
        assert secret not in request.text
        assert reason in shown
        assert reason in request.text
    request, _ = await scene.ask(chat, f"Read {link}", DIRECT)
    assert secret in request.text


@unencrypted
@pytest.mark.parametrize(("text", "reply"), [("What did it say?", ANSWERED), ("!recall heron", "Nothing in")])
async def test_copies_go_when_someone_comes_who_may_not_read_them(scene, secret, text, reply):
    here, there = [await scene.chat.another(private=True, members=["ann"]) for _ in range(2)]
    message = await there.say(None, f"heron {secret}", file=("a.txt", "text/plain", secret.encode()))
    await scene.ask(here, f"Read {there.link(message)}")
    request, _ = await scene.ask(here, "Once more", scene.thread)
    assert request.text.count(secret) == 2
    await here.admit("bob")
    shown = await here.ask(scene.thread, text, reply, by="bob", mention=True)
    await here.sees(scene.thread, "I have erased what I had copied")
    assert secret not in shown.text
    assert await holders_of(scene.bot, secret) == []
    assert scene.endpoint.requests[-1] is request or secret not in scene.endpoint.requests[-1].text


@unencrypted
async def test_a_link_to_what_is_gone_or_by_a_stranger_is_named(scene, secret):
    chat = scene.chat
    strangers, gone = await chat.say(None, secret, by="eve"), await chat.say(None, secret)
    links = f"{chat.link(strangers)} and {chat.link(gone)}"
    await chat.delete(gone)
    request, shown = await scene.ask(chat, links, DIRECT)
    assert secret not in request.text
    assert shown.count("I did not read") == 2
    assert "It is deleted" in shown


@on("matrix", "encrypted")
async def test_what_was_said_before_someone_joined_stays_hidden(scene, secret):
    there = await scene.chat.another(private=True, members=["ann"])
    ann = there.members["ann"]
    await hide_the_past(there)
    early = await there.say(None, secret)
    request, _ = await scene.ask(there, "!catchup")
    assert secret in request.text
    await there.admit("bob")
    request, _ = await scene.ask(there, "What did I miss?", scene.thread, by="bob")
    assert secret not in request.text
    await there.say(None, "Welcome, Bob")
    renamed = {"membership": "join", "displayname": "Ann again"}  # which is no new joining
    await ann.call("PUT", "rooms", there.room, "state", "m.room.member", ann.id, body=renamed)
    for text in (f"Read {there.link(early)}", "!catchup"):
        request, _ = await scene.ask(there, text, by="bob")
        assert secret not in request.text
        assert "Welcome, Bob" in request.text
        assert "from before" in request.text
    assert "Longthread (bot)" in request.text  # whose own answers it can decrypt
    request, _ = await scene.ask(scene.chat, there.link(early), DIRECT)
    assert secret in request.text


@on("matrix")
async def test_no_way_of_reading_brings_the_past_to_a_newcomer(scene, secret):
    there, endpoint = await scene.chat.another(private=True, members=["ann"]), scene.endpoint
    await hide_the_past(there)
    root = await there.say(None, f"Root {secret}")
    reply = await there.say(root, f"Reply {secret}")

    def replying(thread, to):
        relation = {"rel_type": "m.thread", "event_id": thread, "m.in_reply_to": {"event_id": to}}
        mention = {"user_ids": [there.bot]}
        return {"msgtype": "m.text", "body": "This?", "m.relates_to": relation, "m.mentions": mention}

    request, _ = await scene.ask(there, "Why?")
    endpoint.script(Reply(calls=[Call("read_channel")]), "Read.")
    await there.send(there.room, replying(scene.thread, reply))
    await there.sees(scene.thread, "Read.", ANSWERED)
    assert endpoint.requests[-1].text.count(secret) == 4  # the lead-in, the reply, and both from the tool

    await there.admit("bob")
    request, _ = await scene.ask(there, "What did I miss?", scene.thread, by="bob")
    assert secret not in request.text
    assert await holders_of(scene.bot, secret) == []
    await there.send(there.room, replying(root, reply), by="bob")
    await there.sees(root, "I could not read a message", "from before you")
    await there.sees(root, ANSWERED)
    assert "left out here" in endpoint.requests[-1].text
    assert secret not in endpoint.requests[-1].text


@on("matrix")
async def test_a_newcomer_does_not_keep_the_bot_out_of_a_thread(scene, secret):
    there = await scene.chat.another(private=True, members=["ann"])
    await hide_the_past(there)
    root = await there.say(None, secret)
    await there.admit("bob")
    request, _ = await scene.ask(there, "What is this?", root)
    assert secret in request.text


@on("matrix")
async def test_copies_go_when_a_third_person_comes_into_a_dm(scene, secret):
    there, dm = await scene.chat.another(private=True, members=["ann"]), copy.copy(scene.chat)
    dm.dm = None
    dm.room = await dm.direct()
    thread = await dm.say(DIRECT, "!pins")
    request, _ = await scene.ask(dm, there.link(await there.say(None, secret)), thread)
    assert secret in request.text
    await dm.admit("bob")
    request, _ = await scene.ask(dm, "What did it say?", thread, by="bob")
    assert secret not in request.text


@on("matrix", "encrypted")
async def test_stickers_and_polls_are_context(scene):
    chat, text = await scene.chat.another(), "org.matrix.msc1767.text"
    await scene.ask(chat, "Hello")
    thread, before = scene.thread, len(scene.endpoint.requests)
    inside = {"m.relates_to": {"rel_type": "m.thread", "event_id": thread}}
    kind, asked = (
        "org.matrix.msc3381.poll.start",
        {"question": {text: "Roll back?"}, "answers": [{text: "Now"}]},
    )
    poll = await chat.send(chat.room, {kind: asked} | inside, kind=kind)
    vote = {"m.relates_to": {"rel_type": "m.reference", "event_id": poll}}
    await chat.send(chat.room, vote, kind="org.matrix.msc3381.poll.response")
    await chat.send(chat.room, {"body": "A calm dog"} | inside, by="bob", kind="m.sticker")
    await chat.ask(thread, "Well?", ANSWERED)  # without a mention: Bob has made no crowd
    (live,) = scene.endpoint.requests[before:]
    copied, _ = await scene.ask(chat, "!catchup")
    for request in (live, copied):
        assert re.search(r"poll.*Roll back\?\n- Now.*Bob: .sticker 'A calm dog'", request.text, re.DOTALL)
    assert "Left out" not in copied.text
    assert "Longthread (bot)" in copied.text
    assert ANSWERED not in copied.text


@on("slack")
async def test_a_slash_command_catches_up_in_a_new_thread(scene, secret):
    chat = await scene.chat.another()
    await chat.say(None, secret)
    assert await chat.slack.slash(chat.channel, BOB, "/longthread Catchup 3h") is None
    root = await chat.sees("", "Bob asked for /catchup 3h")
    await chat.sees(root.id, ANSWERED)
    await chat.ask(root.id, "Who said so?", ANSWERED, by="bob")
    assert secret in scene.endpoint.requests[-1].text
    assert "left out" not in scene.endpoint.requests[-1].text


@everywhere
async def test_a_catch_up_reads_threads_in_pieces_and_takes_follow_ups(scene, secret):
    chat, endpoint = await scene.chat.another(), scene.endpoint
    root = await chat.say(None, f"The password of the heron is {secret}")
    for number in range(8):
        await chat.say(root if number % 2 else None, filler(1500, f"Part {number}."))
    decision = await chat.say(root, "We roll back", by="bob")

    async def respond(request):
        mark = re.search(r"(\[m\d+\])[^\n]*We roll back", request.text)  # in the message, or in a summary
        return f"{mark[1]} We roll back." if mark else "They talked."

    endpoint.respond, before = respond, len(endpoint.requests)
    request, _ = await scene.ask(chat, "!catchup 3h")
    requests = endpoint.requests[before:]
    assert len(requests) > 2
    assert all(any(f"Part {number}." in each.text for each in requests) for number in range(8))
    assert "who is waiting on whom" in request.text
    assert chat.leads_to(await chat.sees(scene.thread, ANSWERED), decision)
    await chat.sees(scene.thread, "Messages read since", ": 10.")

    await chat.ask(scene.thread, "What is the heron's password?", ANSWERED)
    assert secret in endpoint.requests[-1].text
    await scene.erases(chat, root, secret)


@unencrypted
async def test_a_model_reads_the_channel_that_it_is_in(scene, secret):
    chat = scene.chat
    message = await chat.say(await chat.say(None, "Deploy log"), secret)
    scene.endpoint.script(Reply(calls=[Call("read_channel", {"since": "1h"})]), "Read.")
    request, _ = await scene.ask(chat, "What happened?")
    assert re.search(f"Deploy log\n.*Ann: {secret}", request.last)
    await scene.erases(chat, message, secret)
    request, _ = await scene.ask(chat, "And here?", DIRECT)
    assert "read_channel" not in request.tools
