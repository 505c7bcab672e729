"""Reading the config file, and saying all that is wrong with it at once."""

import os
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from bot.domain.errors import LongthreadError
from longthread.config import DATABASE_KEYS, Config, DatabaseConfig
from longthread.config_hints import advice_on, section_in
from longthread.config_rules import Fault, Place, broken_rules

DEFAULT_CONFIG = Path("longthread.toml")

_VARIABLE = re.compile(r"\$(\$?)\{\s*([A-Za-z_]\w*)\s*\}")
_FOLDERS = ("data_dir", "workspace_dir", "skills_dir")
_PLAIN_WORDS = {
    "missing": "is missing",
    "string_type": "must be text in quotes",
    "path_type": "must be a path in quotes",
    "string_too_short": "must not be empty",
    "too_short": "must not be empty",
    "tuple_type": "must be a list in [brackets]",
    "list_type": "must be a list in [brackets]",
    "frozen_set_type": "must be a list in [brackets]",
    "model_type": "must be a table",
    "dict_type": "must be a table",
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "must be a whole number"),
    **dict.fromkeys(("float_type", "float_parsing", "finite_number"), "must be a number"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "must be true or false"),
}


class ConfigError(LongthreadError):
    """The config file cannot be used. `faults` has a line for each reason."""

    def __init__(self, faults: list[str]) -> None:
        super().__init__("\n".join(faults))
        self.faults = faults


def load_config(path: Path, *, database_only: bool = False) -> Config:
    """With `database_only`, only the values of `DATABASE_KEYS` are read.

    An unknown key is a fault anywhere, since it may be a `database_url` in the wrong place.
    """
    written = _parse(path)
    reader = _Reader(set(map(_tidied, written)))
    table, unset = reader.section(written, Config, ()), reader.unset
    if database_only:
        table, unset = _part_for_database(table), [each for each in unset if _is_for_database(each.place)]
    faults = list(broken_rules(table))
    try:
        config = (DatabaseConfig if database_only else Config).model_validate(table)
    except ValidationError as error:
        faults = [*_in_plain_words(error.errors()), *faults]
    # A value that could not be read is wrong once, not again for each rule that it then breaks.
    faults = reader.faults + unset + [fault for fault in faults if fault.place not in reader.explained]
    if faults:
        raise ConfigError(list(dict.fromkeys(map(str, faults))))
    home = path.absolute().parent
    folders = {key: home / folder for key in _FOLDERS if (folder := getattr(config, key))}
    servers = tuple(
        server.model_copy(update={"cwd": home / (server.cwd or "")}) if server.command else server
        for server in config.mcp
    )
    return config.model_copy(update={**folders, "mcp": servers})


def _parse(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return tomllib.loads(text)
    except FileNotFoundError:
        fault = "does not exist. Write one with `longthread init`, or name another with --config"
    except OSError as error:
        fault = f"cannot be read: {error.strerror}"
    except UnicodeDecodeError:
        fault = "is not UTF-8 text. Save it with the encoding UTF-8"
    except tomllib.TOMLDecodeError as error:
        fault = f"is not valid TOML: {error}{_odd_character(text, error)}"
    raise ConfigError([f"{path} {fault}."])


def _odd_character(text: str, error: tomllib.TOMLDecodeError) -> str:
    """Text copied from a web page has spaces and quotes that only look like the plain ones."""
    if place := re.search(r"line (\d+), column (\d+)", str(error)):
        found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if not found.isascii():
            return f". The character there is {unicodedata.name(found, ascii(found))}"
    return ""


class _Reader:
    """Walks the file beside the settings classes, to tidy its keys and fill in its variables."""

    def __init__(self, in_file: set[str]) -> None:
        self._in_file = in_file
        self.faults: list[Fault] = []  # of keys
        self.unset: list[Fault] = []  # of variables
        self.explained: set[Place] = set()

    def section(self, table: dict[str, Any], kind: type[BaseModel], place: Place) -> dict[str, Any]:
        tidy: dict[str, Any] = {}
        for written, value in table.items():
            key = _tidied(written)
            if key in tidy:
                self.faults.append(Fault((*place, key), "is given twice, in different spellings"))
            elif key in kind.model_fields:
                tidy[key] = self._field(value, kind.model_fields[key].annotation, (*place, key))
            else:
                self._unknown(key, table, place)
        return tidy

    def _field(self, value: Any, annotation: Any, place: Place) -> Any:
        kind = section_in(annotation)
        if kind and isinstance(value, dict):
            table = self.section(value, kind, (*place, 0) if get_origin(annotation) is tuple else place)
            return [table] if get_origin(annotation) is tuple else table  # [models] for [[models]]
        if kind and isinstance(value, list):
            return [self._field(item, kind, (*place, index)) for index, item in enumerate(value)]
        return self._filled(value, place)

    def _filled(self, value: Any, place: Place) -> Any:
        if isinstance(value, dict):
            return {key: self._filled(item, (*place, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [self._filled(item, (*place, index)) for index, item in enumerate(value)]
        if isinstance(value, str):
            return _VARIABLE.sub(lambda match: self._variable(match, place), value)
        return value

    def _variable(self, match: re.Match[str], place: Place) -> str:
        escaped, name = match.groups()
        if escaped:
            return match[0][1:]
        if name not in os.environ:
            self.unset.append(Fault(place, f"needs the environment variable {name}, which is not set"))
            self.explained.add(place)
        return os.environ.get(name, match[0])

    def _unknown(self, key: str, table: dict[str, Any], place: Place) -> None:
        meant, advice = advice_on(key, place, set(map(_tidied, table)), self._in_file)
        if meant:
            self.explained |= {place, (*place, meant)}
        self.faults.append(Fault((*place, key), f"is not a known key. {advice}"))


def _tidied(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def _is_for_database(place: Place) -> bool:
    path = tuple(step for step in place if isinstance(step, str))
    return any(path[: len(key)] == key[: len(path)] for key in DATABASE_KEYS)


def _part_for_database(value: Any, place: Place = ()) -> Any:
    if isinstance(value, list):
        return [_part_for_database(item, place) for item in value]
    if not isinstance(value, dict):
        return value
    places = {key: (*place, key) for key in value}
    return {key: _part_for_database(value[key], at) for key, at in places.items() if _is_for_database(at)}


def _in_plain_words(errors: Iterable[ErrorDetails]) -> Iterator[Fault]:
    """Pydantic's findings without their inputs, which may be secrets."""
    for error in errors:
        if error["type"] == "too_short" and error["input"]:
            continue  # short only because its entries are faulty
        text = _PLAIN_WORDS.get(error["type"]) or error["msg"].removeprefix("Value error, ")
        text = text.replace("Input should", "must").replace(
            "'", '"' if error["type"] == "literal_error" else "'"
        )
        yield Fault(tuple(step for step in error["loc"] if step != "[key]"), text)
