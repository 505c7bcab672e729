"""What is made from a restricted channel's text, in a channel that has other models too."""

from tests.support.bot import MODELS, filler, is_summary, sqlite_only

SECRET = "zanzibar"


@sqlite_only
async def test_neither_a_summary_nor_a_forward_passes_a_copy_on(start, chat, endpoint, opened, talk):
    closed = await chat.another()
    await start(MODELS, default_model="Small", channels=[{"id": closed.channel, "models": ["Small"]}])
    source = await closed.say(None, f"The vault opens with {SECRET}-4711", by="bob")
    thread = await opened(f"Read {closed.link(source)}")
    assert SECRET in endpoint.requests[-1].text
    await talk(thread, filler(600))
    await talk(thread, filler(600))
    await chat.ask(thread, "!compact", "→")
    [summary] = filter(is_summary, endpoint.requests)
    assert (summary.model, SECRET in summary.text) == ("small", False)

    assert SECRET in (await talk(thread, "What opens the vault?")).text
    await chat.ask(thread, "!model large", "Switched")
    assert SECRET not in (await talk(thread, "What opens the vault?")).text

    forward = {"attachments": [chat.slack.forward_of(chat.slack.messages[closed.channel, source])]}
    chat.slack.post(chat.channel, thread, chat.user_id("ann"), "And this?", extra=forward)
    await chat.sees(thread, "Large was not given text from another channel", after=len(chat.shown(thread)))
    assert "And this?" in endpoint.requests[-1].text
    assert SECRET not in endpoint.requests[-1].text
