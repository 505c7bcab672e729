"""The way back from stored text to its chat message."""

from bot.domain.conversation import Conversation, Entry, Kind
from bot.domain.excerpts import Excerpt
from bot.ports.platform import Platform


def link_to(stored: Entry | Excerpt, platform: Platform, conversation: Conversation) -> str:
    """Empty if there is none. A copy leads to its original."""
    if stored.kind is Kind.COPY or not stored.source:
        return stored.source
    return platform.link(conversation.place_of(stored.seq), stored.source)
