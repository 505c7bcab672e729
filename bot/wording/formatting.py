"""Numbers, as people read them."""

from bot.domain.usage import Totals
from bot.wording import usage as words

_BAR_CELLS = 20


def short(tokens: int) -> str:
    if tokens < 1000:
        return str(tokens)
    return f"{tokens / 1e3:.1f}k" if tokens < 999_950 else f"{tokens / 1e6:.1f}M"


def money(amount: float, currency: str) -> str:
    digits = 4 if 0 < amount < 0.1 else 2
    return f"{currency}{' ' if currency.isalpha() else ''}{amount:,.{digits}f}"


def bar(share: float) -> str:
    filled = min(_BAR_CELLS, round(share * _BAR_CELLS))
    return "▰" * filled + "▱" * (_BAR_CELLS - filled)


def traffic(totals: Totals) -> list[str]:
    about = "~" if totals.estimated_calls else ""
    parts = [f"↑{about}{short(totals.input)} ↓{about}{short(totals.output)}"]
    if totals.cache_reports and totals.input > totals.embedded:
        parts.append(words.CACHED(share=totals.cached / (totals.input - totals.embedded)))
    return parts


def cost(totals: Totals, currency: str) -> str:
    return f"{'~' if totals.estimated_calls else ''}{money(totals.cost, currency)}"


def bill(totals: Totals, currency: str) -> str:
    paid = [cost(totals, currency)] if totals.cost else []
    return " · ".join((words.CALLS(count=totals.calls), *traffic(totals), *paid))
