import subprocess
import weakref
from pathlib import Path

import pytest
from tiktoken_ext.openai_public import ENCODING_CONSTRUCTORS

from adapters.llm.checks import check_tokenizer
from adapters.llm.tokenizer import Tokenizer

SEED = Path(__file__).parents[3] / "scripts" / "seed-tokenizer"


@pytest.fixture(scope="module")
def loaded():
    cache = subprocess.run([SEED], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TIKTOKEN_CACHE_DIR", cache)
        tokenizer = Tokenizer("o200k_base")
        tokenizer.start()
        tokenizer.wait(120)
        yield tokenizer


@pytest.mark.parametrize(
    ("text", "tokens"), [("", 0), ("Hello, world!", 4), ("<|endoftext|>", 7), ("\ud800", 1)]
)
def test_tiktoken_counts_any_text_as_text(loaded, text, tokens):
    assert (loaded.name, loaded.count(text)) == ("tiktoken", tokens)


def test_a_megabyte_of_spaces(loaded):
    assert 5_000 < loaded.count(" " * 1_000_000) < 20_000


@pytest.mark.parametrize(
    ("text", "tokens"), [("", 0), ("a", 1), ("abcdefgh", 2), ("你好世界", 3), ("\ud800", 1)]
)
def test_bytes_serve_until_it_has_loaded(text, tokens):
    tokenizer = Tokenizer("o200k_base")
    assert (tokenizer.name, tokenizer.count(text)) == ("bytes", tokens)


def test_the_estimate_loads_nothing(monkeypatch):
    asked = []
    monkeypatch.setitem(ENCODING_CONSTRUCTORS, "estimate", lambda: asked.append("it"))
    tokenizer = Tokenizer("estimate")
    tokenizer.start()
    tokenizer.wait(60)
    assert (tokenizer.name, asked) == ("bytes", [])


async def test_doctor_tells_whether_it_loads(loaded, monkeypatch):
    def offline():
        raise ConnectionError

    [good] = await check_tokenizer("cl100k_base")
    monkeypatch.setitem(ENCODING_CONSTRUCTORS, "o200k_base", offline)
    [bad] = await check_tokenizer("o200k_base")
    assert (good.text, good.remedy) == ("cl100k_base loads", "")
    assert "TIKTOKEN_CACHE_DIR" in bad.remedy


def test_the_vocabulary_that_tiktoken_keeps_is_emptied(monkeypatch):
    class Ranks(dict):
        """A plain dict allows no weak reference."""

    given = []

    def tiny():
        ranks = Ranks({b"a": 0, b"b": 1, b"ab": 2})
        given.append(weakref.ref(ranks))
        return {"name": "tiny", "pat_str": ".+", "mergeable_ranks": ranks, "special_tokens": {}}

    monkeypatch.setitem(ENCODING_CONSTRUCTORS, "tiny", tiny)
    tokenizer = Tokenizer("tiny")
    tokenizer.start()
    tokenizer.wait(60)
    assert tokenizer.count("ababa") == 3
    assert given[0]() == {}, "if it is None, tiktoken no longer keeps it, and `get_encoding` will do"
