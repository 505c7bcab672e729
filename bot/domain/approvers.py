"""Who may agree to a tool call, where the config names them."""

from dataclasses import dataclass

from bot.domain.patterns import matches


@dataclass(frozen=True)
class Approvers:
    lists: tuple[tuple[str, ...], ...]  # of ids and patterns. An approver is in every one.
    asker: str  # who is never one

    def include(self, person_id: str) -> bool:
        return person_id != self.asker and all(matches(person_id, each) for each in self.lists)

    @property
    def named(self) -> list[str]:
        """The lists' own entries that could approve."""
        return list(dict.fromkeys(entry for each in self.lists for entry in each if self.include(entry)))
