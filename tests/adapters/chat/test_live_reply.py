"""A streamed reply, and the chat messages that it is drawn on."""

import asyncio
import threading

import pytest

from adapters.chat.edited_messages import EditedMessages
from adapters.chat.live_reply import FIRST_PREVIEW_SECONDS, LiveReply
from adapters.chat.retry import RetryLater
from bot.domain.cards import Card
from bot.domain.errors import CardTooLong, LeaseLost, Undeliverable
from tests.support.matrix_adapter import SentMessages
from tests.support.virtual_time import in_virtual_time, now


class Messenger:
    """Each word of a card is one message. `faults` are met by the next sends; None lets one through."""

    def __init__(self, *faults):
        self.faults, self.sent = list(faults), []
        self.messages = SentMessages()
        self.reply = LiveReply(EditedMessages(self, self.messages), interval=1)

    def render(self, card):
        return card.text.split()

    async def post(self, index, part, *, final):
        await self._send(f"post {part}")
        return f"#{index}", True

    async def edit(self, message_id, part, *, final):
        await self._send(f"edit {message_id} {part}")

    async def remove(self, message_id):
        await self._send(f"remove {message_id}")

    async def _send(self, what):
        await asyncio.sleep(0.2)
        if self.faults and (fault := self.faults.pop(0)):
            raise fault
        self.sent.append(what)

    async def stream(self, *texts):
        for text in texts:
            self.reply.show(Card(text=text))
        await asyncio.sleep(2)


@in_virtual_time
async def test_a_quick_answer_is_one_message_and_no_edit():
    chat = Messenger()
    chat.reply.show(Card(text="hal"))
    await asyncio.sleep(FIRST_PREVIEW_SECONDS / 2)
    await chat.reply.finish(Card(text="hallo"))
    assert chat.sent == ["post hallo"]


@in_virtual_time
async def test_the_newest_card_wins_and_only_changed_messages_are_edited():
    chat = Messenger()
    await chat.stream("a", "a b")
    await chat.stream("a bb", "a bbb c")
    await chat.reply.finish(Card(text="a z"))
    assert chat.sent == ["post a", "post b", "edit #1 bbb", "post c", "edit #1 z", "remove #2"]
    assert chat.messages.message_ids == ["#0", "#1"]


@in_virtual_time
async def test_a_preview_in_flight_is_finished_and_not_doubled():
    chat = Messenger()
    chat.reply.show(Card(text="a"))
    await asyncio.sleep(FIRST_PREVIEW_SECONDS + 0.1)
    await chat.reply.finish(Card(text="b"))
    assert chat.sent == ["post a", "edit #0 b"]


@in_virtual_time
async def test_the_final_card_waits_as_told_and_carries_on_where_it_got():
    chat = Messenger(None, RetryLater(100), RetryLater())
    await chat.reply.finish(Card(text="a b"))
    assert chat.sent == ["post a", "post b"]
    assert 100 < now() < 103


@in_virtual_time
async def test_a_fault_stays_quiet_in_a_preview_and_is_raised_at_the_end():
    chat = Messenger(Undeliverable(), Undeliverable())
    await chat.stream("a")
    await chat.stream("b")
    with pytest.raises(Undeliverable):
        await chat.reply.finish(Card(text="c"))
    assert chat.sent == []


@in_virtual_time
async def test_nothing_is_sent_once_the_reply_is_abandoned_or_the_lease_lost():
    def lost():
        raise LeaseLost

    chat = Messenger()
    await chat.stream("a")
    await chat.reply.abandon()
    await chat.stream("b")
    chat.messages.check = lost
    with pytest.raises(LeaseLost):
        await chat.reply.finish(Card(text="c"))
    assert chat.sent == ["post a"]


@in_virtual_time
async def test_previews_leave_room_for_a_file_and_an_ending():
    chat, text = Messenger(), "a b c d e f g h i j"
    await chat.stream(text)
    await asyncio.sleep(5)
    assert len(chat.sent) == 8
    with pytest.raises(CardTooLong):
        await chat.reply.finish(Card(text=f"{text} k"))
    assert len(chat.sent) == 8
    await chat.reply.finish(Card(text=text))
    assert len(chat.sent) == 10


async def test_a_long_card_is_rendered_off_the_event_loop_and_only_its_start():
    chat, rendered = Messenger(), []
    chat.render = lambda card: rendered.append((threading.current_thread(), len(card.markdown))) or []
    with pytest.raises(CardTooLong):
        await chat.reply.finish(Card(markdown="x" * 2_000_000))
    [(thread, length)] = rendered
    assert thread is not threading.current_thread()
    assert length == 250_000
