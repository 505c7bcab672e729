"""One login and one device, kept across restarts: homeservers allow few logins, and keys are per device."""

import hashlib
import json
import os
import secrets
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from adapters.matrix.client import Client, MatrixError, route
from adapters.matrix.fields import text_at
from adapters.matrix.settings import MatrixSettings
from bot.domain.errors import LongthreadError


class LoginRefused(LongthreadError):
    """The bot cannot log in, and `remedy` says what to change."""

    def __init__(self, why: str, remedy: str) -> None:
        super().__init__(why)
        self.remedy = remedy


class _TokenRefused(LongthreadError):
    def __init__(self, expired: bool) -> None:
        self.expired = expired


@dataclass(frozen=True, repr=False)
class Secrets:
    """What is saved of a login."""

    homeserver: str = ""  # the one that may be shown the token
    device_id: str = ""
    access_token: str = ""
    device_key: str = ""  # public; noted so that doctor need not open a store that the bot has open
    store_key: str = field(default_factory=secrets.token_hex)
    master_seed: str = field(default_factory=secrets.token_hex)
    signing_seed: str = field(default_factory=secrets.token_hex)


class CredentialStore:
    """An account's login and keys on disk, in files that only their owner may read."""

    def __init__(self, data_dir: Path, user_id: str) -> None:
        self.folder = data_dir / "matrix" / _file_name(user_id)
        self._file = self.folder / "login.json"
        self.secrets = Secrets()

    def load(self) -> None:
        try:
            self.secrets = Secrets(**json.loads(self._file.read_bytes()))
        except FileNotFoundError:
            pass
        except (ValueError, TypeError) as error:
            remedy = "Restore it from a backup. If you delete it, strict clients stop trusting the bot."
            raise LoginRefused(f"{self._file} is damaged", remedy) from error

    def key_store(self, device_id: str) -> Path:
        # Named for its key too, so that a store whose key was lost is not opened with another.
        return self.folder / f"keys-{_file_name(device_id + self.secrets.store_key)}.db"

    def holds(self, device_key: str) -> bool:
        return device_key == self.secrets.device_key

    def save(self, **changes: str) -> None:
        changed = replace(self.secrets, **changes)
        if changes and changed == self.secrets and self.key_store(changed.device_id).exists():
            return
        self.secrets = changed
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self.secrets.device_id:
            self.key_store(self.secrets.device_id).touch(0o600)
        draft = self._file.with_suffix(".new")
        draft.touch(0o600)
        with draft.open("w") as file:
            json.dump(asdict(self.secrets), file)
            file.flush()
            os.fsync(file.fileno())  # the cross-signing seeds cannot be made again
        draft.replace(self._file)


async def log_in(client: Client, settings: MatrixSettings, credentials: CredentialStore) -> str:
    """Give the client a working token, and return its device's id. The password is the last resort."""
    credentials.load()
    saved = credentials.secrets
    has_keys = bool(saved.device_id) and credentials.key_store(saved.device_id).exists()
    deleted = False
    if settings.access_token:
        try:
            device_id = await _device_of(client, settings, settings.access_token.get_secret_value())
        except _TokenRefused as refusal:
            deleted = not refusal.expired
        else:
            credentials.save(device_id=device_id, access_token="")
            return device_id
    if not settings.password:
        raise LoginRefused(
            "the homeserver does not accept access_token: it is wrong, revoked or expired",
            "Set a new access_token, or set password so that the bot can log in by itself.",
        )
    if has_keys and saved.access_token and saved.homeserver == settings.homeserver:
        try:
            return await _device_of(client, settings, saved.access_token)
        except _TokenRefused as refusal:
            deleted = not refusal.expired
    credentials.save()  # a login that could not be kept would leave a device behind on every try
    # Apps send no more keys to a device that they have seen deleted, even if it comes back.
    device_id = await _log_in_by_password(
        client, settings, saved.device_id if has_keys and not deleted else ""
    )
    credentials.save(homeserver=settings.homeserver, device_id=device_id, access_token=client.access_token)
    return device_id


async def _log_in_by_password(client: Client, settings: MatrixSettings, device_id: str) -> str:
    assert settings.password
    client.access_token = ""
    request = {
        "type": "m.login.password",
        "identifier": {"type": "m.id.user", "user": settings.user_id},
        "password": settings.password.get_secret_value(),
        "initial_device_display_name": "Longthread",
        **({"device_id": device_id} if device_id else {}),
    }
    try:
        answer = await client.call("POST", route("login"), request)
    except MatrixError as error:
        if error.is_transient and error.status != 401:
            raise
        raise LoginRefused(
            f"the homeserver does not accept the password of {settings.user_id} ({error})",
            "Check user_id and password. Where the homeserver has no password login, set access_token. "
            "With Matrix Authentication Service, `mas-cli manage issue-compatibility-token` makes one.",
        ) from error
    client.access_token = text_at(answer, "access_token")
    if (user_id := text_at(answer, "user_id")) != settings.user_id:
        await client.call("POST", route("logout"), {})
        raise _wrong_user(user_id, settings)
    return text_at(answer, "device_id")


async def _device_of(client: Client, settings: MatrixSettings, token: str) -> str:
    client.access_token = token
    try:
        answer = await client.call("GET", route("account", "whoami"))
    except MatrixError as error:
        if error.status != 401:
            raise
        raise _TokenRefused(error.expired) from error
    if (user_id := text_at(answer, "user_id")) != settings.user_id:
        raise _wrong_user(user_id, settings)
    if device_id := text_at(answer, "device_id"):
        return device_id
    raise LoginRefused("access_token belongs to no device", "Use a token from a login, or set password.")


def _wrong_user(user_id: str, settings: MatrixSettings) -> LoginRefused:
    return LoginRefused(
        f"the login belongs to {user_id}, not to {settings.user_id}",
        f'Set user_id = "{user_id}", or give the password or token of {settings.user_id}.',
    )


def _file_name(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:16]
