"""The usage line under an answer."""

from bot.context.context import Context
from bot.domain.usage import Totals
from bot.wording.formatting import traffic


def footer(context: Context, totals: Totals) -> str:
    speed = f"{totals.output / totals.seconds:.0f} tok/s" if totals.seconds else None
    parts = (context.model.title, context.effort, *traffic(totals), speed, f"ctx {context.fullness:.1%}")
    return " · ".join(filter(None, parts))
