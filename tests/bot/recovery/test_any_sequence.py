"""Whatever happened before, the next plain message is answered, and only what was deleted is gone.

Set SEEDS to try more sequences than the usual few.
"""

import os
import random
import re

import pytest

from tests.support.bot import filler, is_summary
from tests.support.documents import image, screenshot
from tests.support.endpoint import Call, Reply
from tests.support.hidden_rules import AT_MOST_FORTY, NINE_CHARACTERS, VAGUE, HiddenRules
from tests.support.leftovers import holders_of

STEPS = 30
TAG = re.compile(r"\bnote[a-j]+z\b")  # one word, which is no part of any other text
MODELS = {
    name: {"id": name, "context_window": window, "multimodal": True, "tools": True}
    for name, window in (("first", 64_000), ("second", 16_000))
}
TOOLS = {
    "Look it up": ("recall", {"query": "remark zebra"}),
    "Hand it on": ("delegate", {"task": "Look it up"}),
}


def random_rules(chance):
    def maybe(*values):
        return chance.choice(values) if chance.random() < 0.7 else None

    return HiddenRules(
        word=maybe("zebra"),
        image_size=maybe((33, 33)),
        most_bytes=maybe(60_000, 100_000),
        window=maybe(4000, 6000),
        call_ids=maybe(NINE_CHARACTERS, AT_MOST_FORTY),
        stale_reasoning=chance.random() < 0.3,
        error=chance.choice(VAGUE),
    )


class Team:
    """Each method that starts with `do_` is one thing that can happen in a thread."""

    def __init__(self, chance, chat, endpoint, bot):
        self.chance, self.chat, self.endpoint, self.bot = chance, chat, endpoint, bot
        self.thread = None
        self.written = 0
        self.standing = {}  # message id -> its tag, its author, and whether it is a pin
        self.refusable = set()  # the tags of messages that have ever had the word
        self.deleted = {}  # tag -> the number of requests that had been made by then

    async def respond(self, request):
        if is_summary(request):  # it repeats all that it was told, so that a deleted word would live on
            return f"They said {' '.join(dict.fromkeys(TAG.findall(request.text)))}."
        asked = request.last.partition("[Excerpts")[0][-40:] if request.messages[-1]["role"] == "user" else ""
        if tool := next((call for words, call in TOOLS.items() if words in asked), None):
            pattern = self.endpoint.rules[request.model].call_ids
            call_id = {NINE_CHARACTERS: "abcDEF123", AT_MOST_FORTY: "call_1"}.get(pattern, "call_" + "x" * 50)
            return Reply(calls=[Call(*tool, call_id)], reasoning="Signed.")
        return "Certainly."

    def text(self):
        self.written += 1
        tag = "note" + "".join("abcdefghij"[int(digit)] for digit in str(self.written)) + "z"
        word = "zebra" if self.chance.random() < 0.15 else "remark"
        if word == "zebra":
            self.refusable.add(tag)
        return tag, f"{tag} {word} {filler(self.chance.choice([0, 0, 200, 700]))}".strip()

    async def post(self, form="{}", by="ann", **how):
        tag, text = self.text()
        is_pin, before = form.startswith("!pin"), len(self.chat.shown(self.thread))
        message = await self.chat.say(self.thread, form.format(text[:30] if is_pin else text), by=by, **how)
        await self.bot.settled()
        if not any("room" in shown.text for shown in self.chat.shown(self.thread)[before:]):  # else refused
            self.standing[message] = tag, by, is_pin

    async def do_ask(self):
        await self.post(mention=True)

    async def do_overhear(self):
        await self.post(by="bob")

    async def do_call_a_tool(self):
        await self.post("{} Look it up", mention=True)

    async def do_delegate(self):
        await self.post("{} Hand it on", mention=True)

    async def do_send_an_image(self):
        data = self.chance.choice([image(33, 33), image(40, 40), screenshot(100, 100)])
        await self.post(mention=True, file=("shot.png", "image/png", data))

    async def do_pin(self):
        await self.post("!pin {}")

    async def do_edit(self):
        if editable := [message for message, (_, _, is_pin) in self.standing.items() if not is_pin]:
            tag, by, _ = self.standing[message := self.chance.choice(editable)]
            if (word := self.chance.choice(["zebra", "mended"])) == "zebra":
                self.refusable.add(tag)
            await self.chat.edit(message, f"{tag} {word}", by=by)

    async def do_delete(self):
        if self.standing:
            tag, by, _ = self.standing.pop(message := self.chance.choice(list(self.standing)))
            await self.chat.delete(message, by=by)
            self.deleted[tag] = len(self.endpoint.requests)

    async def do_give_a_command(self):
        commands = ["!compact", "!compact", "!restore", "!retry", "!retry second", "!context", "!effort high"]
        await self.chat.say(self.thread, self.chance.choice(commands))

    async def do_switch(self):
        await self.chat.say(self.thread, f"!model {self.chance.choice(list(MODELS))}")
        await self.bot.settled()
        await self.chat.say(self.thread, "!yes")

    async def do_restart(self):
        await self.bot.restart()
        await self.chat.welcome()

    async def check_an_answer(self):
        requests, shown = len(self.endpoint.requests), len(self.chat.shown(self.thread))
        await self.chat.say(self.thread, "Still there?", mention=True)
        await self.bot.settled()
        cards = [each.text for each in self.chat.shown(self.thread)[shown:]]
        assert any(text.startswith("Certainly.") for text in cards), cards
        calls = [request for request in self.endpoint.requests[requests:] if not is_summary(request)]
        assert len(calls) <= 6

    async def check_the_history(self):
        """The last answer was made from the messages that no rule refuses, but for a suspect stretch."""
        answered = next(r for r in reversed(self.endpoint.requests) if not (r.refused or is_summary(r)))
        innocent = {tag for tag, _, _ in self.standing.values()} - self.refusable
        lost = innocent - set(TAG.findall(answered.text))
        assert len(lost) <= len(innocent) // 3
        if lost:
            await self.chat.sees(self.thread, "Perhaps only one is the cause")

    async def check_what_is_stored(self):
        for tag, since in self.deleted.items():
            assert await holders_of(self.bot, tag) == []
            assert not any(tag in TAG.findall(str(each.body)) for each in self.endpoint.requests[since:]), tag
        kept = await self.bot.sql("SELECT text FROM entries WHERE kind IN ('user', 'pin')")
        assert set(TAG.findall(str(kept))) >= {tag for tag, _, _ in self.standing.values()}


SEEDS = range(int(os.environ.get("SEEDS", 4)))


@pytest.mark.parametrize(
    ("seed", "database_url"),
    [(seed, ("sqlite", "postgresql")[seed % 2]) for seed in SEEDS],
    indirect=["database_url"],
)
async def test_no_sequence_leaves_a_thread_stuck(start, chat, endpoint, seed):
    chance = random.Random(seed)
    endpoint.windows = {name: keys["context_window"] for name, keys in MODELS.items()}
    endpoint.rules = {name: random_rules(chance) for name in MODELS}
    team = Team(chance, chat, endpoint, await start(MODELS, reply="mention"))
    endpoint.respond = team.respond
    team.thread = await chat.start("Hello")
    actions = [name for name in vars(Team) if name.startswith("do_")] + ["do_ask", "do_overhear"] * 2

    for _ in range(STEPS):
        await getattr(team, chance.choice(actions))()
        await team.bot.settled()
        if chance.random() < 0.25:
            await team.check_an_answer()
    await team.check_an_answer()
    await team.check_what_is_stored()
    await team.check_the_history()
