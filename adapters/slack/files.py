"""Files from Slack and to it. The token goes to Slack's own hosts and nowhere else."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import aiohttp
from yarl import URL

from adapters.chat.responses import check_size, read_file
from adapters.chat.retry import RetryLater
from adapters.slack.api import Json, SlackApi, SlackError
from adapters.slack.history import read_page
from adapters.slack.people import LOOKUP_SECONDS
from adapters.slack.settings import SlackSettings
from bot.domain.errors import Refusal
from bot.domain.events import File, Place
from bot.wording import slack as wording
from bot.wording.files import NOT_DOWNLOADED, NOT_UPLOADED

_FILE_HOSTS = ("https://files.slack.com", "https://files.slack-gov.com")
_PAGES = ("text/html", "application/vnd.slack-docs")  # the second is a canvas
_FILE_ID = re.compile(r"F\w+")
_TRANSFER_SECONDS = 120
_TRANSFER = aiohttp.ClientTimeout(total=_TRANSFER_SECONDS)
_FAILURES = (SlackError, RetryLater, aiohttp.ClientError, TimeoutError)


class Files:
    """Downloads attachments and uploads files."""

    def __init__(self, api: SlackApi, settings: SlackSettings) -> None:
        self._api = api
        self._token = settings.bot_token
        self._origins = {URL(address).origin() for address in (*_FILE_HOSTS, settings.api_url)}

    async def attached(self, message: Json) -> tuple[File, ...]:
        present = list(filter(is_present, message.get("files") or ()))
        described = await asyncio.gather(*map(self._described, present))
        return tuple(
            replace(file, id=file_id(message, raw)) for raw, file in zip(present, described, strict=True)
        )

    async def download(self, file: File, limit: int) -> bytes:
        check_size(file, file.size, limit)
        try:
            async with asyncio.timeout(_TRANSFER_SECONDS):
                if _FILE_ID.fullmatch(file.source):
                    file = await self._look_up(file.source)
                return await self._fetch(file, limit)
        except _FAILURES as error:
            raise Refusal(NOT_DOWNLOADED(name=file.name, reason=_reason(error, "files:read"))) from None

    async def upload(self, place: Place, path: Path) -> str:
        try:
            with await asyncio.to_thread(path.open, "rb") as content:
                size = (await asyncio.to_thread(path.stat)).st_size
                slot = await self._api.call(
                    "files.getUploadURLExternal", {"filename": path.name, "length": size}
                )
                async with self._api.session.post(
                    slot["upload_url"], data=content, timeout=_TRANSFER
                ) as sent:
                    sent.raise_for_status()
            await self._check_thread(place)
            where = {"channel_id": place.channel, "thread_ts": place.thread or None}
            files = [{"id": slot["file_id"], "title": path.name}]
            await self._api.call("files.completeUploadExternal", {"files": files, **where})
            return str(slot["file_id"])  # Slack does not say which message it is in
        except _FAILURES as error:
            raise Refusal(NOT_UPLOADED(name=path.name, reason=_reason(error, "files:write"))) from None

    async def _check_thread(self, place: Place) -> None:
        """A file for a deleted thread would be shared with the whole channel, and Slack would not tell."""
        if not place.thread:
            return
        try:
            await read_page(self._api, place, None, {"limit": 1}, final=True)
        except SlackError as error:
            if error.code == "thread_not_found":
                raise

    async def _described(self, file: Json) -> File:
        if file.get("file_access") == "check_file_info":  # Slack Connect sends only the id
            with suppress(*_FAILURES):
                async with asyncio.timeout(LOOKUP_SECONDS):
                    return await self._look_up(file["id"])
        return _file(file)

    async def _look_up(self, slack_id: str) -> File:
        return _file((await self._api.call("files.info", {"file": slack_id}))["file"])

    def _is_in_slack(self, address: str) -> bool:
        try:
            return URL(address).origin() in self._origins
        except ValueError:
            return False

    async def _fetch(self, file: File, limit: int) -> bytes:
        if not self._is_in_slack(file.source):
            raise Refusal(NOT_DOWNLOADED(name=file.name, reason=wording.ELSEWHERE()))
        # aiohttp drops this header when a redirect leaves the host.
        headers = {"Authorization": f"Bearer {self._token.get_secret_value()}"}
        async with self._api.session.get(file.source, headers=headers, timeout=_TRANSFER) as response:
            response.raise_for_status()
            if response.content_type == "text/html" and (response.history or file.media_type not in _PAGES):
                raise SlackError("download", "missing_scope")  # this is the login page
            return await read_file(response, file, limit)


def is_present(file: Json) -> bool:
    return file.get("mode") != "tombstone"


def file_id(message: Json, file: Json) -> str:
    """Its id in this message. The same file may stay in another."""
    return f"{message['ts']}/{file.get('id')}"


def name_of(file: Json) -> str:
    return str(file.get("name") or file.get("title") or file["id"])


def _file(file: Json) -> File:
    media_type = file.get("mimetype") or "application/octet-stream"
    return File(name_of(file), media_type, file.get("size"), file.get("url_private") or file["id"])


def _reason(error: Exception, scope: str) -> str:
    match error:
        case SlackError(code="missing_scope"):
            return wording.MISSING_SCOPE(scope=scope)
        case SlackError():
            return wording.SLACK_SAID(code=error.code)
        case aiohttp.ClientResponseError():
            return wording.SLACK_SAID(code=f"HTTP {error.status}")
    return wording.SLACK_AWAY()
