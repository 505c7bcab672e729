"""The patterns with which the config names people and tools."""

from collections.abc import Iterable
from fnmatch import fnmatchcase


def matches(name: str, patterns: Iterable[str]) -> bool:
    """In any letter case. Only * and ? are wild: brackets belong to IPv6 server names."""
    return any(fnmatchcase(name.lower(), pattern.lower().replace("[", "[[]")) for pattern in patterns)
