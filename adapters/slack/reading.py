"""The Channels port, implemented for Slack: reading linked threads, and stretches of a channel."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress

from adapters.chat.retry import RetryLater
from adapters.slack.api import Identity, Json, SlackApi, SlackError, Throttled
from adapters.slack.audiences import Audiences
from adapters.slack.incoming import Incoming, is_written
from adapters.slack.links import permalinks_in
from adapters.slack.paging import PAGE_SIZE, next_cursor, pages
from adapters.slack.people import People
from bot.domain.access import Audience
from bot.domain.approvers import Approvers
from bot.domain.errors import ChatUnavailable, Refusal
from bot.domain.events import Person, Place
from bot.ports.channels import Link, Reading, Span
from bot.wording import elsewhere as words

_SMALL_PAGE = 15  # all that an app gets if Slack allows it only one call a minute
_OLDER_MESSAGES = 3_000  # that are searched for old threads with new replies
_MOST_APPROVERS = 20  # whose names are looked up
_UNSEEN = ("thread_not_found", "channel_not_found", "not_in_channel")


class SlackChannels:
    def __init__(self, api: SlackApi, me: Identity, incoming: Incoming, people: People) -> None:
        self.bot_id = me.user
        self._api = api
        self._me = me
        self._incoming = incoming
        self._people = people
        self._audiences = Audiences(api, me, incoming.serves)

    def links_in(self, text: str) -> list[Link]:
        return permalinks_in(self._me.url, text)

    async def audiences(
        self, source: str, destination: Place, asker: str, since: float
    ) -> tuple[Audience, Audience]:
        with _as_refusal():
            return await self._audiences.of(source, destination, asker)

    async def member(self, place: Place, person_id: str) -> Person | None:
        with _as_refusal():
            is_in = self._incoming.serves(place.channel) and await self._audiences.includes(place, person_id)
            return await self._people.still_allowed(person_id) if is_in else None

    async def present(self, place: Place, approvers: Approvers) -> list[str]:
        users = [user for user in approvers.named if not user.startswith("@")]  # those are Matrix ids
        with suppress(SlackError, RetryLater):  # as without the scope to ask
            if (members := await self._audiences.private_members(place.channel)) is not None:
                users = sorted(filter(approvers.include, members))
        if "*" in users:
            return [words.ANYONE_ELSE()]
        names = await asyncio.gather(*map(self._name_if_allowed, users[:_MOST_APPROVERS]))
        return [*filter(None, names), *users[_MOST_APPROVERS:]]

    async def _name_if_allowed(self, user: str) -> str:
        try:
            person = await self._people.allowed(user, None)
        except RetryLater:
            return user
        return person.name if person else ""

    async def read_thread(self, link: Link, most: int, reading: Reading) -> None:
        channel, ts, root = link.channel, link.message_id, link.thread or link.message_id
        with _as_refusal():
            # From the linked message on first, since some apps get no second call.
            onward = {} if root == ts else {"oldest": ts, "inclusive": True}
            await self._replies(channel, root, onward, most // (2 if onward else 1), reading)
            linked = reading.messages.get(ts)
            if linked and (thread := linked.place.thread) not in ("", ts):
                # An address need not name the thread, and a reply's own ts has brought only that reply.
                await self._replies(channel, thread, {"latest": ts} if onward else {}, most, reading)

    async def read_span(self, span: Span, reading: Reading) -> None:
        bounds = {"oldest": f"{span.since:.6f}", "latest": f"{span.until:.6f}"}
        arguments = {"channel": span.channel, **bounds, "limit": min(span.most * 2, PAGE_SIZE)}
        with _as_refusal():
            async for page in self._pages("conversations.history", arguments, reading):
                for raw in page["messages"]:
                    if len(reading) >= span.most:
                        return
                    await self._add(span.channel, raw, reading)
                    if span.threads and _has_news(raw, span):
                        await self._news(span, raw, reading)
                if not span.threads and (reading.messages or len(reading) >= span.most):
                    return  # a second call is not worth a question's time
            if span.threads:
                await self._old_threads(span, reading)

    async def _old_threads(self, span: Span, reading: Reading) -> None:
        """Slack has no list of new replies. They show only in the `latest_reply` of their roots."""
        arguments, seen = {"channel": span.channel, "latest": f"{span.since:.6f}", "limit": PAGE_SIZE}, 0
        async for page in self._pages("conversations.history", arguments, reading):
            for raw in page["messages"]:
                if _has_news(raw, span) and len(reading) < span.most:
                    await self._news(span, raw, reading)
            if len(page["messages"]) <= _SMALL_PAGE and next_cursor(page):
                reading.is_partial = True
                return
            if (seen := seen + len(page["messages"])) >= _OLDER_MESSAGES or len(reading) >= span.most:
                return

    async def _news(self, span: Span, root: Json, reading: Reading) -> None:
        bounds = {"oldest": f"{span.since:.6f}", "latest": f"{span.until:.6f}"}
        await self._replies(span.channel, root["ts"], bounds, span.most, reading)

    async def _replies(self, channel: str, root: str, bounds: Json, most: int, reading: Reading) -> None:
        arguments = {"channel": channel, "ts": root, **bounds, "limit": PAGE_SIZE}
        try:
            async for page in self._pages("conversations.replies", arguments, reading):
                for raw in page["messages"]:
                    await self._add(channel, raw, reading)
                if len(reading) >= most and next_cursor(page):
                    reading.is_partial = True
                    return
        except SlackError as error:
            if error.code not in _UNSEEN:
                raise

    async def _add(self, channel: str, raw: Json, reading: Reading) -> None:
        if is_written(raw) and raw["ts"] not in reading.messages:
            is_own = raw.get("user") == self.bot_id
            raw = _body_of(raw) if is_own else raw
            if message := await self._incoming.message(channel, raw, with_own=True):
                reading.messages[message.id] = message
            elif not is_own:  # an answer that has only begun is empty
                reading.skipped[raw["ts"]] = await self._incoming.why_unread(raw)

    async def _pages(self, method: str, arguments: Json, reading: Reading) -> AsyncIterator[Json]:
        async def fetch(cursor: str | None) -> Json:
            while True:
                try:
                    return await self._api.call(method, {**arguments, "cursor": cursor}, patience=0)
                except Throttled as limit:
                    if not await reading.wait_out(limit.pause):
                        raise

        async for page in pages(fetch):
            yield page
            reading.on_progress(0)


def _body_of(own: Json) -> Json:
    """One of our own messages, without its usage line, its buttons and its line for notifications."""
    blocks = [block for block in own.get("blocks") or () if block.get("type") not in ("context", "actions")]
    return own | {"text": "", "blocks": blocks} if blocks else own


def _has_news(root: Json, span: Span) -> bool:
    return bool(root.get("reply_count")) and float(root.get("latest_reply") or "inf") >= span.since


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except SlackError as error:
        is_scope = error.code == "missing_scope"
        raise Refusal(words.MISSING_SCOPE() if is_scope else words.SERVER_SAID(code=error.code)) from None
    except Throttled as limit:
        raise ChatUnavailable(words.RATE_LIMITED(seconds=max(1, limit.pause))) from None
    except RetryLater:
        raise ChatUnavailable(words.TOO_SLOW()) from None
