"""Which channel an id or an address in the config stands for. No I/O."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field


def is_address(name: str) -> bool:
    return name.startswith("#")


def may_have_address(channel: str) -> bool:
    """Only Matrix rooms have addresses."""
    return channel.startswith("!")


@dataclass(frozen=True)
class Directory:
    """What the platform has told so far. It is stored, and nothing leaves it."""

    # Each channel that an address has led to. The present one is last.
    addresses: dict[str, list[str]] = field(default_factory=dict)
    predecessors: dict[str, str] = field(default_factory=dict)  # by the channel that took over

    def plus(self, addresses: Mapping[str, str], predecessors: Mapping[str, str]) -> "Directory":
        moved = {
            address: [*(each for each in self.addresses.get(address, ()) if each != channel), channel]
            for address, channel in addresses.items()
        }
        return Directory(self.addresses | moved, self.predecessors | dict(predecessors))

    @property
    def channels(self) -> set[str]:
        led_to = (channel for channels in self.addresses.values() for channel in channels)
        return {*led_to, *self.predecessors, *self.predecessors.values()}

    def names_of(self, channel: str) -> Iterator[set[str]]:
        """The ids and addresses that stand for a channel, in groups from the closest to the most distant."""
        for each in self._lineage(channel):
            yield {each} | {address for address, led_to in self.addresses.items() if led_to[-1] == each}
            yield {address for address, led_to in self.addresses.items() if each in led_to[:-1]}

    def _lineage(self, channel: str) -> list[str]:
        """The channel, those before it, and then those after it: an old room's text keeps its rules too."""
        line = [channel]
        for steps in (self.predecessors, {old: new for new, old in self.predecessors.items()}):
            step = steps.get(channel)
            while step and step not in line:
                line.append(step)
                step = steps.get(step)
        return line
