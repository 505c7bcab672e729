"""How tables and formatting that changes the meaning are written as text, the same for every format."""

from collections.abc import Iterable

_PLAIN = "0123456789+-−=()"
_RAISED = str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")


def row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"


def raised(text: str) -> str:
    if text.strip() in ("st", "nd", "rd", "th", "®", "™"):
        return text
    return f"^({text})" if text.strip(_PLAIN + " ") else text.translate(_RAISED)


def lowered(text: str) -> str:
    return f"_({text})" if text.strip(_PLAIN + " ") else text.translate(_LOWERED)


def struck(text: str) -> str:
    return f"~~{text}~~" if text.strip() else text


def link(text: str, address: str) -> str:
    is_outside = address.lower().startswith(("http:", "https:", "mailto:"))
    says_more = text.strip() not in ("", address, address.removeprefix("mailto:"))
    if not (is_outside and says_more):
        return text
    return text.replace(text.strip(), f"[{' '.join(text.split())}]({address})")


def image(description: str = "") -> str:
    return f"[Image: {' '.join(description.split())}]" if description.strip() else "[Image]"
