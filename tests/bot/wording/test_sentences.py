import re
from importlib import import_module
from pkgutil import iter_modules
from string import Formatter

import pytest

from bot import wording


def sentences_in(value):
    if isinstance(value, wording.Sentence):
        yield value
    elif isinstance(value, dict | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from sentences_in(item)


def fields_of(text):
    return {(name, form) for _, name, form, _ in Formatter().parse(text) if name}


SUBJECTS = {module.name for module in iter_modules(wording.__path__)} - {
    "prompts",
    "transcript",
    "formatting",
}


@pytest.mark.parametrize("name", sorted(SUBJECTS))
def test_every_sentence_is_in_both_languages(name):
    module = import_module(f"bot.wording.{name}")
    sentences = list(sentences_in({key: value for key, value in vars(module).items() if key.isupper()}))
    assert sentences
    for sentence in sentences:
        assert not re.search("[\u4e00-\u9fff]", sentence.en)
        assert re.search("[\u4e00-\u9fff（：]|token", sentence.zh), sentence
        assert fields_of(sentence.en) == fields_of(sentence.zh), sentence
