"""What a request says before each message: when it was written and, where that changes, in which channel.

A stamp rests only on its message and those before it, never on the clock. So a request starts as the one
before it did, also after midnight or under a new topic. Stamps are not stored, nor in an entry's count.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import NamedTuple

from bot.context.counting import count_often
from bot.domain.conversation import ChannelNote, Entry, Kind
from bot.ports.llm import Counter
from bot.wording import prompts

# A stamp on the model's own words would be imitated.
_STAMPED = (Kind.USER, Kind.ATTACHMENT, Kind.IMAGE, Kind.QUOTE)
_LATEST = 2**33  # in the year 2242
# All are of one length.
_ANY_STAMPS = [prompts.stamp(datetime.fromtimestamp(0, UTC), dated=dated) for dated in (False, True)]


@dataclass(frozen=True)
class Clock:
    """The team's time zone, and what a stamp costs without and with its date."""

    zone: tzinfo = UTC
    time_tokens: int = 0
    dated_tokens: int = 0

    @classmethod
    def of(cls, zone: tzinfo, counter: Counter) -> "Clock":
        return cls(zone, *(count_often(counter, stamp) for stamp in _ANY_STAMPS))

    def local(self, at: float) -> datetime:
        """In Matrix the sender's homeserver sets the time, so it may be one that no calendar has."""
        return datetime.fromtimestamp(min(max(at, 0), _LATEST), self.zone)


class Stamp(NamedTuple):
    moment: datetime
    dated: bool
    channel: ChannelNote | None
    tokens: int

    def __str__(self) -> str:
        time = prompts.stamp(self.moment, dated=self.dated)
        return f"{self.channel.text}\n\n{time}" if self.channel else time


def is_stamped(entry: Entry) -> bool:
    return entry.kind in _STAMPED and bool(entry.speaker or entry.speaker_id)


def stamps_of(
    entries: Iterable[Entry], clock: Clock, notes: Sequence[ChannelNote], after: Entry | None = None
) -> Iterator[tuple[int, Stamp]]:
    """The stamps of a request's entries, by their seqs. `after` is the stamped entry before them."""

    def note_at(entry: Entry) -> ChannelNote | None:
        for note in reversed(notes):
            if note.seq <= entry.seq:
                return note
        return None

    day, told = (clock.local(after.at).date(), note_at(after)) if after else (None, None)
    for entry in filter(is_stamped, entries):
        moment, note = clock.local(entry.at), note_at(entry)
        dated, news = moment.date() != day, None if note is told else note
        tokens = (clock.dated_tokens if dated else clock.time_tokens) + (news.tokens if news else 0)
        yield entry.seq, Stamp(moment, dated, news, tokens)
        day, told = moment.date(), note
