"""What the core needs in order to read attachments."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from bot.domain.events import File
from bot.domain.llm import Image


@dataclass(frozen=True)
class Picture:
    image: Image
    width: int
    height: int


@dataclass(frozen=True)
class Contents:
    """A file's text, or its picture: several, from the top down, if it had to be sliced."""

    text: str = ""
    pictures: Sequence[Picture] = ()
    notes: Sequence[str] = ()  # tell the sender what could not be read


class FileReader(Protocol):
    async def read(self, file: File, data: bytes) -> Contents:
        """What a file holds, in a form that models accept. Raises Refusal, naming the cause."""
