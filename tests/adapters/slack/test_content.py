"""What a message shows, from its blocks and attachments."""

import pytest

from adapters.slack import content, markup


def text(words, kind="mrkdwn"):
    return {"type": kind, "text": words}


def spans(kind, *elements, **more):
    return {"type": f"rich_text_{kind}", "elements": list(elements), **more}


def line(words):
    return spans("section", text(words, "text"))


def typed(*elements):
    return {"text": "flattened", "blocks": [{"type": "rich_text", "elements": list(elements)}]}


def by_app(**message):
    return {"bot_id": "B1", **message}


LINK = {"type": "link", "url": "https://example.org/run", "text": "the run"}
CELLS = [
    [text("host", "raw_text"), text("a|b", "raw_text")],
    [{"type": "rich_text", "elements": [spans("section", LINK)]}, None],
]
TABLE = "| host | a\\|b |\n| --- | --- |\n| the run (https://example.org/run) |  |"
CASES = {
    "plain text is taken as it is": (typed(line("other")), "flattened"),
    "nested lists count on": (
        typed(
            spans("list", line("one"), style="ordered"),
            spans("list", line("inner"), style="bullet", indent=1),
            spans("list", line("two"), style="ordered", offset=1),
        ),
        "1. one\n    - inner\n2. two",
    ),
    "a quote and code": (
        typed(
            spans("quote", text("a\nb", "text")), spans("preformatted", text("if a < b:\n  &amp;", "text"))
        ),
        "> a\n> b\n```\nif a < b:\n  &amp;\n```",
    ),
    "a table": ({"text": "", "blocks": [{"type": "table", "rows": CELLS}]}, TABLE),
    "a pasted table": (
        {"text": "See", "attachments": [{"blocks": [{"type": "table", "rows": CELLS}]}]},
        f"See\n{TABLE}",
    ),
    "Block Kit": (
        by_app(
            text="Disk full",
            blocks=[
                {"type": "header", "text": text("Disk full", "plain_text")},
                {"type": "section", "text": text("On db-1"), "fields": [text("*Used:* 97%")]},
                {"type": "context", "elements": [text("prod"), text("eu")]},
                {"type": "image", "alt_text": "A graph", "image_url": "https://example.org/g.png"},
            ],
        ),
        "# Disk full\nOn db-1\n*Used:* 97%\nprod · eu\n[image 'A graph', which you cannot see]",
    ),
    "a legacy attachment": (
        by_app(
            attachments=[{"pretext": "Firing", "text": "Slow", "fields": [{"title": "Errors", "value": 0}]}]
        ),
        "Firing\nSlow\nErrors: 0",
    ),
    "only a fallback": (by_app(attachments=[{"fallback": "Build failed"}]), "Build failed"),
    "a link's preview": ({"text": "See", "attachments": [{"from_url": "https://x", "text": "An ad"}]}, "See"),
    "an unknown block": (by_app(blocks=[{"type": "call"}]), "[call, which you cannot see]"),
}


@pytest.mark.parametrize(("message", "shown"), CASES.values(), ids=CASES)
def test_a_message_keeps_its_shape(message, shown):
    assert markup.as_typed(content.shown(message), {}) == shown
