"""A conversation as it is stored: an append-only history of entries, and checkpoints that point into it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Literal, TypedDict

from bot.domain.events import Place
from bot.domain.llm import Image, Json, ToolCall
from bot.domain.settings import Effort


class Kind(StrEnum):
    USER = "user"
    ATTACHMENT = "attachment"
    IMAGE = "image"
    QUOTE = "quote"  # a message that the speaker forwards or replies to; its `name` is the author's
    COPY = "copy"  # a message from elsewhere, whose address is its `source`; or our note on such messages
    SKILL = "skill"  # loaded by !skill
    PIN = "pin"
    NOTE = "note"  # one of the channel's notes, in a context. It is in no history; its `name` is its day.
    ASSISTANT = "assistant"
    TOOL = "tool"
    SUBAGENT = "subagent"
    ASIDE = "aside"  # a sub-agent's own tool output: kept for recall, and in no request of the conversation


RESULTS = (Kind.TOOL, Kind.SUBAGENT)
ANSWERING = (Kind.ASSISTANT, Kind.ASIDE, *RESULTS)
# What a chat message is to the entry at a seq: the entry is a copy of it, it shows that answer,
# or the summaries from that entry on may repeat it, as the focus of a !compact or as a note.
Role = Literal["copy", "answer", "focus", "note"]
IN_SUMMARIES: tuple[Role, ...] = ("focus", "note")
_WORTH_SETTING_ASIDE = 100  # tokens; smaller output costs hardly more than the note that would replace it


@dataclass(frozen=True)
class Entry:
    """One item of a conversation's history: a message, a file, a pin or a tool's result."""

    kind: Kind
    text: str  # in a context: the excerpt, where there is one
    tokens: int  # the local count of what a request carries for it
    at: float
    seq: int = 0  # its position in the conversation, from 1; given when it is appended
    speaker: str = ""  # a display name, a model's title or a tool's name
    speaker_id: str = ""
    source: str = ""  # the id of the chat message that it came from or, for a reply, that it answers
    name: str = ""  # of a file or a skill
    excerpt: str | None = None  # stands in for a text too large for the context; recall finds the rest
    image: Image | None = None
    calls: tuple[ToolCall, ...] = ()
    call_id: str = ""
    provider_state: Json | None = None
    # The keys (`key_of`) of other messages, in any channel, that it holds text of. It goes when one of them
    # is deleted. They are given when it is appended, and not read back.
    origins: tuple[str, ...] = ()
    # If the bot read it beyond the thread: the channel, and the time of its oldest text. Who may read that is
    # checked again. It is not read back either.
    read_from: tuple[str, float] | None = None

    @property
    def is_said(self) -> bool:
        """Whether it is a part of its source, and not of the answer to it, or a copy from elsewhere."""
        return self.kind not in (Kind.COPY, *ANSWERING)

    @property
    def shown(self) -> str:
        return self.text if self.excerpt is None else self.excerpt


def is_set_aside(entry: Any, upto: Any) -> Any:
    """Whether requests carry a short note in place of this entry: large tool output, up to the seq `upto`.

    It uses only operators, so that storage can pass a table's columns and get the same rule as SQL.
    """
    is_result = (entry.kind == Kind.TOOL) | (entry.kind == Kind.SUBAGENT)
    return (entry.seq <= upto) & (entry.tokens > _WORTH_SETTING_ASIDE) & is_result


@dataclass(frozen=True)
class Checkpoint:
    """A summary of every entry up to and including `upto`."""

    upto: int
    summary: str
    tokens: int
    at: float
    appendix: str = ""  # exact strings that the summary dropped
    focus: str = ""
    id: int = 0
    idle: bool = False  # written in a silence, for the next question to use whatever the context's size


@dataclass(frozen=True)
class ReportedCount:
    """One request, as we counted it and as the provider did."""

    model: str
    local: int
    certain: int  # `local`, without our guesses at framing
    reported: int
    has_images: bool = False  # whose size is all guesswork, so that the counts give no ratio


@dataclass(frozen=True)
class RunningCount:
    """The size of a context's entries up to `upto`, with which more can be added without loading them."""

    model: str
    upto: int
    kept: tuple[int, ...]  # the seqs of the few that are loaded all the same
    tokens: int  # the local count of all the others
    framing: int  # the part of `tokens` that frames messages
    step: int  # how far the context had grown when a draft was last considered


@dataclass(frozen=True)
class Omissions:
    """What a conversation's requests to one model leave out, because its provider refused them."""

    entries: frozenset[int] = frozenset()  # by seq; recall passes over them too
    summary_at: float | None = None  # the checkpoint that was made at this time
    provider_state_upto: int = 0  # once this is set, that of all earlier turns is left out as well


@dataclass(frozen=True)
class ChannelNote:
    """What the model is told of the channel's name and topic, from the entry `seq` on."""

    seq: int
    text: str
    tokens: int


@dataclass(frozen=True)
class Ancestor:
    """A thread of the same channel, in which a fork's entries up to `upto` were said."""

    thread: str
    upto: int


@dataclass(frozen=True)
class BeforeNew:
    """The fields of a conversation that one !new has replaced."""

    floor: int
    checkpoint_id: int | None
    speaker_id: str | None
    crowded: bool


@dataclass(frozen=True)
class Conversation:
    """The stored state of one thread or direct chat, apart from its entries."""

    id: int
    place: Place
    model: str | None = None
    effort: Effort | None = None
    last_seq: int = 0
    floor: int = 0  # entries up to here came before !new
    asked: int = 0  # the entry that !retry would answer
    checkpoint_id: int | None = None
    set_aside: int = 0  # tool output up to here is left out of requests
    revision: int = 0  # rises whenever drafts and open questions go stale
    compaction_held: bool = False  # after !restore or a failed summary: no compaction while requests fit
    reported_count: ReportedCount | None = None
    running_count: RunningCount | None = None  # any other change to it or to a stored entry drops this
    recalled_tokens: int = 0  # what recall added to the latest request
    recalled_items: int = 0
    omissions: Mapping[str, Omissions] = field(default_factory=dict)  # by the model's title
    edited: tuple[int, ...] = ()  # the entries whose text has changed since the last answer
    channel_notes: tuple[ChannelNote, ...] = ()  # oldest first
    # The channels that its entries were `read_from`, each with the time of the oldest.
    copied_from: Mapping[str, float] = field(default_factory=dict)
    large_file: int = 0  # the latest attachment that requests carry only in part
    joined: bool = True  # False where the bot has only left a notice
    speaker_id: str | None = None  # the first person to talk
    crowded: bool = False  # someone else has talked too
    warned_of_silence: bool = False  # people were told that the bot now needs a mention
    warned_of_cutting: bool = False
    cleaned: bool = False  # its history was deleted, and nobody has been told yet
    horizon: float = 0.0  # a cleanup deleted the messages up to this time, so such a message is a repeat
    inherited: int = 0  # in a fork, the entries up to here are copies of its parent's
    before_new: tuple[BeforeNew, ...] = ()  # for !restore, the latest last. A cleanup empties it.
    ancestors: tuple[Ancestor, ...] = ()  # its parent comes last

    def place_of(self, seq: int) -> Place:
        """Where an entry was said."""
        thread = next((each.thread for each in self.ancestors if seq <= each.upto), self.place.thread)
        return replace(self.place, thread=thread)

    def first_on_each_side(self, seqs: Collection[int]) -> list[int]:
        """The first before !new, and the first after it: nothing made on one side has seen the other."""
        sides = [s for s in seqs if s <= self.floor], [s for s in seqs if s > self.floor]
        return [min(side) for side in sides if side]

    def omissions_without(self, seqs: Collection[int]) -> dict[str, Omissions]:
        """The omissions, with these entries given another chance on every model."""
        return {
            title: replace(each, entries=each.entries.difference(seqs))
            for title, each in self.omissions.items()
        }


class ConversationChanges(TypedDict, total=False):
    """The fields of a conversation that the core may set."""

    model: str | None
    effort: Effort | None
    floor: int
    before_new: tuple[BeforeNew, ...]
    asked: int
    checkpoint_id: int | None
    set_aside: int
    compaction_held: bool
    reported_count: ReportedCount | None
    running_count: RunningCount
    recalled_tokens: int
    recalled_items: int
    omissions: Mapping[str, Omissions]
    edited: tuple[int, ...]
    channel_notes: tuple[ChannelNote, ...]
    copied_from: Mapping[str, float]
    large_file: int
    joined: bool
    speaker_id: str | None
    crowded: bool
    warned_of_silence: bool
    warned_of_cutting: bool
    cleaned: bool
