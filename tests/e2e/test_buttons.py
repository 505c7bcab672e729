from tests.support.endpoint import Reply


async def test_a_typed_answer_reaches_only_the_latest_question(launch, chat):
    bot = await launch(cleanup={"idle_days": 30})
    idle = await chat.start("Long ago")
    await chat.sees(idle, "Noted.")
    thread = await chat.start("Hello")
    await chat.sees(thread, "Noted.")
    await bot.settled()
    await bot.sql("UPDATE conversations SET active_at = 1 WHERE thread = :idle", idle=idle)

    older = await chat.ask(thread, "!cleanup", "Cleanup")
    await chat.ask(thread, "!cleanup", "Cleanup")
    await chat.ask(thread, "!no", "Cancelled")
    await chat.ask(thread, "!yes", "no open question")
    await chat.ask(thread, "!no", "no open question")
    await bot.settled()
    assert await bot.sql("SELECT seq FROM entries WHERE text = 'Long ago'")

    await chat.press(await bot.knows(older), "Delete")
    await chat.sees(thread, "Conversations deleted: 1.")


async def test_retry_answers_only_the_message_that_it_was_offered_for(launch, chat, endpoint):
    bot = await launch()
    endpoint.script(Reply(status=401, error="Bad key."))
    thread = await chat.start("First")
    failure = await bot.knows(await chat.sees(thread, "key"))

    # A busy lane keeps the newer message waiting, so the button is still good when it is pressed.
    await bot.settled()
    await bot.sql("UPDATE leases SET expires_at = 9e9 WHERE lane = 'turn'")
    endpoint.script("The second.")
    newer = await chat.say(thread, "Second")
    await bot.stores("SELECT id FROM inbox WHERE task IS NOT NULL")
    await chat.press(failure, "Retry")
    await bot.stores("SELECT id FROM offers WHERE pressed != ''")
    await bot.sql("UPDATE leases SET expires_at = 0 WHERE lane = 'turn'")
    await chat.sees(thread, "The second.")
    await chat.sees(thread, "out of date")

    await chat.delete(newer)
    await chat.ask(thread, "!retry", "There is no message to answer again.")
    await bot.settled()
    assert len(endpoint.requests) == 2
