"""Who may read: the one rule for using a channel's text in an answer. Adapters supply the facts."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

ANYONE = "*"  # the group that everybody is in


@dataclass(frozen=True)
class Member:
    since: float = 0.0  # the time of the oldest message that they may read there
    groups: frozenset[str] = frozenset()  # such as a workspace's full members; a guest or outsider has none
    joined: bool = True  # False while they are only invited


@dataclass(frozen=True)
class Audience:
    """Who can read a channel. Whoever has left it is no member."""

    channel: str
    name: str = ""
    served: bool = True  # the bot is in it, and the config lets it work there
    members: Mapping[str, Member] = field(default_factory=dict)
    visible_to: frozenset[str] = frozenset()  # the groups that read it without joining
    open_to: frozenset[str] = frozenset()  # the groups that can get to read it without being let in
    open_since: float = 0.0  # the time of the oldest message that those two kinds of group get to see


class Denial(Enum):
    NOT_SERVED = auto()
    ASKER = auto()  # may not read the source
    OTHERS = auto()  # who read the answer may not


def usable_since(source: Audience, destination: Audience, asker: str) -> float | Denial:
    """The time of the oldest message of `source` that may be used in an answer in `destination`.

    That is the oldest which the asker may read, and everyone else who can read the answer.
    """
    if not source.served:
        return Denial.NOT_SERVED
    is_here = source.channel == destination.channel

    def since(person: str) -> float:
        member, groups = source.members.get(person), destination.members.get(person, Member()).groups
        as_member = member.since if member and (member.joined or is_here) else math.inf
        return min(as_member, source.open_since if source.visible_to & {ANYONE, *groups} else math.inf)

    if since(asker) == math.inf:
        return Denial.ASKER
    oldest = max(map(since, {asker, *destination.members}))
    if strangers := destination.open_to | destination.visible_to:
        admitted = source.open_to | source.visible_to
        is_as_open = ANYONE in admitted or strangers <= admitted
        is_as_visible = ANYONE in source.visible_to or destination.visible_to <= source.visible_to
        oldest = max(oldest, source.open_since if is_as_open and is_as_visible else math.inf)
    return Denial.OTHERS if oldest == math.inf else oldest
