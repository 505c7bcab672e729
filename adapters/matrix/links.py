"""matrix.to addresses of messages: made, and found in what people write."""

import re
from urllib.parse import quote, unquote

from bot.ports.channels import Link

_ADDRESS = re.compile(
    r"https://matrix\.to/#/((?:[!#]|%2[13])[^\s/?<>()]{1,255})/((?:\$|%24)[\w%+=:.-]{0,254}[\w=+-])"
    r"(?:\?[\w%=&.:-]*\w)?",
    re.IGNORECASE | re.ASCII,
)


def permalink(room_id: str, event_id: str, server: str) -> str:
    room, event = quote(room_id, safe="!:"), quote(event_id, safe="$:")
    return f"https://matrix.to/#/{room}/{event}?via={quote(server)}"


def permalinks_in(text: str) -> list[Link]:
    """Each names its room by id or by address."""
    return [Link(found[0], unquote(found[1]), unquote(found[2])) for found in _ADDRESS.finditer(text)]
