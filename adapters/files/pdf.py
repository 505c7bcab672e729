"""The text of a PDF, with its form's answers and its comments."""

import re
import textwrap
import time
from io import BytesIO
from itertools import combinations

from pypdf import PageObject, PdfReader
from pypdf.errors import FileNotDecryptedError, LimitReachedError

from adapters.files.pdf_forms import annotations, xfa_answers
from adapters.files.plain import tidy
from adapters.files.source import Source
from bot.wording import files as wording

_GAP = re.compile(r" {3,}")
_LETTER = re.compile(r"\s*+\S")
_COLUMNS = 20
_PROSE = 30  # characters, in a line of a column of running text
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def pdf_text(source: Source) -> str:
    try:
        return _text(source, PdfReader(BytesIO(source.data)))
    except FileNotDecryptedError:
        raise source.refusal(wording.LOCKED) from None
    except LimitReachedError:
        raise source.refusal(wording.TOO_COMPLEX) from None


def _text(source: Source, reader: PdfReader) -> str:
    deadline = time.monotonic() + source.request.seconds / 2
    texts, characters = [], 0
    for page in reader.pages:
        texts.append(tidy(page.extract_text()).strip())
        characters += len(texts[-1])
        source.check_length(characters)
    remarks = [list(dict.fromkeys(annotations(page))) for page in reader.pages]
    if remarks:
        remarks[-1] += xfa_answers(reader)
    if not characters and not any(remarks):
        raise source.refusal(wording.SCANNED)

    pages, note = [], ""
    for number, (page, text, added) in enumerate(zip(reader.pages, texts, remarks, strict=True), 1):
        if not text:
            text = f"[Page {number} has no text]"  # the model should know of a scan among typed pages
        elif time.monotonic() < deadline:
            text = _with_columns(text, _laid_out(page))
        elif not note:  # the second reading must not cost a long file its first
            note = source.note(wording.COLUMNS_NOT_KEPT(name=source.name, page=number))
        pages.append("\n".join([text, *added]).translate(_LIGATURES))
    return source.joined([*pages, note])


def _laid_out(page: PageObject) -> str:
    try:
        text = page.extract_text(
            extraction_mode="layout", layout_mode_strip_rotated=False, layout_mode_space_vertically=False
        )
    except Exception:  # this mode fails on pages that the plain one reads
        return ""
    return textwrap.dedent("\n".join(map(str.rstrip, tidy(text).split("\n")))).strip("\n")


def _with_columns(plain: str, laid_out: str) -> str:
    """The better of pypdf's two readings of a page.

    The plain one runs a table's columns together. The layout keeps them, but it mixes columns of running
    text, skips embedded drawings, and may join words.
    """
    lines = laid_out.split("\n")
    rows = [cells for line in lines if len(cells := _GAP.split(line.strip())) > 1]
    side_by_side = sum(sum(len(cell) >= _PROSE for cell in cells) > 1 for cells in rows)
    is_whole = len(_letters(laid_out)) >= len(_letters(plain)) and _words(laid_out) >= 0.9 * _words(plain)
    if rows and is_whole and side_by_side < max(4, len(lines) / 4):
        spaced = {_letters(line): line for line in plain.split("\n")}
        return "\n".join(_widest(line, spaced.get(_letters(line), line)) for line in lines)
    # Keep the plain order, and part the cells of each line that the layout shows to be a row.
    runs = (cells[i:j] for cells in rows for i, j in combinations(range(min(len(cells), _COLUMNS) + 1), 2))
    parted = {_letters("".join(run)): "   ".join(map(_letters, run)) for run in runs if len(run) > 1}
    return "\n".join(_widest(line, parted.get(_letters(line), line)) for line in plain.split("\n"))


def _widest(line: str, other: str) -> str:
    """Of two spacings of the same letters, the wider at each place."""
    if line == other:
        return line
    return "".join(
        max(pair, key=len) for pair in zip(_LETTER.findall(line), _LETTER.findall(other), strict=True)
    )


def _letters(text: str) -> str:
    return "".join(text.split())


def _words(text: str) -> int:
    return len(text.split())
