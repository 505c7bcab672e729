import asyncio
import logging

import pytest

from bot.domain.events import Message, MessageChange, Person, Place
from tests.support.slack.records import ANN, BOB, BOT, CHANNEL, EVE, OTHER_BOT, OTHER_TEAM, TEAM, User
from tests.support.waiting import until


@pytest.fixture
async def heard(slack, slack_core, start_slack):
    await start_slack()

    async def heard():
        await slack.settled()
        assert not slack.delivery.lost
        return slack_core.stored

    return heard


async def test_a_mention_arrives_twice_and_is_handed_over_once(slack, slack_core, heard):
    file = slack.add_file("a.txt", "text/plain", b"x")
    ts = slack.post(CHANNEL, "", ANN, f"<@{BOT}> ask <@{BOB}> if a &lt; b", extra={"files": [file]}).ts
    [message] = await heard()
    assert slack_core.received == [message]
    ann = Person(ANN, "Ann", True, TEAM)
    place = Place("slack", CHANNEL, ts)
    text = "ask @Bob if a < b"
    assert message == Message(ts, place, ann, text, float(ts), True, message.files, mentions_others=True)
    assert [file.name for file in message.files] == ["a.txt"]


async def test_a_mention_whose_first_twin_was_not_stored_comes_with_the_second(slack, slack_core, heard):
    slack.delivery.retry_after, slack_core.failures = (), 1
    slack.post(CHANNEL, "", ANN, f"<@{BOT}> hello")
    await until(lambda: slack_core.texts == ["hello"])


async def test_a_command_as_the_first_reply_belongs_to_that_thread(slack, heard):
    top = slack.post(CHANNEL, "", BOB, "lunch?", unheard=True)
    slack.post(CHANNEL, top.ts, ANN, "!model")
    [message] = await heard()
    assert (message.place, message.text, message.mentioned) == (
        Place("slack", CHANNEL, top.ts),
        "!model",
        False,
    )


async def test_a_dm_and_a_thread_in_it_are_different_places(slack, heard):
    top = slack.post("D0ANN", "", ANN, "one")
    await heard()
    slack.post("D0ANN", top.ts, ANN, "two")
    assert [m.place for m in await heard()] == [Place("slack", "D0ANN", t, True) for t in ("", top.ts)]


async def test_another_bot_is_marked_and_calls_nobody(slack, heard):
    slack.post(CHANNEL, "", OTHER_BOT, f"<@{BOT}> deploy done")
    assert [(m.sender.label, m.mentioned) for m in await heard()] == [("Deploybot (bot)", False)]


async def test_own_words_notices_and_unknown_events_are_acknowledged_and_dropped(slack, heard):
    slack.post(CHANNEL, "", BOT, "my own words")
    slack.post(CHANNEL, "", ANN, "Ann joined", extra={"subtype": "channel_join"})
    slack.emit({"type": "app_home_opened", "user": ANN, "channel": "D0ANN"})
    slack.delivery.emit({"type": "app_rate_limited", "team_id": TEAM, "minute_rate_limited": 1})
    assert await heard() == []
    assert slack.delivery.retries == 0


async def test_a_name_in_a_quote_or_a_url_is_no_mention(slack, heard):
    slack.post(CHANNEL, "", ANN, f"&gt; <@{BOT}> hello\nthat is how you call it")
    slack.post(CHANNEL, "", ANN, f"<https://example.org/@Longthread/{BOT}>")
    assert [message.mentioned for message in await heard()] == [False, False]


async def test_a_forwarded_message_is_quoted_and_calls_nobody(slack, heard):
    forwarded = {"is_share": True, "author_id": BOB, "author_name": "Bob", "text": f"ship it\nok, <@{BOT}>?"}
    slack.post(CHANNEL, "", ANN, "true?", extra={"attachments": [forwarded, {"text": "A link preview"}]})
    [message] = await heard()
    assert (message.text, message.mentioned) == ("true?", False)
    assert [(quote.author, quote.text) for quote in message.quotes] == [("Bob", "ship it\nok, @Longthread?")]


async def test_someone_who_cannot_be_looked_up_yet_is_heard_on_the_retry(slack, heard, monkeypatch, caplog):
    monkeypatch.setattr("adapters.slack.people._FAILURE_REMEMBERED_SECONDS", 0)
    slack.api.fail("users.info", 503)
    slack.post(CHANNEL, "", BOB, "hello")
    await until(lambda: "not acknowledged" in caplog.text)
    await slack.delivery.stop_waiting()
    assert [message.sender.name for message in await heard()] == ["Bob"]


async def test_a_retry_is_handed_over_under_the_same_id(slack, slack_core, heard):
    posted = slack.post(CHANNEL, "", ANN, "hello", unheard=True)
    slack.announce(posted, first_attempt=1)
    assert [message.id for message in await heard()] == [posted.ts]
    slack.announce(posted, first_attempt=2)
    await heard()
    assert slack_core.received[0] == slack_core.received[1]


async def test_what_was_not_stored_is_not_acknowledged(slack, slack_core, heard):
    slack_core.failures = 1
    slack.post(CHANNEL, "", ANN, "hello")
    await until(lambda: not slack_core.failures)
    await slack.delivery.stop_waiting()
    assert [message.text for message in await heard()] == ["hello"]
    assert slack.delivery.retries == 1


async def test_the_acknowledgement_waits_for_the_store(slack, slack_core, heard, monkeypatch):
    entered, release = asyncio.Event(), asyncio.Event()

    async def slow(event):
        entered.set()
        await release.wait()

    monkeypatch.setattr(slack_core, "receive", slow)
    slack.post(CHANNEL, "", ANN, "hello")
    await entered.wait()
    await slack.delivery.send("events_api", {"type": "app_rate_limited"})  # any earlier ack has come by now
    assert slack.delivery.under_way
    release.set()
    await heard()


async def test_looking_up_a_name_does_not_reorder_a_thread(slack, slack_core, heard):
    top = slack.post(CHANNEL, "", ANN, "one")
    await heard()
    slack.post(CHANNEL, top.ts, BOB, "two")
    slack.post(CHANNEL, top.ts, ANN, "three")
    await heard()
    assert slack_core.texts == ["one", "two", "three"]
    assert len(slack.api.called("users.info")) == 2


async def test_the_same_text_again_is_no_change(slack, heard):
    posted = slack.post(CHANNEL, "", ANN, "see <https://example.org>", unheard=True)
    slack.change(posted, extra={"attachments": [{"title": "A preview"}], "reply_count": 1})
    assert await heard() == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"<@{BOB}> look", True),
        (f"请<@{BOB}|bob>看看", True),
        ("<!here> anyone?", True),
        ("<!subteam^S1|@oncall> help", True),
        (f"<@{BOT}> I am <@{ANN}>", False),
        (f"&gt; <@{BOB}> said so\nwhy?", False),
        ("<#C1|ops> <!date^1^{date}|then> @property", False),
    ],
)
async def test_mentions_of_others(slack, heard, text, expected):
    slack.post(CHANNEL, "", ANN, text)
    assert {message.mentions_others for message in await heard()} == {expected}


async def test_an_edit_that_adds_a_mention_is_a_change_and_a_call(slack, heard):
    posted = slack.post(CHANNEL, "", ANN, "helo", unheard=True)
    slack.change(posted, text=f"<@{BOT}> hello &amp; welcome")
    change, call = await heard()
    assert change == MessageChange(change.id, "slack", CHANNEL, posted.ts, ANN, "hello & welcome")
    assert (call.id, call.text, call.called_by_edit) == (posted.ts, change.text, True)
    assert change.id != posted.ts


@pytest.mark.parametrize("has_replies", [False, True])
async def test_a_deletion(slack, heard, has_replies):
    posted = slack.post(CHANNEL, "", ANN, "secret", unheard=True)
    if has_replies:
        slack.post(CHANNEL, posted.ts, BOB, "oh", unheard=True)
    slack.delete(CHANNEL, posted.ts)
    [change] = await heard()
    assert change == MessageChange(change.id, "slack", CHANNEL, posted.ts, ANN, None)


@pytest.mark.parametrize(
    ("allow", "names"),
    [([], "Ann Bob"), ([EVE], "Ann Eve"), ([TEAM, OTHER_TEAM], "Ann Bob Eve"), (["*"], "Ann Bob Eve")],
)
async def test_who_is_allowed(slack, slack_core, start_slack, allow, names):
    await start_slack(allow=allow)
    for user in (ANN, BOB, EVE, OTHER_BOT):
        slack.post(CHANNEL, "", user, f"<@{BOT}> hello")
    await slack.settled()
    assert (
        sorted(message.sender.name for message in slack_core.stored if not message.sender.bot)
        == names.split()
    )


async def test_without_names_a_dm_is_still_heard_and_an_outsider_is_not(slack, heard):
    slack.scopes.remove("users:read")
    slack.post("D0BOB", "", BOB, "hello")
    slack.post(CHANNEL, "", EVE, "hello")
    assert [message.sender.name for message in await heard()] == [BOB]


async def test_only_the_listed_channels_and_dms_are_served(slack, slack_core, start_slack):
    slack.channels.add("C0OTHER")
    await start_slack(channels=["c0other"])
    for channel in (CHANNEL, "C0OTHER", "D0ANN"):
        slack.post(channel, "", ANN, channel)
    await slack.settled()
    assert sorted(slack_core.texts) == ["C0OTHER", "D0ANN"]


async def test_replicas_share_the_events(slack, slack_core, start_slack):
    await start_slack()
    await start_slack()
    await until(lambda: len(slack.delivery.sockets) == 2)
    slack.users["U0CAT"] = User("Cat")
    for number in range(20):
        slack.post(CHANNEL, "", "U0CAT", str(number))
    await slack.settled()
    assert sorted(map(int, slack_core.texts)) == list(range(20))
    assert len(slack.api.called("users.info")) == 2  # once by each


async def test_no_text_or_token_is_logged(slack, slack_core, start_slack, caplog):
    caplog.set_level(logging.DEBUG)
    slack_core.failures = 1
    await start_slack()
    slack.post(CHANNEL, "", ANN, "the merger")
    await until(lambda: not slack_core.failures)
    await slack.delivery.stop_waiting()
    await slack.settled()
    assert "StorageError" in caplog.text
    assert not any(secret in caplog.text for secret in ("merger", "xoxb", "xapp", "ticket"))
