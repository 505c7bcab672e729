"""A file being read, and the limits that it shares with the files inside it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from adapters.files.protocol import ReadRequest, shown_name, suffix_of
from bot.domain.errors import Refusal
from bot.wording import Sentence
from bot.wording import files as wording

UNPACKED_BYTES = 100_000_000
MOST_FILES = 200
DEEPEST = 4


class OverLimit(Refusal):
    """Refuses the whole attachment, even if one file inside it is the cause."""


@dataclass
class Totals:
    unpacked_bytes: int = 0
    files: int = 0
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Source:
    request: ReadRequest  # of the whole attachment
    data: bytes
    name: str
    suffix: str
    media_type: str = ""
    depth: int = 0
    totals: Totals = field(default_factory=Totals)

    @classmethod
    def of(cls, request: ReadRequest, data: bytes) -> "Source":
        return cls(request, data, request.name, request.suffix, request.media_type)

    def inner(self, name: str, data: bytes, media_type: str = "") -> "Source":
        if self.depth >= DEEPEST:
            raise self.refusal(wording.NESTED_TOO_DEEP, limit=DEEPEST)
        path = f"{self.name}/{shown_name(name)}"
        return Source(self.request, data, path, suffix_of(name), media_type, self.depth + 1, self.totals)

    def with_data(self, data: bytes) -> "Source":
        return replace(self, data=data)

    def refusal(self, sentence: Sentence, **values: object) -> Refusal:
        return Refusal(sentence(name=self.name, **values))

    def note(self, text: str) -> str:
        """Tell the sender of something that was not read. Returns the same for the model."""
        self.totals.notes.append(text)
        return f"[{text}]"

    def count_unpacked(self, size: int, files: int = 0) -> None:
        self.totals.unpacked_bytes += size
        self.totals.files += files
        if self.totals.unpacked_bytes > UNPACKED_BYTES:
            raise self._over(wording.UNPACKS_TOO_LARGE, UNPACKED_BYTES)
        if self.totals.files > MOST_FILES:
            raise self._over(wording.HOLDS_TOO_MANY, MOST_FILES)

    def check_length(self, characters: int) -> None:
        if characters > self.request.characters:
            raise self._over(wording.TOO_LONG, self.request.characters)

    def joined(self, pieces: Iterable[str], separator: str = "\n\n") -> str:
        """Refuses as soon as the pieces are too long, so that the rest are never made."""
        kept, characters = [], -len(separator)
        for piece in filter(None, pieces):
            kept.append(piece)
            characters += len(separator) + len(piece)
            self.check_length(characters)
        return separator.join(kept)

    def _over(self, sentence: Sentence, limit: int) -> OverLimit:
        return OverLimit(sentence(name=self.request.name, limit=limit))


Read = Callable[[Source], str]  # how a format that holds files has them read
