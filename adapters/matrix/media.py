"""Downloading and uploading files, encrypted where their room is."""

import asyncio
import json
import mimetypes
import re
from io import BytesIO
from pathlib import Path
from uuid import uuid4

from nio import EncryptionError
from nio.crypto import decrypt_attachment, encrypt_attachment
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt

from adapters.chat.responses import check_size, read_file
from adapters.chat.retry import RetryLater
from adapters.matrix.client import Client, MatrixError, network_errors, route
from adapters.matrix.fields import Json, text_at
from adapters.matrix.outbox import Outbox
from bot.domain.errors import Refusal, Undeliverable
from bot.domain.events import File, Place
from bot.wording import files
from bot.wording import matrix as wording

USUAL_UPLOAD_LIMIT = 50 * 1024 * 1024
_MXC = re.compile(r"mxc://([\w\[][\w.:\[\]-]*)/([\w-]+)", re.ASCII)
_TRANSFER_SECONDS = 300


class Media:
    def __init__(self, client: Client, outbox: Outbox) -> None:
        self._client = client
        self._outbox = outbox
        self.upload_limit = USUAL_UPLOAD_LIMIT

    async def learn_limit(self) -> None:
        try:
            config = await self._client.call("GET", route("media", "config", version="v1"))
        except MatrixError:  # media may be served apart, or not at all; the bot works without
            return
        self.upload_limit = config.get("m.upload.size") or USUAL_UPLOAD_LIMIT

    async def download(self, file: File, limit: int) -> bytes:
        source = json.loads(file.source)
        check_size(file, file.size, limit)
        if not (address := _MXC.fullmatch(text_at(source, "url"))):
            raise Refusal(files.NOT_DOWNLOADED(name=file.name, reason=wording.NOT_ON_MATRIX()))
        try:
            path = route("media", "download", *address.groups(), version="v1")
            data: bytes = await _retrying(3)(self._fetch, path, file, limit)
        except MatrixError as error:
            raise Refusal(files.NOT_DOWNLOADED(name=file.name, reason=_reason(error))) from error
        if "key" not in source:
            return data
        secret = text_at(source, "key", "k"), text_at(source, "hashes", "sha256"), text_at(source, "iv")
        try:
            return bytes(await asyncio.to_thread(decrypt_attachment, data, *secret))
        except (EncryptionError, ValueError) as error:
            raise Refusal(files.NOT_DOWNLOADED(name=file.name, reason=wording.DAMAGED())) from error

    async def upload(self, place: Place, path: Path) -> str:
        size = (await asyncio.to_thread(path.stat)).st_size
        if size > self.upload_limit:
            reason = wording.OVER_UPLOAD_LIMIT(limit=self.upload_limit)
            raise Refusal(files.NOT_UPLOADED(name=path.name, reason=reason))
        media_type = mimetypes.guess_type(path.name)[0] or "application/octet-stream"
        info = {"mimetype": media_type, "size": size}
        content: Json = {
            "msgtype": "m.file",
            "body": path.name,
            "filename": path.name,
            "info": info,
            "m.mentions": {},
        }
        try:
            data = await asyncio.to_thread(path.read_bytes)
            if self._outbox.room(place.channel).encrypted:
                data, keys = await asyncio.to_thread(encrypt_attachment, data)
                content["file"] = keys | {
                    "url": await _retrying(3)(self._store, data, "application/octet-stream")
                }
            else:
                content["url"] = await _retrying(3)(self._store, data, media_type)
            return await _retrying(8)(self._outbox.post, place, content, final=True, transaction=uuid4().hex)
        except (MatrixError, RetryLater, Undeliverable) as error:
            reason = _reason(error if isinstance(error, MatrixError) else error.__cause__)
            raise Refusal(files.NOT_UPLOADED(name=path.name, reason=reason)) from error

    async def _fetch(self, path: str, file: File, limit: int) -> bytes:
        async with await self._client.request("GET", path, None, "*/*", _TRANSFER_SECONDS) as response:
            with network_errors():
                return await read_file(response, file, limit)

    async def _store(self, data: bytes, media_type: str) -> str:
        path = "/_matrix/media/v3/upload"
        response = await self._client.request("POST", path, BytesIO(data), media_type, _TRANSFER_SECONDS)
        return text_at(await self._client.json_of(response), "content_uri")


def _retrying(tries: int) -> AsyncRetrying:
    def is_transient(error: BaseException) -> bool:
        return isinstance(error, RetryLater) or (isinstance(error, MatrixError) and error.is_transient)

    def pause(state: RetryCallState) -> float:
        error = state.outcome and state.outcome.exception()
        asked = error.wait if isinstance(error, MatrixError) else None
        return min(asked or state.attempt_number / 2, 30)

    return AsyncRetrying(
        retry=retry_if_exception(is_transient), stop=stop_after_attempt(tries), wait=pause, reraise=True
    )


def _reason(error: BaseException | None) -> str:
    if isinstance(error, MatrixError) and error.status:
        return wording.SERVER_REFUSED(answer=error)
    return wording.SERVER_AWAY()
