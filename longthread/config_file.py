"""Reading the config file, and saying all that is wrong with it at once."""

import difflib
import os
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from bot.domain.errors import LongthreadError
from longthread.config import Config
from longthread.config_rules import Fault, Place, broken_rules, did_you_mean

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


def load_config(path: Path) -> Config:
    reader = _Reader()
    table = reader.section(_parse(path), Config, ())
    faults = list(broken_rules(table))
    try:
        config = Config.model_validate(table)
    except ValidationError as error:
        faults = [*_in_plain_words(error.errors()), *faults]
    # A value that could not be read is wrong once, not again for each rule that it then breaks.
    faults = reader.faults + [fault for fault in faults if fault.place not in reader.explained]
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

    def __init__(self) -> None:
        self.faults: list[Fault] = []
        self.explained: set[Place] = set()

    def section(self, table: dict[str, Any], kind: type[BaseModel], place: Place) -> dict[str, Any]:
        tidy: dict[str, Any] = {}
        for written, value in table.items():
            key = written.strip().lower().replace("-", "_")
            if key in tidy:
                self.faults.append(Fault((*place, key), "is given twice, in different spellings"))
            elif key in kind.model_fields:
                tidy[key] = self._field(value, kind.model_fields[key].annotation, (*place, key))
            else:
                self._unknown(key, kind, place)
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
            self.faults.append(Fault(place, f"needs the environment variable {name}, which is not set"))
            self.explained.add(place)
        return os.environ.get(name, match[0])

    def _unknown(self, key: str, kind: type[BaseModel], place: Place) -> None:
        if near := difflib.get_close_matches(key, kind.model_fields, n=1, cutoff=0.75):
            self.explained |= {place, (*place, near[0])}
            advice = f"Did you mean {near[0]}?"
        elif place and key in Config.model_fields:
            advice = "It belongs at the top of the file, above the first [table]"
        elif homes := [name for name, other in _tables() if key in other.model_fields]:
            advice = f"It belongs under {' or '.join(homes)}"
        else:
            advice = (
                did_you_mean(key, kind.model_fields) or f"The keys here are {', '.join(kind.model_fields)}"
            )
        self.faults.append(Fault((*place, key), f"is not a known key. {advice}"))


def section_in(annotation: Any) -> type[BaseModel] | None:
    """The settings class that a field holds, be it optional or in a list."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(section_in, get_args(annotation))), None)


def _tables() -> Iterator[tuple[str, type[BaseModel]]]:
    for key, field in Config.model_fields.items():
        if kind := section_in(field.annotation):
            yield f"[[{key}]]" if get_origin(field.annotation) is tuple else f"[{key}]", kind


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
