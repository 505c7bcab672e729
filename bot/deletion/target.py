"""What a deletion is of: a whole message, one of its files, or one of its edits."""

from dataclasses import dataclass

from bot.domain.audit import Action, AuditEvent
from bot.domain.conversation import Conversation
from bot.domain.events import THE_BOT, EditDeletion, FileDeletion, MessageChange, Place, key_of


@dataclass(frozen=True)
class Target:
    platform: str
    channel: str
    message_id: str
    id: str  # of what is gone: the message, the file or the edit
    reply_key: str = ""
    files_left: tuple[str, ...] | None = None  # if a file is gone: the names of the others
    text_left: str | None = None  # if an edit is gone: what the message says without it

    @classmethod
    def of(cls, event: MessageChange | FileDeletion | EditDeletion) -> "Target":
        where = event.platform, event.channel, event.message_id
        match event:
            case MessageChange():
                return cls(*where, event.message_id, event.reply_key)
            case FileDeletion():
                return cls(*where, event.id, files_left=event.files_left)
            case EditDeletion():
                return cls(*where, event.id, text_left=event.text_left)

    @classmethod
    def nothing(cls) -> "Target":
        """For text that goes although no message was deleted."""
        return cls("", "", "", "")

    @property
    def is_whole(self) -> bool:
        return self.id == self.message_id

    @property
    def key(self) -> str:
        return key_of(self.platform, self.channel, self.id)

    @property
    def keys(self) -> list[str]:
        """The origins of all that goes. Copies of an edited message may hold its deleted edit."""
        message = key_of(self.platform, self.channel, self.message_id) if self.text_left is not None else ""
        return list(filter(None, (self.key, message, self.reply_key)))

    def removal_of(self, what: Action) -> AuditEvent:
        """For a note or a schedule that goes with the message. Slack does not tell who deleted that."""
        return AuditEvent(what, THE_BOT, Place(self.platform, self.channel), self.message_id, "removed")

    def is_in(self, conversation: Conversation) -> bool:
        """Whether the conversation is in the message's channel, outside which its id means nothing."""
        return (conversation.place.platform, conversation.place.channel) == (self.platform, self.channel)
