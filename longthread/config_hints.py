"""What someone probably meant by a key that its table does not have."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, get_args, get_origin

from pydantic import BaseModel

from longthread.config import Config
from longthread.config_rules import Place, did_you_mean
from longthread.platforms import PLATFORMS

_TOP = "at the top of the file, above the first [table]"


@dataclass(frozen=True)
class _Table:
    path: tuple[str, ...]
    kind: type[BaseModel]
    repeats: bool = False
    optional: bool = False  # without it in the file, its feature is off

    def __str__(self) -> str:
        name = ".".join(self.path)
        return f"[[{name}]]" if self.repeats else f"[{name}]"


def section_in(annotation: Any) -> type[BaseModel] | None:
    """The settings class that a field holds, be it optional or in a list."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(section_in, get_args(annotation))), None)


def advice_on(key: str, place: Place, beside: set[str], in_file: set[str]) -> tuple[str | None, str]:
    """The key of this table that was meant, if any, and the advice.

    `beside` are the table's own keys, and `in_file` those at the top of the file.
    """
    tables = list(_tables(_Table((), Config)))
    path = tuple(step for step in place if isinstance(step, str))
    here = next(table for table in tables if table.path == path)
    keys = here.kind.model_fields
    unset = [each for each in keys if each not in beside]
    homes = [table for table in tables if key in table.kind.model_fields and _may_move(here, table, in_file)]
    # A header that is missing, or one too many, leaves a key in the table above or below its own.
    if kin := [table for table in homes if path and table.path[:1] == path[:1]]:
        return None, _belongs(kin)
    longer = [each for each in unset if each.endswith(f"_{key}")]  # such as base_url for url
    if len(longer) == 1 and keys[longer[0]].is_required():
        return longer[0], f"Did you mean {longer[0]}?"
    if homes:
        return None, _belongs(homes)
    if near := difflib.get_close_matches(key, keys, n=1, cutoff=0.75):
        return near[0], f"Did you mean {near[0]}?"
    return None, did_you_mean(key, unset) or f"The keys here are {', '.join(keys)}"


def _tables(table: _Table) -> Iterator[_Table]:
    yield table
    for key, field in table.kind.model_fields.items():
        if kind := section_in(field.annotation):
            repeats = get_origin(field.annotation) is tuple
            optional = table.optional or (not table.path and field.default in (None, ()))
            yield from _tables(_Table((*table.path, key), kind, repeats, optional))


def _may_move(here: _Table, home: _Table, in_file: set[str]) -> bool:
    """Nobody means another platform than the one they wrote under, or a feature that they do not use."""
    if not (here.path and home.path):
        return True
    if here.path[0] in PLATFORMS and home.path[0] in PLATFORMS:
        return False
    return not home.optional or home.path[0] in in_file


def _belongs(homes: list[_Table]) -> str:
    under = " or ".join(str(table) for table in homes if table.path)
    places = [_TOP] * (not homes[0].path) + [f"under {under}"] * bool(under)
    return f"It belongs {', or '.join(places)}"
