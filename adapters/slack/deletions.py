"""What Slack's events and history tell of deleted messages and files."""

from adapters.slack.api import Json
from adapters.slack.files import file_id, is_present, name_of
from adapters.slack.sent_messages import reply_of
from adapters.slack.settings import NAME
from bot.domain.events import FileDeletion, MessageChange


def is_tombstone(message: Json) -> bool:
    """Whether this is what is left of a deleted message that has replies."""
    return message.get("subtype") == "tombstone"


def deletion(channel: str, ts: str, before: Json) -> MessageChange:
    reply = reply_of(before)
    reply_key = reply if isinstance(reply, str) else ""
    return MessageChange(f"deletion:{ts}", NAME, channel, ts, before.get("user", ""), None, reply_key)


def upload_deletions(channel: str, before: Json, after: Json) -> list[MessageChange]:
    """For a message of the bot's own, whose files the core knows by their ids alone."""
    known = {file["id"] for message in (before, after) for file in message.get("files") or ()}
    left = {file["id"] for file in after.get("files") or () if is_present(file)}
    return [deletion(channel, gone, {}) for gone in sorted(known - left)]


def file_deletions(channel: str, before: Json, after: Json) -> list[FileDeletion]:
    """A file that is gone leaves a stub with only its id, or nothing."""
    left = {file_id(after, file): name_of(file) for file in after.get("files") or () if is_present(file)}
    known = {file_id(after, file) for message in (before, after) for file in message.get("files") or ()}
    names = tuple(left.values())
    return [FileDeletion(gone, NAME, channel, after["ts"], names) for gone in sorted(known - left.keys())]
