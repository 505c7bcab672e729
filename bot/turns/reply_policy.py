"""Which messages the bot answers, and which it only hears."""

from collections.abc import Iterable
from dataclasses import replace

from bot.domain.conversation import Conversation
from bot.domain.events import Message


def wants_answer(reply: str, message: Message, conversation: Conversation) -> bool:
    if message.sender.bot:
        return False
    if message.mentioned or message.place.direct or reply == "always":
        return True
    alone = not conversation.crowded and conversation.speaker_id in (None, message.sender.id)
    return reply == "auto" and alone


def having_heard(conversation: Conversation, messages: Iterable[Message]) -> Conversation:
    for message in (each for each in messages if not each.sender.bot):
        first = conversation.speaker_id or message.sender.id
        crowded = conversation.crowded or first != message.sender.id
        conversation = replace(conversation, speaker_id=first, crowded=crowded)
    return conversation
