"""Which messages the bot answers, and which belong together."""

from collections.abc import Iterable
from dataclasses import replace

from bot.events import Message
from bot.log import Conversation

COMPANION_SECONDS = 3.0


def wants_answer(reply: str, message: Message, conversation: Conversation) -> bool:
    if message.mentioned or message.place.direct or reply == "always":
        return True
    alone = not conversation.crowded and conversation.speaker_id in (None, message.sender.id)
    return reply == "auto" and alone


def having_heard(conversation: Conversation, messages: Iterable[Message]) -> Conversation:
    for message in messages:
        first = conversation.speaker_id or message.sender.id
        crowded = conversation.crowded or first != message.sender.id
        conversation = replace(conversation, speaker_id=first, crowded=crowded)
    return conversation


def is_bare_file(message: Message) -> bool:
    return bool(message.files) and not message.text


def are_companions(first: Message, second: Message) -> bool:
    """A file and its caption, which some clients send as two messages."""
    return (
        first.sender.id == second.sender.id
        and (is_bare_file(first) or is_bare_file(second))
        and abs(second.sent_at - first.sent_at) <= COMPANION_SECONDS
    )
