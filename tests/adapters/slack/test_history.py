"""Reading a thread under way, and catching up after an outage."""

import time

import pytest

from adapters.slack.catch_up import HEARD_UNTIL
from adapters.slack.manifest import OPTIONAL_SCOPES
from bot.domain.events import Message, Person, Place
from tests.support.slack.records import ANN, BOB, BOT, CHANNEL, EVE, OTHER_BOT
from tests.support.waiting import until


@pytest.fixture
def unheard(slack):
    """Makes a thread of (user, text) that no event tells of."""

    def unheard(*said):
        top = slack.post(CHANNEL, "", *said[0], unheard=True)
        for user, text in said[1:]:
            slack.post(CHANNEL, top.ts, user, text, unheard=True)
        return Place("slack", CHANNEL, top.ts)

    slack.api.page_size = 2
    return unheard


@pytest.mark.parametrize(
    ("limit", "expected"),
    [(9, ["Ann: one", "Bob: two", "Deploybot: a bot", "Ann: three"]), (1, ["Ann: three"])],
)
async def test_a_thread_under_way_is_read_up_to_the_call(slack, start_slack, unheard, limit, expected):
    others = [(EVE, "an outsider"), (OTHER_BOT, "a bot")]
    place = unheard((ANN, "one"), (BOB, "two"), *others, (ANN, "three"), (BOB, "the call"), (ANN, "later"))
    call = Message(slack.threads[CHANNEL, place.thread][-2].ts, place, Person(BOB, "Bob"), "the call", 0)
    earlier = await (await start_slack()).earlier(call, limit)
    assert [f"{message.sender.name}: {message.text}" for message in earlier] == expected


async def test_a_thread_that_cannot_be_read_leaves_a_mark(slack, start_slack, unheard):
    slack.scopes.remove("channels:history")
    call = Message(slack.now(), unheard((ANN, "one")), Person(BOB, "Bob"), "the call", 0)
    (mark,) = await (await start_slack()).earlier(call, 9)
    assert (mark.id, mark.left_out) == (call.place.thread, "unreadable")


async def test_what_was_said_while_the_bot_was_down_is_handed_over_in_order(
    slack, slack_core, start_slack, unheard
):
    thread = unheard((ANN, f"<@{BOT}> one"), (BOT, "an answer"), (EVE, "an outsider"), (BOB, "two"))
    for text in ("three", "four", "five"):
        slack.post("D0ANN", "", ANN, text, unheard=True)
    gone = Place("slack", "C0LEFT", "1.5")
    slack_core.places = [gone, thread, Place("slack", CHANNEL), Place("slack", "D0ANN", "", True)]
    slack_core.notes[HEARD_UNTIL] = str(time.time() - 3_600)
    await start_slack()
    await until(lambda: float(slack_core.notes[HEARD_UNTIL]) > time.time() - 600)
    assert slack_core.texts == ["one", "two", "three", "four", "five"]


async def test_what_was_said_before_the_bot_was_called_in_is_not(slack_core, start_slack, unheard):
    slack_core.places = [
        unheard((ANN, "lunch?"), (BOB, "yes"), (ANN, f"<@{BOT}> where?"), (ANN, "and when?"))
    ]
    slack_core.notes[HEARD_UNTIL] = mark = str(time.time())
    await start_slack()
    await until(lambda: slack_core.notes[HEARD_UNTIL] != mark)
    assert slack_core.texts == ["where?", "and when?"]


@pytest.mark.parametrize("mark", [None, time.time() + 86_400], ids=["first start", "heard already"])
async def test_old_messages_are_left_alone(slack_core, start_slack, unheard, mark):
    slack_core.places = [unheard((ANN, f"<@{BOT}> one"))]
    slack_core.notes[HEARD_UNTIL] = mark = mark and str(mark)
    await start_slack()
    await until(lambda: slack_core.notes[HEARD_UNTIL] != mark)
    assert slack_core.stored == []


@pytest.mark.parametrize(
    ("lacks", "settings", "expected"),
    [
        ([], {}, {"C0KNOWN", "C0NEW", "C0PRIVATE", "D0BOB"}),
        (["groups:read", "im:read"], {}, {"C0KNOWN", "C0NEW"}),
        (OPTIONAL_SCOPES, {}, {"C0KNOWN"}),
        (OPTIONAL_SCOPES, {"channels": ["C0PRIVATE"]}, {"C0PRIVATE"}),
    ],
)
async def test_where_new_conversations_are_found(slack, slack_core, start_slack, lacks, settings, expected):
    slack.scopes.difference_update(lacks)
    slack.about["C0PRIVATE"]["is_private"] = True
    for channel in ("C0KNOWN", "C0NEW", "C0PRIVATE", "D0BOB"):
        slack.channels.add(channel)
        slack.post(channel, "", BOB, f"<@{BOT}> {channel}", unheard=True)
    slack_core.places = [Place("slack", "C0KNOWN", "1.5")]
    slack_core.notes[HEARD_UNTIL] = mark = str(time.time())
    await start_slack(**settings)
    await until(lambda: slack_core.notes[HEARD_UNTIL] != mark)
    assert sorted(slack_core.texts) == sorted(expected)


class TestWhileRunning:
    @pytest.fixture(autouse=True)
    async def started(self, slack_core, start_slack):
        await start_slack()
        await until(lambda: slack_core.notes)

    @pytest.mark.parametrize("mishap", ["drop_sockets", "refresh_sockets"])
    async def test_a_new_socket_catches_up(self, slack, slack_core, unheard, mishap):
        slack_core.places = [unheard((ANN, f"<@{BOT}> one"))]
        await getattr(slack.delivery, mishap)()
        await until(lambda: slack_core.texts == ["one"])

    async def test_what_could_not_be_stored_is_fetched_once_slack_has_given_up(self, slack, slack_core):
        slack.delivery.retry_after, slack_core.failures = (), 3
        slack_core.places = [Place("slack", "D0ANN", "", True)]
        slack_core.notes[HEARD_UNTIL] = str(time.time() + 600)  # as another replica would leave it later
        slack.post("D0ANN", "", ANN, "one")
        await until(lambda: slack_core.texts == ["one"])
