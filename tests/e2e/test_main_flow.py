import pytest

from tests.support.bot import filler, is_summary

SUMMARY = "Ann is planning the Tuesday release."


@pytest.mark.every_platform
@pytest.mark.parametrize("chat", ["slack", "matrix", "encrypted_matrix"], indirect=True)
async def test_a_thread_from_its_first_question_to_cleanup(launch, chat, endpoint):
    async def respond(request):
        return (
            SUMMARY if is_summary(request) else f"Answer {sum(not is_summary(r) for r in endpoint.requests)}."
        )

    endpoint.respond = respond
    bot = await launch()

    thread = await chat.start("When do we release?")
    first = await chat.sees(thread, "Answer 1.", "Large · ↑", "ctx 0.1%")
    assert "Ann: When do we release?" in endpoint.requests[0].last
    await chat.ask(thread, filler(600, "The plan:"), "Answer 2.")
    # !context and !model act at once, and until it has its footer, an answer may not be stored yet.
    await chat.ask(thread, "Thanks", "Answer 3.", "Large ·")
    await chat.ask(thread, "!context", "/ 128,000 tokens", "User messages (3)", "Assistant messages (3)")

    checkpoint = await chat.ask(thread, " /compact", "Conversation checkpoint", "Tokens freed", "1% → 0%")
    await chat.press(await bot.knows(checkpoint), "View summary")
    await chat.sees(thread, SUMMARY)

    for number in (4, 5):
        await chat.ask(thread, filler(2500), f"Answer {number}.")
    await chat.ask(thread, "Still there?", "Answer 6.", "Large ·")
    await chat.ask(thread, "!model", "Large", "current", "Small", "will overflow")
    question = await chat.ask(thread, "!model sm", "Small will overflow", "4,096")
    await chat.press(await bot.knows(question), "Cancel")
    await chat.sees(thread, "Nothing has changed")
    question = await chat.ask(thread, "!model small", "Small will overflow")

    await bot.restart()
    await chat.press(question, "Compress and switch")
    await chat.sees(thread, "Conversation checkpoint", "Switched to Small")
    assert endpoint.requests[-1].model == "large"
    await chat.ask(thread, filler(2000), "Answer 7.", "Small ·")

    before = len(chat.shown(thread))
    await chat.ask(thread, filler(2200), "Answer 8.")
    await chat.sees(thread, "Conversation checkpoint", after=before)
    assert max(r.tokens for r in endpoint.requests if r.model == "small" and not is_summary(r)) <= 4096
    assert endpoint.refusals == []

    await bot.settled()
    await bot.sql("UPDATE conversations SET active_at = active_at - 100 * 86400")
    other = await chat.start("!cleanup")
    question = await chat.sees(other, "idle for 90 days: 1")
    await chat.press(await bot.knows(question), "Delete")
    await chat.sees(other, "Conversations deleted: 1")
    await chat.ask(thread, "Hello again", "its history was deleted")
    await chat.sees(thread, "Answer 9.", "Small ·")
    assert SUMMARY not in endpoint.requests[-1].text

    assert [shown.id for shown in chat.shown(thread) if "Answer 1." in shown.text] == [first.id]
    assert '"error"' not in bot.log
    assert "release" not in bot.log
