"""The text of PDF and Word files."""

from io import BytesIO
from zipfile import ZipFile

from adapters.files.plain import tidy
from adapters.files.protocol import ReadRequest
from bot.wording import files as wording

UNPACKED_BYTES = 100_000_000


def pdf_text(request: ReadRequest, data: bytes) -> str:
    from pypdf import PdfReader
    from pypdf.errors import FileNotDecryptedError, LimitReachedError

    pages: list[str] = []
    characters = 0
    try:
        for page in PdfReader(BytesIO(data)).pages:
            pages.append(tidy(page.extract_text()).strip())
            characters += len(pages[-1])
            if characters > request.characters:
                raise request.refusal(wording.TOO_LONG, limit=request.characters)
    except FileNotDecryptedError:
        raise request.refusal(wording.LOCKED) from None
    except LimitReachedError:
        raise request.refusal(wording.TOO_COMPLEX) from None
    if not characters:
        raise request.refusal(wording.SCANNED)
    # The model should know of a scanned page among typed ones.
    return "\n\n".join(text or f"[Page {number} has no text]" for number, text in enumerate(pages, 1))


def word_text(request: ReadRequest, data: bytes) -> str:
    with ZipFile(BytesIO(data)) as archive:
        parts = archive.infolist()
    if not any(part.filename.startswith("word/") for part in parts):
        raise request.refusal(wording.UNKNOWN_TYPE)
    if sum(part.file_size for part in parts) > UNPACKED_BYTES:
        raise request.refusal(wording.UNPACKS_TOO_LARGE, limit=UNPACKED_BYTES)

    from docx2python import docx2python

    # All comes as tables, headers and footnotes too: running text is a table with one cell.
    with docx2python(BytesIO(data)) as content:
        tables = ["\n".join(map(_row, table)).strip("\n") for table in content.document]
    return tidy("\n\n".join(table for table in tables if table.strip()))


def _row(cells: list[list[str]]) -> str:
    if len(cells) == 1:
        return "\n".join(cells[0])
    return "| " + " | ".join(" ".join(" ".join(cell).split()) for cell in cells) + " |"
