"""What teams do: they correct themselves, ask follow-ups, and discuss."""

from datetime import date

import pytest

from bot.domain.conversation import Kind
from bot.domain.excerpts import Excerpt
from bot.recall.cues import Cue, cue_in
from bot.recall.question import read_question, with_subject
from bot.recall.remarks import Remark, Talk
from bot.recall.word_classes import classes_in, words_in
from bot.wording.prompts import DELETED
from tests.support.recall import chatter, said

TODAY = date(2025, 3, 10)


@pytest.mark.parametrize(
    ("cue", "texts"),
    [
        (
            Cue.RETRACTION,
            ["SCRATCH THAT!", "No, it’s 45", "Update: 9", "*9120", "Actually it is 5", "说错了"],
        ),
        (Cue.RETRACTION, ["啊不，是45个", "剛才說錯了"]),
        (
            Cue.CHANGE,
            ["sry, 45", "改周四吧", "We moved to the annex", "Use the other one instead", "改到附楼了"],
        ),
        (Cue.NONE, ["No news yet", "Update the docs", "*bold*", "2 * 3", "我在改文档", "", "\ud800"]),
    ],
)
def test_cues(cue, texts):
    assert [cue_in(text) for text in texts] == [cue] * len(texts)


async def test_a_fact_comes_with_what_changed_it(new_thread):
    cases = [
        ("Where is the review?", "The review is in room 4.", 10, "Scratch that, we moved to the annex."),
        ("评审在哪里？", "评审在4号会议室。", 40, "刚才说的不算，改到附楼了。"),
        ("Which broker do we have?", "Our broker is RabbitMQ.", 100, "We replaced RabbitMQ with NATS."),
    ]
    for question, fact, between, correction in cases:
        thread = await new_thread("Oops, too early.", *chatter(9), fact, *chatter(between), correction)
        quoted = await thread.recall(question, tokens=45)
        assert quoted.index(fact) < quoted.index(correction)
        assert "Oops" not in quoted


@pytest.mark.parametrize(
    ("text", "classes"),
    [
        ("They're fully booked. Let's do the Thai place", {"choice", "clauses", "name"}),
        ("ｏｋ", set()),
        ("Friday", {"day"}),
        ("*9120", {"number"}),
        ("换老李上", {"choice", "name"}),
        ("没空，周四", {"clauses", "day", "number"}),
        ("Ça va très bien", set()),
        ("\ud800", set()),
    ],
)
def test_classes_of_words(text, classes):
    assert classes_in(text, words_in(text)) == classes


async def test_a_correction_needs_no_cue_and_is_followed_past_answers_to_its_own_correction(new_thread):
    def talk(length):
        answers = chatter(length, kind=Kind.ASSISTANT)
        return [entry for pair in zip(chatter(length), answers, strict=True) for entry in pair]

    for question, *messages in (
        ("Who is the vendor?", "Our vendor is Acme.", "too dear, so Globex", "and Initech bid lower"),
        ("聚餐吃什么？", "聚餐吃火锅。", "排不上号，烤鸭吧", "最后订了湘菜"),
    ):
        fact, first, second = messages
        thread = await new_thread(fact, *talk(40), first, *talk(40), second, *talk(5))
        quoted = await thread.recall(question, tokens=300)
        assert [message for message in messages if message in quoted] == messages
        assert quoted.count("Zed: ") < 10


async def test_a_fact_among_many_equal_matches_comes_with_its_retraction(new_thread):
    fact, correction = "The review is in room 4, upstairs.", "Scratch that, we moved to the annex."
    others = [f"Review {number} is done." for number in range(12)]
    thread = await new_thread(fact, *chatter(10), correction, *chatter(20), *others)
    quoted = await thread.recall("Where is the review?", tokens=150)
    assert correction in quoted


async def test_a_fact_does_not_fit_without_its_retraction_which_obeys_the_range(new_thread):
    thread = await new_thread("The review is in room 4.", *chatter(10))
    [correction] = await thread.add("Scratch that, the annex.")
    assert await thread.recall("the review", tokens=14) == "[2025-03-10]\nAda: Scratch that, the annex."
    assert "annex" not in await thread.recall("the review", upto=correction.seq - 1)
    omitting = await thread.recaller.recall(thread.conversation, "review", 12, 500, without={correction.seq})
    assert correction.seq not in {excerpt.seq for excerpt in omitting}
    await thread.delete(correction)
    assert DELETED not in await thread.recall("the review")
    await thread.edit(correction, correction.text)
    await thread.withdraw(correction)
    assert "annex" not in await thread.recall("the review")


@pytest.mark.parametrize(
    ("question", "earlier", "carried"),
    [
        ("And who owns it?", ["What is Kafka for?", "Where is Redis?"], {"kafka"}),
        ("Why?", ["ok thanks", "And who owns it?", "What is Kafka for?", "Where is Redis?"], {"kafka"}),
        ("那谁负责呢？", ["Kafka是做什么的？", "Redis在哪里？"], {"kafka"}),
        ("Who is the owner?", ["What is Kafka for?"], set()),
    ],
)
def test_a_follow_up_takes_the_last_subject(question, earlier, carried):
    asked = with_subject(read_question(question, TODAY), earlier, TODAY)
    assert asked.keywords & {"kafka", "redi"} == carried


async def test_a_follow_up_keeps_its_subject_and_a_new_question_does_not(new_thread):
    ledger = "Dana looks after the ledger service."
    talk = ledger, *chatter(20), "The ledger's tester is Bo.", *chatter(20), "The wiki's tester is Cy."
    before = "What does the ledger service do?", said("It keeps accounts.", kind=Kind.ASSISTANT)
    for question, tokens, wanted, unwanted in (
        ("And who owns it?", 60, ledger, "wiki"),
        ("Who is the maintainer?", 60, ledger, "wiki"),
        ("Who is the tester?", 14, "Bo", "wiki"),
        ("Where is the wiki?", 2000, "wiki", "ledger"),
    ):
        quoted = await (await new_thread(*talk)).ask(*before, question, tokens=tokens)
        assert wanted in quoted, question
        assert unwanted not in quoted, question


async def test_a_follow_up_takes_no_subject_from_before_new(new_thread):
    thread = await new_thread("What is the ledger?")
    await thread.start_anew()
    await thread.add(said("The ledger keeps accounts.", kind=Kind.ASSISTANT))
    assert await thread.ask("And who owns it?") == ""


async def test_a_discussion_comes_as_a_stretch_and_a_fact_as_a_few_lines(new_thread):
    turns = [f"Point {number}: I would rather wait" for number in range(50)]
    thread = await new_thread(*chatter(100), "On to the cache eviction.", *turns, *chatter(200))
    for question in ("What did we discuss about cache eviction?", "总结一下 cache eviction 的讨论"):
        quoted = await thread.recall(question, tokens=900)
        assert sum(turn in quoted for turn in turns) >= 45
    thread = await new_thread(*chatter(100), "The cache holds 512 MB.", *chatter(100))
    assert len((await thread.recall("How large is the cache?")).splitlines()) <= 8


@pytest.mark.parametrize(
    ("question", "correction"),
    [
        ("Why is my Docker image so big?", "how about the annex?"),
        ("How do I rebase without losing commits?", "why not the annex?"),
        ("为什么我的镜像这么大？", "附楼怎么样？"),
    ],
)
def test_a_question_for_the_bot_is_less_likely_a_correction_than_a_proposal(question, correction):
    fact, *later = (
        Excerpt(seq, 0, Kind.USER, "Ada", "", "", 0, text)
        for seq, text in enumerate(("The review is upstairs.", question, correction))
    )
    talk = Talk(later)
    asking, proposing = (talk.chance(Remark(fact), each, at) for at, each in enumerate(talk.remarks, 1))
    assert asking < proposing
