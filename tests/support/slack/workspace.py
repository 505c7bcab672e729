"""A Slack workspace on loopback, and what people do in it: `async with Slack() as slack`."""

import asyncio
import itertools
import json
import time
from collections import defaultdict

from aiohttp import web

from adapters.slack.manifest import manifest
from tests.support.slack import block_kit
from tests.support.slack.delivery import Delivery
from tests.support.slack.records import (
    ANN,
    APP_TOKEN,
    BOB,
    BOT,
    BOT_ID,
    BOT_TOKEN,
    CHANNEL,
    EVE,
    OTHER_BOT,
    OTHER_TEAM,
    TEAM,
    Posted,
    User,
    direct_channel,
)
from tests.support.slack.web_api import WebApi
from tests.support.waiting import until


class Slack:
    """`api` and `delivery` hold the switches for faults, rate limits, repeats and HTTP mode."""

    def __init__(self, seed=0):
        self.api = WebApi(self)
        self.delivery = Delivery(seed)
        self.echoes = True  # as Slack does, tell the app about its own messages
        self.tokens = {BOT_TOKEN, APP_TOKEN}
        self.scopes = set(json.loads(manifest(agent=True))["oauth_config"]["scopes"]["bot"])
        self.users = {
            ANN: User("Ann"),
            BOB: User("Bob"),
            EVE: User("Eve", OTHER_TEAM),  # here through Slack Connect
            BOT: User("Longthread", is_bot=True),
            OTHER_BOT: User("Deploybot", is_bot=True),
        }
        self.channels = {CHANNEL, direct_channel(ANN), direct_channel(BOB)}  # those that the bot is in
        self.about = defaultdict(dict)  # by channel: further fields for conversations.info
        self.members = defaultdict(lambda: {ANN, BOB})  # by channel, besides the bot
        self.messages = {}  # by (channel, ts)
        self.threads = defaultdict(list)  # by (channel, thread); "" is the top level
        self.whispers = []
        self.files, self.contents = {}, {}
        self.moved = {}  # the addresses to which files are redirected
        self.downloads_may_end, self.downloads_waiting = asyncio.Event(), 0
        self.downloads_may_end.set()
        self.statuses = {}
        self.pings = []  # every mention that the bot ever made
        self._responders = {}
        self._ids = itertools.count(1)
        self._clock = 0

    async def __aenter__(self):
        app = web.Application(client_max_size=2**27)
        app.router.add_route("*", "/api/{method}", self.api.serve)
        app.router.add_get("/socket", self.delivery.serve_socket)
        app.router.add_get("/files/{id}", self._serve_file)
        app.router.add_get("/login", self._serve_login)
        app.router.add_post("/upload/{id}", self._take_file)
        app.router.add_post("/respond/{id}", self._take_response)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self.delivery.close()
        await self._runner.cleanup()

    async def settled(self):
        """Wait until every event so far is acknowledged or given up."""
        await until(lambda: not self.delivery.under_way)

    def has_channel(self, channel):
        """A channel exists if the bot is in it, or a test has described it or posted in it."""
        return channel in self.channels or channel in self.about or bool(self.threads.get((channel, "")))

    def now(self):
        self._clock = max(self._clock + 1, time.time_ns() // 1_000)
        return f"{self._clock // 10**6}.{self._clock % 10**6:06}"

    def as_json(self, posted):
        user = self.users[posted.user]
        message = {"type": "message", "ts": posted.ts, "user": posted.user, "text": posted.text}
        message |= {"team": user.team, **posted.extra}
        if posted.thread or self.threads.get((posted.channel, posted.ts)):
            message["thread_ts"] = posted.thread or posted.ts
        if not posted.thread and (replies := self.threads.get((posted.channel, posted.ts))):
            message |= {"reply_count": len(replies), "latest_reply": replies[-1].ts}
        if user.team != TEAM:
            message["user_team"] = user.team
        if user.is_bot:
            message["bot_id"] = BOT_ID if posted.user == BOT else "B0OTHER"
        if message.get("subtype") == "bot_message":  # a webhook's, which no user stands behind
            del message["user"], message["team"]
        return message

    def emit(self, event, *, first_attempt=0):
        payload = {
            "type": "event_callback",
            "team_id": TEAM,
            "event_id": f"Ev{next(self._ids)}",
            "event": {"event_ts": self.now(), **event},
            "is_ext_shared_channel": not event.get("channel", "D").startswith("D"),
            "authorizations": [{"team_id": TEAM, "user_id": BOT, "is_bot": True}],
        }
        self.delivery.emit(payload, first_attempt)

    def post(self, channel, thread, user, text="", *, unheard=False, ago=0, **fields):
        """`text` is in Slack's markup. An `unheard` message causes no event. `ago` is in whole seconds."""
        seconds, fraction = self.now().split(".")
        posted = Posted(channel, f"{int(seconds) - ago}.{fraction}", thread or "", user, text, **fields)
        self.messages[channel, posted.ts] = posted
        self.threads[channel, posted.thread].append(posted)
        if not unheard:
            self.announce(posted)
        return posted

    def announce(self, posted, *, first_attempt=0):
        event, direct = {**self.as_json(posted), "channel": posted.channel}, posted.channel.startswith("D")
        if self._is_heard(posted):
            subtype = {"subtype": "file_share"} if "files" in event else {}
            self.emit(
                event | subtype | {"channel_type": "im" if direct else "channel"}, first_attempt=first_attempt
            )
            if f"<@{BOT}>" in posted.text and not direct:
                self.announce_mention(posted, first_attempt=first_attempt)

    def announce_mention(self, posted, *, first_attempt=0):
        """This event may come before the `message`, and may lack the files."""
        event = {key: value for key, value in self.as_json(posted).items() if key != "files"}
        self.emit(event | {"type": "app_mention", "channel": posted.channel}, first_attempt=first_attempt)

    def forward_of(self, posted):
        """The attachment that forwarding a message makes."""
        where = {"team": TEAM, "channel": posted.channel, "ts": posted.ts}
        blocks = posted.extra.get("blocks")
        return {
            "is_share": True,
            "is_msg_unfurl": True,
            "from_url": f"https://home.slack.com/archives/{posted.channel}/p{posted.ts.replace('.', '')}",
            "channel_id": posted.channel,
            "ts": posted.ts,
            "author_id": posted.user,
            "author_name": self.users[posted.user].name,
            "text": posted.text,
            "footer": "Slack Conversation",
            **({"message_blocks": [where | {"message": {"blocks": blocks}}]} if blocks else {}),
            **({"files": posted.extra["files"]} if "files" in posted.extra else {}),
        }

    def change(self, posted, **fields):
        before = self.as_json(posted)
        vars(posted).update(fields, edits=posted.edits + 1)
        if posted.text != before["text"]:
            posted.extra["edited"] = {"user": posted.user, "ts": self.now()}
        self._tell(posted, "message_changed", message=self.as_json(posted), previous_message=before)
        if f"<@{BOT}>" in posted.text and f"<@{BOT}>" not in before["text"] and self._is_heard(posted):
            self.emit({**self.as_json(posted), "type": "app_mention", "channel": posted.channel})

    def set_topic(self, channel, user, topic):
        self.about[channel]["topic"] = {"value": topic}
        extra = {"subtype": "channel_topic", "topic": topic}
        self.post(channel, "", user, f"set the channel topic: {topic}", extra=extra)

    def delete(self, channel, ts, *, unheard=False):
        """A root with replies turns into a tombstone, which goes with the last of them."""
        posted = self.messages[channel, ts]
        before = self.as_json(posted) | ({"metadata": posted.metadata} if posted.metadata else {})
        if self.threads.get((channel, ts)):
            posted.text = "This message was deleted."
            posted.extra = {"subtype": "tombstone", "user": "USLACKBOT", "hidden": True}
            subtype, fields = "message_changed", {"message": self.as_json(posted)}
        else:
            self.threads[channel, posted.thread].remove(self.messages.pop((channel, ts)))
            subtype, fields = "message_deleted", {"deleted_ts": ts}
        if not unheard:
            self._tell(posted, subtype, previous_message=before, **fields)
        root = self.messages.get((channel, posted.thread))
        if root and root.extra.get("subtype") == "tombstone" and not self.threads[channel, root.ts]:
            self.delete(channel, root.ts, unheard=unheard)

    def delete_file(self, posted, index, *, unheard=False):
        """The message stays, with a stub in the file's place."""
        before, files = self.as_json(posted), list(posted.extra["files"])
        files[index] = {"id": self.files.pop(files[index]["id"])["id"], "mode": "tombstone"}
        posted.extra["files"] = files
        if not unheard:
            self._tell(posted, "message_changed", message=self.as_json(posted), previous_message=before)

    def _tell(self, posted, subtype, **fields):
        if self._is_heard(posted):
            event = {"type": "message", "subtype": subtype, "hidden": True, "channel": posted.channel}
            self.emit({**event, "ts": self.now(), **fields})

    def _is_heard(self, posted):
        return posted.channel in self.channels and (self.echoes or posted.user != BOT)

    def said_by_bot(self, channel, thread):
        return [posted for posted in self.threads.get((channel, thread), ()) if posted.user == BOT]

    def whisper(self, channel, thread, user, text, blocks):
        self.whispers.append(Posted(channel, self.now(), thread, BOT, text, blocks, only_for=user))
        return self.whispers[-1]

    async def slash(self, channel, user, typed):
        """Returns the private answer, if there is one. As in Slack, no thread can be named."""
        command, _, text = typed.partition(" ")
        payload = {"command": command, "text": text, "channel_id": channel, "user_id": user, "team_id": TEAM}
        answer = await self.delivery.send("slash_commands", payload | self._handles(channel, user))
        if not answer:
            return None
        block_kit.validate(answer["blocks"])
        self.pings += block_kit.pings(answer["text"], answer["blocks"])
        return self.whisper(channel, "", user, answer["text"], answer["blocks"])

    async def click(self, posted, button, user):
        container = {"type": "message", "message_ts": posted.ts, "is_ephemeral": bool(posted.only_for)}
        container |= {"thread_ts": posted.thread} if posted.thread else {}
        action = {**button, "block_id": "block", "action_ts": self.now()}
        await self._interact("block_actions", posted, user, container=container, actions=[action])

    async def shortcut(self, posted, user):
        await self._interact("message_action", posted, user, callback_id="controls")

    def stop_button(self, channel, thread, user):
        live = [posted for posted in self.said_by_bot(channel, thread) if posted.streaming_since]
        for posted in live:
            posted.streaming_since, posted.halted = None, True
        event = {"type": "agent_session_stopped", "channel": channel, "thread_ts": thread, "user": user}
        self.emit({**event, "streaming_message_ts": [posted.ts for posted in live]})

    async def _interact(self, kind, posted, user, **fields):
        payload = {"type": kind, "team": {"id": TEAM}, "channel": {"id": posted.channel}, **fields}
        payload["user"] = {"id": user, "team_id": self.users[user].team}
        if not posted.only_for:
            payload["message"] = self.as_json(posted)
        await self.delivery.send("interactive", payload | self._handles(posted.channel, user, posted))

    def _handles(self, channel, user, source=None):
        self._responders[number := str(next(self._ids))] = channel, user, source
        return {"trigger_id": f"{number}.{number}.trigger", "response_url": f"{self.url}/respond/{number}"}

    async def _take_response(self, request):
        channel, user, source = self._responders[request.match_info["id"]]
        answer = await request.json()
        block_kit.validate(answer["blocks"])
        if source and answer.get("replace_original", True):
            source.text, source.blocks = answer["text"], answer["blocks"]
        else:
            self.whisper(channel, "", user, answer["text"], answer["blocks"])
        return web.Response(text="ok")

    def add_file(self, name, media_type, content):
        file_id = f"F{next(self._ids)}"
        address = f"{self.url}/files/{file_id}"
        file = {
            "id": file_id,
            "name": name,
            "mimetype": media_type,
            "size": len(content),
            "url_private": address,
        }
        self.files[file_id], self.contents[file_id] = file, content
        return file

    async def _serve_file(self, request):
        if request.headers.get("Authorization") != f"Bearer {BOT_TOKEN}" or "files:read" not in self.scopes:
            raise web.HTTPFound("/login")
        if not (file := self.files.get(request.match_info["id"])):
            raise web.HTTPNotFound
        self.downloads_waiting += 1
        await self.downloads_may_end.wait()
        self.downloads_waiting -= 1
        if address := self.moved.get(file["id"]):
            raise web.HTTPFound(address)
        return web.Response(body=self.contents[file["id"]], headers={"Content-Type": file["mimetype"]})

    async def _serve_login(self, request):
        return web.Response(text="<!DOCTYPE html><title>Sign in</title>", content_type="text/html")

    async def _take_file(self, request):
        self.contents[request.match_info["id"]] = await request.read()
        return web.Response(text="OK")
