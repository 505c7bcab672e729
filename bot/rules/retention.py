"""Which conversations a cleanup deletes."""

from dataclasses import dataclass

from bot.domain.errors import Refusal
from bot.rules.rulebook import Rulebook
from bot.wording import rules as words


@dataclass(frozen=True)
class Cutoffs:
    """Conversations last active before their time are idle. A time of 0 keeps everything."""

    general: float
    by_channel: dict[str, float]

    @property
    def keep_everything(self) -> bool:
        return not (self.general or any(self.by_channel.values()))


async def cutoffs_at(now: float, idle_days: float, rulebook: Rulebook) -> Cutoffs:
    """`idle_days` is for the channels that have none of their own. Raises Refusal if those are in doubt."""

    def cutoff(days: float) -> float:
        return now - days * 86_400 if days else 0

    try:
        own = await rulebook.idle_days()
    except Refusal as doubt:
        raise Refusal(words.NO_CLEANUP_IN_DOUBT(reason=doubt)) from None
    return Cutoffs(cutoff(idle_days), {channel: cutoff(days) for channel, days in own.items()})
