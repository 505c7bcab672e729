"""The pure rules: terms, passages, questions and quoting."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.domain.conversation import Kind
from bot.domain.excerpts import Excerpt
from bot.recall.dates import Period
from bot.recall.passages import PASSAGE_BYTES, passages
from bot.recall.question import MOST_TERMS, read_question
from bot.recall.quoting import choose, quote
from bot.recall.terms import terms, whole_terms
from tests.support.recall import COUNTER

TODAY = date(2025, 3, 1)


@pytest.mark.parametrize(
    ("asked", "written"),
    [
        ("deploying", "we deployed it"),
        ("buy", "we bought it"),
        ("Ada's", "ada"),
        ("CAFÉ", "cafe"),
        ("ＩＮＣ－４８２１", "INC-4821"),
        ("inc_4821", "see https://example.org/browse/INC-4821?x=1"),
        ("4821", "(INC-4821)."),
        ("2.3.1", "v2.3.1"),
        ("数据库", "我们把数据库迁移了"),
        ("猫", "我养了一只猫"),
        ("redis", "用Redis做缓存"),
        ("서버", "서버가 죽었다"),
        ("МОСКВА", "москва"),
        ("किताब", "यह किताब है"),
    ],
)
def test_what_is_asked_for_is_among_the_terms_of_what_was_written(asked, written):
    assert whole_terms(asked)
    assert whole_terms(asked) <= terms(written).keys()


@pytest.mark.parametrize(
    ("asked", "written"),
    [("INC-4821", "INC-4822"), ("v2.3.1", "v2.1.3"), ("数据库", "数学"), ("don't", "Don")],
)
def test_a_shared_fragment_is_no_match(asked, written):
    assert whole_terms(asked).isdisjoint(terms(written))


@given(st.lists(st.tuples(st.text(max_size=8), st.integers(1, 300)), max_size=8))
def test_passages_are_small_and_make_up_the_text(runs):
    text = "".join(run * times for run, times in runs)
    found = list(passages(text))
    assert "".join(passage.text for passage in found) == text
    for passage in found:
        assert 0 < len(passage.text.encode()) <= PASSAGE_BYTES
        assert text.startswith(passage.text, passage.offset)
        assert passage.last == (passage is found[-1])


@pytest.mark.parametrize("separator", [" ", "\r\n", '","', "。"])
def test_no_cut_falls_inside_an_identifier(separator):
    ids = [f"INC-{number}.v2" for number in range(1000, 1500)]
    found = {term for passage in passages(separator.join(ids)) for term in terms(passage.text)}
    assert {f"inc-{number}-2" for number in range(1000, 1500)} <= found


@pytest.mark.parametrize(
    ("question", "period"),
    [
        ("What broke on 13 October, 2023?", Period(10, 13, 2023)),
        ("what broke on OCT. 13th", Period(10, 13)),
        ("the 3rd of May", Period(5, 3)),
        ("What shipped in June?", Period(6)),
        ("May 2024", Period(5, None, 2024)),
        ("on 2024-02-29", Period(2, 29, 2024)),
        ("２０２４年3月5日发生了什么", Period(3, 5, 2024)),
        ("What did I say yesterday?", Period(2, 28, 2025)),
        ("May I march on?", None),
        ("2024-13-45", None),
        ("0000-01-01", None),
    ],
)
def test_the_period_of_a_question(question, period):
    assert read_question(question, TODAY).period == period


def test_closeness_falls_from_the_day_to_the_week_after_and_the_month():
    period = Period(12, 30)
    days = ["2024-12-30", "2024-12-31", "2024-12-01", "2025-01-03", "2025-02-01"]
    found = [period.closeness(date.fromisoformat(day)) for day in days]
    assert found == sorted(set(found), reverse=True)
    assert (found[0], found[-1]) == (1, 0)
    assert Period(12, 30, 2023).closeness(date(2024, 12, 30)) == 0
    assert Period(2, 31).closeness(date(2025, 2, 28)) > 0


def test_a_long_message_is_asked_by_its_two_ends():
    question = read_question(
        f"Postgres fails: {' '.join(f'w{n}' for n in range(99_999))} like INC-4821?", TODAY
    )
    assert len(question.terms) == MOST_TERMS
    assert whole_terms("Postgres INC-4821") <= question.keywords


def test_names_are_taken_out_of_a_question_and_nothing_else():
    assert read_question("Is José's cat here?", TODAY).without({"jose"}) == "Is  cat here?"
    assert read_question("张伟的猫叫什么", TODAY).without({"张伟"}) == "张伟的猫叫什么"


def excerpt(seq, text, offset=0, name="", speaker="Ada", day=0):
    return Excerpt(seq, offset, Kind.USER, speaker, name, "", 1741600000 + day * 86400, text)


def test_excerpts_are_quoted_once_in_order_with_speaker_and_date():
    ranked = [
        excerpt(9, "later", day=1, speaker="Bo\nb"),
        excerpt(2, "middle", offset=800, name="log.txt"),
        excerpt(1, "first"),
        excerpt(3, "first"),
    ]
    assert quote(choose(ranked, 100, COUNTER)) == (
        "[2025-03-10]\nAda: first\nAda (log.txt): …middle\n[2025-03-11]\n'Bo\\nb': later"
    )


@given(st.lists(st.tuples(st.text(max_size=99), st.integers(0, 3)), max_size=20), st.integers(0, 120))
def test_quoting_keeps_to_its_budget_and_starts_with_the_best(texts, tokens):
    ranked = [excerpt(seq, text, day=day) for seq, (text, day) in enumerate(texts)]
    quoted = quote(choose(ranked, tokens, COUNTER))
    assert COUNTER.count(quoted) <= tokens
    if ranked and COUNTER.count(ranked[0].text) + 6 <= tokens:
        assert ranked[0].text.strip() in quoted
