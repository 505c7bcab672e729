"""Everything that the config file can say: the core's settings, each adapter's, and the program's own."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, SecretStr

from adapters.matrix.settings import MatrixSettings
from adapters.mcp.settings import McpServer
from adapters.slack.settings import SlackSettings
from bot.domain.setting_types import AnyCase, Folder, Name, Section
from bot.domain.settings import Model, Settings

LogFormat = Literal["text", "json"]
# What the commands that work on the database alone need of the file.
DATABASE_KEYS = (
    ("data_dir",),
    ("database_url",),
    ("language",),
    ("cleanup",),
    ("limits", "currency"),
    ("channels", "id"),
    ("channels", "idle_days"),
)


def _database_address(url: SecretStr) -> SecretStr:
    from sqlalchemy import exc

    from storage.db.urls import parse_url

    try:
        backend = parse_url(url.get_secret_value()).get_backend_name()
    except (exc.ArgumentError, ValueError):  # their messages may quote the password
        backend = None
    if backend not in ("postgresql", "postgres", "sqlite"):
        raise ValueError("must look like postgresql://user:password@host/database or sqlite:///file")
    return url


def _log_format_for_reader() -> LogFormat:
    return "text" if sys.stderr.isatty() else "json"


class Server(Section):
    host: Name = "127.0.0.1"
    port: int = Field(8080, ge=0, le=65535)


class Config(Settings):
    data_dir: Folder = Path("data")
    database_url: Annotated[SecretStr, AfterValidator(_database_address)] | None = None
    workspace_dir: Folder | None = None
    skills_dir: Folder | None = None
    tokenizer: Annotated[Literal["o200k_base", "cl100k_base", "estimate"], AnyCase] = "o200k_base"
    log_level: Annotated[Literal["debug", "info", "warning", "error"], AnyCase] = "info"
    log_format: Annotated[LogFormat, AnyCase] = Field(default_factory=_log_format_for_reader)
    slack: SlackSettings | None = None
    matrix: MatrixSettings | None = None
    mcp: tuple[McpServer, ...] = ()
    server: Server = Field(default_factory=Server)

    @property
    def database(self) -> str:
        """The URL of the database in use."""
        from storage.db.database import sqlite_url

        return self.database_url.get_secret_value() if self.database_url else sqlite_url(self.data_dir)


class DatabaseConfig(Config):
    """A config that holds only `DATABASE_KEYS`."""

    models: tuple[Model, ...] = ()
