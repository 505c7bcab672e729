"""Reads each attachment in a short-lived process, so that no file can stall the bot or make it grow."""

import asyncio
import logging
import os
import signal
import sys
from contextlib import suppress
from io import BytesIO
from subprocess import DEVNULL, PIPE

from adapters.files.protocol import ReadRequest, ReadResult, as_line, shown_name, suffix_of
from bot.domain.errors import Refusal
from bot.domain.events import File
from bot.domain.llm import Image
from bot.domain.settings import Limits
from bot.ports.files import Contents, Picture
from bot.wording import files as wording
from bot.wording import language

logger = logging.getLogger(__name__)

AT_ONCE = 3
SECONDS = 30
PIECE_BYTES = 65_536


class AttachmentReader:
    def __init__(self, limits: Limits, seconds: float = SECONDS) -> None:
        self._limits = limits
        self._seconds = seconds
        self._slots = asyncio.Semaphore(AT_ONCE)

    async def read(self, file: File, data: bytes) -> Contents:
        request = ReadRequest(
            name=shown_name(file.name),
            suffix=suffix_of(file.name),
            media_type=file.media_type.partition(";")[0].strip().lower(),
            characters=self._limits.file_characters,
            seconds=self._seconds,
            language=language.get(),
        )
        if len(data) > self._limits.file_bytes:
            raise request.refusal(wording.TOO_LARGE, limit=self._limits.file_bytes)
        if not data:
            raise request.refusal(wording.EMPTY)
        try:
            async with self._slots, asyncio.timeout(request.seconds):
                result, body = await _run(request, data)
        except TimeoutError:
            raise request.refusal(wording.TOO_SLOW, seconds=request.seconds) from None
        except OSError as error:
            logger.warning("The file reader failed: %s", error)
            raise request.refusal(wording.READER_FAILED) from None
        match result.kind:
            case "text":
                return Contents(body.decode(), notes=result.notes)
            case "pictures":
                stream = BytesIO(body)
                return Contents(
                    pictures=[
                        Picture(Image(one.media_type, stream.read(one.size)), one.width, one.height)
                        for one in result.pictures
                    ]
                )
            case "refusal":
                raise Refusal(body.decode())


async def _run(request: ReadRequest, data: bytes) -> tuple[ReadResult, bytes]:
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "adapters.files.worker"),
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,  # parsers quote the file in their warnings
    )
    assert process.stdin
    assert process.stdout
    try:
        process.stdin.write(as_line(request))
        for start in range(0, len(data), PIECE_BYTES):  # the pipe would keep a copy of one large write
            process.stdin.write(data[start : start + PIECE_BYTES])
            await process.stdin.drain()
        process.stdin.close()
        header = await process.stdout.readline()
        body = await process.stdout.read()
        status = await process.wait()
        if status == -signal.SIGABRT:  # how a parser in Rust ends when it is denied memory
            raise request.refusal(wording.TOO_COMPLEX)
        if status:
            raise ChildProcessError(f"it ended with status {status}")
        return ReadResult.from_line(header), body
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()
