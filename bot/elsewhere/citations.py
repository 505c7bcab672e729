"""Turning the marks by which a model cites copies, such as [m12], into links to their originals.

A mark costs a tenth of an address, and a model does not miscopy it.
"""

import re

from bot.domain.conversation import Kind
from bot.jobs.store import JobStore
from bot.wording import elsewhere as words

_CODE_OR_MARKS = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`|\[(m\d{1,9}(?:[,，] ?m\d{1,9})*)\](?!\()", re.DOTALL)
_MOST_LINKS = 500


async def with_links(store: JobStore, answer: str) -> str:
    cited = [seq for match in _CODE_OR_MARKS.finditer(answer) for seq in _seqs(match)][:_MOST_LINKS]
    if not cited:
        return answer
    async with store.reading() as db:
        entries = await db.entries.at(store.conversation.id, cited)
    links = {entry.seq: entry.source for entry in entries if entry.kind is Kind.COPY and entry.source}

    def linked(match: re.Match[str]) -> str:
        if not links.keys() & (seqs := _seqs(match)):
            return match[0]
        return " ".join(f"[{words.SOURCE()}]({links[seq]})" if seq in links else f"[m{seq}]" for seq in seqs)

    return _CODE_OR_MARKS.sub(linked, answer)


def _seqs(match: re.Match[str]) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", match[1] or "")]
