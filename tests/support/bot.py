"""The bot under test: as the real process or, where a test needs no more, as a task in this one."""

import asyncio
import json
import os
import signal
import sys
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile

import httpx
import pytest
from sqlalchemy import text

from bot.wording import language
from longthread.config_file import load_config
from longthread.platforms import configured_platforms
from longthread.service import Service
from storage.db.database import Database
from storage.maintenance.migrate import migrate
from tests.support.forked import Forked
from tests.support.waiting import poll, until

SMALL = {"Small": {"id": "small", "context_window": 8_192}}
MODELS = {"Large": {"id": "large", "context_window": 128_000}} | SMALL
# The real program soon goes on without a name or an MCP server that is late, as either is on a busy machine.
# This one has long timeouts. Scripts that also run in a checkout of the release import it by this name.
PATIENT = """
import functools, longthread.cli
from adapters.mcp.servers import McpServers
from adapters.slack import channels, files, interactions, people
for module in (channels, files, interactions, people):
    module.LOOKUP_SECONDS = 60
McpServers.__init__ = functools.partialmethod(McpServers.__init__, wait_seconds=60)
longthread.cli.app()
"""


def filler(tokens, tag=""):
    """About so many tokens, by the estimate and by tiktoken alike."""
    return f"{tag} {'and the ' * (tokens // 2)}".strip()


def is_summary(request):
    return "Write only the summary" in request.last


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(str(value) if isinstance(value, Path) else value, ensure_ascii=False)


def write_config(folder, platform_table, endpoint, models=None, **settings):
    """`models` maps names to their keys; the other settings are the config's own."""
    listed = [{"name": name, "base_url": endpoint.url} | keys for name, keys in (models or MODELS).items()]
    usual = {"tokenizer": "estimate", "log_format": "json", "server": {"port": 0}, "models": listed}
    settings = usual | settings | {"limits": {"requests_per_minute": 0} | settings.get("limits", {})}
    path = Path(folder, "longthread.toml")
    lines = [f"{key} = {_toml(value)}" for key, value in settings.items() if value is not None]
    path.write_text("\n".join([*lines, platform_table]))
    return path


async def longthread(*arguments, cwd=None):
    """Run a command to its end: (status, standard output, standard error)."""
    with NamedTemporaryFile() as output, NamedTemporaryFile() as errors:
        script, arguments = "import longthread.__main__", list(map(str, arguments))
        process = Forked(script, arguments, stdout=output.name, stderr=errors.name, cwd=cwd)
        try:
            return await process.wait(), output.read().decode(), errors.read().decode()
        finally:
            process.kill()


class _Installation:
    def __init__(self, config):
        self.config = config
        self.database = Database(load_config(config).database)

    async def sql(self, statement, **values):
        opening = self.database.reading if statement.startswith("SELECT") else self.database.writing
        async with opening() as connection:
            result = await connection.execute(text(statement), values)
            return [tuple(row) for row in result] if result.rowcount < 0 else result.rowcount

    async def settled(self, seconds=60):
        """Wait until no job is left, so that what has not happened by now never will."""
        await poll(
            lambda: self.sql("SELECT id FROM inbox WHERE task IS NOT NULL"), lambda jobs: not jobs, seconds
        )

    async def knows(self, card):
        """Wait until the card's id is stored. A reaction that came sooner would be to nothing."""
        await self.stores("SELECT id FROM offers WHERE message_id = :id", id=card.id)
        return card

    async def stores(self, query, **values):
        """Wait until the query finds a row."""
        await poll(lambda: self.sql(query, **values))

    async def restart(self, **settings):
        """These keys are added to the config."""
        await self.stop()
        lines = [f"{key} = {_toml(value)}" for key, value in settings.items()]
        self.config.write_text("\n".join([*lines, self.config.read_text()]))
        await self.start()

    async def __aenter__(self):
        await self.start()
        return self


class Process(_Installation):
    """`longthread run`, as an operator runs it. A `-c` program is forked, which is quicker."""

    def __init__(self, config, *arguments, program=("-m", "longthread"), name="bot"):
        super().__init__(config)
        self._command = (*program, "run", "--config", str(config), *arguments)
        self._log_file = config.with_name(f"{name}.log")
        self.process = None

    @property
    def log(self):
        return self._log_file.read_text()

    async def start(self, *, ready=True, seconds=60):
        seen = len(self.log) if self._log_file.exists() else 0
        with self._log_file.open("a") as log:
            if self._command[0] == "-c":
                self.process = Forked(self._command[1], self._command[2:], stdout=log.name, stderr=log.name)
            else:
                self.process = await asyncio.create_subprocess_exec(
                    sys.executable, *self._command, stdout=log, stderr=log
                )

        def address():
            assert self.process.returncode is None, self.log
            return self.log[seen:].partition("listening on ")[2].partition('"')[0]

        self.url = await until(address, lambda: self.log, seconds)
        if ready:
            await self.becomes(200)

    async def get(self, path):
        async with httpx.AsyncClient(trust_env=False, verify=False, timeout=30) as client:
            return await client.get(self.url + path)

    async def becomes(self, status):
        return (await poll(lambda: self.get("/readyz"), lambda got: got.status_code == status, 90)).text

    async def stop(self):
        self.process.send_signal(signal.SIGTERM)
        assert await asyncio.wait_for(self.process.wait(), 40) == 0, self.log

    async def kill(self):
        with suppress(ProcessLookupError):
            self.process.kill()
        await self.process.wait()

    async def __aexit__(self, error, *_):
        if self.process:
            await self.kill()
        await self.database.close()
        if "PYTEST_CURRENT_TEST" in os.environ or error:
            print(self.log)  # which pytest shows if the test has failed


patient = partial(Process, program=("-c", PATIENT))


class InProcess(_Installation):
    """The same service without its own process, which spares each test the start."""

    async def start(self):
        config = load_config(self.config)
        await migrate(self.database)  # quicker than the service's own way, in another process
        self.service = Service(config)

        async def run():
            language.set(config.language)
            await self.service.run(list(configured_platforms(config)))

        self._running = asyncio.create_task(run())
        async with asyncio.timeout(60):
            while await self.service.troubles():
                await asyncio.wait([self._running], timeout=0.01)
                if self._running.done():
                    self._running.result()

    async def stop(self):
        self._running.cancel()
        await asyncio.wait([self._running])

    async def __aexit__(self, *_):
        await self.stop()
        await self.database.close()


@asynccontextmanager
async def _launcher(kind, folder, chat, endpoint, **usual):
    async with AsyncExitStack() as stack:

        async def launch(models=None, **settings):
            bot = kind(write_config(folder, chat.config, endpoint, models, **usual | settings))
            stack.push_async_exit(bot)
            await bot.start()
            await chat.welcome()
            return bot

        yield launch


@pytest.fixture
async def launch(tmp_path, chat, endpoint):
    """Starts the real process, on the platform of the test's `chat` fixture."""
    async with _launcher(patient, tmp_path, chat, endpoint) as start:
        yield start


@pytest.fixture
async def start(tmp_path, chat, endpoint, database_url, monkeypatch, caplog):
    """Starts the service in this process, once on each database."""
    monkeypatch.setattr("longthread.platform_runner.DRAIN_SECONDS", 0)
    async with _launcher(InProcess, tmp_path, chat, endpoint, database_url=database_url) as begin:
        yield begin


# For a test that stores little.
sqlite_only = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
# For a test of very many turns or calls, each of which costs more there.
slow_on_postgresql = pytest.mark.parametrize(
    "database_url", ["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)], indirect=True
)
