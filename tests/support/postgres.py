"""A real, throwaway PostgreSQL server, and fixtures that run a test on both databases."""

import asyncio
import os
import shutil
import subprocess
import tempfile
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from longthread.demo.processes import free_port
from storage.db.database import sqlite_url
from storage.maintenance.migrate import opened


def _binaries():
    """Debian keeps the server's programs off PATH, in a folder for each version."""
    if initdb := shutil.which("initdb"):
        return Path(initdb).resolve().parent
    found = list(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not found:
        raise RuntimeError(
            "PostgreSQL is not installed: install Debian's `postgresql`, or put initdb on PATH"
        )
    return max(found, key=lambda path: float(path.parts[-3])).parent


class Postgres:
    """`with Postgres() as server:` runs one on loopback, and removes it afterwards.

    Unless `durable`, it never waits for the disk. Commits still survive any stop of the server itself.
    """

    def __init__(self, *, durable=False):
        self.port = free_port()
        self._durable = durable
        self._binaries = _binaries()
        self._user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="longthread-pg-"))
        try:
            if self._user:
                shutil.chown(self.folder, self._user)
            options = ["-A", "trust", "-U", "postgres", "-E", "UTF8", "--locale=C", "--no-sync"]
            self._run("initdb", "-D", "data", *options)
            with (self.folder / "data/postgresql.conf").open("a") as settings:
                settings.write(
                    f"port = {self.port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\n"
                    f"fsync = {self._durable}\n"
                )
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        if (self.folder / "data/postmaster.pid").exists():
            self.stop("immediate")
        shutil.rmtree(self.folder)

    def start(self):
        self._run("pg_ctl", "-D", "data", "-l", "log", "-w", "start")

    def stop(self, mode="fast"):
        """The mode "immediate" is a crash: the next start recovers from the write-ahead log."""
        self._run("pg_ctl", "-D", "data", "-m", mode, "-w", "stop")

    def restart(self, mode="fast"):
        self.stop(mode)
        self.start()

    def create_database(self, like="template1"):
        """The URL of a new database: an empty one, or a copy of the one at the URL `like`."""
        name = f"test_{uuid.uuid4().hex}"
        self._sql(f"CREATE DATABASE {name} TEMPLATE {like.rpartition('/')[2]}")
        return f"postgresql://postgres@127.0.0.1:{self.port}/{name}"

    def drop_database(self, url):
        self._sql(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def _sql(self, statement):
        self._run("psql", "-X", "-h", "127.0.0.1", "-p", str(self.port), "-U", "postgres", "-c", statement)

    def _run(self, program, *arguments):
        done = subprocess.run(
            [self._binaries / program, *arguments],
            cwd=self.folder,
            user=self._user,
            group=self._user,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            log = self.folder / "log"
            raise RuntimeError(
                f"{program} failed: {done.stderr}{log.read_text()[-2000:] if log.exists() else ''}"
            )


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    url = postgres.create_database()
    yield url
    postgres.drop_database(url)


def _migrated(url):
    async def migrate():
        async with opened(url):
            return url

    with ThreadPoolExecutor() as thread:  # asyncio.run would unset this thread's loop
        return thread.submit(asyncio.run, migrate()).result()


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template")
    _migrated(sqlite_url(folder))
    return folder


@pytest.fixture(scope="session")
def postgres_template(postgres):
    return _migrated(postgres.create_database())


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """A database with today's schema and no rows. It is a copy, which is quicker than migrating."""
    if request.param == "sqlite":
        shutil.copytree(request.getfixturevalue("sqlite_template"), tmp_path, dirs_exist_ok=True)
        yield sqlite_url(tmp_path)
    else:
        postgres = request.getfixturevalue("postgres")
        yield (url := postgres.create_database(like=request.getfixturevalue("postgres_template")))
        postgres.drop_database(url)


@pytest.fixture(params=["sqlite", "postgresql"])
def empty_database_url(request, tmp_path):
    return sqlite_url(tmp_path) if request.param == "sqlite" else request.getfixturevalue("postgres_url")
