"""Slack's message events, as the core's."""

import asyncio
import textwrap

from adapters.slack import markup
from adapters.slack.api import Identity, Json
from adapters.slack.deletions import deletion, file_deletions, is_tombstone
from adapters.slack.files import Files
from adapters.slack.people import People
from adapters.slack.settings import NAME, SlackSettings
from bot.domain.events import Event, Message, MessageChange, Person, Place

_WRITTEN = (None, "file_share", "thread_broadcast", "me_message", "bot_message")  # not "has joined" and such
_MOST_NAMES = 20  # looked up for one message


def place_at(channel: str, thread: str = "") -> Place:
    return Place(NAME, channel, thread, direct=channel.startswith("D"))


def place_of(channel: str, message: Json) -> Place:
    ts, thread = message["ts"], message.get("thread_ts") or message["ts"]
    return place_at(channel, "" if thread == ts and place_at(channel).direct else thread)


class Incoming:
    """Turns Slack's message events into the core's, leaving out those that the bot does not serve."""

    def __init__(self, me: Identity, settings: SlackSettings, people: People, files: Files) -> None:
        self._me = me
        self._channels = settings.channels
        self._people = people
        self._files = files

    def serves(self, channel: str) -> bool:
        return not self._channels or channel in self._channels or place_at(channel).direct

    async def events(self, event: Json, *, shared: bool) -> list[Event]:
        """`shared` says that the channel has people of other workspaces."""
        channel, team = event["channel"], None if shared else self._me.team
        if event["type"] == "app_mention" and "edited" in event:  # an edit is never answered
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
        text, files = await asyncio.gather(self._whole_text(message), self._files.attached(message))
        mentioned = not sender.bot and markup.mentions(message.get("text") or "", self._me.user)
        if not (text or files or mentioned):
            return None
        ts = message["ts"]
        return Message(ts, place_of(channel, message), sender, text, float(ts), mentioned, files)

    async def text(self, raw: str) -> str:
        raw = markup.without_leading_mention(raw, self._me.user)
        return markup.as_typed(raw, await self._people.names(markup.named_users(raw)[:_MOST_NAMES]))

    async def _whole_text(self, message: Json) -> str:
        """With any message that it forwards, as a quotation. Link previews are left out."""
        texts = [await self.text(message.get("text") or "")]
        for attached in message.get("attachments") or ():
            if attached.get("is_share") and attached.get("text"):
                said = f"{attached.get('author_name', '?')}: {await self.text(attached['text'])}"
                texts.append(textwrap.indent(said, "> ", lambda _: True))
        return "\n".join(filter(None, texts))

    async def _author(self, message: Json, team: str | None, *, with_own: bool = False) -> Person | None:
        if message.get("subtype") not in _WRITTEN or (message.get("user") == self._me.user and not with_own):
            return None
        return await self._people.author(message, team)

    async def _changes(self, event: Json, team: str | None) -> list[Event]:
        before, after = event.get("previous_message") or {}, event.get("message") or {}
        channel = event["channel"]
        if event["subtype"] == "message_deleted" or is_tombstone(after):
            is_mine = before.get("user") == self._me.user  # another app's metadata could name our reply
            told = before if is_mine else {"user": before.get("user", "")}
            return [deletion(channel, event.get("deleted_ts") or after["ts"], told)]
        changes: list[Event] = [*file_deletions(channel, before, after)]
        if after.get("text") != before.get("text") and (author := await self._author(after, team)):
            text = await self._whole_text(after)
            changes.append(
                MessageChange(f"change:{event['ts']}", NAME, channel, after["ts"], author.id, text)
            )
        return changes
