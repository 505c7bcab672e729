"""Text files, however an editor saved them."""

import webencodings

from bot.domain.text import storable


def decode_text(data: bytes) -> str:
    """UTF-8, or UTF-16 with a BOM. Raises UnicodeError: a guess at an older encoding can silently misread."""
    text, _ = webencodings.decode(data, "utf-8", errors="strict")
    if "\0" in text[:8192]:  # as git tells them apart; a log may have a stray one further on
        raise UnicodeError("binary data")
    return tidy(text)


def tidy(text: str) -> str:
    return storable(text).replace("\r\n", "\n").replace("\r", "\n")
