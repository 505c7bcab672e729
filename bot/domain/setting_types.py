"""The kinds of value in the config file, each read as people write it."""

import difflib
import os
import re
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
)


def _amount(value: object) -> object:
    """Read "128k", "1.5M" and "128,000" as people mean them."""
    if isinstance(value, bool):
        raise ValueError("must be a number")
    if isinstance(value, str):
        if match := re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*([km])\s*", value, re.IGNORECASE):
            return round(float(match[1]) * {"k": 1_000, "m": 1_000_000}[match[2].lower()])
        if re.fullmatch(r"\s*\d{1,3}(,\d{3})+\s*", value):
            return value.replace(",", "")
        if "." in value:
            raise ValueError('must be a whole number, such as 128000 or "128k"')
    return value


def _web_address(value: object) -> object:
    if not isinstance(value, str) or not re.fullmatch(r"https?://[^\s/]+\S*", value.strip(), re.IGNORECASE):
        raise ValueError("must be an address that starts with http:// or https://")
    try:
        _ = urlsplit(value.strip()).port
    except ValueError:
        raise ValueError("has a host or a port that no address can have") from None
    return value.strip().rstrip("/")


def _folder(value: object) -> object:
    if isinstance(value, str) and not value.strip():  # it would mean the config file's own folder
        raise ValueError("must not be empty")
    return os.path.expanduser(value.strip()) if isinstance(value, str) else value  # noqa: PTH111


def _time_zone(name: str) -> str:
    zones = {zone.lower(): zone for zone in available_timezones() | {"UTC"}}
    if name.lower() not in zones:
        near = difflib.get_close_matches(name.lower(), zones, n=1)
        advice = f". Did you mean {zones[near[0]]}?" if near else ""
        raise ValueError(f'must be a zone such as "Europe/Berlin"{advice}')
    return zones[name.lower()]


def _person(name: str) -> str:
    if re.fullmatch(r"\*|@[^\s:]+:\S+", name):
        return name
    if _is_slack_id(name, "UW"):
        return name.upper()
    raise ValueError('must be a Slack member ID such as U012AB3CD, or a Matrix id such as "@ann:example.org"')


def _channel(name: str) -> str:
    if re.fullmatch(r"!\S+|#[^\s:]+:\S+", name):
        return name
    if _is_slack_id(name, "CGD"):
        return name.upper()
    raise ValueError(
        'must be a Slack channel ID such as C012AB3CD, or a Matrix room\'s id ("!…") or address '
        '("#team:example.org")'
    )


def _is_slack_id(name: str, initials: str) -> bool:
    is_a_word = name.isalpha() and not name.isupper()
    return not is_a_word and bool(re.fullmatch(rf"[{initials}][A-Z0-9]+", name.upper()))


OneOrMany = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Amount = Annotated[int, BeforeValidator(_amount), Field(ge=0)]
Url = Annotated[str, BeforeValidator(_web_address)]
Folder = Annotated[Path, BeforeValidator(_folder)]
Name = Annotated[str, StringConstraints(min_length=1)]
Names = Annotated[tuple[Name, ...], OneOrMany]
People = Annotated[tuple[Annotated[str, AfterValidator(_person)], ...], OneOrMany, Field(min_length=1)]
ChannelNames = Annotated[tuple[Annotated[str, AfterValidator(_channel)], ...], OneOrMany, Field(min_length=1)]
TimeZone = Annotated[str, AfterValidator(_time_zone)]


class Section(BaseModel):
    """A table of the config file."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, allow_inf_nan=False, defer_build=True
    )
