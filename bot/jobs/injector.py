"""Dependency injection: a command, a tool or a step names what it uses, in its parameters' types."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from inspect import signature
from typing import Any, TypeVar, dataclass_transform, get_type_hints

T = TypeVar("T")

_INJECTABLE: set[type] = set()


@dataclass_transform()
def injectable(cls: type[T]) -> type[T]:
    """Make a dataclass that is built from its fields' types, once for each job that asks for it."""
    _INJECTABLE.add(cls)
    return dataclass(cls)


class Injector:
    """Holds one job's parts by type: those that it was given, and the injectable ones built so far."""

    def __init__(self, given: Mapping[type, object]) -> None:
        self._parts: dict[type, Any] = dict(given)

    def get(self, kind: type[T]) -> T:
        if kind not in self._parts:
            if kind not in _INJECTABLE:
                raise TypeError(f"{kind} is neither given to a job nor @injectable")
            self._parts[kind] = self.call(kind)
        part: T = self._parts[kind]
        return part

    def call(self, function: Callable[..., T], *extras: object) -> T:
        """Call it with a part for each parameter. `extras` are parts for this call alone."""
        own = {type(extra): extra for extra in (self, *extras)}
        parts = {name: own[kind] if kind in own else self.get(kind) for name, kind in parameters_of(function)}
        return function(**parts)

    def close(self) -> None:
        """Let go of the parts. Some refer back to this, so all would wait for a garbage collection."""
        self._parts.clear()


@cache
def parameters_of(function: Any) -> list[tuple[str, type]]:
    """The names and types that a function, or a class's constructor, takes."""
    hints = get_type_hints(function)
    return [(name, hints[name]) for name in signature(function).parameters]
