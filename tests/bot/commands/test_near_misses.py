import pytest

from bot.commands.near_misses import command_meant

MEANT = {
    "model": [
        "!modle",
        "! Modle Small",
        "/modle",
        "/models Small",
        "！ｍｏｄｌｅ",
        "!model切换一下",
        "!模型 Small",
    ],
    "help": ["!hlep", "!help?", "/longthread halp", "！帮助"],
    "stop": ["!stpo", "!stopp"],
    "pin": ["!pni we ship on Monday"],
    "summary": ["!sumary", "!summarise"],
    None: [
        *("modle", "!important: read this", "!!!", "!deploy now"),
        *("!now", "!not true", "!= is wrong", "！太好了"),
        *("/etc/hosts is empty", "/bin", "/models returns 404", "/model/v1", "/model.py", "![model](a.png)"),
        *("!redo", "!context_window", "!help()"),
    ],
}


@pytest.mark.parametrize(("text", "name"), [(text, name) for name in MEANT for text in MEANT[name]])
def test_which_command_was_meant(text, name):
    assert command_meant(text) == name
