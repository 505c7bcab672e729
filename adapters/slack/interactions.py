"""Slash commands, buttons, the message shortcut and the stop button, as the core's events."""

import asyncio
import json
import time
from contextlib import suppress

from adapters.chat.retry import RetryLater
from adapters.slack import menus
from adapters.slack.api import Identity, Json, SlackApi, SlackError
from adapters.slack.background import Background
from adapters.slack.blocks import PRESS
from adapters.slack.incoming import Incoming, place_at
from adapters.slack.links import permalink
from adapters.slack.people import LOOKUP_SECONDS, People
from adapters.slack.settings import NAME
from adapters.slack.slash import typed_command
from adapters.slack.working_indicator import session_status
from bot.commands import REGISTRY
from bot.domain.events import ButtonPress, Message, Person, Place
from bot.domain.text import one_line
from bot.ports.platform import KnownThread, Receiver
from bot.wording import slack as wording

_OFFERED_THREADS = 8


class Interactions:
    """Handles what people do in Slack other than writing messages."""

    def __init__(
        self,
        api: SlackApi,
        me: Identity,
        people: People,
        incoming: Incoming,
        receiver: Receiver,
        background: Background,
        *,
        agent: bool,
    ) -> None:
        self._api = api
        self._me = me
        self._people = people
        self._incoming = incoming
        self._receiver = receiver
        self._background = background
        self._agent = agent

    async def slash_command(self, body: Json) -> Json | None:
        """What to tell the person privately, if anything."""
        if not (person := await self._people.allowed(body["user_id"], body.get("team_id"))):
            return menus.notice(wording.NOT_ALLOWED())
        place = place_at(body["channel_id"])
        if not self._incoming.serves(place.channel):
            return menus.notice(wording.NOT_HERE())
        name, command = typed_command(body["command"], await self._incoming.text(body.get("text", "")))
        request_id = f"command:{body['trigger_id']}"
        is_admins = name in REGISTRY and REGISTRY[name].admin
        if place.direct:
            if await self._direct_channel(person) not in (place.channel, None):  # a DM between two people
                return menus.notice(wording.NOT_HERE())
            if (
                self._agent
                and not (is_admins or name == "help")
                and (threads := await self._threads(place, person))
            ):
                return menus.chooser(command, request_id, threads, wording.TIMELINE())
            await self._send(request_id, place, person, command)
            return None
        if is_admins:  # not for the whole channel to read
            if not (direct := await self._direct_channel(person)):
                return menus.notice(wording.ASK_IN_DM())
            await self._send(request_id, place_at(direct), person, command)
            return menus.notice(wording.SENT_TO_DM())
        if name == "help":
            await self._send(request_id, place, person, command)
            return menus.notice(wording.SENT_TO_CHANNEL())
        if name == "catchup":
            return await self._in_new_thread(request_id, place, person, command)
        default = wording.NEW_THREADS() if name == "model" else ""
        return menus.chooser(command, request_id, await self._threads(place, person), default)

    async def click(self, body: Json) -> None:
        if not (person := await self._admitted(body)):
            return
        action, channel = body["actions"][0], body["channel"]["id"]
        click_id = f"click:{action['action_ts']}:{person.id}"
        kind = action["action_id"].partition(":")[0]
        if kind == PRESS:
            card, icon = json.loads(action["value"])
            if not await self._receiver.receive(ButtonPress(click_id, NAME, channel, card, icon, person)):
                self._post_ephemeral(body, menus.notice(wording.OUT_OF_DATE()))
        elif kind == menus.CONTROL:
            choice = json.loads(action["value"])
            place = place_at(channel, choice["thread"])
            await self._send(click_id, place, person, choice["command"])
            if place.thread != _seen_in(body):
                self._post_ephemeral(body, self._receipt(place))
        elif kind == menus.CHOICE:
            choice = json.loads(action["value"])
            place = place_at(channel, choice["thread"])
            # Under the slash command's id, so that a second click is a repeat.
            await self._send(choice["id"], place, person, choice["command"])
            self._background.start(self._respond(body, {**self._receipt(place), "replace_original": True}))

    async def shortcut(self, body: Json) -> None:
        if await self._admitted(body):
            message = body["message"]
            place = self._incoming.place_of(body["channel"]["id"], message)
            self._post_ephemeral(body, menus.controls(message.get("thread_ts") or place.thread))

    async def stop_button(self, event: Json) -> None:
        place = place_at(event["channel"], event.get("thread_ts", ""))
        if self._incoming.serves(place.channel) and (
            person := await self._people.allowed(event["user"], None)
        ):
            await self._send(f"stop:{event['event_ts']}", place, person, "/stop")
            # Slack leaves this to the app, and the process that set the status may be gone.
            self._background.start(self._api.call(*session_status(place, "active")))

    async def _in_new_thread(
        self, request_id: str, place: Place, person: Person, command: str
    ) -> Json | None:
        """A slash command leaves no message to answer under, so the bot posts one."""
        root = menus.notice(wording.TYPED(name=person.name, command=one_line(command, 100)))
        try:
            async with asyncio.timeout(LOOKUP_SECONDS):
                posted = await self._api.call("chat.postMessage", {"channel": place.channel, **root})
        except (SlackError, RetryLater, TimeoutError):
            return menus.notice(wording.NO_NEW_THREAD())
        await self._send(request_id, place_at(place.channel, posted["ts"]), person, command)
        return None

    async def _admitted(self, body: Json) -> Person | None:
        person = await self._people.allowed(body["user"]["id"], body["user"].get("team_id"))
        if person and self._incoming.serves(body["channel"]["id"]):
            return person
        self._post_ephemeral(body, menus.notice(wording.NOT_HERE() if person else wording.NOT_ALLOWED()))
        return None

    async def _threads(self, place: Place, person: Person) -> list[KnownThread]:
        threads = await self._receiver.threads_of(NAME, place.channel, person.id, _OFFERED_THREADS)
        return [thread for thread in threads if thread.place.thread]

    async def _send(self, message_id: str, place: Place, person: Person, command: str) -> None:
        await self._receiver.receive(Message(message_id, place, person, command, time.time(), mentioned=True))

    def _receipt(self, place: Place) -> Json:
        if not place.thread:
            return menus.notice(wording.SENT_TO_DM() if place.direct else wording.SENT_TO_CHANNEL())
        return menus.notice(wording.SENT_TO_THREAD(), permalink(self._me.url, place, place.thread))

    async def _direct_channel(self, person: Person) -> str | None:
        with suppress(SlackError, RetryLater, TimeoutError):
            async with asyncio.timeout(LOOKUP_SECONDS):
                return str(
                    (await self._api.call("conversations.open", {"users": person.id}))["channel"]["id"]
                )
        return None

    def _post_ephemeral(self, body: Json, content: Json) -> None:
        """Tell the person privately, beside the message that they acted on."""

        async def post() -> None:
            thread = _seen_in(body) or None
            where = {"channel": body["channel"]["id"], "user": body["user"]["id"], "thread_ts": thread}
            try:
                await self._api.call("chat.postEphemeral", where | content)
            except SlackError:  # the bot is not in this channel
                await self._respond(body, {**menus.notice(wording.NOT_HERE()), "replace_original": False})

        self._background.start(post())

    async def _respond(self, body: Json, content: Json) -> None:
        payload = {"response_type": "ephemeral", **content}
        async with self._api.session.post(body["response_url"], json=payload) as response:
            response.raise_for_status()


def _seen_in(body: Json) -> str:
    """The thread in which the person acted. The message that opens a thread is seen in the channel."""
    message = body.get("message", {})
    thread = body.get("container", {}).get("thread_ts") or message.get("thread_ts", "")
    return "" if thread == message.get("ts") else str(thread)
