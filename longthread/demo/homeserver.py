"""A throwaway Synapse that listens on loopback and talks to nobody else."""

import hashlib
import hmac
import json
import secrets
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Self

import httpx

from longthread.demo.processes import free_port

SERVER_NAME = "localhost"
_START_SECONDS = 120
_UNLIMITED = {"per_second": 10_000, "burst_count": 10_000}


class HomeserverError(RuntimeError):
    pass


class Homeserver:
    """Use it in a `with`, or call `start` and `stop`. They block: in a loop, use `asyncio.to_thread`.

    Rate limits are lifted, except that `default_message_rate` keeps Synapse's own for messages.
    """

    def __init__(self, folder: Path, *, default_message_rate: bool = False) -> None:
        self._folder = folder.resolve()
        self._default_message_rate = default_message_rate
        self._secret = secrets.token_hex(16)
        self._process: subprocess.Popen[bytes] | None = None
        self._port = free_port()
        self.url = f"http://127.0.0.1:{self._port}"
        self.log = self._folder / "homeserver.log"

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        """Returns once it answers. After `stop`, it comes back with the same address and data."""
        self._folder.mkdir(parents=True, exist_ok=True)
        config = self._folder / "homeserver.yaml"
        config.write_text(json.dumps(self._config()))  # JSON is YAML
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "synapse.app.homeserver", "--config-path", config],
                cwd=self._folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            self._wait_until_ready(self._process)
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def register(
        self, name: str, password: str, *, display_name: str = "", admin: bool = False
    ) -> dict[str, str]:
        """Make an account. The answer has its `user_id`, and a first `access_token` and `device_id`."""
        nonce = self._call("GET", "/_synapse/admin/v1/register")["nonce"]
        signed = "\0".join([nonce, name, password, "admin" if admin else "notadmin"])
        account = {
            "nonce": nonce,
            "username": name,
            "password": password,
            "displayname": display_name or name,
            "admin": admin,
            "mac": hmac.new(self._secret.encode(), signed.encode(), hashlib.sha1).hexdigest(),
        }
        return self._call("POST", "/_synapse/admin/v1/register", account)

    def _call(self, method: str, path: str, body: object = None) -> dict[str, str]:
        # Plain HTTP on loopback: no proxy applies, and loading certificates would only cost time.
        response = httpx.request(
            method, self.url + path, json=body, trust_env=False, verify=False, timeout=30
        )
        answer: dict[str, str] = response.raise_for_status().json()
        return answer

    def _wait_until_ready(self, process: subprocess.Popen[bytes]) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while process.poll() is None and time.monotonic() < deadline:
            try:
                self._call("GET", "/_matrix/client/versions")
                return
            except httpx.HTTPError:
                time.sleep(0.1)
        raise HomeserverError(f"Synapse did not start:\n{self.log.read_text(errors='replace')[-2000:]}")

    def _config(self) -> dict[str, Any]:
        logging = self._folder / "logging.yaml"
        handlers = {"stderr": {"class": "logging.StreamHandler"}}
        root = {"level": "WARNING", "handlers": ["stderr"]}
        logging.write_text(json.dumps({"version": 1, "handlers": handlers, "root": root}))
        listener = {"port": self._port, "bind_addresses": ["127.0.0.1"], "type": "http"}
        return {
            "server_name": SERVER_NAME,
            "listeners": [listener | {"resources": [{"names": ["client"]}]}],
            "database": {"name": "sqlite3", "args": {"database": str(self._folder / "homeserver.db")}},
            "media_store_path": str(self._folder / "media"),
            "log_config": str(logging),
            "signing_key": f"ed25519 a_demo {hashlib.sha256(self._secret.encode()).hexdigest()[:43]}",
            "registration_shared_secret": self._secret,
            "macaroon_secret_key": self._secret,
            "bcrypt_rounds": 4,
            "presence": {"enabled": False},
            "caches": {"sync_response_cache_duration": 0},
            # Nothing leaves this machine.
            "report_stats": False,
            "trusted_key_servers": [],
            "federation_domain_whitelist": [],
            "federation_sender_instances": [],
            "ip_range_blacklist": ["0.0.0.0/0", "::/0"],
            "push": {"enabled": False},
            "rc_registration": _UNLIMITED,
            "rc_room_creation": _UNLIMITED,
            "rc_joins_per_room": _UNLIMITED,
            "rc_joins": dict.fromkeys(["local", "remote"], _UNLIMITED),
            "rc_login": dict.fromkeys(["address", "account", "failed_attempts"], _UNLIMITED),
            "rc_invites": dict.fromkeys(["per_room", "per_user", "per_issuer"], _UNLIMITED),
            **({} if self._default_message_rate else {"rc_message": _UNLIMITED}),
        }
