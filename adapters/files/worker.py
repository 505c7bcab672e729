"""The process that reads one attachment. A file's content decides what it is, since names and types lie."""

import json
import math
import os
import resource
import signal
import sys
from contextlib import suppress

from adapters.files.plain import decode_text
from adapters.files.protocol import ReadRequest, ReadResult, as_line
from bot.domain.errors import Refusal
from bot.wording import Sentence, language
from bot.wording import files as wording

MEMORY_BYTES = 768 * 2**20
ZIP = b"PK\x03\x04"
OFFICE_CONTAINER = b"\xd0\xcf\x11\xe0"  # holds old documents, and new ones that have a password
NEVER_TEXT = {".pdf", ".docx", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".avif"}


def read(request: ReadRequest, data: bytes) -> tuple[ReadResult, bytes]:
    # Each parser is imported only for its own kind of file: together they would triple the start-up.
    if data.startswith(b"%PDF-") or (request.suffix == ".pdf" and b"%PDF-" in data[:1024]):
        from adapters.files.documents import pdf_text

        return _text(request, pdf_text(request, data))
    if data.startswith(ZIP):
        from adapters.files.documents import word_text

        return _text(request, word_text(request, data))
    if request.suffix not in NEVER_TEXT:
        with suppress(UnicodeError):
            return _text(request, decode_text(data))

    from adapters.files.images import picture

    if found := picture(request, data):
        return found
    raise request.refusal(_why_unreadable(request, data))


def _text(request: ReadRequest, text: str) -> tuple[ReadResult, bytes]:
    if len(text) > request.characters:
        raise request.refusal(wording.TOO_LONG, limit=request.characters)
    if not text.strip():
        raise request.refusal(wording.EMPTY)
    return ReadResult("text"), text.encode()


def _why_unreadable(request: ReadRequest, data: bytes) -> Sentence:
    if data.startswith(OFFICE_CONTAINER):
        if "EncryptedPackage".encode("utf-16-le") in data:
            return wording.LOCKED
        if "WordDocument".encode("utf-16-le") in data:
            return wording.OLD_WORD
    if request.suffix in NEVER_TEXT:
        return wording.DAMAGED
    if request.suffix in (".heic", ".heif") or request.media_type.startswith("image/"):
        return wording.UNKNOWN_IMAGE
    return wording.BINARY if b"\0" in data else wording.NOT_UNICODE


def main() -> None:
    request = ReadRequest(**json.loads(sys.stdin.buffer.readline()))
    language.set(request.language)
    os.nice(10)
    signal.alarm(math.ceil(request.seconds) + 5)  # ends us even if the bot was killed meanwhile
    with suppress(ValueError, OSError):  # macOS has no such limit, and a host may have set a lower one
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    try:
        result, body = read(request, sys.stdin.buffer.read())
    except Refusal as refusal:
        result, body = ReadResult("refusal"), str(refusal).encode()
    except MemoryError:
        result, body = ReadResult("refusal"), wording.TOO_COMPLEX(name=request.name).encode()
    except ImportError:
        raise  # our fault, not the file's
    except Exception:  # parsers meet a broken file with errors of any type
        result, body = ReadResult("refusal"), wording.DAMAGED(name=request.name).encode()
    sys.stdout.buffer.writelines([as_line(result), body])


if __name__ == "__main__":
    main()
