"""!catchup over 5,000 messages, on a window of 16,000 tokens: `python -m benchmarks.catch_up`."""

import asyncio
import random
import re
import time
from collections import Counter

from benchmarks.rig import memory_mb, report, running
from tests.support.bot import filler, is_summary
from tests.support.slack.records import ANN, BOB, CHANNEL
from tests.support.waiting import until

MESSAGES, THREADS, WINDOW = 5_000, 200, 16_000
WORDS = "the deploy of our index failed again so we will roll back and check which query is slow".split()  # noqa: SIM905


def fill(slack):
    """A day's talk: half of it at the top of the channel, and half in threads."""
    chance, roots = random.Random(0), []
    for number in range(MESSAGES):
        thread = chance.choice(roots[-10:]) if roots and number % 2 else ""
        text = f"Ticket n{number}: {' '.join(chance.choices(WORDS, k=chance.randint(5, 35)))}"
        ago = (MESSAGES - number) * 16
        posted = slack.post(CHANNEL, thread, chance.choice((ANN, BOB)), text, unheard=True, ago=ago)
        if number % (MESSAGES // THREADS) < 2 and not thread:
            roots.append(posted.ts)


async def measure(postgresql):
    models = {"Small": {"id": "small", "context_window": WINDOW}}
    async with running(postgresql=postgresql, models=models) as rig:
        chat, endpoint, requests = rig.chat, rig.endpoint, rig.endpoint.requests
        endpoint.windows["small"], endpoint.record = WINDOW, True

        async def respond(request):
            return filler(500, "They talked.") if is_summary(request) else "All is well."

        endpoint.respond = respond
        fill(chat.slack)
        began = time.monotonic()
        thread = await chat.start("!catchup")
        await until(lambda: any("All is well" in shown.text for shown in chat.shown(thread)), seconds=600)
        seconds, calls = time.monotonic() - began, list(requests)
        read = {found for request in calls for found in re.findall(r"Ticket n(\d+)", request.text)}
        slack_calls = Counter(method for method, _ in chat.slack.api.calls)
        await rig.bot.settled()
        _, follow_up = await rig.turn(thread, "What about ticket n1234?")
        report(
            database="PostgreSQL" if postgresql else "SQLite",
            messages_read=len(read),
            model_calls=len(calls),
            input_tokens=sum(request.tokens for request in calls),
            largest_request=max(request.tokens for request in calls),
            overflows=len(endpoint.refusals),
            slack_reads=slack_calls["conversations.history"] + slack_calls["conversations.replies"],
            seconds=seconds,
            memory_mb=memory_mb(rig.bot.process.pid),
            follow_up_s=follow_up,
            follow_up_has_original="Ticket n1234:" in requests[-1].text,
        )


if __name__ == "__main__":
    for on_postgresql in (False, True):
        asyncio.run(measure(on_postgresql))
