"""The provider of a chaos run. It has hidden rules, fails one call in ten, and checks each request."""

import random
import re
import time
from dataclasses import replace
from functools import lru_cache

from benchmarks.chaos_record import SECRET
from bot.wording import prompts
from tests.support.bot import is_summary
from tests.support.endpoint import BAD_SETTING, Call, Reply
from tests.support.endpoint_rules import Refused
from tests.support.hidden_rules import AT_MOST_FORTY, NINE_CHARACTERS, VAGUE, HiddenRules
from tests.support.slack.records import ANN

WORD, IMAGE_SIZE = "zebra", (33, 33)
MODELS = {
    name: {"id": name, "context_window": 8192, "multimodal": True, "tools": True}
    for name in ("first", "second")
}
RULES = {
    "first": HiddenRules(WORD, IMAGE_SIZE, most_bytes=70_000, window=4500, call_ids=NINE_CHARACTERS),
    "second": HiddenRules(WORD, IMAGE_SIZE, most_bytes=100_000, call_ids=AT_MOST_FORTY),
}
CALL_IDS = {"first": "abcDEF123", "second": "call_" + "x" * 30}
UNTOLD_SECONDS = 30  # for which a frozen replica may not have heard of a deletion

# A replica that is slow to learn Ann's name uses her id.
_PARTS = re.compile(
    rf"(?:Ann|{ANN}): Question \d+/(?P<asked>\d+)|Covers up to \d+/(?P<covered>-?\d+)"
    rf"|{re.escape(prompts.OMITTED)}|and a gap"
)
_REPEATED = re.compile(r"you are working on:\]\s+(?:<text>\s+)?Question \d+/(\d+)")


class Provider:
    """A summary names the last message that it covers, so a gap would show, and repeats every secret."""

    def __init__(self, seed, threads, outcome):
        self._chance, self._threads, self._outcome = random.Random(seed), threads, outcome

    def serve(self, endpoint):
        endpoint.windows = {name: keys["context_window"] for name, keys in MODELS.items()}
        endpoint.rules, endpoint.respond = dict.fromkeys(MODELS, self), self.respond

    def check(self, request, size):
        """The endpoint calls this for each request, so those that are refused are checked too."""
        self._outcome.calls["all"] += 1
        if thread := self._thread_of(request):
            held = " ".join(part["asked"] or f"({part[0]})" for part in _parts(request))
            thread.note(f"{request.model} gets {'for a summary ' * is_summary(request)}{held}")
            self._check_order(thread, request)
            self._check_secrets(thread, request)
        try:
            replace(RULES[request.model], error=self._chance.choice(VAGUE)).check(request, size)
        except Refused:
            self._outcome.calls["refused"] += 1
            if thread:
                thread.note("refused")
            raise

    async def respond(self, request):
        chance, thread = self._chance, self._thread_of(request)
        question = None if is_summary(request) else _question_of(thread, request)
        number = question.number if question else "?"
        if chance.random() < 0.1:
            self._outcome.calls["failed"] += 1
            if thread:
                thread.note("failed")
            error = f"Reply {number} failed"
            return chance.choice(
                [Reply(status=500, error=error), Reply("Half", stream_error=f"{error}: overloaded")]
            )
        if question and question.kind == "bad setting" and not question.is_retried:
            return replace(BAD_SETTING, error=f"{BAD_SETTING.error} Reply {number} failed")
        if question and question.kind == "tool" and not _has_called(request):
            return Reply(calls=[Call("recall", {"query": "Question"}, CALL_IDS[request.model])])
        words = _summary(thread, request) if is_summary(request) else ["Reply ", f"{number} ", "is whole."]
        return Reply(words, pause=chance.uniform(0, 0.5))

    def _thread_of(self, request):
        found = re.search(r"(?:Question|Covers up to) (\d+)/", request.text)
        return found and self._threads[int(found[1])]

    def _check_order(self, thread, request):
        """Each question follows the one before, unless that was deleted, or a placeholder stands for it."""
        last, may_skip = -1, False
        for part in _parts(request):
            if part["covered"]:
                last, may_skip = int(part["covered"]), False
            elif part["asked"]:
                number = int(part["asked"])
                skipped = thread.questions[last + 1 : number]
                if number <= last or not (may_skip or all(each.is_deleted for each in skipped)):
                    self._outcome.fault(thread, f"sent question {number} after {last}")
                last, may_skip = number, False
            else:
                may_skip = True

    def _check_secrets(self, thread, request):
        """A request may cross a deletion, but not if it holds a message that was written afterwards."""
        newest = max((int(part["asked"]) for part in _parts(request) if part["asked"]), default=-1)
        for secret in thread.erased.keys() & set(re.findall(SECRET, request.text)):
            at, next_number = thread.erased[secret]
            if newest >= next_number or time.monotonic() - at > UNTOLD_SECONDS:
                self._outcome.fault(thread, f"sent {secret} {time.monotonic() - at:.1f} s after its deletion")
            else:
                self._outcome.calls["crossed a deletion"] += 1


def _parts(request):
    return _parts_of(request.text)


@lru_cache(maxsize=1)  # each check of a request wants them
def _parts_of(text):
    return list(_PARTS.finditer(text.partition("[Excerpts from earlier")[0]))


def _question_of(thread, request):
    """None if the request leaves it out."""
    if repeated := _REPEATED.search(request.text):
        return thread.questions[int(repeated[1])]
    # What an earlier turn left out is followed by a question; what this one left out, only by tool calls.
    roles = [message["role"] for message in request.messages]
    for role, text in reversed(list(zip(roles, request.texts, strict=True))):
        if role == "user" and (parts := list(_PARTS.finditer(text.partition("[Excerpts from earlier")[0]))):
            asked = [part["asked"] for part in parts if part["asked"]]
            return thread.questions[int(asked[-1])] if asked else None
    return None


def _has_called(request):
    """After a compaction in mid-turn, the call may be in the summary, and the question is repeated last."""
    roles = [message["role"] for message in request.messages]
    return "tool" in roles[-2:] or bool(_REPEATED.search(request.text))


def _summary(thread, request):
    parts = _parts(request)
    numbers = [number for part in parts if (number := part["asked"] or part["covered"])]
    covered = f"Covers up to {thread.number}/{numbers[-1]} " if numbers else "Nothing "
    gap = "and a gap " if parts and not any(parts[-1].groups()) else ""
    return [covered, gap, " ".join(dict.fromkeys(re.findall(SECRET, request.text))), "."]
