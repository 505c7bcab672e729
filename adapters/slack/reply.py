"""One reply in Slack: streamed while its text only grows, edited otherwise, and never posted twice."""

import logging
import math
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from time import monotonic

from adapters.chat.edited_messages import EditedMessages
from adapters.chat.retry import OutcomeUnknown, RetryLater, keep_trying
from adapters.slack.answer_markdown import without_unfinished_image
from adapters.slack.api import Identity, Json, SlackApi, SlackError
from adapters.slack.blocks import Part, render
from adapters.slack.markup import without_unfinished_ping
from adapters.slack.sent_messages import SlackSentMessages
from adapters.slack.stream import Stream
from bot.domain.cards import MOST_MESSAGES, Card, Code, Shortening
from bot.domain.errors import StorageError, Undeliverable
from bot.domain.events import Person, Place
from bot.ports.platform import SentMessages

logger = logging.getLogger(__name__)

EDIT_SECONDS = 3.0  # between previews of one message, as Slack advises
_NO_STREAMS = {"unknown_method", "feature_not_enabled", "method_deprecated"}
_BAD_BLOCKS = {"invalid_blocks", "msg_blocks_too_long", "msg_too_long"}
_BEYOND_EDITING = {"message_not_found", "edit_window_closed", "cant_update_message"}
_THREAD_IS_GONE = "the thread was deleted"


@dataclass
class Streaming:
    """Whether the workspace has native streams. All replies share it, so only one has to find out."""

    available: bool


class SlackReplyWriter:
    """Writes one reply to Slack. It is both a ReplyWriter and the Messenger of its EditedMessages."""

    def __init__(
        self,
        api: SlackApi,
        me: Identity,
        streaming: Streaming,
        place: Place,
        asker: Person,
        sent: SentMessages,
    ) -> None:
        self._api = api
        self._me = me
        self._streaming = streaming
        self._place = place
        self._asker = asker
        self._sent = SlackSentMessages(sent)
        self._messages = EditedMessages(self, self._sent)
        self._stream: Stream | None = None
        self._may_have_orphans = sent.resumed
        self._edited_at: dict[str, float] = {}
        self._thread_is_gone = False

    async def draw(self, card: Card, *, final: bool, shortening: Shortening | None = None) -> Sequence[Code]:
        if not final:
            card = replace(card, markdown=without_unfinished_image(without_unfinished_ping(card.markdown)))
        try:
            if self._may_have_orphans:
                await self._sent.adopt_orphans(self._api, self._me.user, self._place, final=final)
                self._may_have_orphans = False
            split = await self._messages.draw(card, final=final, shortening=shortening)
            if final:
                await self._stop_stream(final)
        except StorageError:
            self._may_have_orphans = True
            raise
        except SlackError as error:
            raise Undeliverable(str(error)) from None
        return split

    def render(self, card: Card) -> list[Part]:
        return render(card, self._sent.key, MOST_MESSAGES + 1)

    def markdown_of(self, part: Part) -> str:
        return part.markdown

    async def post(self, index: int, part: Part, *, final: bool) -> tuple[str, bool]:
        await self._stop_stream(final)
        if self._thread_is_gone:
            raise Undeliverable(_THREAD_IS_GONE)
        try:
            if not final and (ts := await self._start_stream(part)):
                return ts, True
            where = {"thread_ts": self._place.thread or None, "unfurl_links": False, "unfurl_media": False}
            sent = await self._write("chat.postMessage", where, part, final)
        except OutcomeUnknown:
            self._may_have_orphans = True
            raise
        # Slack does not refuse a reply whose root is deleted. It puts it at the top of the channel.
        if self._place.thread and "message" in sent and not sent["message"].get("thread_ts"):
            self._thread_is_gone = True
            await keep_trying(partial(self.remove, sent["ts"]))
            raise Undeliverable(_THREAD_IS_GONE)
        return sent["ts"], True

    async def edit(self, message_id: str, part: Part, *, final: bool) -> None:
        if self._stream and self._stream.live and self._stream.ts == message_id:
            if await self._stream.grow_into(part, final=final):
                return
            await self._stop_stream(final)
        if not final and monotonic() < self._edited_at.get(message_id, -math.inf) + EDIT_SECONDS:
            raise RetryLater
        try:
            await self._write("chat.update", {"ts": message_id}, part, final)
        except SlackError as error:
            if error.code == "streaming_state_conflict":  # an earlier try left it streaming
                await Stream(self._send, message_id, None, self._sent.metadata).stop(final=final)
                await self._write("chat.update", {"ts": message_id}, part, final)
            elif error.code in _BEYOND_EDITING:  # what follows moves up, and a new message takes the end
                await self.remove(message_id)
                await self._sent.save([ts for ts in self._sent.message_ids if ts != message_id])
                self._messages = EditedMessages(self, self._sent)
                raise RetryLater(0) from None
            else:
                raise

    async def remove(self, message_id: str) -> None:
        await self._stop_stream(final=True)
        with suppress(SlackError):  # it is gone already, or the workspace forbids it
            await self._send("chat.delete", {"ts": message_id}, final=True)

    async def _send(
        self,
        method: str,
        arguments: Json,
        *,
        final: bool,
        prepare: Callable[[], Awaitable[None]] | None = None,
    ) -> Json:
        arguments = {"channel": self._place.channel, **arguments}
        return await self._api.call(method, arguments, final=final, prepare=prepare, guard=self._sent.check)

    async def _write(self, method: str, where: Json, part: Part, final: bool) -> Json:
        where = {**where, "metadata": self._sent.metadata}
        prepare = self._prepare_preview if method == "chat.postMessage" and not final else None
        try:
            sent = await self._send(method, where | part.content(), final=final, prepare=prepare)
        except SlackError as error:
            if error.code not in _BAD_BLOCKS or not part.markdown:
                raise
            logger.warning("Slack refused some Markdown (%s), which goes as plain text", error.code)
            sent = await self._send(method, where | part.content(formatted=False), final=final)
        self._edited_at[sent["ts"]] = monotonic()
        return sent

    async def _prepare_preview(self) -> None:
        # A preview's post will need a final edit, and edits are the scarcer of the two.
        self._api.take_spare("chat.update")
        if not self._sent.message_ids:
            await self._sent.save([])

    async def _start_stream(self, part: Part) -> str | None:
        if not (self._streaming.available and self._place.thread) or part.above or part.below:
            return None
        arguments = {"thread_ts": self._place.thread, "markdown_text": part.markdown}
        if not self._place.direct:
            arguments["recipient_user_id"] = self._asker.id
            arguments["recipient_team_id"] = self._asker.organisation or self._me.team
        try:
            started = await self._send(
                "chat.startStream", arguments, final=False, prepare=self._sent.expect_stream
            )
        except OutcomeUnknown:
            raise
        except RetryLater:
            return None  # ordinary messages have a budget of their own
        except SlackError as error:
            if error.code in _NO_STREAMS:
                logger.info("this workspace has no streams (%s), so answers grow by edits", error.code)
                self._streaming.available = False
            return None
        self._stream = Stream(self._send, started["ts"], part.markdown, self._sent.metadata)
        return self._stream.ts

    async def _stop_stream(self, final: bool) -> None:
        if self._stream and self._stream.live:
            await self._stream.stop(final=final)
