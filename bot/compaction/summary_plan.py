"""The sizes of one summary: how long it may be, and how much each of its calls can take in."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

from bot.compaction import audit
from bot.compaction.cuts import cuts_of
from bot.context.context import Context
from bot.context.counting import Suffix, suffix
from bot.context.limits import SUMMARY
from bot.domain.conversation import Checkpoint, Entry, Kind
from bot.ports.llm import Counter
from bot.wording import prompts, transcript

_MOST_WORDS = 1500
_WORDS_PER_TOKEN = 0.5  # leaves a margin, since models count words badly
_MOST_APPENDIX_TOKENS = 600
_LEAST_SLICED = 1000  # tokens; a shorter turn is not refused for its size
_LEAST_HALVED = 3  # entries; among so few, recovery finds a refused one by itself


class SummaryPlan:
    def __init__(self, context: Context, writer: Context, focus: str, counter: Counter) -> None:
        self.context = context  # which the summary is for
        self.writer = writer  # the same conversation, as the model that writes the summary gets it
        self.focus = focus
        self.counter = counter
        self.allowance = min(context.share(SUMMARY), writer.share(SUMMARY))  # local tokens
        self.words = min(_MOST_WORDS, int(self.allowance * _WORDS_PER_TOKEN))
        self._has_copies = any(entry.kind is Kind.COPY for entry in context.entries)
        self.overflows = 0  # each halves what a call takes in
        self.refused: Context | None = None  # the last request that was refused for no known reason

    def instruction(self, words: int) -> Suffix:
        has_tools = bool(self.writer.preamble.tools)
        return suffix(self.counter, prompts.summarise(words, self.focus, has_tools, self._has_copies))

    def can_build_on(self, draft: Checkpoint, upto: int) -> bool:
        usable = draft.focus == self.focus and draft.tokens <= self.allowance
        return usable and self.context.upto < draft.upto <= upto

    def request(self, done: Checkpoint | None, piece: Sequence[Entry], words: int) -> Context:
        """The call that folds these entries into the summary so far."""
        request = replace(
            self.writer, checkpoint=done, entries=tuple(piece), instruction=self.instruction(words)
        )
        # Nothing will repeat this request, so a breakpoint pays only if it finds what an answer has cached.
        return replace(request, has_breakpoints=self._repeats_an_answer(request) and self._is_cached(piece))

    def _is_cached(self, piece: Sequence[Entry]) -> bool:
        """Whether the breakpoint at its end still lives. The answer after it was the last to renew that."""
        last = piece[-1]
        later = (each for each in self.context.entries if each.seq > last.seq and each.kind is Kind.ASSISTANT)
        return time.time() < next(later, last).at + (self.context.model.cache_seconds or 0)

    def _repeats_an_answer(self, request: Context) -> bool:
        """Whether the request starts as the conversation's own requests do."""
        own = self.context
        return (
            request.model is own.model
            and request.preamble == own.preamble
            and request.notes == own.notes
            and request.checkpoint == own.checkpoint
            and request.withheld == own.withheld
            and request.entries[:1] == own.entries[:1]
        )

    def is_shorter(self, checkpoint: Checkpoint) -> bool:
        return self.context.after(checkpoint).history < self.context.history

    def can_halve(self, request: Context) -> bool:
        """Whether to try half of a refused piece. That cures its size, or closes in on a refused message."""
        size = request.entry_tokens
        if self.refused and size >= self.refused.entry_tokens:
            return False  # the last halving gained nothing, so another would repeat the call for ever
        return size > _LEAST_SLICED or (len(request.entries) > _LEAST_HALVED and bool(cuts_of(request)))

    def room(self, done: Checkpoint | None, least: int = _LEAST_SLICED) -> int:
        """The local tokens of entries that one call can take, beside the summary so far.

        After a refusal that is half of the refused piece, or `least` if that is more.
        """
        limits = self.writer.token_limits
        reply = limits.to_provider(min(self.allowance, int(_MOST_WORDS / _WORDS_PER_TOKEN)))
        room = limits.to_local(min(limits.max_input, limits.window - reply)) - self.writer.fixed
        room -= self.writer.opening_tokens
        room = (room - self.instruction(_MOST_WORDS).tokens - (done.tokens if done else 0)) >> self.overflows
        if self.refused:
            return min(room, max(least, self.refused.entry_tokens // 2))
        return room

    def next_groups(
        self, done: Checkpoint | None, waiting: Iterable[Sequence[Entry]]
    ) -> list[Sequence[Entry]]:
        """As many of the first groups as one call can take; none if the first must be cut into slices."""
        for_one, for_more = self.room(done), self.room(done, least=0)
        size, taken = 0, list[Sequence[Entry]]()
        for group in waiting:
            if (size := size + sum(map(self.writer.tokens_of, group))) > (for_more if taken else for_one):
                break
            taken.append(group)
        return taken

    def passages(self, entry: Entry) -> list[transcript.Passage]:
        """The entry, ready to be sliced. Any slice may be the first of its call, so all have the date."""
        stamp = self.writer.stamps.get(entry.seq)
        return transcript.passages(
            self.writer.as_sent(entry), prompts.stamp(stamp.moment, dated=True) if stamp else ""
        )

    def audited(self, text: str, request: Context, upto: int) -> Checkpoint:
        """A checkpoint of the text: invented exact strings are marked, and dropped ones are listed."""
        entries = [
            request.as_sent(entry) if entry.seq in request.left_out else entry for entry in request.entries
        ]
        shown = [
            request.preamble.system,
            self.focus,
            *map(str, request.stamps.values()),
            *map(transcript.as_transcript, [*request.standing, *entries]),
        ]
        sources = "\n".join([*shown, prompts.summary(request.checkpoint)] if request.checkpoint else shown)
        bare = Checkpoint(upto, audit.mark_invented(text, sources), 0, time.time(), focus=self.focus)
        used = self._counted(replace(bare, appendix=" ")).tokens
        budget = min(
            _MOST_APPENDIX_TOKENS, self.allowance // 3, self.allowance - used, (request.history - used) // 2
        )
        dropped = audit.appendix(text, request.checkpoint, entries, budget, self.counter)
        return self._counted(replace(bare, appendix=dropped))

    def _counted(self, checkpoint: Checkpoint) -> Checkpoint:
        return replace(checkpoint, tokens=suffix(self.counter, prompts.summary(checkpoint)).tokens)
