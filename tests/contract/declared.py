"""The public names that can be read without running the bot."""

import json
import re
from enum import Enum
from pathlib import Path
from typing import Literal, get_args, get_origin

import yaml
from pydantic import BaseModel
from typer.main import get_command
from typer.testing import CliRunner

from bot.commands import REGISTRY
from longthread.cli import app
from longthread.config import Config

HELM_VALUES = Path(__file__).parents[2] / "helm" / "values.yaml"
REQUIRED = "(required)"


def declared_names():
    return _command_line() | _chat_commands() | _config() | _helm() | _slack_manifest()


def _command_line():
    program = get_command(app)
    flags, choices = {}, []
    for name, command in {"longthread": program, **program.commands}.items():
        for option in command.params:
            for flag in (*option.opts, *option.secondary_opts):
                flags[f"{name} {flag}"] = REQUIRED if option.required else _plain(option.default)
                choices += [f"{name} {flag} {each}" for each in _choices(option.type_descriptor.annotation)]
    for flag in ("--provider", "--platform"):  # these take any text, and list their choices on refusing it
        refusal = CliRunner().invoke(app, ["init", "--config", "absent.toml", flag, "?"]).output
        listed = re.findall(r"[a-z][\w.-]*", re.sub(r"\x1b\[[\d;]*m", "", refusal).partition("one of")[2])
        choices += [f"init {flag} {each}" for each in listed]
    return {"commands": list(program.commands), "flags and their defaults": flags, "flag choices": choices}


def _chat_commands():
    return {
        "chat commands that can be typed": sorted(name for name, each in REGISTRY.items() if each.help),
        "chat commands, with those that only a button gives": sorted(REGISTRY),
    }


def _config():
    defaults, choices = {}, []
    for key, field in _fields(Config):
        default = REQUIRED if field.is_required() else field.get_default(call_default_factory=True)
        defaults[key] = "(table)" if isinstance(default, BaseModel) else _plain(default)
        choices += [f"{key} {each}" for each in _choices(field.annotation)]
    defaults["log_format"] = "(text on a terminal, else json)"
    return {"config keys and their defaults": defaults, "config choices": choices}


def _fields(table, prefix=""):
    for name, field in table.model_fields.items():
        key = prefix + (field.alias or name)
        yield key, field
        for part in _parts(field.annotation):
            if isinstance(part, type) and issubclass(part, BaseModel):
                yield from _fields(part, f"{key}.")


def _choices(annotation):
    for part in _parts(annotation):
        if get_origin(part) is Literal:
            yield from get_args(part)
        elif isinstance(part, type) and issubclass(part, Enum):
            yield from (member.value for member in part)


def _parts(annotation):
    yield annotation
    for argument in get_args(annotation):
        yield from _parts(argument)


def _plain(value):
    return json.loads(json.dumps(value, default=str))


def _helm():
    return {"Helm values and their defaults": dict(_leaves(yaml.safe_load(HELM_VALUES.read_text())))}


def _leaves(values, prefix=""):
    for key, value in values.items():
        if value and isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _slack_manifest():
    features = json.loads(CliRunner().invoke(app, ["slack-manifest"]).stdout)["features"]
    return {
        "Slack slash commands": [each["command"] for each in features["slash_commands"]],
        "Slack callback ids": [each["callback_id"] for each in features["shortcuts"]],
    }
