"""Cutting a transcript that is too long for one call, so that every slice says whose words it holds."""

from collections import deque
from dataclasses import replace

from bot.context.counting import start_of
from bot.ports.llm import Counter
from bot.wording.transcript import Passage

_AROUND = 12  # tokens for a passage's tags, and the blank line after it
_LEAST = 16  # so that even a very long heading leaves a slice some text


def take_slice(counter: Counter, waiting: deque[Passage], tokens: int) -> str:
    """Take about so many tokens off the queue. The rest of a passage that is cut keeps its heading."""
    taken: list[str] = []
    while waiting:
        passage = waiting[0]
        room = tokens - counter.count(passage.heading) - _AROUND
        if taken and room < _LEAST:
            break
        part = start_of(counter, passage.text, max(room, _LEAST))
        taken.append(str(replace(passage, text=part)))
        if rest := passage.text[len(part) :]:
            waiting[0] = replace(passage, text=rest)
            break
        waiting.popleft()
        tokens -= counter.count(taken[-1]) + 1
    return "\n\n".join(taken)
