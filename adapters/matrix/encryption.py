"""End-to-end encryption: nio's Olm machine, fed from the sync and asked before each send."""

import asyncio
import logging
import math
from collections import defaultdict
from dataclasses import replace
from time import monotonic

from nio import KeysQueryResponse, KeysUploadResponse, MegolmEvent, RoomKeyEvent, ToDeviceEvent

from adapters.matrix.client import Client, MatrixError, route
from adapters.matrix.event_types import ENCRYPTED
from adapters.matrix.fallback_key import ALGORITHM, unpublished_fallback_keys
from adapters.matrix.fields import Json, list_at, object_at, text_at
from adapters.matrix.identity import Identity
from adapters.matrix.login import CredentialStore
from adapters.matrix.room_keys import RoomKeys
from adapters.matrix.rooms import Room

logger = logging.getLogger(__name__)

_ASK_AGAIN_SECONDS = 60  # for the devices of someone whose homeserver was away


class Encryption:
    """Encrypts and decrypts room events, and keeps the device's keys published and shared."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._owns_device = False
        self._devices_good_until: dict[str, float] = {}
        self._needs_fallback_key = False
        self._room_keys = RoomKeys(client)
        self._sharing: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def set_up(self, user_id: str, device_id: str, credentials: CredentialStore) -> None:
        """After each login: open the device's keys, and see that they are published and signed."""
        client = self._client
        if device_id != client.device_id or not client.olm:
            self._open_store(user_id, device_id, credentials)
        credentials.save(device_key=client.olm.account.identity_keys["ed25519"])
        identity = await Identity.look_up(client, user_id, device_id, credentials.secrets)
        if identity.device_key is None:  # not yet published
            client.olm.account.shared = False
            await self._publish_keys()
            identity = await Identity.look_up(client, user_id, device_id, credentials.secrets)
        self._owns_device = credentials.holds(identity.device_key or "")
        if not self._owns_device:
            logger.warning("encrypted rooms will not work: the keys of device %s are not here", device_id)
        elif identity.foreign:
            logger.warning("strict clients will not trust the bot: another app made its account's identity")
        else:
            try:
                await identity.sign_device(client)
            except MatrixError as error:
                if error.is_transient and error.status != 401:  # here, 401 asks for a person's approval
                    raise
                logger.warning("strict clients will not trust the bot: cross-signing failed: %s", error)

    def close(self) -> None:
        if self._client.store:
            self._client.store.database.close()

    def absorb(self, sync: Json) -> set[str]:
        """Take in a sync's keys and device changes. Returns the ids of the sessions whose keys came."""
        olm = self._client.olm
        for change in ("changed", "left"):
            for user_id in list_at(sync, "device_lists", change):
                self._devices_good_until.pop(user_id, None)
        olm.uploaded_key_count = object_at(sync, "device_one_time_keys_count").get(ALGORITHM, 0)
        unused = sync.get("device_unused_fallback_key_types")  # absent where the homeserver keeps none
        self._needs_fallback_key = isinstance(unused, list) and ALGORITHM not in unused
        sessions = set()
        for event in list_at(sync, "to_device", "events"):
            if event.get("type") != ENCRYPTED:
                continue
            try:
                opened = olm.handle_to_device_event(ToDeviceEvent.parse_event(event))
            except Exception as error:  # nio lets all kinds out for malformed events
                logger.warning("a message to this device was dropped: %s", type(error).__name__)
                continue
            if isinstance(opened, RoomKeyEvent):
                sessions.add(opened.session_id)
        return sessions

    async def maintain_keys(self) -> None:
        """Top up one-time keys, mend broken channels, ask for missing keys. Mostly there is nothing to do."""
        client = self._client
        try:
            if self._owns_device and (client.should_upload_keys or self._needs_fallback_key):
                await self._publish_keys()
            if client.should_claim_keys:
                await client.keys_claim(client.get_users_for_key_claiming())
            for message in list(client.outgoing_to_device_messages):
                await client.to_device(message)
        except MatrixError as error:
            logger.warning("key upkeep failed, and will be tried again: %s", error)

    def decrypt_event(self, room_id: str, event: Json) -> Json | None:
        """The event in the clear, or None if it cannot be decrypted."""
        if event.get("type") != ENCRYPTED or not event.get("content"):  # a deleted event has no content
            return event
        try:
            content = event["content"] | self._sender_fields(room_id, event)
            sealed = MegolmEvent.from_dict(event | {"room_id": room_id, "content": content})
            clear = self._client.decrypt_event(sealed).source
            return event | {"type": clear["type"], "content": clear["content"]}
        except Exception as error:  # as above
            logger.info("could not decrypt %s: %s", event.get("event_id"), type(error).__name__)
            return None

    async def encrypt_event(self, room: Room, kind: str, content: Json) -> Json:
        async with self._sharing[room.id]:
            members = room.readers()
            await self._learn_devices(members)
            sealed = await self._room_keys.encrypt(room, members, {"type": kind, "content": content})
        if "m.relates_to" in content:  # the homeserver builds threads from it
            sealed["m.relates_to"] = content["m.relates_to"]
        return sealed

    def _sender_fields(self, room_id: str, event: Json) -> Json:
        """nio needs two fields that the specification lets a sender leave out. The session tells the key."""
        session_id, stated = text_at(event, "content", "session_id"), text_at(event, "content", "sender_key")
        by_sender = self._client.olm.inbound_group_store[room_id]
        senders = (key for key in (stated, *by_sender) if session_id in by_sender.get(key, ()))
        return {"sender_key": next(senders, stated), "device_id": text_at(event, "content", "device_id")}

    def _open_store(self, user_id: str, device_id: str, credentials: CredentialStore) -> None:
        client, store = self._client, credentials.key_store(device_id)
        self.close()
        client.store = client.olm = None
        client.store_path = str(store.parent)
        client.config = replace(
            client.config, store_name=store.name, pickle_key=credentials.secrets.store_key
        )
        client.restore_login(user_id, device_id, client.access_token)
        self._devices_good_until.clear()
        self._room_keys.forget()

    async def _publish_keys(self) -> None:
        # Not nio's keys_upload, which saves afterwards: a crash would leave public keys without secrets.
        olm = self._client.olm
        keys = olm.share_keys() if olm.should_upload_keys else {}
        if fallback := unpublished_fallback_keys(olm, renew=self._needs_fallback_key):
            keys["fallback_keys"] = fallback
        olm.save_account()
        answer = await self._client.call("POST", route("keys", "upload"), keys)
        count = object_at(answer, "one_time_key_counts").get(ALGORITHM, 0)
        olm.handle_response(KeysUploadResponse(0, count))
        self._needs_fallback_key = False

    async def _learn_devices(self, members: list[str]) -> None:
        good_until, now = self._devices_good_until, monotonic()
        stale = [member for member in members if good_until.get(member, -math.inf) < now]
        if not stale:
            return
        good_until.update(dict.fromkeys(stale, -math.inf))
        query: Json = {"device_keys": {member: [] for member in stale}}
        answer = await self._client.call("POST", route("keys", "query"), query)
        self._client.olm.handle_response(KeysQueryResponse.from_dict(answer))
        for member in good_until.keys() & stale:  # one whose devices changed meanwhile is gone from it
            away = member.partition(":")[2] in object_at(answer, "failures")
            good_until[member] = now + _ASK_AGAIN_SECONDS if away else math.inf
