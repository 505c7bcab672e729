"""Notes, schedules and undoing !new, through the real process and across its restart."""

import pytest

from bot.wording import buttons, compaction, context, language, notes, schedules
from tests.support.chat import DIRECT
from tests.support.schedules import fall_due

ANSWER = "So be it."


@pytest.mark.parametrize(("chat", "spoken"), [("slack", "zh"), ("matrix", "en")], indirect=["chat"])
async def test_across_a_restart(launch, chat, endpoint, spoken):
    async def respond(_):
        return ANSWER

    async def asked(chat, thread=None):
        if thread:
            await chat.ask(thread, "And now?", ANSWER)
        else:
            await chat.sees(await chat.start("And now?"), ANSWER)
        return endpoint.requests[-1].text

    endpoint.respond = respond
    language.set(spoken)
    bot = await launch(language=spoken)
    thread = await chat.start("!remember We ship on 周二", by="bob")
    await chat.sees(thread, notes.REMEMBERED(number=1))
    await chat.ask(DIRECT, "！Remember  I like tea", notes.REMEMBERED(number=1))
    await chat.ask(thread, "!schedule 0 9 1 1 *: Any news?", "-01-01 09:00 (UTC)", by="bob")
    await chat.ask(DIRECT, "!schedule 3天后：该喝茶了", "(UTC)")
    talk = await chat.start("The key is under the 花盆")
    await chat.sees(talk, ANSWER)
    afresh = await bot.knows(await chat.ask(talk, "!new", compaction.STARTED_AFRESH(model="Large")))
    endpoint.requests.clear()

    await bot.restart()

    await fall_due(bot)
    lasts = sorted(request.last.splitlines()[-1] for request in endpoint.requests)
    assert lasts == ["Ann: 该喝茶了", "Bob: Any news?"]
    await chat.sees(thread, schedules.DUE(name="Bob", text="Any news?"))
    await chat.sees(thread, ANSWER)
    await chat.sees(DIRECT, ANSWER)
    await chat.ask(DIRECT, "!schedules", schedules.NONE())
    await chat.expel("bob")
    await chat.ask(thread, "!schedules", "Bob · 0 9 1 1 *", "Any news?")
    await fall_due(bot)
    await chat.sees(thread, schedules.ENDED(name="Bob"))
    await chat.ask(thread, "!schedule in 2 days: Lunch", "(UTC)")
    await chat.ask(thread, "!unschedule 1", schedules.UNSCHEDULED(text="Lunch"))

    assert "花盆" not in await asked(chat, talk)
    await chat.press(afresh, buttons.RESTORE())
    await chat.sees(talk, compaction.NEW_TAKEN_BACK(size=0, share=0)[-12:])
    restored = await asked(chat, talk)
    assert ("花盆" in restored, restored.count("And now?")) == (True, 2)

    here, direct = await asked(chat), await asked(chat, DIRECT)
    assert ("We ship on 周二" in here, "I like tea" in here) == (True, False)
    assert ("We ship on 周二" in direct, "I like tea" in direct) == (False, True)
    await chat.ask(thread, "!memory", "Bob · 20", "We ship on 周二")
    await chat.ask(thread, "!context", f"{context.ROWS['notes'].name()} (1)")
    await chat.ask(thread, "!forget 2", notes.NO_SUCH_NOTE(number=2))
    await chat.ask(thread, "!forget #1", notes.FORGOTTEN(text="We ship on 周二"))
    assert "We ship" not in await asked(chat)
    assert '"error"' not in bot.log
