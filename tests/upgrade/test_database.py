"""Today's process, started on what a release left behind when it was killed. record.py tells each story.

The tests of one recording share a process, and each keeps to its own threads.
"""

import base64
import json
import re

import pytest
import pytest_asyncio

from tests.support.bot import filler, is_summary, patient, write_config
from tests.support.chat import DIRECT
from tests.support.endpoint import Endpoint
from tests.support.mcp_server import stdio_entry
from tests.support.slack.chat import SlackChat
from tests.support.slack.delivery import PATIENT_SECONDS
from tests.support.slack.records import ANN, CHANNEL, Posted
from tests.support.slack.workspace import Slack
from tests.support.waiting import poll
from tests.upgrade.dumps import SERVER

pytestmark = pytest.mark.asyncio(loop_scope="module")

ANSWER = "Answered today."
MODELS = {
    "Large": {"id": "large", "context_window": 128_000, "tools": True, "multimodal": True},
    "Small": {"id": "small", "context_window": 2_048},
}


class Upgraded:
    def __init__(self, bot, chat, endpoint, threads):
        self.bot, self.chat, self.endpoint, self.threads = bot, chat, endpoint, threads

    async def finished(self, name):
        """The named thread, once it has no job left."""
        thread = self.threads[name]
        jobs = (
            "SELECT inbox.id FROM inbox JOIN conversations c ON c.id = conversation_id"
            " WHERE task IS NOT NULL AND thread = :thread"
        )
        await poll(
            lambda: self.bot.sql(jobs, thread="" if thread == DIRECT else thread), lambda left: not left
        )
        return thread

    async def texts(self, name):
        return [shown.text for shown in self.chat.shown(await self.finished(name))]

    async def ask(self, name, question):
        """What the model gets for a new question."""
        await self.chat.ask(await self.finished(name), question, ANSWER)
        await self.finished(name)
        return self.request(question)

    def request(self, part):
        """The one request for an answer that holds this text."""
        (request,) = [r for r in self.endpoint.requests if part in r.text and not is_summary(r)]
        return request

    async def rows(self, name, table, condition="TRUE"):
        query = (
            f"SELECT count(*) FROM {table} JOIN conversations c ON c.id = conversation_id"
            f" WHERE thread = :thread AND {condition}"
        )
        return (await self.bot.sql(query, thread=await self.finished(name)))[0][0]


def restore(slack, recording):
    """Put the messages and files back. Streams that were open have expired."""
    for fields in json.loads(json.dumps(recording.messages).replace(SERVER, slack.url)):
        posted = Posted(**{"thread": ""} | fields)
        slack.messages[posted.channel, posted.ts] = posted
        slack.threads[posted.channel, posted.thread].append(posted)
        slack._clock = max(slack._clock, int(posted.ts.replace(".", "")))
        for file in posted.extra.get("files", ()):
            slack.files[file["id"]] = file
            slack.contents[file["id"]] = base64.b64decode(recording.files[file["id"]])


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def upgraded(recording, tmp_path_factory):
    async def respond(request):
        return "Summarised today." if is_summary(request) else ANSWER

    folder = tmp_path_factory.mktemp("upgraded")
    async with Slack() as slack, Endpoint() as endpoint:
        chat, endpoint.respond, slack.delivery.ack_seconds = SlackChat(slack), respond, PATIENT_SECONDS
        restore(slack, recording)
        slack.post(CHANNEL, recording.threads["unsent models"], ANN, "Sent during the upgrade", unheard=True)
        config = write_config(
            folder,
            chat.config,
            endpoint,
            MODELS,
            database_url=await recording.load(folder, slack.url),
            cleanup={"idle_days": 0},  # the recordings grow old
            mcp=[stdio_entry(notes=folder / "notes")],
            recall={"embedding_model": "embedder"},
        )
        async with patient(config) as bot:
            await chat.welcome()
            yield Upgraded(bot, chat, endpoint, recording.threads)
            assert '"error"' not in bot.log
            assert endpoint.refusals == []


def count(texts, *parts):
    return sum(all(part in text for part in parts) for text in texts)


async def test_checkpoints_pins_recall_and_an_open_button(upgraded):
    chat, thread = upgraded.chat, upgraded.threads["checkpoints"]
    card = [shown for shown in chat.shown(thread) if "Conversation checkpoint" in shown.text][-1]
    before = len(chat.shown(thread))
    await chat.press(card, "View summary")
    await chat.sees(thread, "Second summary.", after=before)

    request = await upgraded.ask("checkpoints", "Where is the spare key?")
    assert "Second summary." in request.text
    assert "Use metric units" in request.text
    assert "imperial" not in request.text
    assert "under the 蓝色花盆" in request.last
    assert request.body["reasoning_effort"] == "high"
    for words in ("marguerite", "花盆"):
        await chat.ask(thread, f"!recall {words}", "keeps the spare key")

    await chat.ask(thread, "!restore")
    await chat.ask(await upgraded.finished("checkpoints"), "!summary", "First summary.")


async def test_an_image_and_a_file_reach_the_model(upgraded, recording):
    request = await upgraded.ask("attachments", "What did I send?")
    assert "Buy 茶 and oats" in request.text
    ((data,),) = await upgraded.bot.sql("SELECT data FROM entries WHERE name = 'red.png'")
    assert data.startswith((b"\x89PNG", b"\xff\xd8"))
    assert f";base64,{base64.b64encode(data).decode()}" in json.dumps(request.messages)


async def test_recall_finds_the_middle_of_a_long_file(upgraded):
    await upgraded.chat.ask(upgraded.threads["excerpt"], "!recall heron", "birds.txt", "nests in May")


async def test_a_long_file_from_before_brings_the_tool_that_reads_it(upgraded):
    assert await upgraded.rows("excerpt", "entries", "large_file = seq AND name = 'birds.txt'") == 1
    assert await upgraded.rows("attachments", "entries", "large_file > 0") == 0


async def test_tool_calls_their_reasoning_and_a_skill_reach_the_model(upgraded):
    request = await upgraded.ask("tools", "How did you get that?")
    add, _ = [message for message in request.messages if message.get("tool_calls")]
    assert add["reasoning_content"] == "Adding needs the tool."
    assert add["tool_calls"][0]["function"] == {"name": "test__add", "arguments": '{"a": 1200, "b": 34}'}
    results = {m["tool_call_id"]: m["content"] for m in request.messages if m["role"] == "tool"}
    assert results == {"call_add": "1234", "call_check": "The sum is right."}
    assert "Lead with fixes." in request.text


async def test_a_draft_becomes_the_next_checkpoint(upgraded):
    request = await upgraded.ask("draft", filler(180, "Over the line"))
    assert request.model == "small"
    assert "Drafted summary." in request.text


async def test_a_waiting_draft_and_index_are_made(upgraded):
    assert await upgraded.rows("waiting draft", "checkpoints", "draft AND summary = 'Summarised today.'") == 1
    assert await upgraded.rows("waiting draft", "search_passages") > 0


async def test_waiting_changes_commands_a_notice_and_a_message_are_done(upgraded):
    texts = await upgraded.texts("waiting")
    for parts in (["Pinned"], ["Usage"], ["1,001", "1,000"], [ANSWER]):
        assert count(texts, *parts) == 1, (parts, texts)
    # The waiting deletion runs beside !recall, and drops its card if that is stored and not yet sent.
    assert count(texts, "Hello", "Ann") + count(texts, "deleted meanwhile") == 1, texts
    request = upgraded.request("Bob: When do we meet?")
    assert "Bring the slides" in request.text
    assert "We meet on Friday" in request.text
    assert "Monday" not in request.text
    assert "PIN is 8642" not in request.text


async def test_a_waiting_press_is_done(upgraded):
    assert count(await upgraded.texts("choice"), "Switched to Small") == 1


async def test_the_file_of_a_waiting_direct_message_is_fetched(upgraded):
    assert count(await upgraded.texts("direct"), ANSWER) == 1
    assert "Just between us" in upgraded.request("The ferry leaves at nine").text


async def test_a_waiting_approval_takes_its_answer(upgraded):
    chat, thread = upgraded.chat, upgraded.threads["approval"]
    notes = upgraded.bot.config.with_name("notes")
    question = await chat.sees(thread, "Run test__note?")
    await chat.press(question, "Approve", by="bob")
    await chat.sees(thread, "Only the person who asked")
    assert not notes.exists()

    await chat.press(question, "Approve")
    texts = await upgraded.texts("approval")
    assert notes.read_text() == "approved late\n"
    assert count(texts, "I will note it.", "✓ test__note") == 1
    assert count(texts, "Run test__note?") == count(texts, ANSWER) == 1


async def test_a_half_sent_answer_is_finished_once_without_the_model(upgraded):
    assert len(texts := await upgraded.texts("half-sent")) == 3  # with the answer that !retry replaced
    assert count(texts, "Let me add.", "✓ test__add") == 1
    assert count(texts, "The sum is five.", "Large ·") == 1
    assert not any("What is 2 and 3?" in request.text for request in upgraded.endpoint.requests)


async def test_an_interrupted_answer_is_written_again_in_its_message(upgraded):
    (answer,) = await upgraded.texts("interrupted")
    assert answer.startswith(ANSWER)
    assert upgraded.request("Tell a story").text.count("Tell a story") == 1


async def test_staged_cards_are_sent_once(upgraded):
    _, hits = await upgraded.texts("unsent hits")
    assert "Otters hold hands" in hits
    assert len(await upgraded.texts("unsent export")) == 2
    messages = upgraded.chat.slack.said_by_bot(CHANNEL, upgraded.threads["unsent export"])
    assert sum("files" in posted.extra for posted in messages) == 1


async def test_a_message_sent_during_the_upgrade_is_answered_after_the_staged_card(upgraded):
    await upgraded.chat.sees(upgraded.threads["unsent models"], ANSWER)
    _, models, _ = upgraded.chat.shown(await upgraded.finished("unsent models"))
    assert any("Small" in label for label in models.buttons)
    assert upgraded.request("Sent during the upgrade").text.count("Otters hold hands") == 1


async def test_a_cleaned_conversation_says_so(upgraded):
    request = await upgraded.ask("cleaned", "What was the password?")
    assert "swordfish" not in request.text
    assert count(await upgraded.texts("cleaned"), "its history was deleted") == 1


async def test_old_summaries_are_not_taken_for_idle_ones(upgraded):
    assert await upgraded.rows("checkpoints", "checkpoints", "NOT idle") > 0
    assert await upgraded.rows("checkpoints", "checkpoints", "idle") == 0
    assert await upgraded.rows("checkpoints", "timers") == 0


async def test_a_new_call_is_added_to_the_old_totals(upgraded):
    before = await upgraded.rows("tools", "calls", "purpose = 'answer'")
    await upgraded.ask("tools", "What has this cost?")
    assert await upgraded.rows("tools", "calls", "purpose = 'answer'") == before + 1
    assert await upgraded.rows("tools", "open_calls", "lane = 'turn'") == 0
    assert await upgraded.rows("tools", "totals", "cache_write = 0 AND embedded = 0") > 0


async def test_old_messages_get_their_times_and_their_channel(upgraded):
    request = await upgraded.ask("checkpoints", "Where are we?")
    assert re.search(r"^\[\w{3} [\d-]{10} \d\d:\d\d\] ", "\n".join(request.stamped[:-1]), re.MULTILINE)
    assert "[This channel is named" in "".join(request.stamped)


async def test_an_old_conversation_takes_a_copy_from_another_channel(upgraded):
    there = await upgraded.chat.another()
    link = there.link(await there.say(None, "Said elsewhere"))
    assert await upgraded.rows("tools", "entries", "copied_from IS NOT NULL") == 0
    assert "Said elsewhere" in (await upgraded.ask("tools", f"Read {link}")).text
    assert await upgraded.rows("tools", "entries", "copied_from IS NOT NULL") > 0


async def test_an_old_conversation_can_be_forked(upgraded):
    await upgraded.chat.ask(await upgraded.finished("attachments"), "!fork", "Forked.")
    upgraded.threads["fork"] = upgraded.chat.shown(None)[-1].id
    assert await upgraded.rows("attachments", "entries", "inherited > 0") == 0
    assert "red.png" in (await upgraded.ask("fork", "What is in this fork?")).text


async def test_an_old_conversation_gets_a_new_note(upgraded):
    await upgraded.chat.ask(await upgraded.finished("tools"), "!remember Lunch is at noon", "Kept as note 1")
    assert "Lunch is at noon" in (await upgraded.ask("checkpoints", "When is lunch?")).text


async def test_an_old_conversation_takes_a_schedule(upgraded):
    await upgraded.chat.ask(await upgraded.finished("tools"), "!schedule in 2 days: Hello", "Next run")
    assert await upgraded.rows("tools", "schedules") == await upgraded.rows("tools", "timers") == 1


async def test_an_old_conversation_takes_back_only_a_new_from_today(upgraded):
    chat, thread = upgraded.chat, await upgraded.finished("cleaned")
    await upgraded.ask("cleaned", "Said before the fresh start")
    await chat.ask(thread, "!new", "New conversation")
    await chat.ask(thread, "!restore", "!new is taken back")
    await chat.ask(thread, "!restore", "nothing to restore")


async def test_an_old_conversation_is_counted_once_it_overhears(upgraded):
    await upgraded.chat.say_to(await upgraded.finished("tools"), "bob", "Have a look")
    await upgraded.bot.stores("SELECT id FROM conversations WHERE running_count IS NOT NULL")
    assert "Have a look" in (await upgraded.ask("tools", "What did I ask of Bob?")).text
