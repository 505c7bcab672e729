"""Whose text an erasure removes, and how text from before it is known when it turns up again."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from typing import Literal

from bot.domain.conversation import Kind
from bot.domain.events import Message, Person, Quote, key_of

ERASED = Person(id="erased", name="Erased")  # stands for an erased person in totals and in the audit log


@lru_cache(maxsize=1000)
def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:20]


@dataclass(frozen=True)
class Subject:
    """A person or a channel. Ids are unique across platforms, and a person's has no letter case."""

    kind: Literal["person", "channel"]
    id: str

    @property
    def digest(self) -> str:
        """What is stored in place of the id."""
        return _digest(self.id.lower() if self.kind == "person" else self.id)

    @property
    def label(self) -> str:
        return f"{self.kind} {self.digest}"

    @property
    def tombstone(self) -> str:
        """The key that is stored with the time of its latest erasure."""
        return f"erased {self.label}"

    def covers(self, channel: str, person_id: str) -> bool:
        return person_id.lower() == self.id.lower() if self.kind == "person" else channel == self.id


@dataclass(frozen=True)
class Outline:
    """An entry without its content."""

    seq: int
    kind: Kind
    speaker_id: str
    source: str
    is_result: bool  # of a tool call
    has_text: bool
    is_visible: bool  # it names a speaker, or is not withdrawn


def byline(platform: str, channel: str, author_id: str, at: float) -> str:
    """An origin that says who wrote a text, and when. Erasing its author or its channel deletes it."""
    return key_of(platform, channel, f"by {Subject('person', author_id).digest} {at:.6f}")


def byline_of(message: Message, quote: Quote | None = None) -> str:
    place = message.place
    if quote:
        return byline(place.platform, quote.channel, quote.author_id, quote.sent_at)
    return byline(place.platform, place.channel, message.sender.id, message.first_sent_at or message.sent_at)


def bylines_of(message: Message) -> list[str]:
    """Its own, and one for each person whose words it may repeat."""
    place = message.place
    others = (byline(place.platform, place.channel, each, message.sent_at) for each in message.follows)
    return [byline_of(message), *others]


def is_byline(key: str) -> bool:
    return key.split(" ")[2:3] == ["by"]


def tombstones_for(keys: Iterable[str]) -> set[str]:
    """The tombstones that `is_deleted` needs for these keys."""
    return {tombstone for key in keys for tombstone in _ended_by(key)[0]}


def is_deleted(key: str, tombstones: Mapping[str, float]) -> bool:
    candidates, said_at = _ended_by(key)
    return any(each in tombstones and said_at <= tombstones[each] for each in candidates)


def _ended_by(key: str) -> tuple[tuple[str, ...], float]:
    """The tombstones that delete this key, if they are no older than the time that comes with them."""
    if not is_byline(key):
        return (key,), -math.inf
    _, channel, _, author, at = key.split(" ")
    return (f"erased person {author}", Subject("channel", channel).tombstone), float(at)
