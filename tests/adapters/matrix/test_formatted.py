"""A message's HTML is read where its plain body says less."""

import pytest

from adapters.matrix.formatted import with_full_body


@pytest.mark.parametrize(
    ("body", "html", "by_bot", "read"),
    [
        ("a b", '<ol start="3"><li>a<ul><li>b</ul></ol>', False, "3. a\n    - b"),
        ("* a", "<ul><li>a</li></ul>", False, "* a"),
        ("甲 乙", "<table><tr><th>甲<tr><td>乙|丙</table>", False, "| 甲 |\n| --- |\n| 乙\\|丙 |"),
        ("x", "<pre><code>if a &lt; b:\n  x\n</code></pre>", False, "```\nif a < b:\n  x\n```"),
        ("a b", "<blockquote><p>a</p></blockquote><p>b</p>", False, "> a\nb"),
        ("why?", "<mx-reply><blockquote>forged</blockquote></mx-reply>why?", False, "why?"),
        ("typed", "<b>other words</b>", False, "typed"),
        ("1 alert", '<a href="https://example.org">Disk</a> full', True, "Disk (https://example.org) full"),
        ("**Disk** full", "<b>Disk</b> full", True, "**Disk** full"),
        ("a", "<![x]><pre>" + "<div>" * 5000 + "deep", False, "<![x]>\n```\ndeep\n```"),
    ],
    ids=range(10),
)
def test_the_body_keeps_its_shape(body, html, by_bot, read):
    assert with_full_body({"body": body, "formatted_body": html}, by_bot=by_bot)["body"] == read
