"""The Bolt app. Whatever Slack sends is acknowledged only once the core has stored it."""

import asyncio
import logging
import re
from collections.abc import Callable
from weakref import WeakValueDictionary

from slack_bolt import BoltResponse
from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.error import BoltUnhandledRequestError

from adapters.chat.retry import RetryLater
from adapters.slack.api import Identity, Json
from adapters.slack.channels import ChannelNames
from adapters.slack.incoming import Incoming
from adapters.slack.interactions import Interactions
from adapters.slack.mention_twins import MentionTwins
from adapters.slack.settings import SlackSettings
from bot.domain.errors import StorageError
from bot.domain.events import Place
from bot.ports.platform import Receiver

logger = logging.getLogger(__name__)

# Slack's libraries quote payloads and socket tickets in their logs.
SILENT = logging.getLogger(f"{__name__}.library")
SILENT.setLevel(logging.CRITICAL + 1)

_ANY = re.compile("")


def bolt_app(
    settings: SlackSettings,
    me: Identity,
    incoming: Incoming,
    interactions: Interactions,
    channel_names: ChannelNames,
    twins: MentionTwins,
    receiver: Receiver,
    missed_something: Callable[[], None],
) -> AsyncApp:
    authorized = AuthorizeResult(enterprise_id=me.enterprise or None, team_id=me.team, bot_user_id=me.user)
    arrivals: WeakValueDictionary[Place, asyncio.Lock] = WeakValueDictionary()

    async def authorize() -> AuthorizeResult:
        return authorized

    app = AsyncApp(
        name=SILENT.name,  # Bolt gives the logger of this name the level of `logger`
        logger=SILENT,
        authorize=authorize,
        signing_secret=settings.signing_secret.get_secret_value() if settings.signing_secret else None,
        process_before_response=True,
        ignoring_self_events_enabled=False,  # or the deletion of an answer would go unheard
        raise_error_for_unhandled_request=True,
        attaching_conversation_kwargs_enabled=False,
    )

    @app.event(re.compile(r"^(message|app_mention)$"))
    async def message(body: Json, event: Json) -> None:
        channel_names.notice(event)
        place = incoming.place_of(event["channel"], event.get("previous_message") or event)
        twins.notice(event)
        async with arrivals.setdefault(place, asyncio.Lock()):  # looking a name up must not reorder a thread
            event = await twins.completed(event)
            if twins.is_stored(event):
                return
            for neutral in await incoming.events(event, shared=bool(body.get("is_ext_shared_channel"))):
                if await receiver.receive(neutral):
                    twins.note_stored(event)

    @app.event("agent_session_stopped")
    async def stop_button(event: Json) -> None:
        await interactions.stop_button(event)

    @app.command(_ANY)
    async def slash_command(ack: AsyncAck, body: Json) -> None:
        await ack(**await interactions.slash_command(body) or {})

    @app.action(_ANY)
    async def click(ack: AsyncAck, body: Json) -> None:
        await interactions.click(body)
        await ack()

    @app.message_shortcut(_ANY)
    async def shortcut(ack: AsyncAck, body: Json) -> None:
        await interactions.shortcut(body)
        await ack()

    @app.error
    async def failed(error: Exception) -> BoltResponse:
        if isinstance(error, BoltUnhandledRequestError):
            return BoltResponse(status=200)  # or Slack would send it again
        logger.warning("an event was not acknowledged: %s", type(error).__name__)
        if isinstance(error, StorageError | RetryLater):
            missed_something()  # Slack gives up after five minutes
        return BoltResponse(status=500)

    return app
