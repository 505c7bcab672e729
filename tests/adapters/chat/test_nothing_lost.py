"""Random answers, rendered and split for each platform, and read as an app would show them."""

import random
import re
from itertools import count

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from adapters.chat.splitting import split_markdown
from adapters.matrix.rendering import Renderer
from adapters.slack.blocks import render
from bot.domain.cards import Card
from tests.support.slack import block_kit

MARKDOWN = MarkdownIt("js-default")
# Each @ becomes a word of its own, and each ^ a word of a table's header.
PHRASES = [
    *[
        "@",
        "@ @.",
        "@。",
        "**@ @**",
        "**@：**@",
        "`@ | @`",
        "[@](https://a.example)",
        "<@>",
        "@*@*@",
        "~~@~~",
    ],
    *["![@](https://a.example/a.png)", r"\(@_1 * @\)", "$@|@$", "[@][@]", "$5 @ $6", "@ & @", r"C:\@\_@"],
]
LINES = ["[@]: @", '[@]: @ "@"', "[@]:\n@", "## @", "$$\n@\n=\n- @\n$$", "<!-- @ -->", "---"]
MATRIX_PHRASES = [
    "@[@](@)",
    '[@](https://a.example "@")',
    "[@](ftp://@)",
]  # how Slack shows these is not known


class Writer:
    def __init__(self, seed, phrases=PHRASES, longest=200):
        self.random, self.phrases, self.longest = random.Random(seed), phrases, longest

    def answer(self, length):
        blocks, numbers = [], count()
        while sum(map(len, blocks)) < length:
            blocks.append(self.block(self.random.choice([1, 3, 10, self.longest]), 2))
        kinds = {"@": "w", "^": "h"}
        return re.sub("[@^]", lambda mark: f"{kinds[mark[0]]}{next(numbers)}z", "\n\n".join(blocks))

    def words(self, most=3):
        return " ".join(self.random.choices(self.phrases, k=self.random.randint(1, most)))

    def block(self, size, depth):
        choose = self.random.choice
        match choose(["text", "line", "table", "code", *["list", "list", "quote"] * bool(depth)]):
            case "text":
                return self.words(size * 3)
            case "line":
                return choose(LINES)
            case "table":
                rows = (" | ".join(self.words(1) for _ in range(choose([1, 2, 2, 3]))) for _ in range(size))
                return "\n".join(f"| {row} |" for row in ("^ | ^", "--- | --:", *rows))
            case "code":
                fence = choose(["```", "````", "~~~"])
                lines = [
                    choose(["@ = @", "    @", "", "# @", "- @", "```sh\n@\n```"]) for _ in range(size * 3)
                ]
                return "\n".join([f"{fence}md", "@", *lines, fence])
            case "quote":
                return "\n".join(f"> {line}" for line in self.block(size, depth - 1).split("\n"))
        style, items = choose(["{}. ", "1. ", "- "]), []
        many = choose([2, size])
        for number in range(1, many + 1):
            mark = style.format(number)
            inside = f"\n\n{self.block(size // many or 1, depth - 1)}" if choose([True, many == 2]) else ""
            items.append(f"{mark}@ {self.words()}{inside}".replace("\n", "\n" + " " * len(mark)))
        return "\n".join(["@", *items])


def slack(answer):
    parts = render(Card(markdown=answer), "key")
    for part in parts:
        block_kit.validate(part.content()["blocks"])
    return [MARKDOWN.render(part.markdown) for part in parts]


def matrix(answer):
    return [part.html for part in Renderer().render(Card(markdown=answer))]


def text_of(html):
    return re.sub("<[^>]*>", "", html)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("platform", "phrases"), [(slack, PHRASES), (matrix, PHRASES + MATRIX_PHRASES)])
def test_no_word_is_lost_or_doubled(platform, phrases, seed):
    answer = Writer(seed, phrases).answer(25_000)
    pages = platform(answer)
    shown = text_of("".join(pages))
    assert len(pages) > 1
    assert re.findall(r"w\d+z", shown) == re.findall(r"w\d+z", answer)
    assert set(re.findall(r"h\d+z", shown)) == set(re.findall(r"h\d+z", answer))
    assert not any("<img" in page or re.search("<pre>(?!<code)", page) for page in pages)


def roles(markdown):
    """For each word: whether it is in code or in a table, and the number of the item that it opens."""
    found = {}
    page = BeautifulSoup(MARKDOWN.render(markdown), "lxml")
    for text in page.find_all(string=True):
        around = {parent.name for parent in text.parents} & {"pre", "td", "blockquote"}
        found |= dict.fromkeys(re.findall(r"w\d+z", text), around)
    for items in page.find_all("ol"):
        for number, item in enumerate(items.find_all("li", recursive=False), int(items.get("start", 1))):
            found[re.search(r"w\d+z", item.text)[0]] = number
    return found


@pytest.mark.parametrize("seed", range(30))
def test_each_part_reads_alone_as_it_did_in_the_whole(seed):
    answer = Writer(seed, ["@", "@ @.", "**@ @**"], longest=20).answer(1_500)
    [whole] = split_markdown(answer, lambda _: True)
    parts = split_markdown(answer, lambda text: len(text) <= 300)
    assert max(map(len, parts)) <= 300
    alone = {word: role for part in parts for word, role in roles(part).items()}
    assert {word: role for word, role in roles(whole).items() if alone.get(word) != role} == {}
    for end in range(400, len(whole), 331):
        settled = split_markdown(whole[:end], lambda text: len(text) <= 300)[:-1]
        assert parts[: len(settled)] == settled
