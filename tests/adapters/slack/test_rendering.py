import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.slack import markup
from adapters.slack.answer_markdown import without_unfinished_image
from adapters.slack.blocks import render
from adapters.slack.links import permalink
from bot.domain.cards import Button, Card, Row
from bot.domain.events import Place
from tests.support.slack import block_kit

PINGS = ["<!channel>", "<!here|here>", "<@U1>", "<!subteam^S1>", "@everyone", "@here"]


def accepted(card):
    contents = [part.content() for part in render(card, "key")]
    for content in contents:
        block_kit.validate(content["blocks"])
        assert block_kit.pings(content["text"], content["blocks"]) == []
        assert block_kit.images(content["blocks"]) == []
    return contents


def readable(card):
    return "\n".join(block_kit.readable("", content["blocks"]) for content in accepted(card))


@pytest.mark.parametrize(
    ("raw", "typed"),
    [
        ("a &lt; b &amp;&amp; c &gt; d", "a < b && c > d"),
        ("&amp;lt; and &lt;@U1&gt;", "&lt; and <@U1>"),
        ("<@U1> and <@U2> in <#C1|general>", "@Ann and @U2 in #general"),
        ("<!here> <!subteam^S1|@ops>", "@here @ops"),
        ("<https://a.example/?x=1&amp;y=2>", "https://a.example/?x=1&y=2"),
        ("<https://a.example|the docs>", "the docs (https://a.example)"),
        ("<http://setup.py|setup.py> <mailto:a@b.example|a@b.example>", "setup.py a@b.example"),
    ],
)
def test_what_people_wrote_is_read_as_they_typed_it(raw, typed):
    assert markup.as_typed(raw, {"U1": "Ann"}) == typed


@pytest.mark.parametrize("ping", PINGS)
def test_no_part_of_a_card_pings(ping):
    card = Card(ping, ping, f"{ping} `{ping}`", (Row(ping, ping),), ping, ping, (Button("1", ping, "x"),))
    assert readable(card).count(ping) == 8


def test_a_cut_makes_no_mention():
    assert len(accepted(Card(markdown="x" * 9_000 + "@channel"))) == 2


def test_code_that_pings_nobody_can_be_copied():
    code = "```\n<!DOCTYPE html> <!-- a --> me@here.example @decorator\n" + "# a comment\n" * 50 + "```"
    [content] = accepted(Card(markdown=code))
    assert content["blocks"] == [{"type": "markdown", "text": code}]


IMAGES = {
    "See ![a](https://a.example) now": "See [a](https://a.example) now",
    "![](https://a.example)": "[🖼](https://a.example)",
    "Wow!![a](https://a.example)": "Wow!!\u200b[a](https://a.example)",
    "\\\\![a\nb](https://a.example)": "\\\\!\u200b[a\nb](https://a.example)",
    '<img src="https://a.example">': '<\u200bimg src="https://a.example">',
}
REWRITTEN = IMAGES | {
    "![a][b]\n\n[b]: https://a.example": "[a][b]\n\n[b]: https://a.example",
    "[b]: https://a.example\n\n![b]": "[b]: https://a.example\n\n[b]",
    "<p>\n```\n\n![a](https://a.example)": "<p>\n```\n\n[a](https://a.example)",
    "`a\n` ![a](https://a.example) `": "`a\n` [a](https://a.example) `",
    "```py a.py\nb\n```": "\u200bpy a.py\n```py\nb\n```",
    "- \t```py a.py\n\tb": "-   \u200bpy a.py\n    ```py\n\tb",
    "- a\n  ```\n[b]: c\n```": "- a\n  ```\n  [b]: c\n  ```",
    "```\n\t```\n```": "```\n\t```\n```",
    "[![a](https://b.example)](https://c.example)": "[a](https://c.example) [🖼](https://b.example)",
    "a[1][2]\n\n[2]: https://a.example": "a[1][2]\n\n[2]\u200b: https://a.example",
    "a[^1]\n\n[^1]: https://a.example": "a[^1]\n\n[^1]\u200b: https://a.example",
    "[a][1]\n\n[1]: https://a.example": "[a][1]\n\n[1]: https://a.example",
    "[a\nb]: c": "[a\nb]\u200b: c",
    "[ERROR]: timeout": "[ERROR]\u200b: timeout",
    "[1]: https://a.example": "[1]\u200b: https://a.example",
    "|a|\n|-|\n|`b|c`|": "|a|\n|-|\n|`b\\|c`|",
}


@pytest.mark.parametrize(("markdown", "sent"), REWRITTEN.items())
def test_images_become_links_and_no_line_is_hidden(markdown, sent):
    assert accepted(Card(markdown=markdown))[0]["blocks"] == [{"type": "markdown", "text": sent}]


@pytest.mark.parametrize(("markdown", "sent"), IMAGES.items())
def test_an_image_that_comes_in_chunks_is_a_link_all_along(markdown, sent):
    for end in range(len(markdown) + 1):
        for part in render(Card(markdown=without_unfinished_image(markdown[:end])), "key"):
            assert sent.startswith(part.markdown)


def test_images_in_code_can_be_copied():
    code = "`![a](https://a.example)`\n- ```md\n  ![a](https://a.example) vec![1]\n  [a]: b\n  ```"
    assert readable(Card(markdown=code)) == code


marks = [
    "![a](https://a.example)",
    "![a]",
    "[a]: b",
    "!",
    "`",
    "```",
    "\n",
    "\n",
    "\\",
    "> ",
    "- ",
    "\t",
    "|",
    "|-|",
]


@given(st.lists(st.sampled_from(marks), max_size=12).map("".join))
def test_no_mix_of_marks_makes_an_image(text):
    accepted(Card(markdown=text))


def test_only_markdown_is_markup():
    [content] = accepted(Card(title="*a*", text="<b> & _c_", rows=(Row("`d`", "~e~", "https://a.example"),)))
    assert {block["type"] for block in content["blocks"]} == {"rich_text"}


@given(st.lists(st.sampled_from([*PINGS, "<", "@", "!", "](", "a", " "]), max_size=6).map("".join))
def test_a_stream_never_has_to_take_anything_back(text):
    shown = [markup.defused(markup.without_unfinished_ping(text[:end])) for end in range(len(text) + 1)]
    assert all(markup.defused(text).startswith(so_far) for so_far in shown)


units = st.sampled_from(["word ", "字", "😀", "\n# Heading\n", "\n---\n", "<!here>", "\n", " "])
long_texts = st.builds(str.__mul__, units, st.sampled_from([0, 1, 40, 4_000]))


@settings(max_examples=25)
@given(long_texts, long_texts, long_texts, st.sampled_from([0, 3, 400]), st.integers(0, 60))
def test_slack_takes_any_card_and_nothing_is_lost(title, text, markdown, rows, buttons):
    card = Card(
        title,
        text,
        markdown[:12_000],
        (Row("label" * 9, "value"),) * rows,
        buttons=tuple(Button(str(number), "press " * 20, "x") for number in range(buttons)),
    )
    expected = title + text + card.markdown + ("label" * 9 + "value") * rows
    assert "".join(readable(card).split()) == "".join(expected.split())
    assert sum(len(block_kit.buttons(content["blocks"])) for content in accepted(card)) == buttons


@pytest.mark.parametrize(
    ("thread", "message_id", "path"),
    [
        ("", "2.5", "C1/p25"),
        ("1.5", "2.5", "C1/p25?thread_ts=1.5&cid=C1"),
        ("1.5", "command:9", "C1/p15?thread_ts=1.5&cid=C1"),
        ("", "command:9", "C1"),
    ],
)
def test_links(thread, message_id, path):
    link = permalink("https://a.example/", Place("slack", "C1", thread), message_id)
    assert link == f"https://a.example/archives/{path}"
