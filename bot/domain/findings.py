"""What an adapter tells `longthread doctor` about one part of an installation."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    subject: str
    text: str
    remedy: str = ""  # how to mend it; a finding without one is good news
