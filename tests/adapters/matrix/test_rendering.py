import json
import re

import pytest

from adapters.matrix.markup import markdown_html
from adapters.matrix.rendering import Renderer
from bot.domain.cards import YES, Button, Card, Row


def contents(card):
    return [part.content() for part in Renderer().render(card)]


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("**a** *b* ~~c~~ `d`", "<p><strong>a</strong> <em>b</em> <s>c</s> <code>d</code></p>"),
        ("a\nb", "<p>a<br>b</p>"),
        ("```py\na < b\n```", '<pre><code class="language-py">a &lt; b</code></pre>'),
        ("3. a\n   - b", '<ol start="3"><li>a<ul><li>b</li></ul></li></ol>'),
        (
            "|a|\n|-|\n|b|",
            "<table><thead><tr><th>a</th></tr></thead><tbody><tr><td>b</td></tr></tbody></table>",
        ),
        ("[a](https://example.org)", '<p><a href="https://example.org">a</a></p>'),
        ("<script>a</script><mx-reply>", "<p>&lt;script&gt;a&lt;/script&gt;&lt;mx-reply&gt;</p>"),
        ("![a](https://example.org/a.png)", '<p><a href="https://example.org/a.png">a</a></p>'),
        ("[a](javascript:alert(1))", "<p>[a](javascript:alert(1))</p>"),
        ("[Ann](https://matrix.to/#/%40ann:example.org)", "<p><a>Ann</a></p>"),
        ("[Ann](matrix:u/ann:example.org)", "<p><a>Ann</a></p>"),
    ],
)
def test_markdown_becomes_safe_html(markdown, html):
    assert markdown_html(markdown).replace("\n", "") == html


@pytest.mark.parametrize("ping", ["@room", "@ROOM!", "&#64;room", "\\@room"])
def test_nobody_is_pinged(ping):
    card = Card(ping, ping, ping, (Row(ping, ping),), ping, ping, (Button(YES, ping, "x"),))
    (part,) = Renderer().render(card)
    for content in (part.content(), part.replacing("$1")):
        assert content["m.mentions"] == {}
        assert not re.search("@room", json.dumps(content), re.IGNORECASE)


def test_only_markdown_is_markup_and_each_button_has_its_typed_form():
    rows = (Row("<i>", "*a*"), Row("hit", link="https://example.org"))
    buttons = (Button(YES, "Go", "compact"), Button("📄", "<View>", "summary"))
    (content,) = contents(Card("<b>", "**a**", "**a**", rows, footer="↑1", buttons=buttons))
    assert content["body"] == (
        "<b>\n\n**a**\n\n**a**\n\n<i>: *a*\nhit (https://example.org)\n\n↑1\n\n"
        "React, or type the command:\n✅ Go · !yes\n📄 <View> · !summary"
    )
    assert content["formatted_body"] == (
        "<p><strong>&lt;b&gt;</strong></p><p>**a**</p><p><strong>a</strong></p>"
        '<p><strong>&lt;i&gt;</strong>: *a*<br><a href="https://example.org">hit</a></p><p><sub>↑1</sub></p>'
        "<p><sub>React, or type the command:</sub><br>"
        "✅ Go · <code>!yes</code><br>📄 &lt;View&gt; · <code>!summary</code></p>"
    )


@pytest.mark.parametrize("unit", ["🧵", "长&", '"', "- a\n", "@room ", "\ud800"])
def test_every_part_still_fits_in_an_event_as_an_encrypted_edit(unit):
    text = (unit * 12_000)[:12_000]
    card = Card(text=text, markdown=text, rows=(Row("a", text), *[Row(text[:50], "b")] * 200))
    for part in Renderer().render(card):
        assert len(json.dumps(part.replacing("$" + "x" * 43))) * 4 / 3 < 63_000


@pytest.mark.parametrize(
    "markdown",
    [
        ">" * 70 + " a\n" + "b\n" * 5000,
        ">" * 30 + " a\n" + "b\n" * 5000,
        ">" * 150 + " deep",
        "[" * 5000,
        "|a" * 2000 + "|\n" + "|-" * 2000 + "|\n" + "a\n" * 2000,
        "[a]: https://example.org/" + "b" * 8000 + "\n\n" + "[a] " * 2000,
    ],
    ids=["deep quote", "lazy quote", "too deep to keep", "brackets", "sparse table", "references"],
)
def test_markdown_that_costs_too_much_is_shown_as_written(markdown):
    assert markdown_html(markdown) == f"<pre>{markdown.replace('>', '&gt;')}</pre>"


def test_a_long_table_and_a_nested_list_are_still_formatted():
    assert markdown_html("|a|b|\n|-|-|\n" + "|one|two|\n" * 500).count("<tr>") == 501
    assert markdown_html("".join(f"{'  ' * depth}- [a](b)\n" for depth in range(10))).count("<ul>") == 10
