"""Which messages the bot answers, and which it only hears."""

from collections.abc import Iterable
from dataclasses import replace

from bot.domain.conversation import Conversation
from bot.domain.events import Message
from bot.turns.assent import is_assent


def wants_answer(reply: str, message: Message, conversation: Conversation) -> bool:
    if message.sender.bot or message.is_aside:
        return False
    if message.mentioned or message.place.direct or reply == "always":
        return True
    alone = not conversation.crowded and conversation.speaker_id in (None, message.sender.id)
    return reply == "auto" and alone and not message.mentions_others


def owes_warning(reply: str, unanswered: Message, conversation: Conversation) -> bool:
    """Whether this is the first message that may have been for the bot, and was ignored for the crowd."""
    if reply != "auto" or conversation.warned_of_silence or not conversation.crowded:
        return False
    return not (unanswered.sender.bot or unanswered.mentions_others or _only_assents(unanswered))


def having_heard(conversation: Conversation, messages: Iterable[Message]) -> Conversation:
    """Someone who only assents is no speaker, unless there is no other."""
    by_people = [message for message in messages if not message.sender.bot]
    speakers = [message.sender.id for message in by_people if not _only_assents(message)]
    first = conversation.speaker_id or next(iter(speakers or [m.sender.id for m in by_people[-1:]]), None)
    crowded = conversation.crowded or any(speaker != first for speaker in speakers)
    if (first, crowded) == (conversation.speaker_id, conversation.crowded):
        return conversation
    return replace(conversation, speaker_id=first, crowded=crowded)


def _only_assents(message: Message) -> bool:
    return message.is_aside or (not message.files and is_assent(message.text))
