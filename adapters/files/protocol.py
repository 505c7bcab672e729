"""What the bot and its reading process tell each other: a line of JSON, then bytes."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import PurePath
from typing import Literal

from bot.domain.errors import Refusal
from bot.domain.text import one_line, storable
from bot.wording import Sentence


@dataclass(frozen=True)
class ReadRequest:
    """The header that asks the reading process to read a file. The file's bytes follow it."""

    name: str  # as people are shown it
    suffix: str  # in lower case
    media_type: str
    characters: int
    seconds: float
    language: Literal["en", "zh"]

    def refusal(self, sentence: Sentence, **values: object) -> Refusal:
        return Refusal(sentence(name=self.name, **values))


@dataclass(frozen=True)
class PictureHeader:
    media_type: str
    width: int
    height: int
    size: int  # in bytes


@dataclass(frozen=True)
class ReadResult:
    """The header of the reading process's reply. The text, the pictures or the refusal follow it."""

    kind: Literal["text", "pictures", "refusal"]
    pictures: Sequence[PictureHeader] = ()
    notes: Sequence[str] = ()

    @classmethod
    def from_line(cls, line: bytes) -> "ReadResult":
        header = json.loads(line)
        return cls(header["kind"], [PictureHeader(**one) for one in header["pictures"]], header["notes"])


def as_line(header: ReadRequest | ReadResult) -> bytes:
    return json.dumps(asdict(header)).encode() + b"\n"


def shown_name(name: str) -> str:
    return storable(one_line(name, 100))


def suffix_of(name: str) -> str:
    return PurePath(name.strip()).suffix.lower()
