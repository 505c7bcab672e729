"""Rules that span several keys. They read the raw table, so that they hold whatever else is wrong in it."""

import difflib
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from bot.schedules.cron import cron_trigger

Place = tuple[str | int, ...]
Table = dict[str, Any]

_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_HEADER_VALUE = re.compile(r"[\t -~]*")


@dataclass(frozen=True)
class Fault:
    place: Place
    text: str

    def __str__(self) -> str:
        key = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in self.place)
        return f"{key.removeprefix('.')}: {self.text}{'' if self.text.endswith(('.', '?')) else '.'}"


def did_you_mean(wrong: str, choices: Iterable[str]) -> str:
    by_folded = {choice.casefold(): choice for choice in choices}
    near = difflib.get_close_matches(wrong.casefold(), by_folded, n=1)
    return f"Did you mean {by_folded[near[0]]}?" if near else ""


def broken_rules(config: Table) -> Iterator[Fault]:
    models, servers = _entries(config, "models"), _entries(config, "mcp")
    titles = {place: _text(model, "name") or _text(model, "id") for place, model in models.items()}
    yield from _repeated(titles)
    yield from _repeated({place: _text(server, "name") for place, server in servers.items()})
    names = [*titles.values(), *(_text(model, "id") for model in models.values())]
    wanted = {(*place, "fallback"): _text(model, "fallback") for place, model in models.items()}
    wanted |= {(key,): _text(config, key) for key in ("default_model", "summary_model")}
    yield from _unknown_models(wanted, names)
    yield from _fallback_cycles(models, titles)
    yield from _channels(config, models, titles, names)
    yield from _schedule(_table(config, "cleanup"))
    if any("money" in budget for budget in _entries(_table(config, "limits"), "budgets").values()):
        for place, model in models.items():
            if "prices" not in model:
                yield Fault(
                    (*place, "prices"), "is missing, and a budget in money needs every model's prices"
                )
    for place, endpoint in {**models, **servers, ("recall",): _table(config, "recall")}.items():
        yield from _unsendable(place, endpoint)
        yield from _not_json(place, endpoint)


def _repeated(names: dict[Place, str]) -> Iterator[Fault]:
    seen = set()
    for place, name in names.items():
        if name and name.casefold() in seen:
            yield Fault((*place, "name"), f'"{name}" is taken by an earlier entry. Give each its own name')
        seen.add(name.casefold())


def _unknown_models(references: dict[Place, str], names: list[str]) -> Iterator[Fault]:
    names = list(dict.fromkeys(filter(None, names)))
    for place, wanted in references.items():
        if wanted and names and wanted.casefold() not in map(str.casefold, names):
            advice = did_you_mean(wanted, names) or f"There are {', '.join(names)}"
            yield Fault(place, f'no model has the name or id "{wanted}". {advice}')


def _by_name(models: dict[Place, Table], titles: dict[Place, str]) -> dict[str, Place]:
    """As in `Settings.find_model`, a title wins over an id, and an earlier model over a later one."""
    named = {_text(models[place], "id").casefold(): place for place in reversed(models)}
    named |= {titles[place].casefold(): place for place in reversed(models)}
    named.pop("", None)
    return named


def _channels(
    config: Table, models: dict[Place, Table], titles: dict[Place, str], names: list[str]
) -> Iterator[Fault]:
    embedder, named = _text(_table(config, "recall"), "embedding_model"), _by_name(models, titles)
    seen: set[str] = set()
    for place, rules in _entries(config, "channels").items():
        ids = {name if name.startswith(("!", "#")) else name.upper() for name in _texts(rules, "id")}
        for name in sorted(ids & seen):
            yield Fault((*place, "id"), f'"{name}" has rules in an earlier entry. Merge the two')
        seen |= ids
        listed, default = _texts(rules, "models"), _text(rules, "default_model")
        wanted = {(*place, "models", index): name for index, name in enumerate(listed)}
        unknown = [*_unknown_models(wanted, [*names, embedder])]
        unknown += _unknown_models({(*place, "default_model"): default}, names)
        yield from unknown
        yield from _shared_ids(wanted, models, titles)
        allowed = {named[name.casefold()] for name in listed if name.casefold() in named}
        if unknown or not (listed and named):
            continue
        if not allowed:
            yield Fault((*place, "models"), "needs a model that can answer, besides the embedding model")
        elif default and named[default.casefold()] not in allowed:
            yield Fault((*place, "default_model"), f'"{default}" is not among this entry\'s models')


def _shared_ids(
    references: dict[Place, str], models: dict[Place, Table], titles: dict[Place, str]
) -> Iterator[Fault]:
    """The same model may be served at home and by a provider, and a guess could choose the provider."""
    for place, wanted in references.items():
        meant = [titles[each] for each in models if _text(models[each], "id").casefold() == wanted.casefold()]
        if len(meant) > 1 and wanted.casefold() not in map(str.casefold, titles.values()):
            yield Fault(place, f'"{wanted}" is the id of {" and ".join(meant)}. List them by name')


def _fallback_cycles(models: dict[Place, Table], titles: dict[Place, str]) -> Iterator[Fault]:
    named = _by_name(models, titles)
    for start in models:
        chain = [start]
        while (place := named.get(_text(models[chain[-1]], "fallback").casefold())) and place not in chain:
            chain.append(place)
        if place == start == min(chain):  # each cycle is named once
            path = " → ".join(titles[each] for each in (*chain, start))
            yield Fault((*start, "fallback"), f"leads in a cycle: {path}. Remove one of these fallbacks")


def _schedule(cleanup: Table) -> Iterator[Fault]:
    if isinstance(cleanup.get("schedule"), str):
        try:
            cron_trigger(cleanup["schedule"], "UTC")
        except ValueError:
            yield Fault(
                ("cleanup", "schedule"),
                'must be a cron line of minute, hour, day, month and weekday, such as "0 3 * * *"',
            )


def _unsendable(place: Place, endpoint: Table) -> Iterator[Fault]:
    complaint = "holds a line break or a character outside ASCII, which an HTTP header cannot carry"
    if not _HEADER_VALUE.fullmatch(_text(endpoint, "api_key")):
        yield Fault((*place, "api_key"), complaint)
    headers = _table(endpoint, "headers")
    for name in headers:
        if not _HEADER_NAME.fullmatch(name.strip()):
            # Not quoted: people paste a whole header here, secret and all.
            yield Fault((*place, "headers"), "has a name that is not only letters, digits and hyphens")
        elif not _HEADER_VALUE.fullmatch(_text(headers, name)):
            yield Fault((*place, "headers", name), complaint)


def _not_json(place: Place, model: Table) -> Iterator[Fault]:
    for key in ("extra_body", "efforts"):
        try:
            json.dumps(model.get(key), allow_nan=False)
        except (TypeError, ValueError):
            yield Fault((*place, key), "holds a date, a time, inf or nan, which JSON cannot carry. Quote it")


def _text(table: Table, key: str) -> str:
    return value.strip() if isinstance(value := table.get(key), str) else ""


def _texts(table: Table, key: str) -> list[str]:
    values = value if isinstance(value := table.get(key), list) else [value]
    return [each.strip() for each in values if isinstance(each, str)]


def _table(table: Table, key: str) -> Table:
    return value if isinstance(value := table.get(key), dict) else {}


def _entries(table: Table, key: str) -> dict[Place, Table]:
    items = value if isinstance(value := table.get(key), list) else []
    return {(key, index): item for index, item in enumerate(items) if isinstance(item, dict)}
