"""The Platform port, implemented for Slack."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager
from pathlib import Path

from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request

from adapters.chat.live_reply import LiveReply
from adapters.chat.retry import RetryLater, keep_trying
from adapters.slack.api import Identity, SlackApi, SlackError
from adapters.slack.background import Background
from adapters.slack.catch_up import CatchUp
from adapters.slack.channels import ChannelNames
from adapters.slack.files import Files
from adapters.slack.history import is_timestamp, latest_messages, one_message
from adapters.slack.incoming import Incoming
from adapters.slack.interactions import Interactions
from adapters.slack.links import permalink
from adapters.slack.listeners import bolt_app
from adapters.slack.mention_twins import MentionTwins
from adapters.slack.people import People
from adapters.slack.reading import SlackChannels
from adapters.slack.reply import SlackReplyWriter, Streaming
from adapters.slack.settings import NAME, SlackSettings
from adapters.slack.socket_mode import SocketMode
from adapters.slack.working_indicator import WorkingIndicator
from bot.domain.events import Channel, File, Message, Person, Place, unread_root
from bot.ports.platform import KeyValueStore, Receiver, Reply, SentMessages

logger = logging.getLogger(__name__)

PREVIEW_SECONDS = 1.0
_EARLIER_SECONDS = 15.0


class SlackPlatform:
    """Connects to Slack, and wires the adapter's parts together."""

    name = NAME
    upload_limit = 1_000_000_000

    def __init__(
        self,
        settings: SlackSettings,
        receiver: Receiver,
        key_values: KeyValueStore,
        share: Callable[[], float],
    ) -> None:
        self._settings = settings
        self._receiver = receiver
        self._key_values = key_values
        self._share = share
        self._streaming = Streaming(settings.streaming)
        self._connection_problem: str | None = "not connected to Slack yet"

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        async with aclosing(SlackApi(self._settings, self._share)) as self._api:
            self._me = await keep_trying(self._log_in)
            async with aclosing(Background()) as background:
                self._assemble(background)
                self._connection_problem = None
                try:
                    yield
                finally:
                    self._connection_problem = "disconnected from Slack"

    def trouble(self) -> str | None:
        return (
            self._connection_problem
            or self._token_trouble()
            or (self._socket.trouble if self._socket else None)
        )

    async def listen(self) -> None:
        await (self._socket.run(self._catch_up.run) if self._socket else self._catch_up.run())

    async def handle(self, request: web.Request) -> web.StreamResponse:
        """POST /slack/events. Bolt checks the signature."""
        if self._settings.signing_secret is None:
            return web.Response(status=404)
        if self._connection_problem:
            return web.Response(status=503)
        try:
            bolt_request = await to_bolt_request(request)
        except (ValueError, LookupError, TypeError, AttributeError):  # Bolt parses before it verifies
            return web.Response(status=400)
        return await to_aiohttp_response(await self._app.async_dispatch(bolt_request))

    def reply(self, place: Place, asker: Person, sent: SentMessages) -> Reply:
        return LiveReply(
            SlackReplyWriter(self._api, self._me, self._streaming, place, asker, sent), PREVIEW_SECONDS
        )

    def working(self, message: Message) -> AbstractAsyncContextManager[None]:
        return self._indicator.shown(message)

    async def earlier(self, message: Message, limit: int) -> list[Message]:
        place = message.place
        before = message.id if is_timestamp(message.id) else None
        found: list[Message] = []
        try:
            async with asyncio.timeout(_EARLIER_SECONDS):
                # Some will be the bot's own, and outsiders'.
                for raw in reversed(await latest_messages(self._api, place, limit * 4, before=before)):
                    if len(found) == limit:
                        break
                    if heard := await (
                        self._incoming.root(place, raw)
                        if raw["ts"] == place.thread
                        else self._incoming.message(place.channel, raw)
                    ):
                        found.append(heard)
        except (SlackError, RetryLater, TimeoutError) as error:
            logger.warning("could not read a thread under way: %r", error)
            return [unread_root(message)]
        return found[::-1]

    async def message(self, place: Place, message_id: str) -> Message | None:
        try:
            async with asyncio.timeout(_EARLIER_SECONDS):
                raw = await one_message(self._api, place, message_id)
                return await self._incoming.message(place.channel, raw) if raw else None
        except (SlackError, RetryLater, TimeoutError) as error:
            logger.warning("could not read a message: %r", error)
            return None

    async def describe(self, place: Place) -> Channel | None:
        return await self._channel_names.describe(place.channel)

    async def download(self, file: File, limit: int) -> bytes:
        return await self._files.download(file, limit)

    async def upload(self, place: Place, path: Path) -> str:
        return await self._files.upload(place, path)

    def link(self, place: Place, message_id: str) -> str:
        return permalink(self._me.url, place, message_id)

    async def _log_in(self) -> Identity:
        try:
            me = await self._api.call("auth.test", {})
            return Identity(me["user_id"], me["team_id"], me.get("enterprise_id") or "", me["url"])
        except SlackError as error:
            self._connection_problem = f"Slack refuses bot_token ({error.code})"
        except RetryLater:
            self._connection_problem = self._token_trouble() or "Slack cannot be reached"
        logger.warning("%s; trying again", self._connection_problem)
        raise RetryLater

    def _token_trouble(self) -> str | None:
        return self._api.token_fault and f"Slack refuses bot_token ({self._api.token_fault})"

    def _assemble(self, background: Background) -> None:
        api, me, settings, receiver = self._api, self._me, self._settings, self._receiver
        people = People(api, me, settings, background)
        self._channel_names = ChannelNames(api, background)
        self._files = Files(api, settings)
        self._indicator = WorkingIndicator(api, background, agent=settings.agent)
        self._incoming = Incoming(me, settings, people, self._files)
        self.channels = SlackChannels(api, me, self._incoming, people)
        self._catch_up = CatchUp(api, me, self._incoming, receiver, self._key_values)
        interactions = Interactions(
            api, me, people, self._incoming, receiver, background, agent=settings.agent
        )
        twins = MentionTwins(api, receiver, me.user)
        self._app = bolt_app(
            settings,
            me,
            self._incoming,
            interactions,
            self._channel_names,
            twins,
            receiver,
            self._catch_up.missed_something,
        )
        self._socket = SocketMode(self._app, api, settings.app_token) if settings.app_token else None
