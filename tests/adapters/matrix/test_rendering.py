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


@pytest.mark.parametrize(
    "text",
    [
        "[ERROR]: timeout",
        '[1]: disk "full"',
        "handlers[0](event)",
        "[notes](docs/notes.md)",
        "2*3*4 and x**2 + y**2",
        "__init__ in __about__.py",
        r"C:\Users\_me\.ssh and \\host\share\_x",
        "$5 or $10, $5，$6 and $HOME/$USER",
    ],
)
def test_what_only_looks_like_markup_is_shown_as_written(text):
    assert markdown_html(text) == f"<p>{text}</p>"


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        (
            "**注意：**请看**“甲”**和**乙**。",
            "<strong>注意：</strong>请看<strong>“甲”</strong>和<strong>乙</strong>。",
        ),
        (
            "用**`ls`**或*（乙）*和~~旧。~~的",
            "<strong><code>ls</code></strong>或<em>（乙）</em>和<s>旧。</s>的",
        ),
        ("**甲：**（乙）**丙**", "<strong>甲：</strong>（乙）<strong>丙</strong>"),
        ("**（甲）**，**（乙）**", "<strong>（甲）</strong>，<strong>（乙）</strong>"),
        ("**步骤：**`ls`", "<strong>步骤：</strong><code>ls</code>"),
        (r"\(a_1 * b_2 * c\)", r'<span data-mx-maths="a_1 * b_2 * c"><code>\(a_1 * b_2 * c\)</code></span>'),
        (r"$\{x\}$", r'<span data-mx-maths="\{x\}"><code>$\{x\}$</code></span>'),
        ("so\n\\[\na\n=\n- b\n\\]", '<div data-mx-maths="a=- b"><pre><code>\\[a=- b\\]</code></pre></div>'),
        (r"\[1\]", "<p>[1]</p>"),
        ("\\[\na \\\\\n\n- b\n\\]", r'<div data-mx-maths="a \\- b">'),
        (r"$ \{a\} $, $ ls a_b $ c", r"<code>$ \{a\} $</code></span>, $ ls a_b $ c"),
        ("**kwargs, 2**8", "**kwargs, 2**8"),
        ("a[1][2]\n\n[2]: https://b.example", '<p>a[1]<a href="https://b.example">[2]</a></p>'),
        ("a[^b]\n\n[^b]: https://b.example", '<p>a<a href="https://b.example">[^b]</a></p>'),
        ("[[1]](https://a.example)", '<a href="https://a.example">[1]</a>'),
        (
            "[![a](https://b.example)](https://c.example)",
            '<a href="https://c.example">a</a> <a href="https://b.example">🖼</a>',
        ),
        ("1. a\n   ```\n# b\n    c\n   ```\n2. d", "<code># b    c</code></pre></li><li>d</li>"),
        ("1. a\n   ```\n   b\n```\n2. c", "<code>b</code></pre></li><li>c</li>"),
        ("1. a\n   ```\n   b\n2. c", "<code>b</code></pre></li><li>c</li>"),
        ("![a][b]\n\n[b]: https://example.org", '<p><a href="https://example.org">a</a></p>'),
        ('[](https://example.org "a")', '<a href="https://example.org">https://example.org</a> (a)'),
        ("```py title=a.py\nb\n```", '<p>py title=a.py</p><pre><code class="language-py">b'),
        ("1. a\n404. b", '<li>a</li></ol><ol start="404"><li>b</li>'),
        ("1. a\n1. b", "<ol><li>a</li><li>b</li></ol>"),
        ("```md\n```sh\na\n```\n```\nb", '<code class="language-md">```sha```</code></pre><p>b</p>'),
    ],
)
def test_markdown_as_models_write_it(markdown, html):
    assert html in markdown_html(markdown).replace("\n", "")


def test_a_link_finds_its_definition_in_another_message():
    first, *_, last = Renderer().render(Card(markdown=f"[a][B] {'字' * 4000}\n\n[b]: https://b.example"))
    assert first.html.startswith('<p><a href="https://b.example">a</a>')
    assert ": https://b.example" in last.html


def test_a_narrow_table_is_aligned_and_keeps_every_cell():
    html = markdown_html("| `a|b` | n |\n|-|-:|\n| 名字 | 1 |\n| `x || y` | 2 | 3 |")
    assert re.sub("<.*?>", "", html).splitlines() == [
        "a|b    |     n",
        "-------+------",
        "名字   |     1",
        "x || y | 2 | 3",
    ]


@pytest.mark.parametrize(
    ("cell", "html"),
    [
        ("b" * 60, "b" * 60),
        ("b<br>c", "b<br>c"),
        ("[b](https://b.example)", '<a href="https://b.example">b</a>'),
    ],
)
def test_any_other_table_is_a_list(cell, html):
    assert markdown_html(f"|A|B|\n|-|-|\n|a|{cell}|") == (
        f"<ul><li><p><strong>A</strong>: a<br><strong>B</strong>: {html}</p></li></ul>"
    )


@pytest.mark.parametrize("ping", ["@room", "@ROOM!", "&#64;room", "\\@room", "$a @room$", "|@room|\n|-|"])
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
    assert markdown_html("|a|b|\n|-|-|\n" + "|one|two|\n" * 500).count("\none | two") == 500
    assert markdown_html("".join(f"{'  ' * depth}- [a](b)\n" for depth in range(10))).count("<ul>") == 10
