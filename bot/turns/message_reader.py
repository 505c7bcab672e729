"""Turning chat messages and their files into entries of the history."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from bot.context.context import Context
from bot.context.counting import counted, image_tokens, with_excerpt_if_long
from bot.context.limits import ALL_FILES, DRAFT_FROM, EXCERPT, KEPT, MOST_FIXED
from bot.domain.conversation import Entry, Kind
from bot.domain.erasure import byline_of
from bot.domain.errors import Refusal
from bot.domain.events import File, LeftOut, Message, Quote, key_of
from bot.domain.settings import Settings
from bot.domain.text import storable
from bot.elsewhere.reader import ChannelReader
from bot.jobs.cancellation import Cancellation
from bot.jobs.context_loader import ContextLoader
from bot.ports.files import FileReader, Picture
from bot.ports.llm import Counter
from bot.ports.platform import Platform
from bot.wording import prompts
from bot.wording import turns as words
from bot.wording.elsewhere import REPLY_NOT_READ
from bot.wording.files import TOP_SLICES
from bot.wording.left_out import REASONS


@dataclass
class MessageReader:
    """Reads the messages that arrive together, which share the limits on files."""

    context: Context
    settings: Settings
    platform: Platform
    channels: ChannelReader
    files: FileReader
    counter: Counter
    cancellation: Cancellation
    complaints: list[str] = field(default_factory=list, init=False)  # what to tell the sender
    _files_seen: int = field(default=0, init=False)
    _own_files: int = field(default=0, init=False)  # not those of a quote
    _own_files_read: int = field(default=0, init=False)
    _sources: set[str] = field(default_factory=set, init=False)
    _image_tokens: int = field(default=0, init=False)
    _quoted_tokens: int = field(default=0, init=False)

    @property
    def lost_all_files(self) -> bool:
        return self._own_files > 0 and not self._own_files_read

    async def entries_of(self, message: Message, *, overheard: bool = False) -> list[Entry]:
        """The entries for a message and its files, which are still whole.

        What is only overheard is never refused: if it is too long, recall stands in for its middle.
        """
        if message.left_out:  # its `name` keeps the reason, for `gaps_since_answer`
            gap = Entry(
                Kind.USER, prompts.LEFT_OUT, 0, message.sent_at, source=message.id, name=message.left_out
            )
            return [await counted(self.counter, gap)]
        said = Entry(
            Kind.USER,
            message.text or prompts.NO_TEXT,
            tokens=0,
            at=message.sent_at,
            speaker=self.context.name_of(message.sender),
            speaker_id=message.sender.id,
            source=message.id,
        )
        entries = [entry for quote in message.quotes for entry in await self._quoted(said, message, quote)]
        for file in message.files:
            self._own_files += 1
            read, is_read = await self._file(_also_from(said, message, file.id), file)
            self._own_files_read += is_read
            entries += read
        said = _also_from(said, message, message.edit_id or message.scheduled_by)
        is_call = message.mentioned or not overheard  # which counts even without a word
        if message.text and overheard:
            entries.append(
                await with_excerpt_if_long(self.counter, said, self.context.room, self.context.share(EXCERPT))
            )
        elif message.text or (is_call and not message.files):
            entries.append(await counted(self.counter, said))
        return entries

    def complain(self, complaint: str) -> None:
        if complaint not in self.complaints:
            self.complaints.append(complaint)

    def complain_of_gaps(self, history: Sequence[Entry]) -> None:
        for why in gaps_since_answer(history):
            self.complain(REASONS[why](platform=self.platform.name))

    async def _quoted(self, said: Entry, message: Message, quote: Quote) -> list[Entry]:
        def traced(*ids: str) -> Entry:
            keys = (key_of(message.place.platform, quote.channel, each) for each in ids if each)
            by = () if quote.left_out else (byline_of(message, quote),)
            at = None if quote.in_thread else quote.fetched_from
            return replace(said, origins=(*keys, *by), read_from=None if at is None else (quote.channel, at))

        if quote.left_out:
            self.complain(REASONS[quote.left_out](platform=self.platform.name))
        try:
            await self.channels.check_quote(quote)
        except Refusal as refusal:
            self.complain(REPLY_NOT_READ(reason=refusal))
            quote = Quote(quote.channel, quote.id, left_out="unreadable")
        text = prompts.LEFT_OUT if quote.left_out else quote.text or prompts.ONLY_FILES
        entries = [
            await self._within_share(replace(traced(quote.id), kind=Kind.QUOTE, text=text, name=quote.author))
        ]
        for file in quote.files:
            if file.source not in self._sources:  # a reply may be to the file that it is the caption of
                entries += (await self._file(traced(quote.id, file.id), file))[0]
        return entries

    async def _file(self, said: Entry, file: File) -> tuple[list[Entry], bool]:
        """The file's entries and True, or one that says why it could not be read."""
        self._sources.add(file.source)
        try:
            return await self._attachment(said, file), True
        except Refusal as refusal:
            self.complain(str(refusal))
            text = storable(prompts.unread_file(str(refusal)))
        unread = replace(said, kind=Kind.ATTACHMENT, text=text, name=file.name)
        return [await counted(self.counter, unread)], False

    async def _attachment(self, said: Entry, file: File) -> list[Entry]:
        limits = self.settings.limits
        self._files_seen += 1
        if self._files_seen > limits.files_per_message:
            raise Refusal(words.TOO_MANY_FILES(limit=limits.files_per_message))
        async with self.cancellation.stoppable():
            content = await self.files.read(file, await self.platform.download(file, limits.file_bytes))
        for note in content.notes:
            self.complain(note)
        if content.pictures:
            return await self._images(
                replace(said, kind=Kind.IMAGE, text="", name=file.name), content.pictures
            )
        whole = replace(said, kind=Kind.ATTACHMENT, text=storable(content.text), name=file.name)
        return [await counted(self.counter, whole)]

    async def _within_share(self, whole: Entry) -> Entry:
        context = self.context
        limit = max(0, min(context.share(KEPT), context.share(ALL_FILES) - self._quoted_tokens))
        entry = await with_excerpt_if_long(self.counter, whole, limit, context.share(EXCERPT))
        self._quoted_tokens += entry.tokens
        return entry

    async def _images(self, entry: Entry, pictures: Sequence[Picture]) -> list[Entry]:
        if not (model := self.context.model).multimodal:
            seeing = ", ".join(other.title for other in self.settings.models if other.multimodal)
            advice = words.MODELS_THAT_SEE(models=seeing) if seeing else words.NO_MODEL_SEES()
            self.complaints.append(f"{words.CANNOT_SEE(model=model.title, name=entry.name)} {advice}")
        entries: list[Entry] = []
        for number, picture in enumerate(pictures, 1):
            name = prompts.slice_name(entry.name, number, len(pictures))
            part = await counted(self.counter, replace(entry, name=name))
            tokens = part.tokens + image_tokens(picture.width, picture.height)
            part = replace(part, image=picture.image, tokens=tokens)
            size = self.context.tokens_of(part)
            if entries and self._image_tokens + size > self.context.room * DRAFT_FROM:
                note = TOP_SLICES(name=entry.name, model=model.title, count=len(entries), of=len(pictures))
                self.complain(note)
                told = replace(entry, kind=Kind.ATTACHMENT, text=prompts.told_asker(note))
                return [*entries, await counted(self.counter, told)]
            self._image_tokens += size
            entries.append(part)
        return entries


def gaps_since_answer(history: Sequence[Entry]) -> list[LeftOut]:
    """The reasons for which messages were left out since the last answer."""
    recent = takewhile(lambda entry: entry.kind is not Kind.ASSISTANT, reversed(history))
    names = {entry.name for entry in recent if entry.kind is Kind.USER}
    return [why for why in REASONS if why in names]


def _also_from(entry: Entry, message: Message, part_id: str) -> Entry:
    """The entry, traced to one more thing that can be deleted: a file, an edit or a !schedule."""
    key = key_of(message.place.platform, message.place.channel, part_id)
    return replace(entry, origins=(key,)) if part_id else entry


def too_large(contexts: ContextLoader, context: Context, local: int) -> str:
    """The refusal of a message that would be too large even after a compaction."""
    if context.fixed > context.token_limits.share(MOST_FIXED):
        return words.NO_ROOM(
            model=context.model.title,
            size=context.token_limits.to_provider(context.fixed),
            line=context.token_limits.compact_at,
        )
    others = (model for model in contexts.settings.models if model is not context.model)
    able = [model.title for model in others if contexts.for_model(context, model).room >= local]
    token_limits = context.token_limits
    refusal = words.TOO_LARGE(
        size=token_limits.to_provider(local),
        room=token_limits.to_provider(context.room),
        model=context.model.title,
    )
    return f"{refusal} {words.SPLIT_OR_SWITCH(models=', '.join(able)) if able else words.SPLIT()}"
