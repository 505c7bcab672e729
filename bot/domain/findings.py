"""What an adapter tells `longthread doctor` about one part of an installation."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    subject: str
    text: str
    remedy: str = ""  # how to mend it; a finding without one is good news
    optional: bool = False  # the bot works without the remedy

    @property
    def is_fault(self) -> bool:
        return bool(self.remedy) and not self.optional
