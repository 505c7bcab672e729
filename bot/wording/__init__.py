"""Every sentence that people read in a chat, in English and Chinese, one module for each subject."""

from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal

# Set once at start; every task inherits it.
language: ContextVar[Literal["en", "zh"]] = ContextVar("language", default="en")


@dataclass(frozen=True)
class Sentence:
    en: str
    zh: str

    def __call__(self, **values: object) -> str:
        return (self.zh if language.get() == "zh" else self.en).format(**values)
