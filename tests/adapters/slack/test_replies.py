"""What people see of a reply, whatever happens to Slack or to the process on the way."""

import asyncio
import itertools
from dataclasses import dataclass

import pytest

from bot.domain.cards import YES, Button, Card
from bot.domain.errors import LeaseLost, StorageError, Undeliverable
from bot.domain.events import Person, Place
from tests.support.slack.records import ANN, CHANNEL, EVE, OTHER_TEAM, TEAM
from tests.support.slack.rig import MemorySentMessages
from tests.support.waiting import until

ASKER = Person(ANN, "Ann")
LONG = " ".join(f"{number:05}" for number in range(10_000))
FINAL = Card(markdown="One two three", footer="ctx 1%")


@dataclass
class Thread:
    slack: object
    platform: object
    place: Place

    def reply(self, sent=None, asker=ASKER):
        return self.platform.reply(self.place, asker, sent or MemorySentMessages())

    @property
    def posts(self):
        return self.slack.said_by_bot(self.place.channel, self.place.thread)

    @property
    def texts(self):
        return [posted.readable for posted in self.posts]

    async def preview(self, reply, markdown):
        reply.show(Card(markdown=markdown))
        await until(lambda: " ".join(self.texts).split() == markdown.split(), lambda: self.texts)

    def is_finished(self):
        return self.texts == ["One two three\nctx 1%"] and not self.posts[0].streaming_since


@pytest.fixture
async def open_thread(slack, start_slack):
    slack.echoes = False

    async def open_thread(channel=CHANNEL, *, threaded=True, **settings):
        top = slack.post(channel, "", ANN, "a question", unheard=True)
        place = Place("slack", channel, top.ts if threaded else "", channel.startswith("D"))
        return Thread(slack, await start_slack(**settings), place)

    return open_thread


@pytest.fixture
async def thread(open_thread):
    return await open_thread()


def sent(slack):
    return [method.removeprefix("chat.") for method, _ in slack.api.calls if method.startswith("chat.")]


async def test_a_quick_answer_is_one_post_without_previews_of_links(slack, thread):
    await thread.reply().finish(FINAL)
    assert thread.is_finished()
    [post] = slack.api.called("chat.postMessage")
    assert (sent(slack), post["unfurl_links"], post["unfurl_media"]) == (["postMessage"], False, False)


async def test_a_slow_answer_is_streamed_and_ends_with_its_buttons(slack, thread):
    reply = thread.reply()
    await thread.preview(reply, "One")
    await thread.preview(reply, "One two")
    await reply.finish(Card(markdown="One two three", footer="ctx 1%", buttons=(Button(YES, "Go", "yes"),)))
    assert thread.is_finished()
    assert len(thread.posts[0].buttons) == 1
    assert (sent(slack), slack.api.refusals) == (["startStream", "appendStream", "stopStream"], [])


@pytest.mark.parametrize(
    ("asker", "team"), [(ASKER, TEAM), (Person(EVE, "Eve", False, OTHER_TEAM), OTHER_TEAM)]
)
async def test_a_stream_in_a_channel_names_its_recipient(slack, thread, asker, team):
    reply = thread.reply(asker=asker)
    await thread.preview(reply, "One")
    await reply.abandon()
    [start] = slack.api.called("chat.startStream")
    assert (start["recipient_user_id"], start["recipient_team_id"]) == (asker.id, team)


@pytest.mark.parametrize("how", [{"channel": "D0ANN", "threaded": False}, {"streaming": False}])
async def test_without_a_stream_an_answer_grows_by_edits(slack, open_thread, how):
    thread = await open_thread(**how)
    reply = thread.reply()
    await thread.preview(reply, "One")
    await thread.preview(reply, "One two")
    await reply.finish(FINAL)
    assert thread.is_finished()
    assert sent(slack) == ["postMessage", "update", "update"]


@pytest.mark.parametrize(("error", "tries"), [("feature_not_enabled", 1), ("channel_type_not_supported", 2)])
async def test_a_workspace_without_streams_is_asked_once(slack, thread, error, tries):
    slack.api.fail("chat.startStream", error, times=9)
    for count, key in enumerate("ab", 1):
        reply = thread.reply(MemorySentMessages(key))
        reply.show(Card(markdown="One"))
        await until(lambda count=count: len(thread.posts) == count)
        await reply.finish(FINAL)
    assert thread.texts == ["One two three\nctx 1%"] * 2
    assert sent(slack).count("startStream") == tries


MISHAPS = {
    "expired": lambda slack, thread: setattr(slack.api, "stream_seconds", 0),
    "too long": lambda slack, thread: setattr(slack.api, "stream_bytes", 5),
    "stop button": lambda slack, thread: slack.stop_button(CHANNEL, thread.place.thread, ANN),
    "deleted": lambda slack, thread: slack.delete(CHANNEL, thread.posts[0].ts),
    "answer to an append lost": lambda slack, _: slack.api.fail(
        "chat.appendStream", "hang up", after_effect=True
    ),
    "append lost": lambda slack, _: slack.api.fail("chat.appendStream", 502),
    "answer to the stop lost": lambda slack, _: slack.api.fail("chat.stopStream", 500, after_effect=True),
}


@pytest.mark.parametrize("more_previews", [False, True])
@pytest.mark.parametrize("mishap", MISHAPS.values(), ids=MISHAPS)
async def test_a_broken_stream_loses_and_doubles_nothing(slack, thread, mishap, more_previews):
    reply = thread.reply()
    await thread.preview(reply, "One")
    mishap(slack, thread)
    if more_previews:
        await thread.preview(reply, "One two")
    await reply.finish(FINAL)
    assert thread.is_finished(), thread.texts


async def test_an_old_stream_is_ended_before_slack_ends_it(slack, thread, monkeypatch):
    monkeypatch.setattr("adapters.slack.stream.LIFETIME_SECONDS", 0)
    reply = thread.reply()
    await thread.preview(reply, "One")
    await thread.preview(reply, "One two")
    await reply.finish(FINAL)
    assert thread.is_finished()
    assert (sent(slack), slack.api.refusals) == (["startStream", "stopStream", "update", "update"], [])


async def test_a_failure_replaces_the_streamed_text(thread):
    reply = thread.reply()
    await thread.preview(reply, LONG[:12_000])
    await reply.finish(Card(text="The model is away."))
    assert thread.texts == ["The model is away."]


@pytest.mark.parametrize("previews", [(), (3_000, 9_000, 9_006, 21_000)])
async def test_sixty_thousand_characters_are_shown_once_in_order(slack, thread, previews):
    reply = thread.reply()
    for length in previews:
        await thread.preview(reply, LONG[:length])
    await reply.finish(Card(markdown=LONG, footer="end"))
    assert " ".join(thread.texts).split() == [*LONG.split(), "end"]
    assert (len(thread.posts), slack.api.refusals) == (7, [])
    assert not any(posted.streaming_since for posted in thread.posts)


async def test_a_mention_split_across_chunks_pings_nobody(slack, thread):
    reply, text = thread.reply(), ""
    for chunk in ("a <", "!chan", "nel> b <@", "U0BOB> c @he", "re d"):
        calls, text = len(sent(slack)), text + chunk
        reply.show(Card(markdown=text))
        if chunk != "!chan":  # which is held back whole
            await until(lambda calls=calls: len(sent(slack)) > calls)
    await reply.finish(Card(markdown=text))
    assert (thread.texts, slack.pings) == ([text], [])
    assert "update" not in sent(slack)


async def test_markdown_that_slack_refuses_goes_as_plain_text(slack, thread):
    slack.api.fail("chat.postMessage", "invalid_blocks")
    await thread.reply().finish(FINAL)
    assert thread.is_finished()
    assert thread.posts[0].blocks[0]["type"] == "rich_text"


async def test_a_message_too_old_to_edit_is_replaced(slack, thread):
    await thread.reply(sent := MemorySentMessages()).finish(Card(markdown="One"))
    slack.api.fail("chat.update", "edit_window_closed")
    await thread.reply(sent).finish(FINAL)
    assert thread.is_finished()


@pytest.mark.parametrize(
    ("error", "after_effect"),
    [(429, False), (503, False), ("invalid_auth", False), ("hang up", True), ("internal_error", True)],
)
async def test_a_final_answer_outlasts_a_fault_and_is_posted_once(slack, thread, error, after_effect):
    slack.api.fail("chat.postMessage", error, after_effect=after_effect)
    await thread.reply().finish(FINAL)
    assert thread.is_finished()
    assert thread.platform.trouble() is None


async def test_a_stream_whose_start_was_not_confirmed_is_carried_on(slack, thread):
    slack.api.fail("chat.startStream", "hang up", after_effect=True)
    reply = thread.reply()
    await thread.preview(reply, "One")
    await reply.finish(FINAL)
    assert thread.is_finished()


async def test_a_channel_that_the_bot_has_left_is_given_up(slack, thread):
    slack.channels.remove(CHANNEL)
    with pytest.raises(Undeliverable, match="not_in_channel"):
        await thread.reply().finish(FINAL)


class CrashingSentMessages(MemorySentMessages):
    """The process dies between a post and the saving of its id."""

    async def save(self, message_ids):
        if message_ids and message_ids[-1][0].isdigit():
            raise StorageError
        await super().save(message_ids)


@pytest.mark.parametrize("sent_type", [MemorySentMessages, CrashingSentMessages])
@pytest.mark.parametrize("how", [{}, {"streaming": False}, {"channel": "D0ANN", "threaded": False}])
async def test_after_a_crash_the_answer_is_finished_in_the_same_message(slack, open_thread, how, sent_type):
    slack.api.page_size = 2
    thread = await open_thread(**how)
    for _ in range(3):
        slack.post(thread.place.channel, thread.place.thread, ANN, "more", unheard=True)
    first_try = thread.reply(sent := sent_type())
    await thread.preview(first_try, "Half of another wording")
    await first_try.abandon()
    [half] = thread.posts
    await thread.reply(MemorySentMessages(resumed=True, message_ids=sent.message_ids)).finish(FINAL)
    assert thread.is_finished()
    assert thread.posts == [half]


async def test_a_stray_stream_is_taken_only_by_the_reply_that_began_it(thread):
    first_try = thread.reply(sent := CrashingSentMessages())
    await thread.preview(first_try, "One")
    await first_try.abandon()
    await thread.reply(MemorySentMessages("a command", resumed=True)).finish(Card(markdown="The summary"))
    await thread.reply(MemorySentMessages(resumed=True, message_ids=sent.message_ids)).finish(FINAL)
    assert thread.texts == ["One two three\nctx 1%", "The summary"]


async def test_a_reply_that_has_lost_its_lease_sends_nothing(thread):
    reply = thread.reply(sent := MemorySentMessages())
    await thread.preview(reply, "One")
    sent.lost = True
    with pytest.raises(LeaseLost):
        await reply.finish(FINAL)
    assert thread.texts == ["One"]


async def test_a_lease_that_runs_out_on_the_way_to_the_socket_sends_nothing(slack, thread):
    finishing = asyncio.create_task(thread.reply(messages := MemorySentMessages()).finish(FINAL))
    await asyncio.sleep(0)  # the request is made, and its bytes have not left
    messages.lost = True
    with pytest.raises(LeaseLost):
        await finishing
    assert sent(slack) == []


async def test_previews_leave_room_for_final_answers(slack, start_slack):
    slack.api.rate_limits, slack.echoes = True, False
    platform, replies = await start_slack(), []
    for number in range(60):
        slack.channels.add(channel := f"C{number}")
        place = Place("slack", channel, slack.post(channel, "", ANN, "?", unheard=True).ts)
        replies.append(platform.reply(place, ASKER, MemorySentMessages()))
    lengths = itertools.count(1)

    def stream_on():
        card = Card(markdown="x" * next(lengths))
        for reply in replies:
            reply.show(card)
        return len(slack.api.called("chat.appendStream")) >= 15

    await until(stream_on)
    await asyncio.gather(*(reply.finish(FINAL) for reply in replies))
    answers = [posted.readable for posted in slack.messages.values() if posted.user != ANN]
    assert (answers, slack.api.refusals) == (["One two three\nctx 1%"] * 60, [])
