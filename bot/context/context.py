"""Everything that one request would carry."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from bot.context.counting import NO_SUFFIX, PER_MESSAGE, Suffix
from bot.context.limits import MOST_NOTES, PINS, SUMMARY, TokenLimits
from bot.context.messages import messages_of
from bot.context.portable import with_portable_calls
from bot.context.preamble import Preamble
from bot.context.stamps import Clock, Stamp
from bot.context.tally import Rendering, Tally, framing_of
from bot.domain.conversation import (
    Checkpoint,
    Conversation,
    Entry,
    Kind,
    Omissions,
    RunningCount,
)
from bot.domain.events import Person
from bot.domain.llm import Request
from bot.domain.restrictions import Restrictions
from bot.domain.settings import Effort, Model
from bot.wording import prompts, transcript


@dataclass(frozen=True)
class Context:
    """A conversation as one model would get it: its parts, their size, and the request they make."""

    conversation: Conversation
    model: Model
    token_limits: TokenLimits
    preamble: Preamble
    pins: tuple[Entry, ...] = ()
    checkpoint: Checkpoint | None = None
    entries: tuple[Entry, ...] = ()
    recalled: Suffix = NO_SUFFIX
    now: Suffix = NO_SUFFIX  # the time, where the latest message does not tell it
    instruction: Suffix = NO_SUFFIX
    clock: Clock = field(default_factory=Clock)
    has_breakpoints: bool = True  # False asks for nothing to be cached
    notes: tuple[Entry, ...] = ()  # all of the channel's, oldest first
    restrictions: Restrictions = field(default_factory=Restrictions, compare=False)
    is_for_summary: bool = False  # which any of the conversation's models may get later
    unloaded: RunningCount | None = None  # stands for the entries that an abridged context lacks
    counted: Tally = field(default_factory=Tally, repr=False, compare=False)  # spares a copy from recounting

    @cached_property
    def standing(self) -> tuple[Entry, ...]:
        """What opens every request: the newest notes that this model has room for, and the pins."""
        room, sent = self.token_limits.share(MOST_NOTES), []
        for note in reversed(self.notes):
            if note.tokens <= room:
                room -= note.tokens
                sent.append(note)
        return (*reversed(sent), *self.pins)

    @property
    def notes_left_out(self) -> int:
        return len(self.notes) + len(self.pins) - len(self.standing)

    def room_for_standing(self, entry: Entry) -> int:
        """The local tokens that the other notes and pins leave for this one."""
        others = sum(other.tokens for other in self.notes + self.pins if other.seq != entry.seq)
        return max(0, self.token_limits.share(PINS) - others)

    @cached_property
    def omissions(self) -> Omissions:
        return self.conversation.omissions.get(self.model.title, Omissions())

    @cached_property
    def withheld(self) -> frozenset[int]:
        """The seqs of text from other channels whose rules keep it from this request."""
        return self.restrictions.withheld_from(None if self.is_for_summary else self.model.title)

    @cached_property
    def left_out(self) -> frozenset[int]:
        """The seqs that this model gets neither in place nor from recall."""
        return self.omissions.entries | self.withheld

    @property
    def omits_summary(self) -> bool:
        return self.checkpoint is not None and self.checkpoint.at == self.omissions.summary_at

    @property
    def stamps(self) -> dict[int, Stamp]:
        """By seq. An omitted entry has none, so its date and channel go to the next."""
        return self._tally.stamps

    @cached_property
    def _rendering(self) -> Rendering:
        return Rendering(
            self.clock,
            self.conversation.channel_notes,
            self.left_out,
            self.conversation.set_aside,
            with_images=self.model.multimodal,
            with_tools=bool(self.preamble.tools),
        )

    @cached_property
    def _tally(self) -> Tally:
        return self.counted.updated(self._rendering, self.entries)

    @property
    def opening_tokens(self) -> int:
        """The most that a stamp grows by when its entry comes first in a request."""
        note = max((note.tokens for note in self.conversation.channel_notes), default=0)
        return self.clock.dated_tokens - self.clock.time_tokens + note

    def tokens_of(self, entry: Entry) -> int:
        """With its stamp. An entry that is not stored yet counts with the shortest."""
        return self._rendering.tokens_of(entry, self.stamps)

    def is_set_aside(self, entry: Entry) -> bool:
        return self._rendering.is_set_aside(entry)

    @cached_property
    def fixed(self) -> int:
        """The local count of what no compaction can shrink."""
        return self.preamble.tokens + sum(map(self.tokens_of, self.standing))

    @property
    def entry_tokens(self) -> int:
        """The local count of `entries`."""
        return self._tally.tokens

    @cached_property
    def history(self) -> int:
        """The local count of the summary and the entries after it."""
        summary = self.checkpoint.tokens if self.checkpoint and not self.omits_summary else 0
        return summary + self.entry_tokens + (self.unloaded.tokens if self.unloaded else 0)

    @property
    def local_tokens(self) -> int:
        return self.fixed + self.history + self.recalled.tokens + self.now.tokens + self.instruction.tokens

    @property
    def content_tokens(self) -> int:
        """The local count without message framing. Ratios rest on it, since chat templates differ."""
        return max(1, self.local_tokens - self.framing)

    @cached_property
    def framing(self) -> int:
        messages = sum(map(bool, (self.checkpoint, self.recalled.tokens)))
        framing = len(self.preamble.pieces) + PER_MESSAGE * messages
        framing += sum(map(framing_of, self.standing)) + self._tally.framing
        return framing + (self.unloaded.framing if self.unloaded else 0)

    @property
    def size(self) -> int:
        return self.token_limits.size(self.local_tokens, self.content_tokens)

    @property
    def fullness(self) -> float:
        return self.size / self.token_limits.window

    @property
    def compact_at(self) -> int:
        """The size at which this conversation is compacted: later than usual while compaction is held."""
        return (
            self.token_limits.max_input if self.conversation.compaction_held else self.token_limits.compact_at
        )

    @property
    def fits(self) -> bool:
        return self.size <= self.token_limits.max_input

    def share(self, fraction: float) -> int:
        """A fraction of `compact_at`, in local tokens. It shrinks if the fixed part takes over a fifth."""
        compact_at = self.token_limits.share(1)
        return max(0, int(fraction * min(compact_at, (compact_at - self.fixed) / 0.8)))

    @property
    def room(self) -> int:
        """The most, in local tokens, that a new message may take if all before it is compacted."""
        before = self.fixed + min(self.history, self.share(SUMMARY)) + self.opening_tokens
        return max(0, self.token_limits.share(1) - before - PER_MESSAGE)

    @property
    def upto(self) -> int:
        """The last entry that requests no longer carry."""
        return self.checkpoint.upto if self.checkpoint else self.conversation.floor

    @property
    def has_archive(self) -> bool:
        """Whether anything was said that this request does not carry in full."""
        return bool(self.checkpoint) or any(
            e.excerpt is not None or self.is_set_aside(e) for e in self.entries
        )

    def name_of(self, person: Person) -> str:
        """A person's display name, with their id if someone else here has spoken under it."""
        taken = {e.speaker for e in self.standing + self.entries if e.speaker_id not in ("", person.id)}
        name = person.label
        while name in taken:
            name += f" ({person.id})"
        return name

    def plus(self, *entries: Entry) -> "Context":
        if not entries:
            return self
        longer = self.entries + entries
        return replace(self, entries=longer, counted=self.counted.updated(self._rendering, longer))

    def after(self, checkpoint: Checkpoint) -> "Context":
        kept = tuple(entry for entry in self.entries if entry.seq > checkpoint.upto)
        return replace(self, checkpoint=checkpoint, entries=kept, recalled=NO_SUFFIX)

    def setting_aside(self, upto: int) -> "Context":
        return replace(self, conversation=replace(self.conversation, set_aside=upto))

    def without_tools(self) -> "Context":
        """Earlier calls become text. No other request starts like this one, so none of it is cached."""
        pieces = tuple(piece for piece in self.preamble.pieces if piece.section != "tools")
        return replace(self, preamble=Preamble(pieces, ()), has_breakpoints=False)

    def omitting(self, omissions: Omissions) -> "Context":
        all_models = {**self.conversation.omissions, self.model.title: omissions}
        return replace(self, conversation=replace(self.conversation, omissions=all_models))

    def as_sent(self, entry: Entry) -> Entry:
        """The entry, or the note that requests carry in its place."""
        if entry.seq in self.withheld:
            return transcript.withheld(entry)
        if entry.seq in self.omissions.entries:
            return transcript.omitted(entry)
        if self.is_set_aside(entry):
            return replace(entry, text=prompts.set_aside(entry.seq), excerpt=None)
        return entry

    def is_native(self, entry: Entry) -> bool:
        """Whether its tool calls are sent as the model wrote them: with their ids and provider state."""
        if entry.speaker != self.model.title or entry.seq in self.left_out:
            return False
        if upto := self.omissions.provider_state_upto:
            return bool(entry.provider_state) and entry.seq > max(upto, self._turn_start)
        return True

    @cached_property
    def _turn_start(self) -> int:
        said = (entry.seq for entry in reversed(self.entries) if entry.kind is Kind.USER)
        return max(next(said, 0), self.conversation.asked)

    @property
    def effort(self) -> Effort | None:
        return self.conversation.effort or self.model.effort

    def request(self, *, may_call: bool = True) -> Request:
        opening = [transcript.rendered(self.as_sent(entry)) for entry in self.standing]
        if self.checkpoint:
            opening.append(prompts.OMITTED if self.omits_summary else prompts.summary(self.checkpoint))
        entries = list(with_portable_calls(self._sent_entries(), self.is_native))
        cache = self.model.cache if self.has_breakpoints else "prefix"
        stamps = {seq: str(stamp) for seq, stamp in self.stamps.items()}
        passing = "\n\n".join(filter(None, (self.now.text, self.recalled.text)))
        messages = messages_of(
            self.model, self.preamble, opening, entries, passing, self.instruction.text, cache, stamps
        )
        return Request(self.model, messages, self.effort, self.preamble.tools, may_call)

    def _sent_entries(self) -> Iterator[Entry]:
        """A stretch of omitted messages shares one note."""
        previous = None
        for entry in map(self.as_sent, self.entries):
            if entry is not previous:
                yield (previous := entry)
