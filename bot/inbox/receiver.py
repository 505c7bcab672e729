"""The way in: decides what an event is, and stores it as a job of its conversation."""

import time
from collections.abc import Mapping
from dataclasses import replace

from bot.commands import REGISTRY
from bot.commands.button_presses import latest_question
from bot.commands.parsing import parse_command
from bot.compaction.idle import put_off_idle_summary
from bot.deletion.eraser import erase
from bot.deletion.target import Target
from bot.domain.conversation import Conversation
from bot.domain.erasure import byline_of
from bot.domain.events import (
    ButtonPress,
    EditDeletion,
    Event,
    FileDeletion,
    Message,
    MessageChange,
    Place,
    Unreadable,
    key_of,
)
from bot.domain.settings import Limits, Settings
from bot.domain.tasks import Command, HandlePress, Lane, Notice, Task
from bot.domain.text import storable, storable_message
from bot.inbox.late_files import add_late_files
from bot.inbox.limits import counted_at, over_limit
from bot.jobs.erased import unread
from bot.ports.platform import KnownThread
from bot.ports.store import Records, Store
from bot.rules.rulebook import Rulebook
from bot.turns.reply_policy import wants_answer
from bot.wording import turns as words

_CALLED = " called"


class EventReceiver:
    def __init__(
        self, settings: Settings, store: Store, rulebook: Rulebook | None = None, *, durable: bool = True
    ) -> None:
        """Unless `durable`, an event reaches the disk only with the next write that is."""
        self._durable = durable
        self._settings = settings
        self._store = store
        self._rulebook = rulebook or Rulebook(settings, store)
        self.addresses = self._rulebook.addresses

    async def receive(self, event: Event) -> bool:
        if isinstance(event, EditDeletion):
            event = replace(event, text_left=_storable(event.text_left, self._settings.limits))
        if isinstance(event, FileDeletion | EditDeletion):
            return await erase(self._store, Target.of(event))
        if isinstance(event, MessageChange) and event.text is None:
            return await erase(self._store, Target.of(event))
        async with self._store.writing(durable=self._durable) as db:
            match event:
                case Message():
                    taken = await self._message(db, event)
                case MessageChange():
                    taken = await _edit(db, event, self._settings.limits)
                case ButtonPress():
                    taken = await _press(db, event)
                case Unreadable():
                    taken = await _unreadable(db, event)
            if taken:
                await db.signal("work")
        return taken

    async def threads_of(self, platform: str, channel: str, person_id: str, limit: int) -> list[KnownThread]:
        async with self._store.reading() as db:
            return await db.conversations.threads_of(platform, channel, person_id, limit)

    async def followed(self, platform: str, since: float, limit: int) -> list[Place]:
        async with self._store.reading() as db:
            return await db.conversations.followed(platform, since, limit)

    async def message_ids(self, place: Place) -> set[str]:
        async with self._store.reading() as db:
            return await db.origins.message_ids(place)

    async def edited_by(self, platform: str, channel: str, event_id: str) -> str | None:
        async with self._store.reading() as db:
            return await db.origins.edited_by(key_of(platform, channel, event_id))

    async def channel_moved(self, platform: str, old: str, new: str) -> None:
        async with self._store.writing() as db:
            await db.conversations.move_channel(platform, old, new)
            await db.notes.move_channel(platform, old, new)

    async def identify_channels(self, addresses: Mapping[str, str], predecessors: Mapping[str, str]) -> None:
        await self._rulebook.learn(addresses, predecessors)

    async def _message(self, db: Records, message: Message) -> bool:
        place, limits = message.place, self._settings.limits
        length = len(message.text.strip())
        message = storable_message(message, limits.message_characters)
        parsed = None if message.sender.bot else parse_command(message.text)
        conversation = await db.conversations.touch(place)
        is_joined = conversation is not None and conversation.joined
        is_call = not message.sender.bot and (parsed or message.mentioned or place.direct)
        if not (is_joined or is_call):
            return False
        if not (undeleted := await _without_deleted(db, message)):
            return True
        message = undeleted
        if conversation is None or not is_joined:
            conversation = await db.conversations.open(place)
        if message.sent_at <= conversation.horizon:
            return True
        here = self._rulebook.policy(place, message.sender).for_anyone
        await put_off_idle_summary(db, here, conversation)
        if not (parsed or message.called_by_edit) and await add_late_files(db, conversation, message):
            return True

        task: Task = message
        lane, metered = Lane.TURN, wants_answer(here.reply, message, conversation)
        if parsed:
            task = await _command(db, conversation, message, *parsed)
            lane, metered = REGISTRY[task.name].lane, REGISTRY[task.name].spends
        refusal = None
        if length > limits.message_characters and (metered or parsed):
            refusal = words.TOO_MANY_CHARACTERS(size=length, limit=limits.message_characters)
        elif metered:
            refusal = await over_limit(db, limits, conversation.id, message)
        if refusal:
            task, lane, metered = Notice(refusal, message.sender), Lane.QUICK, False
        key = _key(conversation, message.id)
        if message.called_by_edit and not parsed:
            key = await _key_of_call(db, conversation, message)
        await db.inbox.add(conversation.id, key, lane, task, at=counted_at(message), metered=metered)
        return True


async def _command(
    db: Records, conversation: Conversation, message: Message, name: str, argument: str
) -> Command:
    command = Command(name, argument, message.sender, message.id)
    if name not in ("yes", "no"):
        return command
    # While it waits, the answer before it may bring on the next question.
    question = await latest_question(db, conversation.id)
    return replace(command, question=question.key if question else "")


def _key(conversation: Conversation, event_id: str) -> str:
    return key_of(conversation.place.platform, conversation.place.channel, event_id)


async def _key_of_call(db: Records, conversation: Conversation, message: Message) -> str:
    """A message that was overheard has used its own key up. Edits can call the bot under one more."""
    place, key = message.place, _key(conversation, message.id)
    if await db.conversations.holding(place.platform, place.channel, message.id) is not None:
        return key + _CALLED
    await db.inbox.dismiss(conversation.id, [key + _CALLED])
    return key


def _storable(text: str, limits: Limits) -> str:
    return storable(text.strip()[: limits.message_characters])


async def _without_deleted(db: Records, message: Message) -> Message | None:
    """What is left of a message that a deletion or an erasure may have overtaken."""
    place = message.place
    ids = {message.id, *(file.id for file in message.files)}
    keys = {each: key_of(place.platform, place.channel, each) for each in ids}
    bylines = {quote: byline_of(message, quote) for quote in (None, *message.quotes)}
    deleted = await db.origins.deleted([*keys.values(), *bylines.values()])
    files = tuple(file for file in message.files if keys[file.id] not in deleted)
    if deleted & {keys[message.id], bylines[None]} or (
        deleted and not (files or message.text or message.mentioned or message.quotes)
    ):
        return None
    quotes = (
        unread(each) if bylines[each] in deleted and not each.left_out else each for each in message.quotes
    )
    return replace(message, files=files, quotes=tuple(quotes))


async def _edit(db: Records, change: MessageChange, limits: Limits) -> bool:
    conversation_id = await db.conversations.holding(change.platform, change.channel, change.message_id)
    if conversation_id is None:
        return False
    key, edited = (key_of(change.platform, change.channel, each) for each in (change.id, change.message_id))
    await db.origins.lock([conversation_id])
    if await db.origins.deleted([key, edited]):
        return True
    text = _storable(change.text or "", limits)
    # A message that still waits must not reach the model as it was.
    for job_key in (edited, edited + _CALLED):
        job_id, waiting = await db.inbox.unbegun(job_key) or (0, None)
        if isinstance(waiting, Message) and waiting.sender.id == change.sender_id:
            await db.inbox.replace(job_id, Lane.TURN, replace(waiting, text=text))
    await db.origins.note_edit(conversation_id, key, change.message_id)
    await db.inbox.add(conversation_id, key, Lane.TURN, replace(change, text=text), at=time.time())
    return True


async def _press(db: Records, press: ButtonPress) -> bool:
    button_set = await db.button_sets.find(press.platform, press.channel, press.card)
    if button_set is None or button_set.button(press.icon) is None:
        return False
    conversation = await db.conversations.get(button_set.conversation_id)
    await db.conversations.touch(conversation.place)
    pressed = HandlePress(button_set.key, press.icon, replace(press.sender, name=storable(press.sender.name)))
    await db.inbox.add(conversation.id, _key(conversation, press.id), Lane.QUICK, pressed, at=time.time())
    return True


async def _unreadable(db: Records, event: Unreadable) -> bool:
    conversation = await db.conversations.touch(event.place)
    if conversation is None:
        conversation = await db.conversations.open(event.place)
        await db.conversations.change(conversation.id, joined=False)  # it may not have been meant for the bot
    # Its own key, so that the message is still answered if it becomes readable later.
    key = _key(conversation, f"{event.id} unreadable")
    await db.inbox.add(conversation.id, key, Lane.QUICK, Notice(event.notice, event.sender), at=time.time())
    return True
