from dataclasses import replace

import pytest

from bot.domain.conversation import Conversation
from bot.domain.events import File, Message, Person, Place
from bot.turns.assent import is_assent
from bot.turns.reply_policy import having_heard, owes_warning, wants_answer

PLACE = Place("slack", "C1", "1")
ASSENTS = (
    *("+1", "＋１", "+ 1", "+10086", ":+1::skin-tone-3:", "👍🏽", "OK!", "Thanks @Ann", "LGTM, thank you 🙏"),
    *(
        "Same here.",
        "sounds good to me",
        "Good point",
        "同意",
        "好的，谢谢！",
        "收到～",
        "嗯嗯",
        "ok了",
        "謝謝",
    ),
)
CONTRIBUTIONS = (
    *("", "?", "ok?", "好吗？", "no", "-1", "不同意", "不对", "+1 but use Postgres", "okra", "42", "10:30"),
    *("Thanks, why is that", "好的，那数据库呢", "not good", "@张三帮我看看这个问题", "ok " * 100),
)


@pytest.mark.parametrize("text", ASSENTS + CONTRIBUTIONS)
def test_assent(text):
    assert is_assent(text) == (text in ASSENTS)


def said(name, text="Why?", **fields):
    return Message("2", PLACE, Person(name, name), text, 0, **fields)


@pytest.mark.parametrize(
    ("reply", "messages", "outcome"),
    [
        ("auto", [said("ann"), said("ann", "ok")], "answer"),
        ("auto", [said("ann"), said("bob", "+1")], "listen"),
        ("auto", [said("bob", "+1"), said("ann"), said("ann")], "answer"),
        ("auto", [said("bob", "+1"), said("ann", "ok")], "answer"),
        ("auto", [said("ann"), said("bob", "thanks", mentioned=True), said("ann")], "answer"),
        ("auto", [said("ann"), said("bob", "this", files=(File("a", "", 1, ""),)), said("ann")], "warn"),
        ("auto", [said("ann"), said("bob")], "warn"),
        ("auto", [said("ann"), said("bob", mentions_others=True)], "listen"),
        ("auto", [said("ann"), said("bob"), said("ann", "thanks")], "listen"),
        ("auto", [said("ann", mentions_others=True)], "listen"),
        ("auto", [said("ann", mentions_others=True, mentioned=True)], "answer"),
        ("auto", [replace(said("ann", mentions_others=True), place=replace(PLACE, direct=True))], "answer"),
        ("always", [said("ann", mentions_others=True)], "answer"),
        ("mention", [said("ann"), said("bob")], "listen"),
    ],
)
def test_what_the_last_message_gets(reply, messages, outcome):
    state = reply, messages[-1], having_heard(Conversation(1, PLACE), messages)
    assert ("answer" if wants_answer(*state) else "warn" if owes_warning(*state) else "listen") == outcome
