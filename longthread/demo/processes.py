"""The demo's child processes. All they hold is thrown away, so they are simply killed at the end."""

import socket
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import httpx

_START_SECONDS = 180


class DemoError(Exception):
    """Ends the demo with this message."""


def free_port() -> int:
    """A port that the system gives to nobody else for the next minute, while a server starts.

    Closing a connection from this end leaves the port in TIME_WAIT. A server can still bind it, with
    SO_REUSEADDR.
    """
    with socket.create_server(("127.0.0.1", 0)) as probe, socket.create_connection(probe.getsockname()):
        probe.accept()[0].close()
        return int(probe.getsockname()[1])


def loopback_client(url: str) -> httpx.Client:
    """A client for plain HTTP on loopback. It ignores proxies, and spends no time loading certificates."""
    return httpx.Client(base_url=url, trust_env=False, verify=False, timeout=60)


class Server:
    """A program that serves HTTP on loopback, for the length of a `with`."""

    def __init__(
        self, name: str, command: Sequence[str], *, port: int, folder: Path, env: Mapping[str, str]
    ) -> None:
        self.url = f"http://127.0.0.1:{port}"
        self._name = name
        self._log = folder / f"{port}.log"
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                command,
                cwd=folder,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()

    def check_alive(self) -> None:
        if self._process.poll() is not None:
            raise self._failure("has ended")

    def wait_for(self, path: str) -> None:
        deadline = time.monotonic() + _START_SECONDS
        with loopback_client(self.url) as client:
            while time.monotonic() < deadline:
                self.check_alive()
                with suppress(httpx.TransportError):
                    if client.get(path).is_success:
                        return
                time.sleep(0.1)
        raise self._failure(f"was not ready after {_START_SECONDS} seconds")

    def _failure(self, what: str) -> DemoError:
        return DemoError(
            f"{self._name} {what}. Its log ends:\n{self._log.read_text(errors='replace')[-2000:]}"
        )
