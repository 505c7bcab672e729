import asyncio
import signal

from tests.support.endpoint import Reply
from tests.support.waiting import until


async def test_after_a_crash_every_message_is_answered_once(launch, chat, endpoint):
    async def respond(request):
        return Reply(["You said ", f"{request.last.removeprefix('Ann: ')}."])

    endpoint.respond = respond
    bot = await launch()
    thread = await chat.start("one")
    await chat.sees(thread, "You said one.")
    endpoint.script(Reply(["You said ", "never"], hold=asyncio.Event()))
    await chat.say(thread, "two")
    half = await chat.sees(thread, "You said", after=1)

    await bot.kill()
    await chat.say(thread, "three")
    await bot.start()
    await chat.sees(thread, "You said three.")

    # On SIGTERM, an answer under way is finished.
    endpoint.script(Reply(["You said ", "four."], hold=(hold := asyncio.Event())))
    await chat.say(thread, "four")
    await chat.sees(thread, "You said", after=3)
    bot.process.send_signal(signal.SIGTERM)
    await until(lambda: "stopping" in bot.log)
    hold.set()
    assert await bot.process.wait() == 0

    await chat.sees(thread, "You said four.")
    shown = chat.shown(thread)
    assert [each.text.partition(".")[0] for each in shown] == [
        f"You said {n}" for n in ("one", "two", "three", "four")
    ]
    assert shown[1].id == half.id
