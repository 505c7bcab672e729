"""The usage line under an answer."""

from collections.abc import Sequence

from bot.context.context import Context
from bot.domain.usage import Group, Totals
from bot.wording.formatting import cost, traffic


def footer(context: Context, models: Sequence[Group], currency: str, *, is_nearly_full: bool) -> str:
    """The tokens are those of the models that talk. The money is for embeddings too."""
    totals = Totals.sum(group.totals for group in models if not group.totals.embedded)
    speed = f"{totals.output / totals.seconds:.0f} tok/s" if totals.seconds else None
    fullness = f"ctx {context.fullness:.1%}{' ⚠️' if is_nearly_full else ''}"
    paid = Totals.sum(group.totals for group in models if group.totals.cost)
    money = cost(paid, currency) if paid.cost or context.model.prices else None
    return " · ".join(
        filter(None, (context.model.title, context.effort, *traffic(totals), speed, fullness, money))
    )
