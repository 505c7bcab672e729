"""Which parser reads a file. Its content decides where it can, since names and types lie.

Each parser is imported only for its own kind of file: together they would take a second to load.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from adapters.files.plain import decode_with_note, tidy
from adapters.files.source import Source
from bot.domain.errors import Refusal
from bot.wording import Sentence
from bot.wording import files as wording

ZIP = (b"PK\x03\x04", b"PK\x05\x06")
COMPRESSED = re.compile(rb"\x1f\x8b\x08|BZh\d1AY&SY|\xfd7zXZ\0")
OTHER_ARCHIVES = (b"7z\xbc\xaf", b"Rar!\x1a", b"\x28\xb5\x2f\xfd")
OFFICE_CONTAINER = b"\xd0\xcf\x11\xe0"  # holds old documents, and new ones that have a password
IMAGES = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".avif", ".heic", ".heif"}
NEVER_TEXT = {".pdf", ".docx", *IMAGES}
PACKED = {".xlsx", ".ods", ".pptx", ".zip", ".gz"}
AUDIO = {".aac", ".aiff", ".amr", ".caf", ".flac", ".m4a", ".mp3", ".oga", ".ogg", ".opus", ".wav", ".wma"}
SOUND = re.compile(rb"(?s)OggS|ID3|#!AMR|fLaC|caff|RIFF.{4}WAVE|.{4}ftypM4A")
VIDEO = {".avi", ".m4v", ".mkv", ".mov", ".mp4", ".webm", ".wmv"}
# These are named by a title, whose end is no suffix. The second is a canvas in Slack.
TITLED = {"message/rfc822": ".eml", "application/vnd.slack-docs": ".html"}


class NotText(Refusal):
    """The file is no document that we know. It may yet be an image."""


def text_of(source: Source) -> str:
    """Raises Refusal, naming the cause."""
    with causes_named(source):
        text = _parsed(source)
        source.check_length(len(text))
        if not text.strip():
            raise source.refusal(wording.EMPTY)
        return tidy(text)


@contextmanager
def causes_named(source: Source) -> Iterator[None]:
    try:
        yield
    except (Refusal, ImportError, KeyboardInterrupt, SystemExit):  # not the file's fault, or named already
        raise
    except (MemoryError, RecursionError):
        raise source.refusal(wording.TOO_COMPLEX) from None
    except BaseException as error:  # parsers meet a broken file with any error, and in Rust with a panic
        raise source.refusal(wording.DAMAGED) from error


def _parsed(source: Source) -> str:
    data = source.data
    if data.startswith(b"%PDF-") or (source.suffix == ".pdf" and b"%PDF-" in data[:1024]):
        from adapters.files.pdf import pdf_text

        return pdf_text(source)
    if data.startswith(ZIP):
        return _zipped(source)
    if data.startswith(OFFICE_CONTAINER):
        return _old_office(source)
    if COMPRESSED.match(data):
        from adapters.files.archives import decompressed

        return text_of(decompressed(source))
    if data[257:265] in (b"ustar\x0000", b"ustar  \0"):
        from adapters.files.archives import tar_text

        return tar_text(source, text_of)
    if source.suffix not in NEVER_TEXT:
        try:
            return _written(source)
        except UnicodeError:
            pass
    raise NotText(_why_unreadable(source)(name=source.name))


def _zipped(source: Source) -> str:
    from adapters.files.archives import open_zip, zip_text

    archive = open_zip(source)
    names = set(archive.namelist())
    if "[Content_Types].xml" in names or {"mimetype", "content.xml"} <= names or "_rels/.rels" in names:
        folders = {name.partition("/")[0] for name in names}
        if "word" in folders:
            from adapters.files.word import word_text

            return word_text(source, archive, text_of)
        if "ppt" in folders:
            from adapters.files.slides import slides_text

            return slides_text(source, archive)
        if "xl" in folders or ("mimetype" in names and b"spreadsheet" in archive.open("mimetype").read(100)):
            from adapters.files.sheets import zipped_sheets_text

            return zipped_sheets_text(source, archive)
        raise source.refusal(wording.UNKNOWN_TYPE)
    if source.suffix in (".pages", ".numbers", ".key", ".epub"):
        raise source.refusal(wording.UNKNOWN_TYPE)
    if source.suffix in (".docx", ".xlsx", ".pptx"):
        raise source.refusal(wording.DAMAGED)
    return zip_text(source, archive, text_of)


def _old_office(source: Source) -> str:
    def has(stream: str) -> bool:
        return stream.encode("utf-16-le") in source.data

    if has("EncryptedPackage"):
        raise source.refusal(wording.LOCKED)
    if has("__substg1.0_"):
        raise source.refusal(wording.OUTLOOK)
    if source.suffix != ".xls":  # each of the three can be embedded in the others
        if has("PowerPoint Document") and source.suffix != ".doc":
            raise source.refusal(wording.OLD_FORMAT, program="PowerPoint", suffix=".pptx")
        if has("WordDocument"):
            raise source.refusal(wording.OLD_FORMAT, program="Word", suffix=".docx")
    if has("Workbook\0") or has("Book\0") or source.suffix == ".xls":
        from adapters.files.sheets import sheets_text

        return sheets_text(source)
    raise source.refusal(wording.DAMAGED if source.suffix in NEVER_TEXT | PACKED else wording.UNKNOWN_TYPE)


def _written(source: Source) -> str:
    """Text has no signature, so here the name decides: a template or a log may well begin like a page."""
    kind = TITLED.get(source.media_type) or source.suffix or source.media_type
    if kind in (".eml", ".mht", ".mhtml"):
        from adapters.files.mail import mail_text

        if text := mail_text(source, text_of):
            return text
    head = source.data[:1024].replace(b"\0", b"")  # which also reads the tags in UTF-16
    exported = kind in (".xls", ".doc") and re.search(rb"(?i)<(html|table)\b", head)
    if exported or kind in (".html", ".htm", ".xhtml", "text/html"):
        from adapters.files.web import page_text

        return page_text(source)
    text, note = decode_with_note(source)
    if kind in (".ipynb", "application/x-ipynb+json"):
        from adapters.files.notebooks import notebook_text

        text = notebook_text(source, text)
    return f"{text}\n{note}" if note else text


def _why_unreadable(source: Source) -> Sentence:
    family = source.media_type.partition("/")[0]
    if source.depth and (source.suffix in IMAGES or family == "image"):
        return wording.IMAGE_INSIDE
    if source.data.startswith(OTHER_ARCHIVES):
        return wording.UNKNOWN_PACKING
    if source.suffix in NEVER_TEXT | PACKED:
        return wording.DAMAGED
    if family == "image":
        return wording.UNKNOWN_IMAGE
    if source.suffix in AUDIO or family == "audio" or SOUND.match(source.data):
        return wording.AUDIO
    if b"\0" not in source.data:  # before video, since TypeScript is given the type video/mp2t
        return wording.NOT_UNICODE
    return wording.VIDEO if source.suffix in VIDEO or family == "video" else wording.BINARY
