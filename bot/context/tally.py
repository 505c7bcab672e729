"""Counting a context's entries as requests carry them. A longer list is counted on from a shorter one."""

from dataclasses import dataclass, field

from bot.context.counting import PER_CALL, PER_MESSAGE
from bot.context.stamps import Clock, Stamp, is_stamped, stamps_of
from bot.domain.conversation import ChannelNote, Entry, Kind, is_set_aside
from bot.wording import transcript

_LEAST_PER_MESSAGE = 2
_NOTE_TOKENS = 36  # of what stands in for output that was set aside
_NOTE_BYTES_PER_TOKEN = 3
_AS_TEXT_TOKENS = 4  # that a call or a result grows by, for a model without tools


@dataclass(frozen=True)
class Rendering:
    """All that an entry's size in a request depends on, besides the entry and those before it."""

    clock: Clock = field(default_factory=Clock)
    channel_notes: tuple[ChannelNote, ...] = ()
    left_out: frozenset[int] = frozenset()
    set_aside: int = 0
    with_images: bool = False
    with_tools: bool = False

    def tokens_of(self, entry: Entry, stamps: dict[int, Stamp]) -> int:
        """With its stamp. An entry that is not stored yet counts with the shortest."""
        if entry.seq in self.left_out:
            return _NOTE_TOKENS * max(1, len(entry.calls))
        if not is_stamped(entry):
            return self._unstamped_tokens(entry)
        stamp = stamps.get(entry.seq) if entry.seq else None
        return self._unstamped_tokens(entry) + (stamp.tokens if stamp else self.clock.time_tokens)

    def is_set_aside(self, entry: Entry) -> bool:
        return entry.seq <= self.set_aside and bool(is_set_aside(entry, self.set_aside))

    def _unstamped_tokens(self, entry: Entry) -> int:
        if self.is_set_aside(entry):
            return _NOTE_TOKENS
        if entry.kind is Kind.IMAGE and not self.with_images:
            # A generous guess, made for many images, would look as if the provider cut the request.
            return PER_MESSAGE + len(transcript.unseen_image(entry).encode()) // _NOTE_BYTES_PER_TOKEN
        if not self.with_tools:
            return entry.tokens + _AS_TEXT_TOKENS * (len(entry.calls) + bool(entry.call_id))
        return entry.tokens


@dataclass(frozen=True)
class Tally:
    """Some entries, with their stamps and their local count."""

    rendering: Rendering = field(default_factory=Rendering)
    entries: tuple[Entry, ...] = ()
    stamps: dict[int, Stamp] = field(default_factory=dict)  # by seq
    tokens: int = 0
    framing: int = 0  # the part of `tokens` that is our guess at a chat template

    def updated(self, rendering: Rendering, entries: tuple[Entry, ...]) -> "Tally":
        """The tally of these entries. If they start with this one's, only the rest are counted."""
        is_start = rendering == self.rendering and entries[: len(self.entries)] == self.entries
        known = self if is_start else Tally(rendering)
        if not (added := entries[len(known.entries) :]):
            return known
        left_out = rendering.left_out
        last = next((e for e in reversed(known.entries) if is_stamped(e) and e.seq not in left_out), None)
        sent = (entry for entry in added if entry.seq not in left_out)
        stamps = {**known.stamps, **dict(stamps_of(sent, rendering.clock, rendering.channel_notes, last))}
        tokens = sum(rendering.tokens_of(entry, stamps) for entry in added)
        return Tally(
            rendering, entries, stamps, known.tokens + tokens, known.framing + sum(map(framing_of, added))
        )


def framing_of(entry: Entry) -> int:
    framing = PER_MESSAGE + PER_CALL * (len(entry.calls) + bool(entry.call_id))
    # An answer is a message of its own, and starts another.
    return framing - 2 * _LEAST_PER_MESSAGE if entry.kind is Kind.ASSISTANT else framing
