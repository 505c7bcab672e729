"""What a chaos run has done, which its checks compare with what the bot shows, sends and stores."""

import time
from collections import Counter
from dataclasses import dataclass, field

SECRET = r"secret\d+x\d+x"  # a word that only one message has, and that goes when it is deleted


@dataclass
class Question:
    number: int
    kind: str
    text: str  # as it reads now
    secret: str = ""  # if it is to be deleted
    id: str = ""
    is_edited: bool = False
    is_deleted: bool = False
    is_due: bool = False  # the bot has had nothing left to do since, so a deletion no longer spares the reply
    is_retried: bool = False


@dataclass
class Thread:
    number: int
    id: str | None = None
    questions: list[Question] = field(default_factory=list)
    switches: int = 0
    # Presses that must get a card, and those that may, because the bot did not acknowledge them.
    presses: int = 0
    doubtful_presses: int = 0
    # For each secret whose deletion was acknowledged: when, and the number of the next question.
    erased: dict[str, tuple[float, int]] = field(default_factory=dict)
    log: list[str] = field(default_factory=list)
    is_faulty: bool = False
    is_stuck: bool = False

    def note(self, text):
        """The time is on the clock of Slack's message ids."""
        self.log.append(f"{time.time():.3f} {text}")


@dataclass
class Outcome:
    blows: Counter = field(default_factory=Counter)
    done: Counter = field(default_factory=Counter)  # by people
    calls: Counter = field(default_factory=Counter)  # to the provider
    cards: Counter = field(default_factory=Counter)  # that the bot shows in the end
    checkpoints: int = 0
    faults: list[str] = field(default_factory=list)

    def fault(self, thread, text):
        if thread:
            thread.is_faulty = True
            thread.note(f"FAULT: {text}")
        self.faults.append(f"thread {thread.number} {text}" if thread else text)
        print(self.faults[-1], flush=True)
