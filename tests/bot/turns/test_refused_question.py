"""A question that the provider refuses is left out of later requests, but never of its own."""

from bot.domain.errors import StorageError
from bot.turns.finish import TurnFinisher
from tests.support.bot import sqlite_only
from tests.support.hidden_rules import HiddenRules


@sqlite_only
async def test_it_is_not_answered_after_an_interruption(start, chat, endpoint, opened, monkeypatch):
    bot, thread = await start(), await opened()
    break_off, causes = TurnFinisher.break_off, []

    async def interrupted_once(self, error):
        causes.append(error.cause.name)
        if len(causes) == 1:
            raise StorageError("the database has gone")
        await break_off(self, error)

    monkeypatch.setattr(TurnFinisher, "break_off", interrupted_once)
    endpoint.rules["large"] = HiddenRules(word="Forbidden")
    await chat.say(thread, "Forbidden fruit")
    await bot.settled()
    assert causes == ["QUESTION", "QUESTION"]
    assert [" · ctx " in shown.text for shown in chat.shown(thread)] == [True, False]
