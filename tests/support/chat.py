"""A team on some platform, so that one end-to-end test can run on all of them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from tests.support.waiting import until

DIRECT = "direct"  # as a thread: the main timeline of Ann's DM with the bot


@dataclass(frozen=True)
class Shown:
    """A message of the bot as people see it now, with all edits applied."""

    id: str
    text: str  # everything readable, footer included, without the adapter's own markup or escapes
    buttons: tuple[str, ...]  # labels
    edits: int


class Chat(ABC):
    """One channel. "ann" (an admin, named Ann) and "bob" (Bob) are allowed; "eve" (Eve) is not."""

    config: str  # the platform's table for the config file

    channel: str  # its id

    @abstractmethod
    def user_id(self, name): ...

    @abstractmethod
    async def welcome(self):
        """Called once the bot is ready for the first time: get it into the channel and Ann's DM."""

    @abstractmethod
    async def say(self, thread, text, *, by="ann", mention=False, file=None):
        """Post, at the top of the channel if `thread` is None, and return the message's id.

        `file` is (name, media type, bytes).
        """

    @abstractmethod
    async def say_to(self, thread, colleague, text, *, by="ann"):
        """Post a message that starts with a mention of someone else."""

    @abstractmethod
    async def edit(self, message_id, text, *, by="ann", mention=False): ...

    @abstractmethod
    async def delete(self, message_id, *, by="ann"): ...

    @abstractmethod
    async def press(self, shown, label, *, by="ann"): ...

    @abstractmethod
    def shown(self, thread):
        """The bot's messages in the thread, in order."""

    @abstractmethod
    async def uploads(self, thread):
        """The bot's files in the thread, as {name: bytes}."""

    @abstractmethod
    def link(self, message_id):
        """The message's address, as the platform's own app would copy it."""

    @abstractmethod
    def leads_to(self, shown, message_id):
        """Whether a message of the bot links to that message."""

    @abstractmethod
    async def another(self, *, private=False, members=("ann", "bob")):
        """The same team in a new channel, which the bot is in."""

    @abstractmethod
    async def admit(self, name):
        """Let someone into the channel."""

    @abstractmethod
    async def expel(self, name):
        """Take someone out of the channel."""

    async def start(self, text, *, by="ann"):
        """Mention the bot at the top of the channel, and return the new thread."""
        return await self.say(None, text, by=by, mention=True)

    async def sees(self, thread, *parts, after=0):
        """Wait for a message, past the first `after`, that holds all these parts."""

        def found():
            return next((s for s in self.shown(thread)[after:] if all(p in s.text for p in parts)), None)

        return await until(found, lambda: f"for {parts} in {self.shown(thread)[after:]}")

    async def ask(self, thread, text, *parts, **how):
        """Say something, and wait for a new message that holds all these parts."""
        before = len(self.shown(thread))
        await self.say(thread, text, **how)
        return await self.sees(thread, *parts, after=before)
