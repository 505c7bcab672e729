"""Checking a summary's exact strings against what it was made from."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from bot.compaction.pasted import without_pasted
from bot.compaction.superseded import Statement, superseded
from bot.domain.conversation import Checkpoint, Entry, Kind
from bot.ports.llm import Counter
from bot.wording import prompts

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember)?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_CANDIDATE = re.compile(
    rf"""(?P<phrase>
          \b(?:{_DAY}[ ]{_MONTH}|{_MONTH}[ ]{_DAY})\b(?:,?[ ]\d{{4}}\b)?
        | (?:\d{{4}}年)?\d{{1,2}}月\d{{1,2}}[日号]
        | [$€£¥]\d(?:[\d,.]{{0,20}}\d)?[kKmM]?
        | \b\d[\d,.]{{0,20}}[ ]?(?:%|[万亿]?元|(?:USD|EUR|GBP|CNY|JPY)\b)
    ) | [\w/~.\#][\w./:@\#%&=?+~,\\-]*""",
    re.VERBOSE | re.ASCII,
)
_ADDRESS_OR_PATH = re.compile(r"://|\w@\w+\.\w|^[~.]{0,2}/\w.*[/.]\w|\w[/\\][\w-]+\.[a-z]{1,5}$")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)")
_LINE = re.compile(r"^(.+?) \((\d+)×, after “(.*)”\)$", re.MULTILINE)
_LENGTHS = range(4, 300)
_LEAD_CHARACTERS = 32
_SPOKEN = (Kind.USER, Kind.COPY, Kind.QUOTE)
# With more exact strings than this, a message, or a file or a tool's output, is data and not talk.
_MOST_SAID, _MOST_PRINTED = 30, 5


@dataclass
class _Exact:
    lead: str  # the words before it, which say what it is
    count: int
    standing: float  # for being recent, and for coming from a person

    @property
    def rank(self) -> float:
        return self.standing + math.log2(self.count) / 2


def exact_strings(text: str) -> Iterator[tuple[int, str]]:
    """URLs, paths, ids, versions, amounts and dates, with where each starts."""
    for match in _CANDIDATE.finditer(text):
        found = match[0].rstrip(".,:?-\\")
        if match["phrase"] or (len(found) in _LENGTHS and _is_exact(found)):
            yield match.start(), found


def _is_exact(word: str) -> bool:
    if word.isalpha():
        return False
    return (any(map(str.isdigit, word)) and not _ORDINAL.fullmatch(word)) or bool(
        _ADDRESS_OR_PATH.search(word)
    )


def mark_invented(summary: str, sources: str) -> str:
    """Mark the exact strings that no original holds.

    A string that an earlier summary invented stays invented.
    """
    *marked, rest = sources.split(prompts.UNVERIFIED)
    known = " ".join([*map(_without_last_exact, marked), rest]).casefold()
    summary, parts, done = summary.replace(prompts.UNVERIFIED, ""), [], 0
    for start, found in exact_strings(summary):
        if not _holds(known, found):
            parts += [summary[done : start + len(found)], prompts.UNVERIFIED]
            done = start + len(found)
    return "".join(parts) + summary[done:]


def _without_last_exact(text: str) -> str:
    last = [found for _, found in exact_strings(text[-_LENGTHS.stop :])][-1:]
    return text.removesuffix("".join(last))


def _holds(folded_text: str, found: str) -> bool:
    """INC-48 is not in a text that has only INC-4821."""
    wanted = found.casefold()
    return wanted in folded_text and bool(re.search(rf"(?<!\d){re.escape(wanted)}(?!\d)", folded_text))


def appendix(
    summary: str, previous: Checkpoint | None, entries: Sequence[Entry], tokens: int, counter: Counter
) -> str:
    """The exact strings that the summary dropped and that still stand, best first, within the tokens."""
    folded, lines = summary.casefold(), []
    for found, exact in sorted(_gather(previous, entries, summary).items(), key=lambda item: -item[1].rank):
        if not _holds(folded, found):
            line = f"{found} ({exact.count}×, after “{exact.lead}”)"
            if (tokens := tokens - counter.count(line) - 1) < 0:
                break
            lines.append(line)
    return "\n".join(lines)


def _gather(previous: Checkpoint | None, entries: Sequence[Entry], summary: str) -> dict[str, _Exact]:
    gathered: dict[str, _Exact] = {}
    statements: list[Statement] = []

    def note(text: str, standing: float, speaker: str = "") -> None:
        statements.append(statement := Statement(text, [], speaker))
        for start, found in exact_strings(text):
            if not text.startswith(prompts.UNVERIFIED, start + len(found)):
                statement.strings.append(found)
                exact = gathered.setdefault(found, _Exact(_lead(text, start), 0, standing))
                exact.count += 1
                exact.standing = max(exact.standing, standing)

    if previous:
        for place, (found, count, lead) in enumerate(_LINE.findall(previous.appendix)):
            gathered[found] = _Exact(lead, int(count), 0.9 - place / 100)
            statements.insert(0, Statement(f"{lead} {found}", [found]))
        note(previous.summary, 1)
    for place, entry in enumerate(entries):
        speaker = (entry.speaker_id or entry.speaker or "?") if entry.kind in _SPOKEN else ""
        note(_talk(entry), (entry.kind is Kind.USER) + place / len(entries), speaker)
    stale = superseded(statements, summary)
    return {found: exact for found, exact in gathered.items() if found not in stale}


def _talk(entry: Entry) -> str:
    """An entry's text, without what a program printed."""
    text = without_pasted(entry.shown)
    is_message = entry.kind in (*_SPOKEN, Kind.ASSISTANT)
    if not _has_more_strings(text, _MOST_SAID if is_message else _MOST_PRINTED):
        return text
    first, *rest = text.strip().splitlines()  # people say what they paste before it or after it
    ends = [first, *rest[-1:]] if is_message else []
    return "\n".join(line for line in ends if not _has_more_strings(line, _MOST_PRINTED))


def _has_more_strings(text: str, most: int) -> bool:
    return any(islice(exact_strings(text), most, None))


def _lead(text: str, start: int) -> str:
    words = text[max(0, start - _LEAD_CHARACTERS) : start].split()
    return " ".join(words[1:] if start > _LEAD_CHARACTERS and len(words) > 1 else words)
