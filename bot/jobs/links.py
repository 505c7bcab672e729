"""The way back from stored text to its chat message."""

from bot.domain.conversation import Entry, Kind
from bot.domain.events import Place
from bot.domain.excerpts import Excerpt
from bot.ports.platform import Platform


def link_to(stored: Entry | Excerpt, platform: Platform, place: Place) -> str:
    """Empty if there is none. A copy leads to its original."""
    if stored.kind is Kind.COPY or not stored.source:
        return stored.source
    return platform.link(place, stored.source)
