"""Cross-signing the bot's own device, without which strict clients neither read it nor write to it."""

from base64 import b64encode

from Crypto.Signature import eddsa
from nio import Api

from adapters.matrix.client import Client, MatrixError, route
from adapters.matrix.fields import Json, object_at
from adapters.matrix.login import Secrets


class _Key:
    def __init__(self, user_id: str, seed: str) -> None:
        self._user_id = user_id
        self._private = eddsa.import_private_key(bytes.fromhex(seed))
        self._public = _unpadded(self._private.public_key().export_key(format="raw"))
        self.id = f"ed25519:{self._public}"

    def described(self, usage: str) -> Json:
        return {"user_id": self._user_id, "usage": [usage], "keys": {self.id: self._public}}

    def sign(self, subject: Json) -> Json:
        bare = {name: value for name, value in subject.items() if name not in ("signatures", "unsigned")}
        signature = eddsa.new(self._private, "rfc8032").sign(Api.to_canonical_json(bare).encode())
        return bare | {"signatures": {self._user_id: {self.id: _unpadded(signature)}}}


class Identity:
    """The account's cross-signing identity: the keys that are published, and those that the bot holds."""

    def __init__(self, user_id: str, device_id: str, secrets: Secrets, published: Json) -> None:
        self._user_id = user_id
        self._device_id = device_id
        self._master = _Key(user_id, secrets.master_seed)
        self._signing = _Key(user_id, secrets.signing_seed)
        self._published_master = object_at(published, "master_keys", user_id, "keys")
        self._published_signing = object_at(published, "self_signing_keys", user_id, "keys")
        self._device = object_at(published, "device_keys", user_id, device_id)

    @classmethod
    async def look_up(cls, client: Client, user_id: str, device_id: str, secrets: Secrets) -> "Identity":
        published = await client.call("POST", route("keys", "query"), {"device_keys": {user_id: []}})
        return cls(user_id, device_id, secrets, published)

    @property
    def device_key(self) -> str | None:
        return object_at(self._device, "keys").get(f"ed25519:{self._device_id}")

    @property
    def foreign(self) -> bool:
        """Another program made the account's identity. Replacing it would alarm all who trust it."""
        return bool(self._published_master) and self._master.id not in self._published_master

    @property
    def has_signed_device(self) -> bool:
        signatures = object_at(self._device, "signatures", self._user_id)
        return self._signing.id in self._published_signing and self._signing.id in signatures

    async def sign_device(self, client: Client) -> None:
        if self._signing.id not in self._published_signing:
            keys = {
                "master_key": self._master.described("master"),
                "self_signing_key": self._master.sign(self._signing.described("self_signing")),
            }
            await client.call("POST", route("keys", "device_signing", "upload"), keys)
        if not self.has_signed_device:
            signed = {self._user_id: {self._device_id: self._signing.sign(self._device)}}
            answer = await client.call("POST", route("keys", "signatures", "upload"), signed)
            if object_at(answer, "failures", self._user_id):  # a refusal comes with status 200
                raise MatrixError(400, text="the homeserver refused the device's signature")


def _unpadded(data: bytes) -> str:
    return b64encode(data).decode().rstrip("=")
