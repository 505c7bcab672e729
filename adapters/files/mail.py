"""The text of an email, with that of its attachments."""

from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes, policy
from email.message import EmailMessage
from typing import cast

from adapters.files import markup
from adapters.files.archives import inner_text
from adapters.files.plain import decode_text, decode_with_note
from adapters.files.source import Read, Source
from bot.wording import files as wording

HEADERS = ("From", "To", "Cc", "Bcc", "Date", "Subject")


def mail_text(source: Source, read: Read) -> str:
    """Empty if the file has no headers, and so is no email."""
    data = source.data.removeprefix(BOM_UTF8)  # each part may still be in an encoding of its own
    if data.startswith((BOM_UTF16_BE, BOM_UTF16_LE)):
        data = decode_text(data).encode()
    message = message_from_bytes(data.lstrip(), policy=policy.default)
    is_mail = any(name in message for name in (*HEADERS, "Content-Type"))
    return source.joined(_message(source, message, read)) if is_mail else ""


def _message(source: Source, message: EmailMessage, read: Read) -> Iterator[str]:
    yield "\n".join(f"{name}: {value}" for name in HEADERS for value in message.get_all(name, []))
    yield from _part(source, message, read)


def _part(source: Source, part: EmailMessage, read: Read) -> Iterator[str]:
    kind = part.get_content_type()
    if (
        kind in ("multipart/encrypted", "application/pkcs7-mime")
        and part.get_param("smime-type") != "signed-data"
    ):
        yield source.note(wording.ENCRYPTED_MAIL(name=source.name))
    elif part.is_multipart():
        yield from _children(source, part, read)
    elif kind.endswith("-signature"):
        return
    else:
        data = cast(bytes, part.get_payload(decode=True))
        if kind.startswith("image/") and not part.is_attachment():
            yield markup.image(part.get_filename(""))
        elif part.get_filename() or not kind.startswith(("text/", "multipart/")):
            source.count_unpacked(0, files=1)
            yield inner_text(_attachment(source, part, data), read)
        else:
            yield from _body(source.with_data(data), part)


def _children(source: Source, part: EmailMessage, read: Read) -> Iterator[str]:
    children = cast(list[EmailMessage], part.get_payload())
    if part.get_content_type() == "multipart/alternative":
        # The last is the one that mail programs show, but an invitation's calendar comes after it.
        shown = [child for child in children if child.get_content_type() != "text/calendar"]
        texts = (source.joined(_part(source, child, read)) for child in reversed(shown))
        yield next(filter(None, texts), "")
        children = [child for child in children if child not in shown]
    for child in children:
        if part.get_content_type() == "message/rfc822":
            yield "[Attached message]"
            yield from _message(source, child, read)
        elif part.get_content_maintype() == "message":  # a bounce's report is all headers
            yield "\n".join(f"{name}: {value}" for name, value in child.items())
        elif child.get_content_type() != "text/css":
            yield from _part(source, child, read)


def _attachment(source: Source, part: EmailMessage, data: bytes) -> Source:
    file = source.inner(part.get_filename("attachment"), data, part.get_content_type())
    if part.get_content_maintype() == "text" and (charset := part.get_content_charset()):
        with suppress(UnicodeError, LookupError):  # then it is read like any file
            return file.with_data(data.decode(charset).encode())
    return file


def _body(source: Source, part: EmailMessage) -> Iterator[str]:
    charset = part.get_content_charset()
    text, note = decode_with_note(source, None if charset == "us-ascii" else charset)
    if part.get_content_subtype() == "html":
        from adapters.files.web import html_text

        text = html_text(text)
    yield from (text.strip(), note)
