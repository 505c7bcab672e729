"""The keys with which the bot encrypts in each room: who gets one, and when it is replaced."""

import json
import sys
from base64 import b64encode
from dataclasses import dataclass
from datetime import timedelta
from time import time
from uuid import uuid4

from nio.crypto import Olm, OlmDevice

from adapters.matrix.client import Client, route
from adapters.matrix.event_types import ENCRYPTED
from adapters.matrix.fields import Json
from adapters.matrix.rooms import Room

_DEVICES_AT_ONCE = 20
# The specification says `shared_history`, which Element's library does not read. Only one name is sent:
# that library drops a key that has two names which it knows.
_SHARED_HISTORY = "m.shared_history"


@dataclass(frozen=True)
class _Terms:
    """A key is replaced when one of these changes."""

    readers: frozenset[tuple[str, str]]  # user and device
    shared_history: bool


@dataclass
class _Key:
    terms: _Terms
    made_at: float
    uses: int = 0

    def is_spent(self, room: Room) -> bool:
        return self.uses >= room.rotation_messages or (time() - self.made_at) * 1000 >= room.rotation_ms


class RoomKeys:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._keys: dict[str, _Key] = {}

    def forget(self) -> None:
        self._keys.clear()

    async def encrypt(self, room: Room, members: list[str], event: Json) -> Json:
        """For the known devices of these members. Call it for one event of a room at a time."""
        olm = self._client.olm
        devices = [device for member in members for device in olm.device_store.active_user_devices(member)]
        terms = _Terms(frozenset((device.user_id, device.id) for device in devices), room.shares_history)
        key = self._keys.get(room.id)
        if not key or key.terms != terms or key.is_spent(room):
            self._keys.pop(room.id, None)  # if sharing fails, the next event begins again
            if missing := olm.get_missing_sessions(members):
                await self._client.keys_claim(missing)
            await self._share_new_key(olm, room.id, devices, shared_history=terms.shared_history)
            key = self._keys[room.id] = _Key(terms, time())
        key.uses += 1
        sealed: Json = olm.group_encrypt(room.id, event)
        return sealed

    async def _share_new_key(
        self, olm: Olm, room_id: str, devices: list[OlmDevice], *, shared_history: bool
    ) -> None:
        # Not nio's share_group_session, which knows no `shared_history`, and overlooks a failure to send.
        olm.create_outbound_group_session(room_id)
        session = olm.outbound_group_sessions[room_id]
        session.max_age, session.max_messages = timedelta.max, sys.maxsize  # the room's limits apply instead
        key = {
            "algorithm": "m.megolm.v1.aes-sha2",
            "room_id": room_id,
            "session_id": session.id,
            "session_key": session.session_key,
            _SHARED_HISTORY: shared_history,
        }
        reachable = [device for device in devices if olm.session_store.get(device.curve25519)]
        for start in range(0, len(reachable), _DEVICES_AT_ONCE):
            messages: Json = {}
            for device in reachable[start : start + _DEVICES_AT_ONCE]:
                messages.setdefault(device.user_id, {})[device.id] = _sealed_for(olm, device, key)
            await self._client.call(
                "PUT", route("sendToDevice", ENCRYPTED, uuid4().hex), {"messages": messages}
            )
        session.mark_as_shared()


def _sealed_for(olm: Olm, device: OlmDevice, key: Json) -> Json:
    own = olm.account.identity_keys
    event = {
        "type": "m.room_key",
        "content": key,
        "sender": olm.user_id,
        "sender_device": olm.device_id,
        "keys": {"ed25519": own["ed25519"]},
        "recipient": device.user_id,
        "recipient_keys": {"ed25519": device.ed25519},
    }
    channel = olm.session_store.get(device.curve25519)
    kind, body = channel.encrypt(json.dumps(event)).to_parts()
    olm.save_session(device.curve25519, channel)
    return {
        "algorithm": "m.olm.v1.curve25519-aes-sha2",
        "sender_key": own["curve25519"],
        "ciphertext": {device.curve25519: {"type": kind, "body": b64encode(body).decode().rstrip("=")}},
    }
