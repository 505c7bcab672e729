"""A throwaway Synapse that listens on loopback and talks to nobody else."""

import hashlib
import hmac
import json
import os
import secrets
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from longthread.demo.processes import Server, free_port, loopback_client

SERVER_NAME = "localhost"
_REGISTER = "/_synapse/admin/v1/register"
_UNLIMITED = {"per_second": 10_000, "burst_count": 10_000}


class Homeserver:
    """Runs Synapse in a child process, inside a `with` or from `start` to `stop`.

    Both block: in a loop, use `asyncio.to_thread`. Rate limits are lifted, except that
    `default_message_rate` keeps Synapse's own for messages.
    """

    def __init__(self, folder: Path, *, default_message_rate: bool = False) -> None:
        self._folder = folder.resolve()
        self._default_message_rate = default_message_rate
        self._secret = secrets.token_hex(16)
        self._running = ExitStack()
        self._port = free_port()
        self.url = f"http://127.0.0.1:{self._port}"
        self.database = self._folder / "homeserver.db"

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
        command = [sys.executable, "-m", "synapse.app.homeserver", "--config-path", str(config)]
        with ExitStack() as stack:
            server = Server("Synapse", command, port=self._port, folder=self._folder, env=os.environ)
            stack.enter_context(server).wait_for("/_matrix/client/versions")
            self._running = stack.pop_all()

    def stop(self) -> None:
        self._running.close()

    def register(self, name: str, password: str, *, display_name: str = "") -> dict[str, str]:
        """Make an account. The answer has its `user_id`, and a first `access_token` and `device_id`."""
        with loopback_client(self.url) as client:
            nonce = client.get(_REGISTER).raise_for_status().json()["nonce"]
            signed = "\0".join([nonce, name, password, "notadmin"])
            wanted = {
                "nonce": nonce,
                "username": name,
                "password": password,
                "displayname": display_name or name,
                "mac": hmac.new(self._secret.encode(), signed.encode(), hashlib.sha1).hexdigest(),
            }
            account: dict[str, str] = client.post(_REGISTER, json=wanted).raise_for_status().json()
        return account

    def _config(self) -> dict[str, Any]:
        logging = self._folder / "logging.yaml"
        handlers = {"stderr": {"class": "logging.StreamHandler"}}
        root = {"level": "WARNING", "handlers": ["stderr"]}
        logging.write_text(json.dumps({"version": 1, "handlers": handlers, "root": root}))
        listener = {"port": self._port, "bind_addresses": ["127.0.0.1"], "type": "http"}
        return {
            "server_name": SERVER_NAME,
            "listeners": [listener | {"resources": [{"names": ["client"]}]}],
            "database": {"name": "sqlite3", "args": {"database": str(self.database)}},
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
