"""The Retry button of a job that was set aside: do it afresh, from its message as the chat now has it."""

from dataclasses import replace

from bot.commands.parsing import parse_command
from bot.commands.registry import REGISTRY, command
from bot.domain.errors import Refusal
from bot.domain.events import Message, MessageChange, Person, Place
from bot.domain.settings import Settings
from bot.domain.tasks import Command, Lane, TurnState
from bot.domain.text import storable_message
from bot.jobs.injector import injectable
from bot.jobs.store import JobStore
from bot.ports.platform import Platform
from bot.turns.turn import Turn
from bot.wording import turns as words


@injectable
class Redo:
    settings: Settings
    platform: Platform
    store: JobStore
    place: Place
    asker: Person
    state: TurnState
    turn: Turn

    async def message(self, message_id: str) -> None:
        if self.state.is_ingested:  # on an earlier try
            return await self.turn.take(Message(message_id, self.place, self.asker, "", 0))
        message = await self._read(message_id)
        if message.sender.bot:
            return await self.turn.take(message)
        if parsed := parse_command(message.text):
            return await self.command(Command(*parsed, message.sender, message.id))
        return await self.turn.take(replace(message, mentioned=True))

    async def command(self, given: Command) -> None:
        async with self.store.writing() as tx:
            await tx.become(REGISTRY[given.name].lane, given)

    async def change(self, message_id: str, *, deleted: bool) -> None:
        message = None if deleted else await self._read(message_id)
        sender_id, text = (message.sender.id, message.text) if message else ("", None)
        change = MessageChange(
            message_id, self.place.platform, self.place.channel, message_id, sender_id, text
        )
        async with self.store.writing() as tx:
            await tx.become(Lane.TURN, change)

    async def _read(self, message_id: str) -> Message:
        if (message := await self.platform.message(self.place, message_id)) is None:
            raise Refusal(words.CANNOT_REDO())
        if (length := len(message.text)) > (limit := self.settings.limits.message_characters):
            raise Refusal(words.TOO_MANY_CHARACTERS(size=length, limit=limit))
        return storable_message(message, limit)


@command("redo", Lane.TURN, spends=True)
async def redo(argument: str, again: Redo) -> None:
    """The argument comes from bot/inbox/set_aside.py."""
    match argument.split(" ", 2):
        case ["command", name, *rest]:
            await again.command(Command(name, "".join(rest), again.asker))
        case ["edit" | "deletion" as what, message_id]:
            await again.change(message_id, deleted=what == "deletion")
        case ["message", message_id]:
            await again.message(message_id)
        case _:
            raise Refusal(words.CANNOT_REDO())
