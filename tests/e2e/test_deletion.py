"""Deleted means gone, on each platform and database. The tests of each pair share a process."""

import asyncio
import uuid
from contextlib import AsyncExitStack

import pytest
import pytest_asyncio

from tests.support import matrix
from tests.support.bot import filler, is_summary, patient, write_config
from tests.support.endpoint import Call, Endpoint, Reply
from tests.support.leftovers import holders_of, until_holders
from tests.support.slack.chat import SlackChat
from tests.support.slack.delivery import PATIENT_SECONDS
from tests.support.slack.records import ANN, CHANNEL
from tests.support.slack.workspace import Slack
from tests.support.waiting import until

pytestmark = pytest.mark.asyncio(loop_scope="module")

MODELS = {"Large": {"id": "large", "context_window": 128_000, "tools": True}}
ANSWERED = " · ctx "


class Scene:
    """A running bot, and a secret that every summary repeats if its writer has seen it."""

    def __init__(self, bot, chat, endpoint):
        self.bot, self.chat, self.endpoint = bot, chat, endpoint
        self.is_slack = isinstance(chat, SlackChat)
        endpoint.respond = self.respond

    async def respond(self, request):
        if is_summary(request):
            return f"They said {self.secret}." if self.secret in request.text else "They talked."
        return "Noted."

    async def open(self, text="Hello"):
        self.thread = await self.chat.start(text)
        await self.chat.sees(self.thread, ANSWERED)

    async def say(self, text, reply=ANSWERED, **how):
        before = len(self.chat.shown(self.thread))
        message = await self.chat.say(self.thread, text, **how)
        await self.chat.sees(self.thread, reply, after=before)
        return message

    async def compact(self, focus=""):
        await self.say(filler(300, "Much"))
        await self.say("Fine")
        return await self.say(f"!compact {focus}", "Conversation checkpoint")

    def hold(self, *chunks):
        """Keep the next answer from ending, until the event is set."""
        self.endpoint.script(Reply(list(chunks or ("Slow ", "answer.")), hold=(hold := asyncio.Event())))
        self.holds.append(hold)
        return hold

    async def stored(self, text=None):
        await until_holders(self.bot, text or self.secret, any_left=True)

    async def gone(self):
        """Wait until the secret is stored nowhere. From then on, no request may hold it."""
        await until_holders(self.bot, self.secret, any_left=False)
        self.requests_before = len(self.endpoint.requests)

    async def delete(self, message):
        await self.stored()
        await self.chat.delete(message)
        await self.gone()

    async def goes_on(self):
        """The request for one more question."""
        await self.bot.settled()
        await self.say("And now?", mention=True)
        await self.bot.settled()
        later = self.endpoint.requests[self.requests_before :]
        assert not [request.text for request in later if self.secret in str(request.body)]
        assert await holders_of(self.bot, self.secret) == []
        return later[-1]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def running(request, tmp_path_factory, postgres, mcp_server):
    platform, database = request.param
    folder = tmp_path_factory.mktemp("deletion")
    async with AsyncExitStack() as stack:
        if platform == "slack":
            chat = SlackChat(await stack.enter_async_context(Slack()))
            chat.slack.delivery.ack_seconds = PATIENT_SECONDS
        else:
            chat = await stack.enter_async_context(matrix.team(request.getfixturevalue("homeserver")))
        url = None
        if database == "postgresql":
            stack.callback(postgres.drop_database, url := postgres.create_database())
        endpoint = await stack.enter_async_context(Endpoint())
        settings = {"database_url": url, "limits": {"queue_per_conversation": 3}}
        config = write_config(folder, chat.config, endpoint, MODELS, mcp=[mcp_server.entry], **settings)
        bot = await stack.enter_async_context(patient(config))
        await chat.welcome()
        yield Scene(bot, chat, endpoint)
        assert '"error"' not in bot.log
        assert endpoint.refusals == []


@pytest.fixture
def scene(running):
    running.secret = f"swordfish{uuid.uuid4().hex[:8]}"
    running.holds = []
    yield running
    for hold in running.holds:  # or a failure would hold up the tests after it
        hold.set()


def pytest_generate_tests(metafunc):
    pairs = [
        (platform, database) for platform in ("slack", "matrix") for database in ("sqlite", "postgresql")
    ]
    metafunc.parametrize("running", pairs, ids="-".join, indirect=True, scope="module")


async def test_a_pin_takes_the_summaries_that_saw_it(scene):
    await scene.open()
    await scene.compact()
    await scene.say(filler(300, "Before the pin"))
    await scene.say("Good")
    pin = await scene.say(f"!pin {scene.secret}", "Pinned")
    await scene.say("!compact", "Conversation checkpoint")  # which ends before the pin
    await scene.say("!summary", scene.secret)
    await scene.delete(pin)
    request = await scene.goes_on()
    assert "They talked." in request.text
    assert "Before the pin" in request.text


@pytest.mark.parametrize("edited", ["!pin Tuesday", "never mind"])
async def test_the_old_text_of_an_edited_pin_goes(scene, edited):
    await scene.open()
    pin = await scene.say(f"!pin {scene.secret}", "Pinned")
    await scene.compact()
    await scene.chat.edit(pin, edited)
    await scene.gone()
    request = await scene.goes_on()
    assert ("Pinned by" in request.text) == ("Tuesday" in request.text) == (edited == "!pin Tuesday")


async def test_a_pin_goes_with_what_an_edit_put_into_it(scene):
    await scene.open()
    pin = await scene.say("!pin Monday", "Pinned")
    await scene.chat.edit(pin, f"!pin {scene.secret}")
    await scene.compact()
    await scene.delete(pin)
    assert "Pinned by" not in (await scene.goes_on()).text


async def test_a_focus_takes_its_summary_and_those_built_on_it(scene):
    await scene.open()
    command = await scene.compact(scene.secret)
    await scene.compact()
    await scene.delete(command)
    assert "Hello" in (await scene.goes_on()).text


async def test_a_focus_leaves_the_buttons_that_would_repeat_it(scene):
    await scene.open(filler(300, "Hello"))
    await scene.say("Fine")
    scene.endpoint.script(Reply(status=401), Reply(status=401))
    command = await scene.say(f"!compact {scene.secret}", "failed")
    before = len(shown := scene.chat.shown(scene.thread))
    card = shown[-1] if scene.is_slack else await scene.bot.knows(shown[-1])
    await scene.chat.press(card, card.buttons[0])
    await scene.chat.sees(scene.thread, "failed", after=before)
    await scene.delete(command)
    await scene.goes_on()


@pytest.mark.only_on("matrix")
async def test_a_redacted_edit_gives_way_to_the_text_before_it(scene):
    await scene.open()
    message = await scene.say("We ship on Monday")
    await scene.chat.edit(message, "We ship on Tuesday")
    edit = await scene.chat.edit(message, f"We ship on {scene.secret}")
    await scene.compact()
    await scene.delete(edit)
    assert "Ann: We ship on Tuesday" in (await scene.goes_on()).text


@pytest.mark.only_on("matrix")
async def test_so_does_one_from_before_the_bot_was_called_in(scene):
    scene.thread = await scene.chat.say(None, "We ship on Monday")
    edit = await scene.chat.edit(scene.thread, f"We ship on {scene.secret}")
    await scene.say("When?", mention=True)
    await scene.delete(edit)
    assert "Ann: We ship on Monday" in (await scene.goes_on()).text


@pytest.mark.only_on("matrix")
async def test_a_copy_of_a_file_goes_with_its_original(scene):
    chat = scene.chat
    file = await chat.say(None, "", file=("a.txt", "text/plain", scene.secret.encode()))
    await chat.say(None, "Something else")
    content = {"msgtype": "m.text", "body": "Longthread: Read this", "m.mentions": {"user_ids": [chat.bot]}}
    scene.thread = await chat.send(
        chat.room, content | {"m.relates_to": {"m.in_reply_to": {"event_id": file}}}
    )
    await chat.sees(scene.thread, ANSWERED)
    await scene.delete(file)
    assert "Read this" in (await scene.goes_on()).text


async def test_a_message_that_is_deleted_while_its_thread_is_first_read(scene):
    """The bot has read it, and waits for the download of a file before it stores any of the thread."""
    chat = scene.chat
    scene.thread = await chat.say(None, "The plan")
    message = await chat.say(scene.thread, scene.secret)
    if scene.is_slack:
        chat.slack.downloads_may_end.clear()
        await chat.say(scene.thread, "Sum up", mention=True, file=("a.txt", "text/plain", b"Notes"))
        await until(lambda: chat.slack.downloads_waiting)
        await chat.delete(message)
        await chat.slack.settled()
        chat.slack.downloads_may_end.set()
    else:  # Synapse cannot be held up, so the deletion is made known to the bot alone
        tombstone = "INSERT INTO tombstones (key, at) VALUES (:key, 0)"
        await scene.bot.sql(tombstone, key=f"matrix {chat.room} {message}")
        await chat.say(scene.thread, "Sum up", mention=True)
    scene.requests_before = len(scene.endpoint.requests)
    await chat.sees(scene.thread, ANSWERED)
    assert "The plan" in (await scene.goes_on()).text


async def test_a_deletion_overtakes_a_running_answer_and_the_questions_behind_it(scene):
    await scene.open()
    message = await scene.say(f"It is {scene.secret}")
    hold = scene.hold()
    await scene.say("First question", "Slow")
    await scene.chat.say(scene.thread, "Second question")
    await scene.stored("Second question")
    await scene.delete(message)
    await scene.bot.settled()  # although the first call never ends
    hold.set()
    request = await scene.goes_on()
    assert request.text.count("First question") == request.text.count("Second question") == 1
    await until(lambda: sum(ANSWERED in shown.text for shown in scene.chat.shown(scene.thread)) == 5)
    assert len(scene.chat.shown(scene.thread)) == 5


async def test_a_question_that_is_deleted_while_it_is_answered_stops(scene):
    await scene.open()
    hold = scene.hold()
    await scene.delete(await scene.say(scene.secret, "Slow"))
    await scene.chat.sees(scene.thread, "Stopped.")
    hold.set()
    await scene.goes_on()


@pytest.mark.parametrize("own", [False, True], ids=["an earlier message", "its question"])
async def test_a_deletion_overtakes_an_approval(scene, own):
    await scene.open()
    earlier = await scene.say("Earlier" if own else scene.secret)
    scene.endpoint.script(Reply(calls=[Call("test__note", {"text": "a note"})]))
    question = await scene.say(scene.secret if own else "Note it", "Run test__note?")
    await scene.delete(question if own else earlier)
    if not own:
        await scene.say("!yes")
        await scene.chat.sees(scene.thread, "✓ test__note")
    await scene.goes_on()
    await until(
        lambda: not any(shown.buttons and "Run" in shown.text for shown in scene.chat.shown(scene.thread))
    )


async def test_a_summary_that_is_being_written_starts_again(scene):
    await scene.open()
    message = await scene.say(filler(300, scene.secret))
    await scene.say(filler(300, "Much"))
    await scene.say("Fine")
    hold = scene.hold(scene.secret, " was said.")
    await scene.chat.say(scene.thread, "!compact")
    await until(lambda: is_summary(scene.endpoint.requests[-1]))
    await scene.delete(message)
    hold.set()
    await scene.chat.sees(scene.thread, "Conversation checkpoint")
    assert "They talked." in (await scene.goes_on()).text


async def test_what_waits_or_was_refused_leaves_no_bytes(scene):
    await scene.open()
    hold = scene.hold()
    await scene.say("First", "Slow")
    queued = [await scene.chat.say(scene.thread, f"{start} {scene.secret}") for start in ("It is", "!pin")]
    await scene.chat.say(scene.thread, "Last")
    refused = await scene.say(f"Again {scene.secret}", "3")
    ended = await scene.say(f"!recall {scene.secret}", "Nothing in this conversation")
    await scene.stored()
    for message in (*queued, refused, ended):
        await scene.chat.delete(message)
    await scene.gone()
    hold.set()
    assert "Ann: Last" in (await scene.goes_on()).text


@pytest.mark.only_on("slack")
async def test_a_removed_file_goes_and_its_namesake_stays(scene):
    await scene.open()
    slack = scene.chat.slack
    files = [slack.add_file("a.txt", "text/plain", text.encode()) for text in (scene.secret, "The other")]
    posted = slack.post(CHANNEL, scene.thread, ANN, "Two files", extra={"files": files})
    await scene.stored()
    await scene.bot.settled()
    await scene.compact()
    slack.delete_file(posted, 0)
    await scene.gone()
    request = await scene.goes_on()
    assert "The other" in request.text
    assert "Two files" in request.text


async def test_a_deleted_answer_goes_and_its_question_stays(scene):
    await scene.open()
    scene.endpoint.script(Reply(calls=[Call("recall", {"query": "heron"})]), f"It is {scene.secret}.")
    await scene.say("What is it?")
    answer = await scene.chat.sees(scene.thread, scene.secret)
    await scene.compact()
    await scene.delete(answer.id)
    request = await scene.goes_on()
    assert "What is it?" in request.text
    assert "heron" in str(request.body)


@pytest.mark.parametrize(
    "what", ["the message", pytest.param("only the file", marks=pytest.mark.only_on("slack"))]
)
async def test_an_answer_goes_with_the_file_that_it_came_in(scene, what):
    await scene.open()
    scene.endpoint.script(f"{'Long. ' * 42_000}{scene.secret}")
    await scene.say("Tell all", "answer.md")
    await scene.stored()
    if not scene.is_slack:
        await scene.chat.delete(scene.chat.upload_ids(scene.thread)[0])
    else:
        slack = scene.chat.slack
        [posted] = [each for each in slack.said_by_bot(CHANNEL, scene.thread) if "files" in each.extra]
        slack.delete_file(posted, 0) if what == "only the file" else slack.delete(CHANNEL, posted.ts)
    await scene.gone()
    assert "Tell all" in (await scene.goes_on()).text


async def test_what_a_sub_agent_recalled_and_reported_goes_too(scene):
    await scene.open()
    message = await scene.say(f"The heron is {scene.secret}")
    scene.endpoint.script(
        Reply(calls=[Call("delegate", {"task": "Find the bird"})]),
        Reply(calls=[Call("recall", {"query": "heron"})]),
        f"It is {scene.secret}.",
        "Found it.",
    )
    await scene.say("Hand it on")
    assert scene.secret in scene.endpoint.requests[-2].last
    await scene.delete(message)
    assert "Found it." in (await scene.goes_on()).text


async def test_a_deleted_list_of_calls_takes_their_arguments(scene):
    await scene.open()
    scene.endpoint.script(Reply(calls=[Call("recall", {"query": scene.secret})]), "Nothing found.")
    await scene.say("What is it?")
    await scene.delete((await scene.chat.sees(scene.thread, scene.secret)).id)
    assert "Nothing found." in (await scene.goes_on()).text


async def test_an_answer_stays_where_it_quotes_and_when_the_bot_tidies_its_parts(scene):
    await scene.open()
    scene.hold(f"{'Long preview. ' * 4000}", "Never sent.")
    message = await scene.chat.say(scene.thread, "Say the word")
    await until(lambda: len(scene.chat.shown(scene.thread)) > 2)
    scene.endpoint.script(f"You said: Say the word, {scene.secret}.")
    await scene.chat.delete(scene.thread)  # so the answer starts again
    await scene.chat.sees(scene.thread, scene.secret, ANSWERED)
    await until(lambda: len(scene.chat.shown(scene.thread)) == 2)
    await scene.chat.delete(message)
    await scene.say("And now?", mention=True)
    assert scene.endpoint.requests[-1].text.count("Say the word") == 1
    assert scene.secret in scene.endpoint.requests[-1].text


@pytest.mark.only_on("slack")
async def test_a_deletion_overtakes_its_own_message(scene):
    await scene.open()
    slack, scene.requests_before = scene.chat.slack, len(scene.endpoint.requests)
    posted = slack.post(CHANNEL, scene.thread, ANN, scene.secret, unheard=True)
    slack.delete(CHANNEL, posted.ts)
    await slack.settled()
    slack.announce(posted, first_attempt=1)
    await slack.settled()
    await scene.goes_on()


async def test_what_was_deleted_while_the_bot_was_down(scene):
    await scene.open(f"Root {scene.secret}")
    scene.endpoint.script(f"Answer {scene.secret}")
    await scene.say("Kept")
    answer = await scene.chat.sees(scene.thread, scene.secret)
    reply = await scene.say(f"Reply {scene.secret}")
    file = await scene.say("A file", file=("a.txt", "text/plain", scene.secret.encode()))
    await scene.bot.settled()
    await scene.bot.stop()
    if scene.is_slack:
        slack = scene.chat.slack
        slack.post(CHANNEL, scene.thread, ANN, "Asked meanwhile", unheard=True)
        slack.delete_file(slack.messages[CHANNEL, file], 0, unheard=True)
        for message in (scene.thread, answer.id, reply):
            slack.delete(CHANNEL, message, unheard=True)
    else:
        await scene.chat.say(scene.thread, "Asked meanwhile")
        for message in (scene.thread, answer.id, reply, file):
            await scene.chat.delete(message)
    scene.requests_before = len(scene.endpoint.requests)
    await scene.bot.start()
    await until(lambda: "Asked meanwhile" in scene.endpoint.requests[-1].last)
    assert "Ann: Kept" in (await scene.goes_on()).text
