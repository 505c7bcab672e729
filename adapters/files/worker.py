"""The process that reads one attachment."""

import json
import math
import os
import resource
import signal
import sys
from contextlib import suppress

from adapters.files.formats import NotText, causes_named, text_of
from adapters.files.protocol import ReadRequest, ReadResult, as_line
from adapters.files.source import Source
from bot.domain.errors import Refusal
from bot.wording import files as wording
from bot.wording import language

MEMORY_BYTES = 768 * 2**20
MOST_NOTES = 5


def read(request: ReadRequest, data: bytes) -> tuple[ReadResult, bytes]:
    source = Source.of(request, data)
    try:
        text = text_of(source)
    except NotText:
        from adapters.files.images import pictures

        with causes_named(source):
            found = pictures(source)
        if not found:
            raise
        return ReadResult("pictures", [header for header, _ in found]), b"".join(body for _, body in found)
    notes = source.totals.notes
    if len(notes) > MOST_NOTES + 1:
        notes = [*notes[:MOST_NOTES], wording.MORE_NOTES(name=source.name, count=len(notes) - MOST_NOTES)]
    return ReadResult("text", notes=notes), text.encode()


def main() -> None:
    request = ReadRequest(**json.loads(sys.stdin.buffer.readline()))
    language.set(request.language)
    os.nice(10)
    signal.alarm(math.ceil(request.seconds) + 5)  # ends us even if the bot was killed meanwhile
    sys.setrecursionlimit(10_000)  # each tag that a web page leaves open is a level
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a dump would hold the file
    with suppress(ValueError, OSError):  # macOS has no such limit, and a host may have set a lower one
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    try:
        result, body = read(request, sys.stdin.buffer.read())
    except Refusal as refusal:
        result, body = ReadResult("refusal"), str(refusal).encode()
    sys.stdout.buffer.writelines([as_line(result), body])


if __name__ == "__main__":
    main()
