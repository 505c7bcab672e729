"""Turning chat messages and their files into entries of the log."""

from dataclasses import replace

from bot.context.context import Context
from bot.context.counting import bounded, counted, image_tokens
from bot.context.limits import EXCERPT, KEPT, MOST_FIXED
from bot.domain.conversation import Entry, Kind
from bot.domain.errors import Refusal
from bot.domain.events import File, Message
from bot.domain.text import storable
from bot.jobs.job import Job
from bot.ports.files import Picture
from bot.wording import prompts
from bot.wording import turns as words

_ALL_FILES = 0.5  # of the line


class MessageReader:
    """For messages that arrive together, and so share the limits on files."""

    def __init__(self, job: Job, context: Context) -> None:
        self.complaints: list[str] = []
        self._job = job
        self._context = context
        self._counter = job.services.counter
        self._files_seen = 0
        self._files_read = 0
        self._file_tokens = 0

    @property
    def lost_all_files(self) -> bool:
        return self._files_seen > 0 and not self._files_read

    async def entries_of(self, message: Message, *, overheard: bool = False) -> list[Entry]:
        """What is only overheard is never refused: if it is too long, recall stands in for its middle."""
        said = Entry(
            Kind.USER,
            message.text or prompts.NO_TEXT,
            tokens=0,
            at=message.sent_at,
            speaker=message.sender.name,
            speaker_id=message.sender.id,
            source=message.id,
        )
        entries = []
        for file in message.files:
            try:
                entries.append(await self._attachment(said, file))
            except Refusal as refusal:
                if str(refusal) not in self.complaints:
                    self.complaints.append(str(refusal))
        is_call = message.mentioned or not overheard  # which counts even without a word
        if message.text and overheard:
            entries.append(
                await bounded(self._counter, said, self._context.room, self._context.share(EXCERPT))
            )
        elif message.text or (is_call and not message.files):
            entries.append(await counted(self._counter, said))
        return entries

    async def _attachment(self, said: Entry, file: File) -> Entry:
        job, context, limits = self._job, self._context, self._job.settings.limits
        self._files_seen += 1
        if self._files_seen > limits.files_per_message:
            raise Refusal(words.TOO_MANY_FILES(limit=limits.files_per_message))
        async with job.cancellation.stoppable():
            content = await job.services.files.read(
                file, await job.platform.download(file, limits.file_bytes)
            )
        self._files_read += 1
        if isinstance(content, Picture):
            return await self._image(replace(said, kind=Kind.IMAGE, text="", name=file.name), content)
        whole = replace(said, kind=Kind.ATTACHMENT, text=storable(content), name=file.name)
        limit = max(0, min(context.share(KEPT), context.share(_ALL_FILES) - self._file_tokens))
        entry = await bounded(self._counter, whole, limit, context.share(EXCERPT))
        self._file_tokens += entry.tokens
        return entry

    async def _image(self, entry: Entry, picture: Picture) -> Entry:
        if not (model := self._context.model).multimodal:
            seeing = ", ".join(other.title for other in self._job.settings.models if other.multimodal)
            advice = words.MODELS_THAT_SEE(models=seeing) if seeing else words.NO_MODEL_SEES()
            self.complaints.append(f"{words.CANNOT_SEE(model=model.title, name=entry.name)} {advice}")
        entry = await counted(self._counter, entry)
        return replace(
            entry, image=picture.image, tokens=entry.tokens + image_tokens(picture.width, picture.height)
        )


def too_large(job: Job, context: Context, local: int) -> str:
    """The refusal of a message that would cross the line even after a compaction."""
    if context.fixed > context.token_limits.share(MOST_FIXED):
        return words.NO_ROOM(
            model=context.model.title,
            size=context.token_limits.scaled(context.fixed),
            line=context.token_limits.compact_at,
        )
    others = (model for model in job.settings.models if model is not context.model)
    able = [model.title for model in others if job.services.for_model(context, model).room >= local]
    token_limits = context.token_limits
    refusal = words.TOO_LARGE(
        size=token_limits.scaled(local), room=token_limits.scaled(context.room), model=context.model.title
    )
    return f"{refusal} {words.SPLIT_OR_SWITCH(models=', '.join(able)) if able else words.SPLIT()}"
