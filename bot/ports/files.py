"""What the core needs in order to read attachments."""

from dataclasses import dataclass
from typing import Protocol

from bot.domain.events import File
from bot.domain.llm import Image


@dataclass(frozen=True)
class Picture:
    image: Image
    width: int
    height: int


class FileReader(Protocol):
    async def read(self, file: File, data: bytes) -> str | Picture:
        """A document's text, or a picture that models accept. Raises Refusal, naming the cause."""
