"""The Chat that end-to-end tests use, through the real adapter."""

from bot.domain.cards import YES, Button, Card
from tests.support.chat import DIRECT
from tests.support.slack.rig import MemorySentMessages
from tests.support.waiting import until


async def test_a_round_of_talk(slack_chat, slack_core, start_slack):
    platform = await start_slack()
    await slack_chat.welcome()
    thread = await slack_chat.start("is 1 < 2?")
    [question] = await until(lambda: slack_core.stored)
    card = Card(title="Sure", markdown="1 < 2", footer="ctx 1%", buttons=(Button(YES, "Thanks", "yes"),))
    await platform.reply(question.place, question.sender, MemorySentMessages("key")).finish(card)
    shown = await slack_chat.sees(thread, "Sure\n1 < 2\nctx 1%")
    assert (question.text, shown.buttons, shown.edits) == ("is 1 < 2?", ("Thanks",), 0)

    await slack_chat.press(shown, "Thanks", by="bob")
    press = slack_core.stored[-1]
    assert (press.card, press.icon, press.sender.name) == ("key", YES, "Bob")


async def test_a_dm_with_a_file_an_edit_and_an_upload(slack_chat, slack_core, start_slack, tmp_path):
    platform = await start_slack()
    message_id = await slack_chat.say(DIRECT, "/export", file=("a.txt", "text/plain", b"abc"))
    [message] = await until(lambda: slack_core.stored)
    assert await platform.download(message.files[0], 3) == b"abc"

    await slack_chat.edit(message_id, "other")
    await slack_chat.delete(message_id)
    await slack_chat.slack.settled()
    assert slack_core.texts == [" /export", "other", None]

    (tmp_path / "all.md").write_text("# All")
    await platform.upload(message.place, tmp_path / "all.md")
    assert await slack_chat.uploads(DIRECT) == {"all.md": b"# All"}
