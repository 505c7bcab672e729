"""The process that reads one attachment. A file's content decides what it is, since names and types lie."""

import json
import math
import os
import resource
import signal
import sys
from contextlib import suppress

from adapters.files.job import Job, Outcome, as_line
from adapters.files.plain import decode_text
from bot.domain.errors import Refusal
from bot.wording import Sentence, language
from bot.wording import files as wording

MEMORY_BYTES = 768 * 2**20
ZIP = b"PK\x03\x04"
OFFICE_CONTAINER = b"\xd0\xcf\x11\xe0"  # holds old documents, and new ones that have a password
NEVER_TEXT = {".pdf", ".docx", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".avif"}


def read(job: Job, data: bytes) -> tuple[Outcome, bytes]:
    # Each parser is imported only for its own kind of file: together they would triple the start-up.
    if data.startswith(b"%PDF-") or (job.suffix == ".pdf" and b"%PDF-" in data[:1024]):
        from adapters.files.documents import pdf_text

        return _text(job, pdf_text(job, data))
    if data.startswith(ZIP):
        from adapters.files.documents import word_text

        return _text(job, word_text(job, data))
    if job.suffix not in NEVER_TEXT:
        with suppress(UnicodeError):
            return _text(job, decode_text(data))

    from adapters.files.images import picture

    if found := picture(job, data):
        return found
    raise job.refusal(_why_unreadable(job, data))


def _text(job: Job, text: str) -> tuple[Outcome, bytes]:
    if len(text) > job.characters:
        raise job.refusal(wording.TOO_LONG, limit=job.characters)
    if not text.strip():
        raise job.refusal(wording.EMPTY)
    return Outcome("text"), text.encode()


def _why_unreadable(job: Job, data: bytes) -> Sentence:
    if data.startswith(OFFICE_CONTAINER):
        if "EncryptedPackage".encode("utf-16-le") in data:
            return wording.LOCKED
        if "WordDocument".encode("utf-16-le") in data:
            return wording.OLD_WORD
    if job.suffix in NEVER_TEXT:
        return wording.DAMAGED
    if job.suffix in (".heic", ".heif") or job.media_type.startswith("image/"):
        return wording.UNKNOWN_IMAGE
    return wording.BINARY if b"\0" in data else wording.NOT_UNICODE


def main() -> None:
    job = Job(**json.loads(sys.stdin.buffer.readline()))
    language.set(job.language)
    os.nice(10)
    signal.alarm(math.ceil(job.seconds) + 5)  # ends us even if the bot was killed meanwhile
    with suppress(ValueError, OSError):  # macOS has no such limit, and a host may have set a lower one
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    try:
        outcome, body = read(job, sys.stdin.buffer.read())
    except Refusal as refusal:
        outcome, body = Outcome("refusal"), str(refusal).encode()
    except MemoryError:
        outcome, body = Outcome("refusal"), wording.TOO_COMPLEX(name=job.name).encode()
    except ImportError:
        raise  # our fault, not the file's
    except Exception:  # parsers meet a broken file with errors of any type
        outcome, body = Outcome("refusal"), wording.DAMAGED(name=job.name).encode()
    sys.stdout.buffer.writelines([as_line(outcome), body])


if __name__ == "__main__":
    main()
