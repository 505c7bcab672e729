"""Slash commands, buttons, the shortcut, and agent mode."""

import asyncio
import time

import pytest

from adapters.slack.slash import typed_command
from bot.domain.cards import NO, YES, Button, Card
from bot.domain.events import Message, Person, Place
from bot.ports.platform import KnownThread
from tests.support.slack.delivery import Unacknowledged
from tests.support.slack.records import ANN, BOB, CHANNEL, EVE
from tests.support.slack.rig import MemorySentMessages
from tests.support.waiting import until

ANNS_DM = Place("slack", "D0ANN", "", True)


@pytest.fixture
async def platform(start_slack):
    return await start_slack()


@pytest.fixture
def threads(slack, slack_core):
    for opening in ("The launch <!channel>", "The budget"):
        top = slack.post(CHANNEL, "", ANN, opening, unheard=True)
        slack.post(CHANNEL, top.ts, ANN, "a reply", unheard=True)
        slack_core.threads.append(KnownThread(Place("slack", CHANNEL, top.ts), opening, 0))
    return [thread.place for thread in slack_core.threads]


def commands(core):
    return [(message.place, message.text) for message in core.stored]


@pytest.mark.parametrize(
    ("slash", "text", "typed"),
    [
        ("/model", " deep ", "/model deep"),
        ("/acme-context", "", "/context"),
        ("/longthread", "PIN the  date", "/pin the  date"),
        ("/acme-longthread", "！model\u3000deep", "/model deep"),
        ("/longthread", " ", "/help"),
        ("/longthread", "ｒｅｐｏｒｔ", "/report"),
        ("/longthread", "longthread\u200bcleanup", "/cleanup"),
        ("/longthread", "reprot now", "/help"),
        ("/renamed", "/usage", "/usage"),
    ],
)
def test_the_typed_form_of_a_slash_command(slash, text, typed):
    assert typed_command(slash, text)[1] == typed


@pytest.mark.usefixtures("platform")
class TestSlashCommands:
    async def test_in_a_dm_it_acts_on_that_conversation(self, slack, slack_core):
        assert await slack.slash("D0ANN", ANN, "/compact keep a &lt; b") is None
        assert commands(slack_core) == [(ANNS_DM, "/compact keep a < b")]

    async def test_an_unknown_command_gets_help(self, slack, slack_core):
        await slack.slash("D0ANN", ANN, "/longthread modle deep")
        assert commands(slack_core) == [(ANNS_DM, "/help")]

    async def test_in_a_channel_it_acts_once_on_the_chosen_thread(self, slack, slack_core, threads):
        chooser = await slack.slash(CHANNEL, ANN, "/model deep")
        labels = ["The launch <!channel>", "The budget", "", "New threads in this channel"]
        assert (chooser.readable.split("\n")[1:], slack_core.stored, slack.pings) == (labels, [], [])
        second = chooser.buttons[1]
        await slack.click(chooser, second, ANN)
        await slack.click(chooser, second, ANN)
        assert commands(slack_core) == [(threads[1], "/model deep")]
        await until(lambda: "Open the thread" in chooser.readable and not chooser.buttons)

    async def test_a_channels_default_model(self, slack, slack_core):
        chooser = await slack.slash(CHANNEL, ANN, "/model deep")
        await slack.click(chooser, *chooser.buttons, ANN)
        assert commands(slack_core) == [(Place("slack", CHANNEL, ""), "/model deep")]

    async def test_only_model_offers_new_threads(self, slack, threads):
        assert len((await slack.slash(CHANNEL, ANN, "/context")).buttons) == len(threads)

    @pytest.mark.parametrize("name", ["report", "cleanup"])
    async def test_an_admins_business_moves_to_a_dm(self, slack, slack_core, name):
        assert "direct messages" in (await slack.slash(CHANNEL, ANN, f"/longthread {name}")).readable
        assert commands(slack_core) == [(ANNS_DM, f"/{name}")]

    @pytest.mark.parametrize(
        ("channel", "user", "typed", "answer"),
        [
            (CHANNEL, EVE, "/model", "not allowed"),
            (CHANNEL, ANN, "/context", "no thread with me"),
            (CHANNEL, ANN, "/model " + "x" * 2_000, "too long"),
            ("D0TWOPEOPLE", ANN, "/context", "do not work here"),
        ],
        ids=["outsider", "no threads", "too long", "someone else's DM"],
    )
    async def test_what_is_refused(self, slack, slack_core, channel, user, typed, answer):
        assert answer in (await slack.slash(channel, user, typed)).readable
        assert slack_core.stored == []

    async def test_what_was_not_stored_is_not_acknowledged(self, slack, slack_core):
        slack_core.failures = 1
        typing = asyncio.create_task(slack.slash("D0ANN", ANN, "/new"))
        await until(lambda: not slack_core.failures)
        await slack.delivery.stop_waiting()
        with pytest.raises(Unacknowledged):
            await typing


class TestButtons:
    @pytest.fixture
    async def card(self, slack, platform, threads):
        card = Card(text="Sure?", buttons=(Button(YES, "Yes", "yes", "primary"), Button(NO, "No", "no")))
        await platform.reply(threads[0], Person(ANN, "Ann"), MemorySentMessages("the key")).finish(card)
        return slack.said_by_bot(CHANNEL, threads[0].thread)[0]

    async def test_any_process_can_take_a_press(self, slack, slack_core, card):
        await slack.click(card, card.buttons[1], BOB)
        [press] = slack_core.stored
        assert (press.channel, press.card, press.icon, press.sender.id) == (CHANNEL, "the key", NO, BOB)

    @pytest.mark.parametrize(
        ("user", "answer", "presses"), [(BOB, "out of date", 1), (EVE, "not allowed", 0)]
    )
    async def test_a_press_that_does_nothing_says_why(self, slack, slack_core, card, user, answer, presses):
        slack_core.wanted = False
        await slack.click(card, card.buttons[0], user)
        [whisper] = await until(lambda: slack.whispers)
        assert answer in whisper.readable
        assert (whisper.only_for, whisper.thread, len(slack_core.stored)) == (user, card.thread, presses)


@pytest.mark.usefixtures("platform")
class TestShortcut:
    async def test_on_a_reply_the_controls_open_in_its_thread(self, slack, slack_core, threads):
        await slack.shortcut(slack.threads[CHANNEL, threads[0].thread][0], BOB)
        [controls] = await until(lambda: slack.whispers)
        assert (controls.thread, controls.only_for) == (threads[0].thread, BOB)
        for button in controls.buttons:
            await slack.click(controls, button, BOB)
        expected = ["/model", "/effort", "/context", "/usage", "/compact", "/new"]
        assert commands(slack_core) == [(threads[0], command) for command in expected]

    async def test_on_a_threads_first_message_they_open_in_the_channel(self, slack, slack_core, threads):
        await slack.shortcut(slack.messages[CHANNEL, threads[1].thread], BOB)
        [controls] = await until(lambda: slack.whispers)
        await slack.click(controls, controls.buttons[0], BOB)
        assert (controls.thread, commands(slack_core)) == ("", [(threads[1], "/model")])
        await until(lambda: "Open the thread" in slack.whispers[-1].readable)

    async def test_in_a_dm_they_act_on_its_timeline(self, slack, slack_core):
        await slack.shortcut(slack.post("D0ANN", "", ANN, "hello", unheard=True), ANN)
        [controls] = await until(lambda: slack.whispers)
        await slack.click(controls, controls.buttons[2], ANN)
        assert commands(slack_core) == [(ANNS_DM, "/context")]

    async def test_where_the_bot_is_no_member_it_says_so(self, slack):
        await slack.shortcut(slack.post("C0ELSEWHERE", "", ANN, "hello"), ANN)
        [notice] = await until(lambda: slack.whispers)
        assert "do not work here" in notice.readable


class TestSignsOfWork:
    @pytest.fixture
    def question(self, threads):
        return Message(threads[0].thread, threads[0], Person(ANN, "Ann"), "?", time.time())

    async def test_a_reaction_comes_and_goes(self, slack, platform, question):
        reactions = slack.messages[CHANNEL, question.id].reactions
        async with platform.working(question):
            await until(lambda: reactions == {"eyes"})
        await until(lambda: not reactions)

    async def test_the_sign_that_a_dead_process_left_is_taken_down(self, slack, platform, question):
        (reactions := slack.messages[CHANNEL, question.id].reactions).add("eyes")
        async with platform.working(Message(question.id, question.place, question.sender, "?", sent_at=0)):
            pass
        await until(lambda: not reactions)

    async def test_the_agent_status_is_cleared_also_after_a_failure(self, slack, start_slack, question):
        platform = await start_slack(agent=True)

        async def failing_turn():
            async with platform.working(question):
                await until(lambda: slack.statuses == {(CHANNEL, question.id): "processing"})
                raise ZeroDivisionError

        with pytest.raises(ZeroDivisionError):
            await failing_turn()
        await until(lambda: slack.statuses == {(CHANNEL, question.id): "active"})
        assert slack.api.refusals == []

    async def test_the_stop_button_is_a_stop_command(self, slack, slack_core, start_slack, question):
        await start_slack(agent=True)
        slack.statuses[CHANNEL, question.id] = "processing"
        for user in (EVE, BOB):
            slack.stop_button(CHANNEL, question.id, user)
        await slack.settled()
        assert commands(slack_core) == [(question.place, "/stop")]
        await until(lambda: slack.statuses[CHANNEL, question.id] == "active")
