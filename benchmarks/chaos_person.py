"""What a person does in one thread of a chaos run: ask, edit, delete, switch models and press buttons."""

import asyncio
import random
import time

from benchmarks.chaos_checks import kind_of
from benchmarks.chaos_provider import IMAGE_SIZE, MODELS, WORD
from benchmarks.chaos_record import Question
from tests.support.bot import filler
from tests.support.documents import image, screenshot
from tests.support.slack.delivery import Unacknowledged

# Of a hundred questions. A "bad setting" gets an error until Retry is pressed.
KINDS = {"plain": 82, "tool": 4, "screenshot": 5, "bad word": 3, "bad image": 2, "bad setting": 4}
IMAGES = {"screenshot": screenshot(100, 100), "bad image": image(*IMAGE_SIZE)}
MENTIONS = 0.2  # of the questions after the first; Slack sends each of these as two events
REACH = 10  # how many of the latest messages may be edited or deleted


class Person:
    """Goes on when Slack has had the last event acknowledged, and only sometimes waits for the replies."""

    def __init__(self, seed, chat, thread, backlog, outcome):
        self._seed, self._chance, self._chat, self._thread = seed, random.Random(), chat, thread
        self._backlog, self._outcome, self._done = backlog, outcome, outcome.done

    async def write(self, count, deadline):
        for _ in range(count):
            if self._thread.is_stuck or time.monotonic() > deadline:
                break
            # Anew for each question, so that what timing has changed does not change all that follows.
            self._chance.seed(f"{self._seed} {self._thread.number} {len(self._thread.questions)}")
            question = await self._ask()
            for share, action in ((0.05, self._edit), (0.4, self._delete), (0.03, self._switch)):
                if self._chance.random() < share:
                    await action()
            if question.kind == "bad setting" or self._chance.random() < 0.2:
                await self._wait_for_replies()
                if not (question.is_deleted or self._thread.is_stuck):
                    await self._press(question)
        await self._wait_for_replies()

    async def _ask(self):
        chance, thread, number = self._chance, self._thread, len(self._thread.questions)
        (kind,) = chance.choices(list(KINDS), list(KINDS.values()))
        secret = f"secret{thread.number}x{number}x" if number and chance.random() < 0.06 else ""
        question = Question(number, kind, "", secret)
        question.text = self._text(question, WORD if kind == "bad word" else "remark")
        thread.questions.append(question)
        file = ("shot.png", "image/png", IMAGES[kind]) if kind in IMAGES else None
        mention = not number or chance.random() < MENTIONS
        question.id = await self._acknowledged(
            f"asks {number}", self._chat.say(thread.id, question.text, mention=mention, file=file)
        )
        thread.id = thread.id or question.id
        self._done["messages"] += 1
        return question

    def _text(self, question, word):
        words = filter(None, (f"Question {self._thread.number}/{question.number}", question.secret, word))
        return filler(self._chance.choice([20, 300, 900]), " ".join(words))

    async def _edit(self):
        # An edit that raced the reply must not decide whether the provider refuses the question.
        recent = [each for each in self._thread.questions[-REACH:] if each.is_due or each.kind != "bad word"]
        if editable := [each for each in recent if not (each.is_edited or each.is_deleted)]:
            question = self._chance.choice(editable)
            is_bad = question.is_due and self._chance.random() < 0.3
            question.text, question.is_edited = self._text(question, WORD if is_bad else "mended"), True
            await self._acknowledged(f"edits {question.number}", self._chat.edit(question.id, question.text))
            self._done["edits"] += 1

    async def _delete(self):
        thread = self._thread
        if doomed := [each for each in thread.questions[-REACH:] if each.secret and not each.is_deleted]:
            question = self._chance.choice(doomed)
            question.is_deleted = True
            await self._acknowledged(f"deletes {question.number}", self._chat.delete(question.id))
            thread.erased[question.secret] = time.monotonic(), len(thread.questions)
            self._done["deletions"] += 1

    async def _switch(self):
        self._thread.switches += 1
        model = list(MODELS)[self._thread.switches % len(MODELS)]
        await self._acknowledged("switches", self._chat.say(self._thread.id, f"!model {model}"))
        self._done["switches"] += 1

    async def _press(self, latest):
        """Retry under the latest question, or else an older button. Sometimes twice, which must act once."""
        thread, shown = self._thread, self._chat.shown(self._thread.id)
        failed = [card for card in shown if kind_of(card) == f"failed {latest.number}"]
        if failed and self._chance.random() < 0.8:
            card, label, latest.is_retried = failed[0], "Retry", True
            thread.presses -= 1  # this one gets a reply instead of a card
        else:
            older = [
                (card, label)
                for card in shown[-REACH:]
                for label in card.buttons
                if (label == "View summary" or (label == "Retry" and _failed_before(card, latest)))
            ]
            if not older or self._chance.random() < 0.5:
                return
            card, label = self._chance.choice(older)
        for _ in range(self._chance.choice([1, 1, 2])):
            await self._press_until_acknowledged(card, label)
        await self._wait_for_replies()

    async def _press_until_acknowledged(self, card, label):
        while True:
            self._thread.note(f"presses {label} on {card.id}")
            try:
                await self._chat.press(card, label)
                break
            except Unacknowledged:  # Slack shows an error, and does not repeat a click
                self._thread.doubtful_presses += 1
                await asyncio.sleep(0.5)
        self._thread.presses += 1
        self._done["presses"] += 1

    async def _wait_for_replies(self):
        if not (self._thread.is_stuck or await self._backlog.cleared(self._thread)):
            self._thread.is_stuck = True
            self._outcome.fault(self._thread, "is stuck")
        for question in self._thread.questions:
            question.is_due |= not question.is_deleted

    async def _acknowledged(self, what, action):
        self._thread.note(what)
        under_way = self._chat.slack.delivery.under_way
        before = set(under_way)
        result = await action
        await asyncio.wait(under_way - before, return_when=asyncio.FIRST_COMPLETED)
        self._thread.note("acknowledged")
        return result


def _failed_before(card, latest):
    kind, _, number = kind_of(card).partition(" ")
    return kind == "failed" and number.isdigit() and int(number) < latest.number
