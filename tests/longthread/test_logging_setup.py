import json
import logging

from longthread.logging_setup import JsonLines, TextLines


def record(logger, message, error=None):
    return logging.LogRecord(
        logger, logging.ERROR, "lib/module.py", 7, message, (), error and (type(error), error, None), "listen"
    )


def test_a_librarys_message_and_an_exceptions_text_stay_out():
    error = ValueError("a private message")
    error.__cause__ = KeyError("a private key")
    line = JsonLines().format(record("slack_bolt", "Unhandled: a private event", error))
    assert "private" not in line
    assert json.loads(line)["message"] == "reported by listen (module.py:7)"
    assert "ValueError" in line
    assert "KeyError" in line


def test_a_name_cannot_forge_a_line():
    assert (
        TextLines()
        .format(record("bot.inbox.worker", "a\nb\x1b[0m"))
        .endswith("error bot.inbox.worker a b [0m")
    )
