"""The bot speaks when it is spoken to. The tests of each platform share a process."""

from contextlib import AsyncExitStack

import pytest
import pytest_asyncio

from adapters.slack.catch_up import HEARD_UNTIL
from tests.support import matrix
from tests.support.bot import patient, write_config
from tests.support.chat import DIRECT
from tests.support.endpoint import Endpoint
from tests.support.slack.chat import SlackChat
from tests.support.slack.delivery import PATIENT_SECONDS
from tests.support.slack.workspace import Slack

pytestmark = pytest.mark.asyncio(loop_scope="module")

ANSWERED, SILENT = " · ctx ", "Mention me when"


class Scene:
    def __init__(self, bot, chat, endpoint):
        self.bot, self.chat, self.endpoint = bot, chat, endpoint

    async def open(self):
        self.endpoint.requests.clear()
        thread = await self.chat.start("Hello")
        await self.chat.sees(thread, ANSWERED)
        return thread

    async def replies(self, thread):
        """All that the bot will say there. Events are taken in order, and !pin waits for earlier turns."""
        await self.chat.ask(thread, "!pin the end", "Pinned")
        await self.bot.settled()
        texts = [shown.text for shown in self.chat.shown(thread) if "Pinned" not in shown.text]
        return ["answer" if ANSWERED in text else "silent" if SILENT in text else text for text in texts]

    @property
    def questions(self):
        return [request.last.split("\n\n")[-1] for request in self.endpoint.requests]


@pytest_asyncio.fixture(scope="module", loop_scope="module", params=["slack", "matrix"])
async def scene(request, tmp_path_factory):
    async with AsyncExitStack() as stack:
        if request.param == "slack":
            chat = SlackChat(await stack.enter_async_context(Slack()))
            chat.slack.delivery.ack_seconds = PATIENT_SECONDS
        else:
            team = matrix.team(request.getfixturevalue("homeserver"), encrypted=True)
            chat = await stack.enter_async_context(team)
            await chat.member("bob")
        endpoint = await stack.enter_async_context(Endpoint())
        config = write_config(tmp_path_factory.mktemp("spoken_to"), chat.config, endpoint)
        bot = await stack.enter_async_context(patient(config))
        await chat.welcome()
        yield Scene(bot, chat, endpoint)
        assert '"error"' not in bot.log


async def test_a_message_to_a_colleague_is_theirs_except_in_a_dm(scene):
    chat, thread = scene.chat, await scene.open()
    await chat.say_to(thread, "bob", "can you check this?")
    await chat.say(thread, "And you?")
    assert await scene.replies(thread) == ["answer", "answer"]
    assert scene.questions == ["Ann: Hello", "Ann: And you?"]
    assert "can you check this?" in scene.endpoint.requests[-1].last
    await chat.say_to(DIRECT, "bob", "是谁？")
    await chat.sees(DIRECT, ANSWERED)


async def test_assent_makes_no_crowd_and_falling_silent_is_said_once(scene):
    chat, thread = scene.chat, await scene.open()
    for text in ("+1", "同意，谢谢！"):
        await chat.say(thread, text, by="bob")
    await chat.say(thread, "What next?")
    assert await scene.replies(thread) == ["answer", "answer"]
    await chat.say(thread, "我觉得是数据库的问题", by="bob")
    await chat.say(thread, "Is it?")
    await chat.say(thread, "!modle")
    await chat.say(thread, "Well?", mention=True)
    await chat.say(thread, "I see")
    assert await scene.replies(thread) == ["answer", "answer", "silent", "answer"]
    assert scene.questions == ["Ann: Hello", "Ann: What next?", "Ann: Well?"]


async def test_a_mention_that_an_edit_adds_is_answered_once(scene):
    chat = scene.chat
    scene.endpoint.requests.clear()
    await chat.say(None, "Said before", by="bob")
    thread = await chat.say(None, "Why is it slwo?")
    await chat.say(None, "Said after", by="bob")
    await chat.edit(thread, "Why is it slwo?", mention=True)
    await chat.sees(thread, ANSWERED)
    assert "Said before" in scene.endpoint.requests[0].text
    assert "Said after" not in scene.endpoint.requests[0].text
    answered = await chat.say(thread, "Since when?")
    overheard = await chat.say_to(thread, "bob", "你知道吗？")
    assert await scene.replies(thread) == ["answer"] * 2
    await chat.edit(answered, "Since when?", mention=True)
    await chat.edit(overheard, "你知道吗？", mention=True)
    await chat.sees(thread, ANSWERED, after=3)
    for message, text in ((thread, "Why is it slow?"), (overheard, "你知道为什么吗？")):
        for mention in (True, False, True):
            await chat.edit(message, text, mention=mention)
    assert await scene.replies(thread) == ["answer"] * 3
    assert scene.questions == [
        "Ann: Why is it slwo?",
        "Ann: Since when?",
        "Ann: (I have edited an earlier message. It now reads:) 你知道吗？",
    ]


async def test_a_near_miss_of_a_command_gets_a_suggestion(scene):
    chat = scene.chat
    scene.endpoint.requests.clear()
    not_for_it = await chat.say(None, "!modle")
    thread = await chat.start("!modle")
    await chat.sees(thread, "Did you mean !model?")
    await chat.ask(thread, "/bin is full", ANSWERED)
    await chat.ask(thread, "！帮助", "Did you mean !help?")
    assert len(await scene.replies(thread)) == 3
    assert chat.shown(not_for_it) == []
    assert [request.texts[1:] for request in scene.endpoint.requests] == [["Ann: /bin is full"]]


@pytest.mark.only_on("slack")  # a Matrix sync misses nothing
async def test_slack_finds_new_threads_and_edits_after_downtime(scene):
    chat, slack = scene.chat, scene.chat.slack
    followed = await scene.open()
    typo = await chat.say(followed, "We ship on Mnday")
    overheard = await chat.say_to(followed, "bob", "is it ready?")
    old, edited = [await chat.say(None, text, by="bob") for text in ("The build is red", "磁盘满了")]
    await scene.replies(followed)
    await scene.bot.stop()
    scene.endpoint.requests.clear()

    slack.channels.remove(chat.channel)  # so that no event is sent, as after Slack has given up
    await chat.edit(followed, "Hello again", mention=True)
    await chat.edit(typo, "We ship on Monday")
    await chat.edit(overheard, "is it ready?", mention=True)
    await chat.edit(edited, "磁盘满了", mention=True)
    new, chatter = await chat.start("Anyone there?"), await chat.say(None, "Lunch?")
    await chat.say(chatter, "Yes", by="bob")
    await chat.say(old, "Why?", mention=True)
    last = await chat.start("The last")
    slack.channels.add(chat.channel)
    # Without this, all that came before the outage would be within the overlap, and so be read as new.
    await scene.bot.sql(
        "UPDATE notes SET value = :at WHERE key = :key", at=str(float(edited) + 60), key=HEARD_UNTIL
    )
    await scene.bot.start()
    await chat.sees(last, ANSWERED)

    assert await scene.replies(followed) == ["answer"] * 3
    assert [len(chat.shown(thread)) for thread in (new, old, edited, chatter)] == [1, 1, 1, 0]
    texts = [request.text for request in scene.endpoint.requests]
    assert len(texts) == 5
    assert any("Bob: The build is red\n\nAnn: Why?" in text for text in texts)
    assert any("Hello again" in text and "We ship on Monday" in text for text in texts)
