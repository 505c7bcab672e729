"""Text from another channel keeps that channel's `models`. This knows which entries hold any."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from bot.domain.events import channel_in, derived_key

# For a channel, the only models that may get its text. None if all that are used here may.
Readers = Callable[[str], frozenset[str] | None]


@dataclass
class Restrictions:
    """One job's record for its conversation. It grows as entries are loaded and stored."""

    readers_of: Readers | None = None  # None where no channel has `models`
    answering: frozenset[str] = frozenset()  # the titles of the models that answer here
    _origins: dict[int, dict[str, frozenset[str]]] = field(default_factory=dict)  # by seq, then by key

    @property
    def may_apply(self) -> bool:
        return self.readers_of is not None

    def note(self, seqs_by_key: Iterable[tuple[str, int]]) -> None:
        if self.readers_of is None:
            return
        for key, seq in seqs_by_key:
            if (readers := self.readers_of(channel_in(key))) is not None:
                self._origins.setdefault(seq, {})[key] = readers

    def withheld_from(self, model: str | None) -> frozenset[int]:
        """The seqs that this model may not get. For None, those that any answering model may not."""
        models = self.answering if model is None else {model}
        return frozenset(
            seq
            for seq, origins in self._origins.items()
            if not all(models <= readers for readers in origins.values())
        )

    def allow(self, model: str | None, keys: Iterable[str]) -> bool:
        """Whether this model may get a text with these origins. For None, whether any model may."""
        found = map(self.readers_of, map(channel_in, keys)) if self.readers_of else ()
        return all(readers is None or model in readers for readers in found)

    def inherited(self, model: str, floor: int) -> tuple[str, ...]:
        """The origins for what this model writes next, which may repeat all that it can read or recall."""
        withheld = self.withheld_from(model)
        readable = (seq for seq in self._origins if seq > floor and seq not in withheld)
        return tuple(dict.fromkeys(map(derived_key, self.origins_of(readable))))

    def origins_of(self, seqs: Iterable[int]) -> list[str]:
        """What a text that quotes these entries must be traced to, so that it is restricted as they are."""
        return list(dict.fromkeys(key for seq in seqs for key in self._origins.get(seq, ())))
