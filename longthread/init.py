"""`longthread init`: ask a few questions, and write a config file."""

import os
import shlex
import sys
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic import BaseModel, TypeAdapter, ValidationError

from adapters.matrix.settings import MatrixSettings
from adapters.slack.settings import SlackSettings
from bot.domain.settings import Model
from longthread.config_file import DEFAULT_CONFIG
from longthread.config_template import MatrixAccount, config_text
from longthread.presets import PRESETS, Preset

_PLATFORMS = ("slack", "matrix", "both")


def init(
    config: Annotated[Path, typer.Option(help="The file to write.")] = DEFAULT_CONFIG,
    provider: Annotated[str | None, typer.Option(help=f"One of {', '.join(PRESETS)}.")] = None,
    platform: Annotated[str | None, typer.Option(help="slack, matrix or both.")] = None,
    model: Annotated[str | None, typer.Option(help="The model's id at the provider.")] = None,
    base_url: Annotated[str | None, typer.Option(help="The API's address, if not the preset's.")] = None,
    context_window: Annotated[str | None, typer.Option(help="In tokens, such as 128k.")] = None,
    homeserver: Annotated[str | None, typer.Option(help="Matrix: the homeserver's address.")] = None,
    user_id: Annotated[str | None, typer.Option(help="Matrix: the bot's account.")] = None,
    admin: Annotated[str | None, typer.Option(help="Matrix: your own account.")] = None,
    slack_admin: Annotated[str | None, typer.Option(help="Slack: your own member ID.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing file.")] = False,
) -> None:
    """Write a commented config. On a terminal, it asks for what the options leave open."""
    if config.exists() and not force and not (sys.stdin.isatty() and typer.confirm(f"Replace {config}?")):
        typer.echo(f"{config} exists, and was left as it is. Add --force to replace it.", err=True)
        raise typer.Exit(2)

    question = f"Provider ({', '.join(PRESETS)})"
    preset = PRESETS[_answer("--provider", provider, question, "openai", _one_of(PRESETS))]
    address = _answer("--base-url", base_url, "Its address", preset.base_url, _like(Model, "base_url"))
    preset = replace(
        preset.with_model(_answer("--model", model, "The model's id", preset.model, _like(Model, "id"))),
        base_url=address,
        context_window=_answer(
            "--context-window",
            context_window,
            "Its context window, in tokens",
            str(preset.context_window),
            _like(Model, "context_window"),
        ),
    )
    likely = ("both" if slack_admin else "matrix") if homeserver or user_id or admin else "slack"
    platform = _answer("--platform", platform, "Platform (slack, matrix, both)", likely, _one_of(_PLATFORMS))
    slack = platform != "matrix"
    if slack_admin and not slack:
        raise typer.BadParameter("needs --platform slack or both", param_hint="--slack-admin")
    question = "Your Slack member ID, to make you an admin (in your profile: ⋮, Copy member ID)"
    slack_admin = _answer("--slack-admin", slack_admin, question, "", _member_id) if slack else ""
    matrix = _matrix_account(homeserver, user_id, admin) if platform != "slack" else None

    text = config_text(preset, slack=slack, slack_admin=slack_admin or "", matrix=matrix)
    try:
        config.parent.mkdir(parents=True, exist_ok=True)
        config.write_text(text, encoding="utf-8")
    except OSError as error:
        typer.echo(f"{config} cannot be written: {error.strerror}.", err=True)
        raise typer.Exit(2) from None
    typer.echo(f"Wrote {config}. Next:")
    for number, step in enumerate(_next_steps(config, preset, slack, matrix), 1):
        typer.echo(f"  {number}. {step}")


def _member_id(answer: str) -> str:
    """An empty answer is fine too: an admin can be added later."""
    return str(_like(SlackSettings, "admins", as_list=True)(answer)[0]) if answer.strip() else ""


def _matrix_account(homeserver: str | None, user_id: str | None, admin: str | None) -> MatrixAccount:
    example, address = MatrixAccount(), _like(MatrixSettings, "homeserver")
    account = _like(MatrixSettings, "user_id")
    return MatrixAccount(
        _answer("--homeserver", homeserver, "The homeserver's address", example.homeserver, address),
        _answer("--user-id", user_id, "The bot's Matrix account", example.user_id, account),
        _answer("--admin", admin, "Your own Matrix account", example.admin, account),
    )


def _next_steps(config: Path, preset: Preset, slack: bool, matrix: MatrixAccount | None) -> list[str]:
    steps = [f"Look over the model in it. {preset.advice}".strip()]
    variables = [preset.key_variable] if preset.key_variable else []
    if slack:
        steps.append("Create a Slack app from what `longthread slack-manifest` prints, and install it.")
        variables += ["SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"]
    if matrix:
        steps.append(f"Register {matrix.user_id} on your homeserver, unless it exists.")
        if any(value.endswith("example.org") for value in vars(matrix).values()):
            steps.append("Put your own homeserver and accounts under [matrix], in place of example.org.")
        variables.append("MATRIX_PASSWORD")
    if unset := [name for name in variables if name not in os.environ]:
        steps.append(f"export {' '.join(f'{name}=...' for name in unset)}")
    option = "" if config == DEFAULT_CONFIG else f" --config {shlex.quote(str(config))}"
    return [*steps, f"longthread doctor{option}", f"longthread run{option}"]


def _answer(option: str, given: str | None, question: str, default: str, read: Callable[[str], Any]) -> Any:
    if given is None and sys.stdin.isatty():
        return typer.prompt(question, default, value_proc=read)  # which asks again after a bad answer
    try:
        return read(default if given is None else given)
    except typer.BadParameter as error:
        raise typer.BadParameter(error.message, param_hint=option) from None


def _one_of(choices: Collection[str]) -> Callable[[str], str]:
    def letters(name: str) -> str:
        return "".join(filter(str.isalnum, name.lower()))

    def read(answer: str) -> str:
        for choice in choices:
            if letters(choice) == letters(answer):
                return choice
        raise typer.BadParameter(f"must be one of {', '.join(choices)}")

    return read


def _like(section: type[BaseModel], key: str, *, as_list: bool = False) -> Callable[[str], Any]:
    """Read an answer by the rules that the config file has for this key."""

    def read(answer: str) -> Any:
        value = [answer.strip()] if as_list else answer.strip()
        try:
            return TypeAdapter(section.model_fields[key].rebuild_annotation()).validate_python(value)
        except ValidationError as error:
            raise typer.BadParameter(error.errors()[0]["msg"].removeprefix("Value error, ")) from None

    return read
