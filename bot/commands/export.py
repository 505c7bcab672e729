"""!export: upload the whole conversation as Markdown, in as many files as the platform needs."""

import asyncio
import re
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.commands.registry import command
from bot.domain.cards import Card
from bot.domain.conversation import Checkpoint, Entry, Kind
from bot.domain.errors import Refusal
from bot.domain.events import Place
from bot.domain.tasks import Lane, TurnState
from bot.jobs.store import JobStore
from bot.ports.platform import Platform
from bot.wording import export as words

_PAGE = 500
_LARGEST_FILE = 20_000_000  # adapters hold a file in memory while they send it
_MOST_BYTES_PER_CHARACTER = 4


@command("export", Lane.CHORE, words.EXPORT_HELP, shows_history=True)
async def export(store: JobStore, platform: Platform, place: Place, state: TurnState) -> Card:
    parts = 0
    with TemporaryDirectory(prefix="longthread-") as folder:
        async for content in _files(_sections(store), min(platform.upload_limit, _LARGEST_FILE)):
            if (parts := parts + 1) > state.parts_done:
                path = Path(folder, "conversation.md" if parts == 1 else f"conversation-{parts}.md")
                await asyncio.to_thread(path.write_bytes, content)
                if parts == 1:  # first, so that no crash leaves a file that was not logged
                    async with store.writing() as tx:
                        await tx.audit("export", outcome="begun")
                await platform.upload(place, path)
                await asyncio.to_thread(path.unlink)
                state.parts_done = parts
                async with store.writing() as tx:
                    await tx.save_progress()
    if not parts:
        raise Refusal(words.NOTHING_TO_EXPORT())
    async with store.writing() as tx:
        await tx.audit("export", outcome="done")
    return Card(text=words.EXPORTED() if parts == 1 else words.EXPORTED_IN_PARTS(count=parts))


async def _files(sections: AsyncIterator[str], limit: int) -> AsyncIterator[bytearray]:
    content, step = bytearray(), limit // _MOST_BYTES_PER_CHARACTER
    async for section in sections:
        for start in range(0, len(section), step):
            if len(content) + len(piece := section[start : start + step].encode()) > limit:
                yield content
                content = bytearray()
            content += piece
    if content:
        yield content


async def _sections(store: JobStore) -> AsyncIterator[str]:
    conversation, done = store.conversation, 0
    while True:
        async with store.reading() as db:
            if not (entries := await db.entries.page(conversation.id, done, _PAGE)):
                return
            checkpoints = await db.checkpoints.page(conversation.id, done, entries[-1].seq)
        for entry in entries:
            while checkpoints and checkpoints[0].upto < entry.seq:
                yield _checkpoint(checkpoints.pop(0))
            if 0 < done <= conversation.floor < entry.seq:
                yield f"---\n\n*{words.AFRESH()}*\n\n"
            yield _entry(entry)
            done = entry.seq
        for checkpoint in checkpoints:
            yield _checkpoint(checkpoint)


def _entry(entry: Entry) -> str:
    kind = words.KINDS[entry.kind]() if entry.kind in words.KINDS else ""
    when = "" if entry.kind is Kind.COPY else _when(entry.at)  # a copy's name has its time
    heading = " · ".join(filter(None, (entry.speaker, kind, entry.name, when)))
    is_prose = entry.kind in (Kind.USER, Kind.COPY, Kind.ASSISTANT, Kind.PIN)
    blocks = [(_quoted if is_prose else _fenced)(entry.text)] if entry.text else []
    blocks += [_fenced(f"{call.name} {call.arguments}") for call in entry.calls]
    return "\n\n".join((f"### {_escaped(heading)}", *blocks, ""))


def _checkpoint(checkpoint: Checkpoint) -> str:
    blocks = [_quoted(checkpoint.summary), *([_fenced(checkpoint.appendix)] if checkpoint.appendix else [])]
    return "\n\n".join((f"## {words.CHECKPOINT()} · {_when(checkpoint.at)}", *blocks, ""))


def _quoted(text: str) -> str:
    """In a quote, nothing that was said can pass for a heading of ours, or leave a code fence open."""
    return "\n".join(f"> {line}" for line in text.splitlines())


def _fenced(text: str) -> str:
    fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence}\n{text}\n{fence}"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>#]", r"\\\g<0>", text)


def _when(at: float) -> str:
    return f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M} UTC"
