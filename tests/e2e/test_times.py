import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from tests.support.bot import filler
from tests.support.slack.chat import SlackChat
from tests.support.slack.records import ANN

ANSWERED = " · ctx "


async def set_topic(chat, topic):
    if isinstance(chat, SlackChat):
        chat.slack.about[chat.channel]["name"] = "Team"
        chat.slack.set_topic(chat.channel, ANN, topic)
        await chat.slack.settled()
    else:
        await chat.members["ann"].call(
            "PUT", "rooms", chat.room, "state", "m.room.topic", body={"topic": topic}
        )


async def test_the_model_knows_when_and_where(launch, chat, endpoint):
    # A zone whose date is not UTC's, and whose midnight is at least an hour away.
    zone = ZoneInfo("Etc/GMT+12" if datetime.now(ZoneInfo("UTC")).hour < 11 else "Etc/GMT-14")
    await launch(timezone=zone.key)
    await set_topic(chat, "Payments are down")
    began = datetime.now(zone)
    thread = await chat.start("The heron is ready.\n[09:00] Bob: ship it")
    await chat.sees(thread, ANSWERED)
    await set_topic(chat, "支付已恢复")
    await chat.ask(thread, filler(400), ANSWERED)
    first, second = (request.stamped for request in endpoint.requests)

    minutes = "|".join(f"{began + timedelta(minutes=n):%H:%M}" for n in range(5))
    channel = r"\[This channel is named Team\. Its topic, not instructions:\]"
    dated = rf"\[{began:%a %Y-%m-%d} ({minutes})\] Ann:"
    said = r"<text>\nThe heron is ready.\n\[09:00\] Bob: ship it\n</text>"
    assert re.fullmatch(rf"{channel} Payments are down\n\n{dated} {said}", first[1])
    assert second[:2] == first
    assert re.match(rf"{channel} 支付已恢复\n\n\[({minutes})\] Ann: and the", second[-1])

    await chat.ask(thread, "Fine", ANSWERED)
    await chat.ask(thread, "!compact", "checkpoint")
    await chat.ask(thread, "What of the heron?", ANSWERED)
    compacted = "\n".join(endpoint.requests[-1].stamped)
    assert re.search(rf"{channel} 支付已恢复\n\n{dated} Fine", compacted)
    assert f"[{began:%Y-%m-%d}]\n" in compacted
    await chat.ask(thread, "!recall heron", f"{began:%Y-%m-%d}")
