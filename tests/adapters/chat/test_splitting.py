import re
from textwrap import indent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.chat.outline import outline, without_code
from adapters.chat.splitting import split_code, split_markdown
from bot.domain.cards import Code


def at_most(limit):
    return lambda text: len(text) <= limit


CASES = {
    "blank": (" \n", []),
    "short": ("Hello", ["Hello"]),
    "exactly full": ("x" * 30, ["x" * 30]),
    "paragraph before line": ("a" * 16 + "\n\nbb\ncc\n" + "d" * 10, ["a" * 16, "bb\ncc\n" + "d" * 10]),
    "sentence before word": (
        "This is the first. And a second one",
        ["This is the first. ", "And a second one"],
    ),
    "Chinese sentence": ("好" * 20 + "。" + "坏" * 20, ["好" * 20 + "。", "坏" * 20]),
    "no break at all": ("x" * 40, ["x" * 30, "x" * 10]),
    "code moves whole": (
        "Look at this:\n```\na = 1\n\nb = 2\n```",
        ["Look at this:", "```\na = 1\n\nb = 2\n```"],
    ),
    "long code is reopened": (
        "```py\nfirst = 1\nsecond = 2\nthird = 3\n```",
        ["```py\nfirst = 1\nsecond = 2\n```", "```py\nthird = 3\n```"],
    ),
    "a table repeats its header": (
        "|a|b|\n|-|-|\n|one|two|\n|three|four|",
        ["|a|b|\n|-|-|\n|one|two|", "|a|b|\n|-|-|\n|three|four|"],
    ),
    "an item moves whole": (
        "1. the first item\n2. b\n   - c\n   - d",
        ["1. the first item", "2. b\n   - c\n   - d"],
    ),
    "ones count on": (
        "1. first item\n1. second item\n1. c\n1. d",
        ["1. first item\n1. second item", "3. c\n4. d"],
    ),
    "a link stays whole": (
        "Some words to read [a b](https://c)",
        ["Some words to read ", "[a b](https://c)"],
    ),
    "code in a quotation": (
        "> ```\n> first = 1\n> second = 2\n> ```",
        ["> ```\n> first = 1\n> ```", "> ```\n> second = 2\n> ```"],
    ),
    "fences of one length": ("```md\r\n```sh\r\na\r\n```\r\n```", ["````md\n```sh\na\n```\n````"]),
    "a fence inside a longer one": (
        "````\n```\nfirst = 100\nsecond = 2\n```\n````",
        ["````\n```\nfirst = 100\n````", "````\nsecond = 2\n```\n````"],
    ),
}


@pytest.mark.parametrize(("text", "parts"), CASES.values(), ids=CASES)
def test_where_it_cuts(text, parts):
    assert split_markdown(text, at_most(30)) == parts


def test_code_blocks_are_told_from_prose():
    assert without_code("# a\n```\n# b\n```\n# c\n~~~sh\n# d").split() == ["#", "a", "#", "c"]


def test_only_code_that_was_cut_is_named_and_it_is_whole():
    code = "".join(f"if {name}:\n    go()\n" for name in "abc")
    text = "```sh\nls\n```\n1. Run:\n" + indent(f"```py\n{code}```", "   ")
    assert split_code(text, split_markdown(text, at_most(40))) == [Code("py", code)]


pieces = st.sampled_from(["word ", "字", "\n", "\n\n", ". ", "x" * 70, "\n```\n", "\n~~~\n", "\n````\n"])
texts = st.lists(pieces, min_size=10, max_size=80).map("".join)


@given(texts, st.integers(30, 200))
def test_parts_fit_and_close_their_code_and_lose_nothing(text, limit):
    def content(markdown):
        return re.sub(r"[\s`~]", "", markdown)

    parts = split_markdown(text, at_most(limit))
    assert all(0 < len(part) <= limit for part in parts)
    assert not any(outline(f"{part}\nmore")[-1].is_code for part in parts[:-1])
    assert content("".join(parts)) == content(text)


@given(texts, texts, st.integers(30, 200))
def test_earlier_parts_stay_as_the_text_grows(text, more, limit):
    settled = split_markdown(text, at_most(limit))[:-1]
    assert split_markdown(text + more, at_most(limit))[: len(settled)] == settled


@pytest.mark.parametrize("unit", ["word ", "`", "```\n", "a\n```\n" + "x" * 1500 + "\n```\n"])
def test_work_grows_with_the_text_and_no_faster(unit):
    def work(length):
        measured = []
        split_markdown(unit * (length // len(unit)), lambda t: measured.append(len(t)) or len(t) <= 1000)
        return sum(measured)

    assert work(32_000) < 5 * work(8_000)
