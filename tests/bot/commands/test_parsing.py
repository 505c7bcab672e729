import pytest

from bot.commands.parsing import models_matching, parse_command
from bot.domain.settings import Model


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("/model", ("model", "")),
        ("!model", ("model", "")),
        (" /model  Deep Model \r\n", ("model", "Deep Model")),
        ("!MODEL Deep", ("model", "Deep")),
        ("！model\u3000深度", ("model", "深度")),
        ("\u3000／ｍｏｄｅｌ", ("model", "")),
        ("\ufeff! compact\u00a0the budget", ("compact", "the budget")),
        ("!pin Two\n  lines, Kept As Typed", ("pin", "Two\n  lines, Kept As Typed")),
        ("/longthread pins", ("pins", "")),
        ("!Longthread /usage", ("usage", "")),
        ("!longthread", ("help", "")),
        ("/etc/hosts is empty", None),
        ("!important", None),
        ("/model/weights is a folder", None),
        ("!models", None),
        ("try !model", None),
        ("model", None),
        ("!", None),
        ("!clean 0", None),  # only a button can say these
        ("!approve", None),
        (" " * 100_000, None),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_what_a_text_means(text, meaning):
    assert parse_command(text) == meaning


@pytest.mark.parametrize(
    ("typed", "titles"),
    [
        ("deep", ["Deep"]),
        ("DEEP  pro", ["Deep Pro"]),
        ('"Deep Pro"', ["Deep Pro"]),
        ("ds-2", ["Deep Pro"]),
        ("ｐｒｏ", ["Deep Pro"]),
        ("ds", ["Deep", "Deep Pro"]),
        ("gpt", []),
    ],
)
def test_which_models_a_name_matches(typed, titles):
    names = {"ds-1": "Deep", "ds-2": "Deep Pro", "other": ""}
    models = [
        Model(id=id, name=name, base_url="http://127.0.0.1", context_window=8192)
        for id, name in names.items()
    ]
    assert [model.title for model in models_matching(models, typed)] == titles
