"""What the bot and its reading process tell each other: a line of JSON, then bytes."""

import json
from dataclasses import asdict, dataclass
from typing import Literal

from bot.domain.errors import Refusal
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
class ReadResult:
    """The header of the reading process's reply. The text, the image or the refusal follows it."""

    kind: Literal["text", "picture", "refusal"]
    media_type: str = ""
    width: int = 0
    height: int = 0


def as_line(header: ReadRequest | ReadResult) -> bytes:
    return json.dumps(asdict(header)).encode() + b"\n"
