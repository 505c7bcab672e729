"""The text of a new config file."""

import json
from dataclasses import dataclass

from longthread.presets import Preset

_HEAD = """\
# Longthread's settings. docs/configuration.md lists them all, and `longthread doctor` checks them.
# Any string may hold ${NAME}, which is read from the environment.

data_dir = "data"  # the SQLite database and the Matrix keys
# database_url = "postgresql://user@host/longthread"
# language = "en"  # or "zh"
# timezone = "UTC"  # or "Europe/Berlin", say
# reply = "auto"  # or "mention", or "always"
# system_prompt = "You help the support team."
"""
_MODEL_OPTIONS = (
    "tools = true  # if it can call tools",
    "multimodal = true  # if it can see images",
    'name = "My model"  # what people see in the picker',
    "prices = { input = 1.0, output = 4.0, cached = 0.1, cache_write = 1.0 }  # per million tokens",
)
_SLACK = """\
[slack]
bot_token = "${SLACK_BOT_TOKEN}"  # xoxb-...
app_token = "${SLACK_APP_TOKEN}"  # xapp-..., for Socket Mode
"""
_TAIL = """\
[cleanup]
idle_days = 90  # conversations idle for longer are deleted; 0 keeps everything

# [server]  # for /healthz, /readyz and /metrics
# port = 8080
"""


@dataclass(frozen=True)
class MatrixAccount:
    homeserver: str = "https://matrix.example.org"
    user_id: str = "@longthread:example.org"
    admin: str = "@you:example.org"


def config_text(preset: Preset, *, slack: bool, slack_admin: str, matrix: MatrixAccount | None) -> str:
    platforms = (_slack(slack_admin) if slack else "", _matrix(matrix) if matrix else "")
    return "\n".join(filter(None, (_HEAD, _model(preset), *platforms, _TAIL)))


def _slack(admin: str) -> str:
    return _SLACK + (f"admins = [{_quoted(admin)}]\n" if admin else '# admins = ["U012AB3CD"]\n')


def _model(preset: Preset) -> str:
    lines = [
        "# Repeat this table for each model. The first is the default.",
        f"# {preset.advice}" if preset.advice else "",
        "[[models]]",
        f"id = {_quoted(preset.model)}",
        f"base_url = {_quoted(preset.base_url)}",
        f'api_key = "${{{preset.key_variable}}}"' if preset.key_variable else "",
        f"context_window = {preset.context_window}",
        *preset.lines,
        *(f"# {option}" for option in _MODEL_OPTIONS if not option.startswith(preset.lines)),
    ]
    return "".join(f"{line}\n" for line in lines if line)


def _matrix(account: MatrixAccount) -> str:
    return f"""\
[matrix]
homeserver = {_quoted(account.homeserver)}
user_id = {_quoted(account.user_id)}
password = "${{MATRIX_PASSWORD}}"  # or access_token
allow = [{_quoted(account.admin)}]  # who may spend your key; "@*:example.org" is a whole server
admins = [{_quoted(account.admin)}]
"""


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # which is also TOML
