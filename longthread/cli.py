"""The command line. Each command imports its own parts, so that none pays for the others."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from datetime import UTC, datetime
from enum import StrEnum
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, NoReturn, TypeVar

import typer

from bot.domain.audit import ACTIONS, AuditFilter
from bot.domain.errors import LongthreadError
from longthread.config import Config
from longthread.config_file import DEFAULT_CONFIG, ConfigError, load_config
from longthread.ids import read_id
from longthread.init import init
from longthread.platforms import PLATFORMS, configured_platforms

if TYPE_CHECKING:
    from storage.db.database import Database

T = TypeVar("T")
ConfigFile = Annotated[Path, typer.Option("--config", help="The config file.")]
Day = Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="A day in UTC, which is included.")]
Only = StrEnum("Only", list(PLATFORMS))  # type: ignore[misc]  # mypy wants the members spelled out
By = StrEnum("By", ["person", "channel", "model", "day"])
Action = StrEnum("Action", ACTIONS)  # type: ignore[misc]
Format = StrEnum("Format", ["table", "csv", "json"])

# Typer's own tracebacks would print local variables, and so secrets.
app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(init)


@app.callback(invoke_without_command=True)
def main(show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """A Slack and Matrix bot whose threads can go on for ever."""
    if show_version:
        typer.echo(version("longthread"))
        raise typer.Exit


@app.command()
def demo(config: Annotated[Path, typer.Option(hidden=True)] = DEFAULT_CONFIG) -> None:
    """Talk to the bot in the terminal, with no account, key or config."""
    from longthread.demo.run import run_demo

    raise typer.Exit(run_demo())


@app.command()
def run(
    config: ConfigFile = DEFAULT_CONFIG,
    only: Annotated[Only | None, typer.Option(case_sensitive=False, help="Serve just this platform.")] = None,
) -> None:
    """Run the bot, until SIGTERM or Ctrl-C."""
    settings = _load(config)
    wanted = [only.value] if only else list(PLATFORMS)
    if not (platforms := [name for name in configured_platforms(settings) if name in wanted]):
        _fail(f"{config} needs a {' or a '.join(f'[{platform}]' for platform in wanted)} table.", 2)
    from adapters.llm.tokenizer import shared_tokenizer
    from longthread.allocator import release_large_blocks
    from longthread.logging_setup import start_logging

    start_logging(settings.log_level, settings.log_format)
    release_large_blocks()
    # Loading it leaves gaps in Python's heap. Begun this early, the service's imports fill them.
    shared_tokenizer(settings.tokenizer)
    from longthread.service import serve

    _await(serve(settings, platforms))


@app.command()
def doctor(config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Check the config, database, models and platforms, and say how to mend each fault."""
    from longthread.doctor import doctor as examine

    raise typer.Exit(0 if _await(examine(_load(config))) else 1)


@app.command()
def slack_manifest(
    config: Annotated[Path, typer.Option(hidden=True)] = DEFAULT_CONFIG,
    prefix: Annotated[str, typer.Option(help="Renames the slash commands: acme gives /acme-model.")] = "",
    request_url: Annotated[str | None, typer.Option(help="For HTTP mode: where /slack/events is.")] = None,
    agent: Annotated[bool, typer.Option("--agent", help="For agent mode.")] = False,
) -> None:
    """Print the manifest from which Slack makes the app."""
    from adapters.slack.manifest import manifest

    try:
        typer.echo(manifest(prefix, request_url=request_url, agent=agent))
    except ValueError as error:
        _fail(f"{error}.", 2)


@app.command()
def cleanup(
    config: ConfigFile = DEFAULT_CONFIG,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count them.")] = False,
    idle_days: Annotated[float | None, typer.Option(min=0, help="Instead of cleanup.idle_days.")] = None,
) -> None:
    """Delete idle conversations now. Usage totals are kept."""
    from longthread.cleanup import clean

    settings = _load(config, database_only=True)
    days = settings.cleanup.idle_days if idle_days is None else idle_days
    run_on = _read_database if dry_run else _with_database
    typer.echo(run_on(settings, lambda database: clean(database, settings, days, dry_run=dry_run)))


@app.command()
def report(
    config: ConfigFile = DEFAULT_CONFIG,
    by: Annotated[
        list[By] | None, typer.Option(case_sensitive=False, help="By default, each in turn.")
    ] = None,
    output: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.table,
    since: Day = None,
    until: Day = None,
) -> None:
    """Show usage and cost by person, channel, model and day."""
    from bot.domain.usage import GROUPINGS, UsageFilter
    from longthread.report import PRINTERS, lines_of

    settings = _load(config, database_only=True)
    groupings = [grouping for grouping in GROUPINGS if not by or grouping in by]
    scope = UsageFilter(
        since=f"{since:%Y-%m-%d}" if since else None, until=f"{until:%Y-%m-%d}" if until else None
    )
    lines = _read_database(settings, lambda database: lines_of(database, groupings, scope))
    PRINTERS[output](lines, settings.limits.currency)


@app.command()
def audit(
    config: ConfigFile = DEFAULT_CONFIG,
    output: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.table,
    since: Day = None,
    until: Day = None,
    person: Annotated[str | None, typer.Option(help="Only what was done under this id or name.")] = None,
    channel: Annotated[str | None, typer.Option(help="Only in the channel with this id.")] = None,
    action: Annotated[
        list[Action] | None, typer.Option(case_sensitive=False, help="Repeat it for several.")
    ] = None,
) -> None:
    """List approvals, tool calls, model switches, exports, notes, schedules, cleanups and erasures."""
    from longthread.audit import PRINTERS, lines_of

    wanted = AuditFilter(
        since=since.replace(tzinfo=UTC).timestamp() if since else None,
        before=until.replace(tzinfo=UTC).timestamp() + 86_400 if until else None,
        person=None if person is None else person.strip(),
        channel=None if channel is None else read_id("channel", channel),
        actions=tuple(each.value for each in action or ()),
    )
    settings = _load(config, database_only=True)
    PRINTERS[output](_read_database(settings, lambda database: lines_of(database, wanted)))


@app.command()
def erase(
    config: ConfigFile = DEFAULT_CONFIG,
    person: Annotated[str | None, typer.Option(help="A Slack member ID, or a Matrix user id.")] = None,
    channel: Annotated[str | None, typer.Option(help="A Slack channel ID, or a Matrix room's id.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count what would go.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Erase all that a person has said, or that was said in a channel. The bot may be running."""
    from bot.wording import language
    from longthread.erase import confirm, preview, subject_of
    from longthread.erase import erase as carry_out

    subject, settings = subject_of(person, channel), _load(config, database_only=True)
    if missing := _missing_database(settings):
        _fail(missing, 2)
    language.set(settings.language)  # for the replies that it ends
    if dry_run or not yes:
        _with_database(settings, lambda database: preview(database, subject))
        if dry_run:
            return
        confirm()
    _with_database(settings, lambda database: carry_out(database, subject))


@app.command()
def copy_database(config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Copy the SQLite database in data_dir to the empty PostgreSQL one at database_url."""
    from storage.db.database import sqlite_url
    from storage.maintenance.copy import copy_to_postgresql

    settings = _load(config, database_only=True)
    if not settings.database_url or settings.database.startswith("sqlite"):
        _fail(f"Set database_url in {config} to the PostgreSQL database that is to be filled.", 2)
    counts = _await(copy_to_postgresql(sqlite_url(settings.data_dir), settings.database))
    for table, count in counts.items():
        typer.echo(f"{table}: {count:,}")
    typer.echo("Copied, and the counts match. The SQLite database is still there.")


def _load(path: Path, *, database_only: bool = False) -> Config:
    try:
        return load_config(path, database_only=database_only)
    except ConfigError as error:
        _fail("\n".join(error.faults), 2)


def _missing_database(config: Config) -> str | None:
    """What to say if SQLite's file is not there, which means a wrong config more often than no data."""
    from storage.db.urls import parse_url

    url = parse_url(config.database)
    if url.get_backend_name() == "sqlite" and not Path(url.database or "").exists():
        return f"There is no database at {url.database}. Check data_dir and database_url."
    return None


def _with_database(config: Config, use: Callable[["Database"], Awaitable[T]]) -> T:
    """A missing database is made, with a warning."""
    if missing := _missing_database(config):
        typer.echo(f"{missing} An empty one is made.", err=True)
    return _await(_using(config.database, use))


def _read_database(config: Config, read: Callable[["Database"], Awaitable[T]]) -> T:
    """A missing database reads as an empty one, with a warning, and is not made."""
    from storage.db.database import sqlite_url

    if not (missing := _missing_database(config)):
        return _await(_using(config.database, read))
    typer.echo(missing, err=True)
    with TemporaryDirectory() as folder:
        return _await(_using(sqlite_url(Path(folder)), read))


async def _using(url: str, use: Callable[["Database"], Awaitable[T]]) -> T:
    from storage.maintenance.migrate import opened

    async with opened(url) as database:
        return await use(database)


def _await(work: Coroutine[object, object, T]) -> T:
    try:
        return asyncio.run(work)
    except LongthreadError as error:
        _fail(str(error), 1)


def _fail(message: str, status: int) -> NoReturn:
    typer.echo(message, err=True)
    raise typer.Exit(status)
