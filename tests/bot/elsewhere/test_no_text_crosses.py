"""A property: whatever people do, no text gets from one channel or DM to another by notes, recall or forks.

Every text has a mark that names its channel, all are about the same subject, and the model repeats each mark
that it sees. Only a link may bring a mark across, and only into its own conversation and that one's forks.
"""

import random
import re
from dataclasses import dataclass
from itertools import count

from tests.support.bot import is_summary, slow_on_postgresql
from tests.support.chat import DIRECT
from tests.support.endpoint import Call, Reply

MODELS = {"Small": {"id": "small", "context_window": 16_000, "tools": True}}
STEPS = 45
_MARK = re.compile(r"mark([a-z])\d+")


@dataclass
class Talk:
    chat: object
    channel: str  # the letter in its marks
    thread: str
    linked: frozenset[str] = frozenset()  # the channels that links have brought text from


@slow_on_postgresql
async def test_no_text_crosses(start, chat, endpoint, database_url):
    async def respond(request):
        is_asked = request.body["messages"][-1]["role"] == "user" and not is_summary(request)
        if is_asked and "look it up" in request.last.partition("[Excerpts")[0]:
            return Reply(calls=[Call("recall", {"query": "index"})])
        marks = sorted({found[0] for found in _MARK.finditer(str(request.body))})
        return f"On the index: {' '.join(marks[:4] + marks[-4:])}"

    endpoint.respond = respond
    bot = await start(MODELS, memory="channel", lead_in=0)
    chance, numbers = random.Random(database_url[:6]), count()
    chats = {"a": chat, "b": await chat.another(), "c": await chat.another(private=True)}
    talks = [Talk(chat, "d", DIRECT)]
    public: list[tuple[str, str]] = []  # channels and addresses of messages that anyone may link to
    from_other_threads = 0

    def said(channel):
        return f"The index is mark{channel}{next(numbers)}"

    actions = ["open", "say", "tool", "link", "fork", "focus", "recall", "remember", "compact", "new", "open"]
    plan = ["open"] * 4 + [actions[step % len(actions)] for step in chance.sample(range(STEPS), STEPS)]
    for step, action in enumerate(plan):
        talk, asked = chance.choice(talks), len(endpoint.requests)
        if action == "open":
            channel = "abc"[step] if step < 3 else chance.choice("abc")
            talks.append(talk := Talk(chats[channel], channel, await chats[channel].start(said(channel))))
            if channel != "c":
                public.append((channel, talk.chat.link(talk.thread)))
            before = 0
        else:
            source, link = chance.choice(public)
            text = {
                "say": said(talk.channel),
                "tool": "Please look it up",
                "link": f"On the index, see {link}",
                "focus": f"!fork {said(talk.channel)}",
                "recall": "!recall index",
                "remember": f"!remember {said(talk.channel)}",
            }.get(action, f"!{action}")
            if action == "link":
                talk.linked |= {source}
            before = len(talk.chat.shown(talk.thread))
            await talk.chat.say(talk.thread, text)
        await chat.slack.settled()
        await bot.settled()
        shown = " ".join(each.text for each in talk.chat.shown(talk.thread)[before:])
        if "Forked." in shown:
            top = talk.chat.shown(DIRECT if talk.channel == "d" else None)
            root = [each for each in top if "forked a conversation" in each.text][-1]
            talks.append(Talk(talk.chat, talk.channel, root.id, talk.linked))
        sent = " ".join(str(request.body) for request in endpoint.requests[asked:])
        assert set(_MARK.findall(f"{shown} {sent}")) <= {talk.channel, *talk.linked}, (step, action)
        from_other_threads += "from other conversations" in sent

    assert await bot.sql("SELECT id FROM team_notes")
    assert from_other_threads > 5
    assert len(talks) > plan.count("open") + 3
    assert any(talk.linked - {talk.channel} for talk in talks)
