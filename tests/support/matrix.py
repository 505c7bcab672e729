"""A team on a real Synapse. Its people use plain matrix-nio, and none of the adapter's code."""

import asyncio
import copy
import io
import json
import logging
import re
import uuid
from contextlib import asynccontextmanager
from urllib.parse import quote, unquote

import pytest
from nio import AsyncClient, AsyncClientConfig, ErrorResponse
from nio.crypto import decrypt_attachment
from nio.store import SqliteMemoryStore

from longthread.demo.homeserver import SERVER_NAME, Homeserver
from tests.support.chat import DIRECT, Chat, Shown
from tests.support.waiting import until

PASSWORD = "a password for tests"
ENCRYPTION = {"type": "m.room.encryption", "state_key": "", "content": {"algorithm": "m.megolm.v1.aes-sha2"}}
_BUTTON = re.compile(r"^(\S+) (.+) · !.+$", re.MULTILINE)
_LEGEND = re.compile(r"React, or type the command:|点击表情回应，或输入命令：")

logging.getLogger("nio").setLevel(logging.CRITICAL)


def succeeded(response):
    assert not isinstance(response, ErrorResponse), response
    return response


class Member:
    """Someone's app. Only Ann's follows the rooms all the time; the others look when they must."""

    def __init__(self, homeserver, account, encrypted):
        # After an outage, nio would otherwise wait for up to a minute.
        config = AsyncClientConfig(
            store=SqliteMemoryStore, encryption_enabled=encrypted, max_timeout_retry_wait_time=0.2
        )
        self.id = account["user_id"]
        self.app = AsyncClient(homeserver.url, config=config)
        self.app.restore_login(self.id, account["device_id"], account["access_token"])

    async def call(self, method, *path, body=None, prefix="/_matrix/client/v3"):
        url = "/".join([prefix, *(quote(part, safe="") for part in path)])
        headers = {"Authorization": f"Bearer {self.app.access_token}"}
        response = await self.app.send(method, url, None if body is None else json.dumps(body), headers)
        answer = await response.json()
        assert response.ok, answer
        return answer

    async def send(self, room, content, kind="m.room.message"):
        if not self.app.olm:
            sent = await self.call("PUT", "rooms", room, "send", kind, uuid.uuid4().hex, body=content)
            return sent["event_id"]
        if self.app.should_query_keys:
            await self.app.keys_query()
        return succeeded(await self.app.room_send(room, kind, content, None, True)).event_id

    async def attach(self, name, media_type, data):
        """Upload a file, and return the content of a message that carries it."""
        encrypt = bool(self.app.olm)
        stored, keys = await self.app.upload(io.BytesIO(data), media_type, name, encrypt, filesize=len(data))
        url = succeeded(stored).content_uri
        return {
            "msgtype": "m.image" if media_type.startswith("image/") else "m.file",
            "body": name,
            "filename": name,
            "info": {"mimetype": media_type, "size": len(data)},
            **({"file": keys | {"url": url}} if encrypt else {"url": url}),
        }


class MatrixChat(Chat):
    def __init__(self, homeserver, encrypted):
        self.homeserver = homeserver
        self.encrypted = encrypted
        self.tag = uuid.uuid4().hex[:8]
        self.bot_account = homeserver.register(f"bot-{self.tag}", PASSWORD, display_name="Longthread")
        self.bot = self.bot_account["user_id"]
        self.settings = {
            "homeserver": homeserver.url,
            "user_id": self.bot,
            "password": PASSWORD,
            "allow": [self.user_id("ann"), self.user_id("bob")],
            "admins": [self.user_id("ann")],
        }
        self.config = "[matrix]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in self.settings.items())
        self.room = self.dm = None
        self.events = []  # all that Ann has seen, decrypted, each with its room_id
        self.members = {}
        self._places = {}  # the room of each event that the team sent
        self._reactions = {}
        self._watching = None

    @property
    def channel(self):
        return self.room

    def user_id(self, name):
        return f"@{name}-{self.tag}:{SERVER_NAME}"

    async def open(self):
        ann = await self._register("ann")
        # Public, so that Bob and Eve can come in when a test first needs them.
        self.room = await self.create_room(name="Team", preset="public_chat")
        self._watching = asyncio.create_task(self._watch(ann.app))
        await until(lambda: self.room in ann.app.rooms)

    async def close(self):
        if self._watching:
            self._watching.cancel()
            await asyncio.gather(self._watching, return_exceptions=True)
        for member in self.members.values():
            await member.app.close()

    async def create_room(self, by="ann", **options):
        options["initial_state"] = [ENCRYPTION] if self.encrypted else []
        return (await (await self.member(by)).call("POST", "createRoom", body=options))["room_id"]

    async def member(self, name):
        if name not in self.members:
            member = await self._register(name)
            await member.call("POST", "join", self.room, body={})
            await self.joined(self.room, member.id)
        return self.members[name]

    async def as_bot(self, *request, **options):
        """A request from another app that is logged in to the bot's account."""
        other = Member(self.homeserver, self.bot_account, encrypted=False)
        try:
            return await other.call(*request, **options)
        finally:
            await other.app.close()

    async def invite(self, room, by="ann"):
        await (await self.member(by)).call("POST", "rooms", room, "invite", body={"user_id": self.bot})

    async def joined(self, room, user=None):
        def inside():
            found = self.members["ann"].app.rooms.get(room)
            return found and (user or self.bot) in found.users.keys() - found.invited_users.keys()

        await until(inside, lambda: f"for {user or self.bot} to join {room}")

    async def welcome(self):
        await self.invite(self.room)
        await self.joined(self.room)

    async def direct(self):
        """Ann's DM with the bot, which is opened when a test first needs it."""
        if self.dm is None:
            self.dm = await self.create_room(is_direct=True, invite=[self.bot], preset="trusted_private_chat")
            await self.joined(self.dm)
        return self.dm

    async def send(self, room, content, *, by="ann", kind="m.room.message"):
        member = await self.member(by)
        if self.encrypted and by != "ann":
            succeeded(await member.app.sync())
        event_id = await member.send(room, content, kind)
        self._places[event_id] = room
        return event_id

    async def say(self, thread, text, *, by="ann", mention=False, file=None):
        room = await self.direct() if thread == DIRECT else self._room_of(thread)
        content = await (await self.member(by)).attach(*file) if file else {"msgtype": "m.text"}
        if text or mention or not file:
            content["body"] = f"Longthread: {text}" if mention else text
        content["m.mentions"] = {"user_ids": [self.bot]} if mention else {}
        if thread not in (None, DIRECT):
            fallback = {"is_falling_back": True, "m.in_reply_to": {"event_id": thread}}
            content["m.relates_to"] = {"rel_type": "m.thread", "event_id": thread, **fallback}
        return await self.send(room, content, by=by)

    async def say_to(self, thread, colleague, text, *, by="ann"):
        mentions = {"user_ids": [self.user_id(colleague)]}
        content = {"msgtype": "m.text", "body": f"{colleague.title()}: {text}", "m.mentions": mentions}
        if thread != DIRECT:
            content["m.relates_to"] = {"rel_type": "m.thread", "event_id": thread}
        return await self.send(await self.direct() if thread == DIRECT else self.room, content, by=by)

    async def edit(self, message_id, text, *, by="ann", mention=False):
        text, mentions = (f"Longthread: {text}", {"user_ids": [self.bot]}) if mention else (text, {})
        content = {
            "msgtype": "m.text",
            "body": f"* {text}",
            "m.new_content": {"msgtype": "m.text", "body": text, "m.mentions": mentions},
            "m.relates_to": {"rel_type": "m.replace", "event_id": message_id},
        }
        return await self.send(self._room_of(message_id), content, by=by)

    async def delete(self, message_id, *, by="ann"):
        path = ("rooms", self._room_of(message_id), "redact", message_id, uuid.uuid4().hex)
        await (await self.member(by)).call("PUT", *path, body={})

    async def press(self, shown, label, *, by="ann"):
        icon = next(icon for icon, found in _buttons(shown.text) if found == label)
        if before := self._reactions.get((shown.id, icon, by)):  # a second press takes the first one back
            await self.delete(before, by=by)
        content = {"m.relates_to": {"rel_type": "m.annotation", "event_id": shown.id, "key": icon}}
        sent = await self.send(self._room_of(shown.id), content, by=by, kind="m.reaction")
        self._reactions[shown.id, icon, by] = sent

    def shown(self, thread):
        found = []
        for event in self._posts(thread, "m.notice"):
            edits = self.related(event["event_id"], "m.replace")
            content = edits[-1]["content"]["m.new_content"] if edits else event["content"]
            text = content["body"].replace("\u2060", "")
            found.append(Shown(event["event_id"], text, tuple(b for _, b in _buttons(text)), len(edits)))
        return found

    def upload_ids(self, thread):
        return [event["event_id"] for event in self._posts(thread, "m.file")]

    async def uploads(self, thread):
        files = {}
        for content in (event["content"] for event in self._posts(thread, "m.file")):
            assert ("file" in content) == self.encrypted
            file = content.get("file", content)
            data = succeeded(await self.members["ann"].app.download(file["url"])).body
            if self.encrypted:
                data = decrypt_attachment(data, file["key"]["k"], file["hashes"]["sha256"], file["iv"])
            files[content["body"]] = data
        return files

    def link(self, message_id):
        return f"https://matrix.to/#/{quote(self._room_of(message_id))}/{quote(message_id)}?via={SERVER_NAME}"

    def leads_to(self, shown, message_id):
        return f"https://matrix.to/#/{self._room_of(message_id)}/{message_id}" in unquote(shown.text)

    async def another(self, *, private=False, members=("ann", "bob")):
        for name in members:
            await self.member(name)
        other = copy.copy(self)
        other.room = await self.create_room(name="Other", preset="private_chat" if private else "public_chat")
        await other.welcome()
        for name in set(members) - {"ann"}:
            await other.admit(name)
        return other

    async def admit(self, name):
        user = {"user_id": self.user_id(name)}
        await self.members["ann"].call("POST", "rooms", self.room, "invite", body=user)
        await self.members[name].call("POST", "join", self.room, body={})
        await self.joined(self.room, user["user_id"])

    async def expel(self, name):
        await self.members["ann"].call(
            "POST", "rooms", self.room, "kick", body={"user_id": self.user_id(name)}
        )

    def related(self, event_id, kind):
        """The bot's events that have this kind of relation to that event."""
        return [e for e in self.events if e["sender"] == self.bot and _relation(e) == (kind, event_id)]

    def _posts(self, thread, msgtype):
        if thread in (None, DIRECT):
            room = self.dm if thread == DIRECT else self.room
            posts = [e for e in self.events if (e["room_id"], e["sender"]) == (room, self.bot)]
            posts = [e for e in posts if "m.relates_to" not in e["content"]]
        else:
            posts = self.related(thread, "m.thread")
        gone = {e.get("redacts") for e in self.events if e["type"] == "m.room.redaction"}
        return [e for e in posts if e["content"].get("msgtype") == msgtype and e["event_id"] not in gone]

    def _room_of(self, event_id):
        return self._places.get(event_id, self.room)

    async def _register(self, name):
        register = self.homeserver.register
        account = await asyncio.to_thread(register, f"{name}-{self.tag}", PASSWORD, display_name=name.title())
        self.members[name] = member = Member(self.homeserver, account, self.encrypted)
        if self.encrypted:
            succeeded(await member.app.keys_upload())
        return member

    async def _watch(self, app):
        nothing = {"not_types": ["*"]}
        wanted = {"room": {"timeline": {"limit": 100}}, "presence": nothing, "account_data": nothing}
        while True:
            sync = await app.sync(30_000, wanted)
            if isinstance(sync, ErrorResponse):  # the homeserver is restarting
                await asyncio.sleep(0.1)
                continue
            for room, news in sync.rooms.join.items():
                for event in news.timeline.events:
                    if event.source["sender"] == self.bot and event.source["type"] == "m.room.message":
                        event.source["sealed"] = getattr(event, "decrypted", False)
                    self.events.append(event.source | {"room_id": room})
                    self._places[event.source["event_id"]] = room


def _relation(event):
    relation = event["content"].get("m.relates_to")
    return (relation.get("rel_type"), relation.get("event_id")) if isinstance(relation, dict) else None


def _buttons(text):
    *before, legend = _LEGEND.split(text)
    return _BUTTON.findall(legend) if before else []


@asynccontextmanager
async def team(homeserver, *, encrypted=False):
    chat = MatrixChat(homeserver, encrypted)
    try:
        await chat.open()
        yield chat
    finally:
        await chat.close()


@pytest.fixture(scope="session")
def homeserver(tmp_path_factory):
    with Homeserver(tmp_path_factory.mktemp("synapse")) as server:
        yield server


@pytest.fixture
async def matrix_chat(homeserver):
    async with team(homeserver) as chat:
        yield chat


@pytest.fixture
async def encrypted_matrix_chat(homeserver):
    async with team(homeserver, encrypted=True) as chat:
        yield chat
