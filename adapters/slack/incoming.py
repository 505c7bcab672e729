"""Slack's message events, as the core's."""

import asyncio
from dataclasses import replace

from adapters.slack import content, markup
from adapters.slack.api import Identity, Json
from adapters.slack.deletions import deletion, file_deletions, is_tombstone, upload_deletions
from adapters.slack.files import Files
from adapters.slack.history import is_timestamp
from adapters.slack.people import People
from adapters.slack.settings import NAME, SlackSettings
from bot.domain.events import (
    Event,
    File,
    LeftOut,
    Message,
    MessageChange,
    Person,
    Place,
    Quote,
    left_out_message,
)

_WRITTEN = (None, "file_share", "thread_broadcast", "me_message", "bot_message")  # not "has joined" and such
_MOST_NAMES = 20  # looked up for one message


def place_at(channel: str, thread: str = "") -> Place:
    return Place(NAME, channel, thread, direct=channel.startswith("D"))


def is_written(message: Json) -> bool:
    return message.get("subtype") in _WRITTEN


class Incoming:
    """Turns Slack's message events into the core's, leaving out those that the bot does not serve."""

    def __init__(self, me: Identity, settings: SlackSettings, people: People, files: Files) -> None:
        self._me = me
        self.channels = settings.channels  # all, if it is empty
        self._agent = settings.agent
        self._people = people
        self._files = files

    def serves(self, channel: str) -> bool:
        return not self.channels or channel in self.channels or place_at(channel).direct

    def place_of(self, channel: str, message: Json) -> Place:
        """A DM's main timeline is one conversation, except in agent mode, where Slack lists it as threads."""
        ts, thread = message["ts"], message.get("thread_ts") or message["ts"]
        in_timeline = thread == ts and place_at(channel).direct and not self._agent
        return place_at(channel, "" if in_timeline else thread)

    async def events(self, event: Json, *, shared: bool) -> list[Event]:
        """`shared` says that the channel has people of other workspaces."""
        channel, team = event["channel"], None if shared else self._me.team
        if event["type"] == "app_mention" and "edited" in event:  # `message_changed` tells more
            return []
        if event.get("subtype") in ("message_changed", "message_deleted"):
            return await self._changes(event, team) if self.serves(channel) else []
        return [message] if (message := await self.message(channel, event, team)) else []

    async def message(
        self, channel: str, message: Json, team: str | None = None, *, with_own: bool = False
    ) -> Message | None:
        """The whole of a message, live or from history. None if it is not to be read.

        `with_own` lets this bot's own answers through, as any other bot's.
        """
        if not self.serves(channel) or not (sender := await self._author(message, team, with_own=with_own)):
            return None
        shown = content.shown(message)
        text, files, quotes = await self._parts(message, shown)
        mentioned = not sender.bot and self.calls_me(message)
        if not (text or files or mentioned or quotes):
            return None
        ts = message["ts"]
        others = markup.mentions_others(message.get("text") or shown, self._me.user, sender.id)
        place = self.place_of(channel, message)
        return Message(
            ts, place, sender, text, float(ts), mentioned, files, quotes=tuple(quotes), mentions_others=others
        )

    async def _parts(self, message: Json, shown: str) -> tuple[str, tuple[File, ...], list[Quote]]:
        """Its text, files and forwards. Each may need a look-up, so they are read side by side."""
        forwards, by_app = content.forwards(message), bool(message.get("bot_id"))
        if not (forwards or message.get("files")):
            return await self.text(shown), (), []
        quotes = asyncio.gather(*(self._quote(each, by_app=by_app) for each in forwards))
        return await asyncio.gather(self.text(shown), self._files.attached(message), quotes)

    def calls_me(self, message: Json) -> bool:
        return markup.mentions(message.get("text") or content.shown(message), self._me.user)

    async def edit(
        self, channel: str, message: Json, ts: str, team: str | None = None
    ) -> MessageChange | None:
        """The edit, made at `ts`, after which the message reads as it does."""
        if not (author := await self._author(message, team)):
            return None
        text = await self.text(content.shown(message))
        return MessageChange(f"change:{ts}", NAME, channel, message["ts"], author.id, text)

    async def call_by_edit(
        self, channel: str, message: Json, ts: str, team: str | None = None
    ) -> Message | None:
        """The message, if it mentions the bot after the edit at `ts`. In a DM it has had its answer."""
        if place_at(channel).direct or not self.calls_me(message):
            return None
        call = await self.message(channel, message, team)
        if not (call and call.mentioned):
            return None
        return replace(call, sent_at=float(ts), first_sent_at=call.sent_at)

    async def text(self, raw: str) -> str:
        return await self._as_typed(markup.without_leading_mention(raw, self._me.user))

    async def _as_typed(self, raw: str) -> str:
        return markup.as_typed(raw, await self._people.names(markup.named_users(raw)[:_MOST_NAMES]))

    async def root(self, place: Place, message: Json) -> Message | None:
        """The message that a thread is under, or a mark that it is left out. In a DM, the bot's own too."""
        if heard := await self.message(place.channel, message, with_own=place.direct):
            return replace(heard, place=place)
        if not is_written(message) or await self._people.author(message, None):
            return None
        return left_out_message(message["ts"], place, float(message["ts"]), self._why_left_out(message))

    async def why_unread(self, message: Json) -> LeftOut:
        """For one that `message` gives nothing for."""
        return "unreadable" if await self._people.author(message, None) else self._why_left_out(message)

    def _why_left_out(self, message: Json) -> LeftOut:
        return "ignored" if self._people.ignores(message) else "not_allowed"

    async def _quote(self, forward: Json, *, by_app: bool) -> Quote:
        original = content.as_original(forward)
        channel, ts = original["channel"], original["ts"]
        if not (author := await self._people.author(original, None)):
            return Quote(channel, ts, left_out=self._why_left_out(original))
        # An app writes its own attachments, so it could name any file that the token opens.
        files = () if by_app else await self._files.attached(original)
        text = await self._as_typed(content.shown(original))
        if not (text or files):
            return Quote(channel, ts, left_out="unreadable")
        sent_at = float(ts) if is_timestamp(ts) else 0
        return Quote(channel, ts, author.label, text, files, author_id=author.id, sent_at=sent_at)

    async def _author(self, message: Json, team: str | None, *, with_own: bool = False) -> Person | None:
        if not is_written(message) or (message.get("user") == self._me.user and not with_own):
            return None
        return await self._people.author(message, team)

    async def _changes(self, event: Json, team: str | None) -> list[Event]:
        before, after = event.get("previous_message") or {}, event.get("message") or {}
        channel = event["channel"]
        is_mine = before.get("user") == self._me.user  # another's message could name our reply or file
        changes: list[Event] = [*upload_deletions(channel, before, after)] if is_mine else []
        if event["subtype"] == "message_deleted" or is_tombstone(after):
            told = before if is_mine else {"user": before.get("user", "")}
            return [deletion(channel, event.get("deleted_ts") or after["ts"], told), *changes]
        changes += file_deletions(channel, before, after)
        if content.shown(after) != content.shown(before):
            ts = event["ts"]
            if edit := await self.edit(channel, after, ts, team):
                changes.append(edit)
            if not self.calls_me(before) and (call := await self.call_by_edit(channel, after, ts, team)):
                changes.append(call)
        return changes
