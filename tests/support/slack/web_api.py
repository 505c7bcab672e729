"""The stand-in's Web API. It refuses what Slack refuses, and fails on request."""

import json
import math
import time
from collections import defaultdict, deque
from dataclasses import dataclass

from aiohttp import web

from tests.support.slack import block_kit
from tests.support.slack.block_kit import Refused, require
from tests.support.slack.records import APP_TOKEN, BOT, BOT_ID, TEAM, direct_channel

METHODS = {  # scope, calls per minute
    "auth.test": (None, 600),
    "apps.connections.open": (None, 50),
    "users.info": ("users:read", 100),
    "users.list": ("users:read", 20),
    "users.conversations": (None, 50),  # its scopes depend on the types
    "chat.postMessage": ("chat:write", 60),
    "chat.postEphemeral": ("chat:write", 100),
    "chat.update": ("chat:write", 50),
    "chat.delete": ("chat:write", 50),
    "chat.startStream": ("chat:write", 20),
    "chat.appendStream": ("chat:write", 100),
    "chat.stopStream": ("chat:write", 20),
    "conversations.replies": ("channels:history", 50),
    "conversations.history": ("im:history", 50),
    "conversations.info": (None, 50),  # its scope depends on the channel
    "conversations.members": (None, 100),
    "conversations.open": ("im:write", 50),
    "reactions.add": ("reactions:write", 50),
    "reactions.remove": ("reactions:write", 20),
    "agents.sessions.setStatus": ("assistant:write", 50),
    "files.info": ("files:read", 100),
    "files.getUploadURLExternal": ("files:write", 100),
    "files.completeUploadExternal": ("files:write", 100),
}
_FORMS_ONLY = ("users.info", "conversations.replies", "files.info", "files.getUploadURLExternal")


@dataclass
class Fault:
    error: str | int  # Slack's code, an HTTP status, or "hang up"
    after_effect: bool


class WebApi:
    def __init__(self, slack):
        self.slack = slack
        self.calls = []  # (method, arguments)
        self.refusals = []  # (method, error), leaving out the faults that a test asked for
        self.rate_limits = False
        self.history_pause = 0  # seconds between calls; apps that are sold outside the Marketplace have 60
        self.stream_seconds = 300
        self.stream_bytes = 10_600
        self.page_size = 1_000
        self._faults = defaultdict(deque)
        self._recent = defaultdict(deque)

    def fail(self, method, error, *, times=1, after_effect=False):
        self._faults[method].extend([Fault(error, after_effect)] * times)

    def mend(self, method):
        self._faults[method].clear()

    def called(self, method):
        return [arguments for name, arguments in self.calls if name == method]

    async def serve(self, request):
        method, as_json = request.match_info["method"], request.content_type == "application/json"
        arguments = await request.json() if as_json else {**request.query, **await request.post()}
        self.calls.append((method, arguments))
        fault = self._faults[method].popleft() if self._faults[method] else None
        if fault and not fault.after_effect:
            return self._failure(request, fault.error)
        if wait := self._over_the_limit(method, arguments):
            self.refusals.append((method, "ratelimited"))
            return self._failure(request, 429, wait)
        try:
            self._admit(method, request.headers.get("Authorization", "").removeprefix("Bearer "))
            require(not (as_json and method in _FORMS_ONLY), "invalid_arguments")
            try:
                body = {"ok": True, **(getattr(self, method.replace(".", "_"))(**arguments) or {})}
            except (TypeError, KeyError) as error:
                raise Refused("invalid_arguments") from error
        except Refused as refusal:
            self.refusals.append((method, str(refusal)))
            body = {"ok": False, "error": str(refusal)}
        if fault:
            return self._failure(request, fault.error)
        return web.json_response(body, headers={"x-oauth-scopes": ",".join(sorted(self.slack.scopes))})

    def _failure(self, request, error, wait=1):
        if error == "hang up":
            request.transport.abort()
            return web.Response()
        if error == 429:
            body = {"ok": False, "error": "ratelimited"}
            return web.json_response(body, status=429, headers={"Retry-After": str(wait)})
        if isinstance(error, int):
            return web.Response(status=error, text="<h1>Server error</h1>", content_type="text/html")
        return web.json_response({"ok": False, "error": error})

    def _over_the_limit(self, method, arguments):
        is_rationed = self.history_pause and method in ("conversations.history", "conversations.replies")
        if not (self.rate_limits or is_rationed) or method not in METHODS:
            return 0
        per_channel = method == "chat.postMessage"
        most, seconds = (5, 5) if per_channel else (METHODS[method][1], 60)
        most, seconds = (1, self.history_pause) if is_rationed else (most, seconds)
        recent, now = self._recent[method, per_channel and arguments.get("channel")], time.monotonic()
        while recent and recent[0] <= now - seconds:
            recent.popleft()
        if len(recent) >= most:
            return math.ceil(recent[0] + seconds - now)
        recent.append(now)
        return 0

    def _admit(self, method, token):
        require(method in METHODS, "unknown_method")
        require(token in self.slack.tokens, "invalid_auth")
        require((token == APP_TOKEN) == (method == "apps.connections.open"), "not_allowed_token_type")
        require(METHODS[method][0] in {None, *self.slack.scopes}, "missing_scope")

    def _enter(self, channel):
        require(
            channel in self.slack.channels, "channel_not_found" if channel[0] == "D" else "not_in_channel"
        )

    def _message(self, channel, ts):
        self._enter(channel)
        require((channel, ts) in self.slack.messages, "message_not_found")
        return self.slack.messages[channel, ts]

    def _check(self, text, blocks, metadata=None):
        require(text or blocks, "no_text")
        if blocks is not None:
            block_kit.validate(blocks)
        require(not metadata or {"event_type", "event_payload"} == set(metadata), "invalid_metadata_format")
        self.slack.pings += block_kit.pings(text, blocks or [])

    def auth_test(self):
        url = f"{self.slack.url}/"
        return {
            "url": url,
            "team": "Home",
            "user": "longthread",
            "team_id": TEAM,
            "user_id": BOT,
            "bot_id": BOT_ID,
        }

    def apps_connections_open(self, **_):
        return {"url": f"{self.slack.url.replace('http', 'ws')}/socket?ticket={self.slack.delivery.ticket()}"}

    def users_info(self, user):
        require(known := self.slack.users.get(user), "user_not_found")
        profile = {"display_name": known.name, "real_name": f"{known.name} Example"}
        kind = {"is_bot": known.is_bot, "is_restricted": known.is_guest, "deleted": known.deleted}
        return {"user": {"id": user, "team_id": known.team, **kind, "profile": profile}}

    def users_list(self, **page):
        ours = (user for user, known in self.slack.users.items() if known.team == TEAM)
        return self._members([self.users_info(user)["user"] for user in ours], **page)

    def conversations_members(self, channel, **page):
        self.conversations_info(channel)  # which refuses alike
        return self._members(
            sorted(self.slack.members[channel] | ({BOT} if channel in self.slack.channels else set())), **page
        )

    def _members(self, members, limit=100, cursor=0):
        end = int(cursor) + min(int(limit), self.page_size)
        following = str(end) if end < len(members) else ""
        return {"members": members[int(cursor) : end], "response_metadata": {"next_cursor": following}}

    def chat_postMessage(self, channel, text="", blocks=None, thread_ts="", metadata=None, **options):
        self._enter(channel)
        require(set(options) <= {"parse", "unfurl_links", "unfurl_media"}, "invalid_arguments")
        self._check(text, blocks, metadata)
        thread = self._thread(channel, thread_ts)
        posted = self.slack.post(channel, thread, BOT, text[:40_000], blocks=blocks or [], metadata=metadata)
        return {"channel": channel, "ts": posted.ts, "message": self.slack.as_json(posted)}

    def _thread(self, channel, thread_ts):
        """Slack does not refuse a reply whose root is gone. It posts it at the top of the channel."""
        return thread_ts if (channel, thread_ts) in self.slack.messages else ""

    def chat_postEphemeral(self, channel, user, text="", blocks=None, thread_ts=""):
        self._enter(channel)
        self._check(text, blocks)
        if not thread_ts or self.slack.threads.get((channel, thread_ts)):  # else Slack shows it to nobody
            self.slack.whisper(channel, thread_ts, user, text, blocks or [])

    def chat_update(self, channel, ts, text="", blocks=None, metadata=None, parse=None):
        posted = self._message(channel, ts)
        require(posted.user == BOT, "cant_update_message")
        require(not self._is_live(posted), "streaming_state_conflict")
        require(len(text) <= 4_000, "msg_too_long")
        self._check(text, blocks, metadata)
        posted.streaming_since = None  # it had expired, if it was a stream
        self.slack.change(posted, text=text, blocks=blocks or [], metadata=metadata or posted.metadata)
        return {"channel": channel, "ts": ts}

    def chat_delete(self, channel, ts):
        require(self._message(channel, ts).user == BOT, "cant_delete_message")
        self.slack.delete(channel, ts)

    def chat_startStream(self, channel, thread_ts, markdown_text, recipient_user_id="", recipient_team_id=""):
        self._message(channel, thread_ts)
        if not channel.startswith("D"):
            require(recipient_user_id in self.slack.users, "missing_recipient_user_id")
            require(
                recipient_team_id == self.slack.users[recipient_user_id].team, "missing_recipient_team_id"
            )
        blocks, state = self._streamed(markdown_text), {"streaming_state": "in_progress"}
        posted = self.slack.post(channel, thread_ts, BOT, blocks=blocks, extra=state)
        posted.streaming_since = time.monotonic()
        self.slack.statuses[channel, thread_ts] = "processing"
        return {"channel": channel, "ts": posted.ts}

    def chat_appendStream(self, channel, ts, markdown_text):
        posted = self._message(channel, ts)
        self._require_live(posted)
        require(markdown_text, "no_text")
        self.slack.change(posted, blocks=self._streamed(posted.blocks[0]["text"] + markdown_text))

    def chat_stopStream(self, channel, ts, markdown_text="", blocks=None, metadata=None):
        posted = self._message(channel, ts)
        self._require_live(posted)
        whole = self._streamed(posted.blocks[0]["text"] + markdown_text) + (blocks or [])
        self._check("", whole, metadata)
        posted.streaming_since, posted.extra["streaming_state"] = None, "completed"
        self.slack.change(posted, blocks=whole, metadata=metadata)
        self.slack.statuses[channel, posted.thread] = "active"

    def _streamed(self, markdown):
        require(len(markdown.encode()) <= self.stream_bytes, "msg_too_long")
        self._check("", blocks := [{"type": "markdown", "text": markdown}])
        return blocks

    def _require_live(self, posted):
        require(not posted.halted, "stopped_by_user")
        require(self._is_live(posted), "message_not_in_streaming_state")

    def _is_live(self, posted):
        return (
            bool(posted.streaming_since) and time.monotonic() < posted.streaming_since + self.stream_seconds
        )

    def conversations_replies(self, channel, ts, **bounds):
        self._enter(channel)
        require(parent := self.slack.messages.get((channel, ts)), "thread_not_found")
        if parent.thread:  # a reply's ts brings that reply alone
            return self._page([], [parent], **bounds)
        return self._page(self.slack.threads.get((channel, ts), []), [parent], **bounds)

    def conversations_history(self, channel, **bounds):
        self._enter(channel)
        return self._page(self.slack.threads.get((channel, ""), [])[::-1], [], **bounds)

    def _page(
        self,
        messages,
        first,
        oldest=0,
        latest="inf",
        limit=100,
        cursor=0,
        include_all_metadata="",
        inclusive="",
    ):
        ends = (oldest, latest) if inclusive in ("1", "true") else ()
        found = first + [p for p in messages if float(oldest) < float(p.ts) < float(latest) or p.ts in ends]
        end = int(cursor) + min(int(limit), 15 if self.history_pause else self.page_size)
        page = [
            self.slack.as_json(posted)
            | ({"blocks": posted.blocks} if posted.blocks else {})
            | (
                {"metadata": posted.metadata}
                if posted.metadata and include_all_metadata in ("1", "true")
                else {}
            )
            for posted in found[int(cursor) : end]
        ]
        return {"messages": page, "response_metadata": {"next_cursor": str(end) if end < len(found) else ""}}

    def conversations_info(self, channel):
        require({"channels:read", "groups:read", "im:read", "mpim:read"} & self.slack.scopes, "missing_scope")
        require(self.slack.has_channel(channel), "channel_not_found")
        about = {"id": channel, "name": channel[2:].lower(), "is_private": False, "topic": {"value": ""}}
        is_shared = any(self.slack.users[user].team != TEAM for user in self.slack.members[channel])
        about |= {"is_member": channel in self.slack.channels, "is_ext_shared": is_shared}
        about |= {"is_im": channel.startswith("D"), **self.slack.about[channel]}
        kind = "im" if about["is_im"] else "groups" if about["is_private"] else "channels"
        require(f"{kind}:read" in self.slack.scopes, "missing_scope")
        require(kind == "channels" or channel in self.slack.channels, "channel_not_found")
        return {"channel": about}

    def users_conversations(self, types="public_channel", exclude_archived="", limit=100):
        scopes = {"public_channel": "channels", "private_channel": "groups", "mpim": "mpim", "im": "im"}
        require({f"{scopes[kind]}:read" for kind in types.split(",")} <= self.slack.scopes, "missing_scope")

        def kind_of(channel):
            is_private = self.slack.about[channel].get("is_private")
            return "im" if channel.startswith("D") else "private_channel" if is_private else "public_channel"

        found = [channel for channel in sorted(self.slack.channels) if kind_of(channel) in types.split(",")]
        return {"channels": [{"id": channel} for channel in found[: int(limit)]]}

    def conversations_open(self, users):
        self.slack.channels.add(direct_channel(users))
        return {"channel": {"id": direct_channel(users)}}

    def reactions_add(self, channel, timestamp, name):
        require(name not in (reactions := self._message(channel, timestamp).reactions), "already_reacted")
        reactions.add(name)

    def reactions_remove(self, channel, timestamp, name):
        require(name in (reactions := self._message(channel, timestamp).reactions), "no_reaction")
        reactions.remove(name)

    def agents_sessions_setStatus(self, channel_id, thread_ts, status):
        require(status in ("processing", "active", "suspended", "closed"), "invalid_arguments")
        self.slack.statuses[channel_id, thread_ts] = status

    def files_info(self, file):
        require(file in self.slack.files, "file_not_found")
        return {"file": self.slack.files[file]}

    def files_getUploadURLExternal(self, filename, length):
        require(int(length) > 0, "invalid_arguments")
        file = self.slack.add_file(filename, "application/octet-stream", b"")
        file["size"] = int(length)
        return {"file_id": file["id"], "upload_url": f"{self.slack.url}/upload/{file['id']}"}

    def files_completeUploadExternal(self, files, channel_id, thread_ts=""):
        self._enter(channel_id)
        shared = [self.slack.files[file["id"]] for file in json.loads(files)]
        require(
            all(len(self.slack.contents[file["id"]]) == file["size"] for file in shared), "file_not_found"
        )
        self.slack.post(channel_id, self._thread(channel_id, thread_ts), BOT, extra={"files": shared})
