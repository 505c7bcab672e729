"""A real PgBouncer in front of the tests' PostgreSQL."""

import os
import shutil
import socket
import subprocess
import time

import pytest

from longthread.demo.processes import free_port


class PgBouncer:
    """With its default settings, but for the pools: each is a name for one database, with its own options."""

    def __init__(self, postgres, url, **pools):
        self._program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
        if not self._program:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("PgBouncer is not installed")
        self._port = free_port()
        self._file = postgres.folder / f"pgbouncer-{self._port}.ini"
        users = postgres.folder / "users.txt"
        users.write_text('"postgres" ""\n')
        server = f"host=127.0.0.1 port={postgres.port} dbname={url.rpartition('/')[2]}"
        self._file.write_text(
            "[databases]\n"
            + "".join(f"{name} = {server} {options}\n" for name, options in pools.items())
            + f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self._port}\nunix_socket_dir =\n"
            + f"auth_type = trust\nauth_file = {users}\n"
        )

    def __enter__(self):
        user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        self._process = subprocess.Popen([self._program, self._file], user=user, group=user)
        while self._process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self._port)) == 0:
                    return self
            time.sleep(0.02)
        raise RuntimeError("PgBouncer did not start")

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def url(self, pool):
        return f"postgresql://postgres@127.0.0.1:{self._port}/{pool}"
