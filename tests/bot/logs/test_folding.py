import re

import pytest

from adapters.llm.tokenizer import Tokenizer
from bot.domain.conversation import Entry, Kind
from bot.domain.errors import ToolError
from bot.logs.folding import folded
from bot.tools.builtin.read_attachment import result_of
from tests.support.logs import KINDS, log_lines, with_line

COUNTER = Tokenizer("estimate")


@pytest.mark.parametrize("kind", KINDS)
def test_an_odd_line_is_shown_whatever_its_words(kind):
    odd = "信息 机房里的猫睡着了" if kind == "in_chinese" else "INFO the kettle is singing"
    shown = folded(COUNTER, with_line(log_lines(kind, 3000), odd), 1000)
    assert re.search(f"^1801: .*{odd}$", shown, re.MULTILINE)
    assert "\n1: 2026-03-01 00:00:00" in shown
    assert "\n3001: " in shown
    assert COUNTER.count(shown) <= 1000


@pytest.mark.parametrize(
    "odd",
    [
        "INFO request 7f served in 12 ms status 503",
        "INFO request 7f served in 9100000 ms status 200",
        "INFO request 7f not served in 12 ms status 200",
        "INFO served request 7f in 12 ms status 200",
        "💥",
    ],
)
def test_a_line_may_be_odd_by_a_number_or_by_the_order_of_its_words(odd):
    shown = folded(COUNTER, with_line(log_lines("plain", 1000), odd), 600)
    assert odd in shown
    assert "[×1000, last at 1001]" in shown


@pytest.mark.parametrize(
    "odd",
    [
        "id 1234 => 12 ms 503",
        "id 1234 => 12 ms 200 E11000",
        "id 1234 => 12 ms",
        "id 1234 != 12 ms 200",
        "id 1234 => -1 ms 200",
        "id 0 => 12 ms 200",
    ],
)
def test_a_line_may_be_odd_with_only_the_usual_words(odd):
    lines = [f"id {1000 + n * 37 % 999} => {n % 150} ms {200 + n % 12}" for n in range(400)]
    lines[200:200] = [odd, "id 1234 => 13 ms"] if "503" in odd else [odd]  # a short line hides no column
    assert f"201: {odd}" in folded(COUNTER, "\n".join(lines), 400)


def test_one_new_word_is_an_odd_line():
    assert "Killed" in folded(COUNTER, with_line(log_lines("varied", 2000), "Killed"), 600)


def test_lines_that_differ_in_names_and_paths_are_counted_together():
    counts = re.findall(r"\[×(\d+),", folded(COUNTER, "\n".join(log_lines("access", 3000)), 3000))
    assert sum(map(int, counts)) > 2500


def test_an_odd_line_brings_its_stack_trace():
    trace = "\n  at pour(Pot.java:1)\n  at brew(Pot.java:2)"
    lines = [f"{line}{trace}" for line in log_lines("plain", 300)]
    shown = folded(COUNTER, with_line(lines, f"the kettle is singing{trace}"), 600)
    assert "singing\n542:   at pour(Pot.java:1)\n543:   at brew" in shown


def test_a_file_of_one_line_is_taken_in_pieces():
    text = with_line(log_lines("plain", 2000), "the kettle is singing").replace("\n", ",")
    assert "kettle" in folded(COUNTER, text, 1000)


@pytest.mark.parametrize(
    "text", ["x" * 50_000, "\n" * 50_000, "#" * 50_000, "1 " * 25_000, "汉" * 20_000], ids=lambda t: t[:2]
)
@pytest.mark.parametrize("tokens", [-10, 500])
def test_any_text_stays_within_its_tokens(text, tokens):
    assert COUNTER.count(folded(COUNTER, text, tokens)) <= max(tokens, 50)


TEXT = "alpha\nBeta | 2\n\n(a+)+$\f\n磁盘已满\n" + "a" * 5000 + " needle\n"
FILE = Entry(Kind.ATTACHMENT, TEXT, 0, 0, seq=7, name="a.log")


@pytest.mark.parametrize(
    ("arguments", "numbers", "note"),
    [
        ({"from_line": 2, "to_line": 4}, [2, 3, 4], "a.log, 6 lines"),
        ({"search": "", "from_line": 0, "to_line": 0}, [1, 2, 3, 4, 5], "from_line=6"),
        ({"from_line": 6, "to_line": 10**30}, [6], f"entry 7, offset {TEXT.index('aaa')}"),
        ({"search": "BETA"}, [2], "lines 1 to 6: 1"),
        ({"search": "a | 2"}, [2], ""),
        ({"search": "alpha|磁盘|"}, [1, 5], ""),
        ({"search": "alpha|磁盘", "from_line": 2}, [5], ""),
        ({"search": "(a+)+$"}, [4], ""),
        ({"search": "needle"}, [6], "a needle"),
        ({"search": "(a*)*b"}, [], "not for a regular expression"),
    ],
)
def test_a_file_is_searched_and_read_by_its_lines(arguments, numbers, note):
    result = result_of(COUNTER, FILE, arguments, 200)
    assert list(map(int, re.findall(r"^(\d+): ", result, re.MULTILINE))) == numbers
    assert note in result


def test_a_range_past_the_end_is_an_error():
    with pytest.raises(ToolError, match="lines 1 to 6"):
        result_of(COUNTER, FILE, {"from_line": 7}, 200)
