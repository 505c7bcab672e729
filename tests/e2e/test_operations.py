import asyncio
import csv
import json
import resource
from collections import Counter

import pytest

from tests.support.bot import MODELS, filler, is_summary, longthread, patient, write_config
from tests.support.endpoint import Reply
from tests.support.postgres import Postgres
from tests.support.slack.records import ANN, BOB, CHANNEL
from tests.support.waiting import poll, until


@pytest.fixture
def chat(slack_chat):
    return slack_chat


async def answered(chat, text="Hello", **how):
    thread = await chat.start(text, **how)
    await chat.sees(thread, " · ctx ")
    await chat.slack.settled()  # a mention is two events, and the second also marks the thread as active
    return thread


@pytest.mark.slow
async def test_the_scheduler_deletes_an_idle_conversation_and_spares_a_live_one(launch, chat):
    bot = await launch(cleanup={"schedule": "* * * * *", "idle_days": 1})
    idle, _ = await answered(chat, "Idle"), await answered(chat, "Live")
    await bot.settled()
    await bot.sql(
        "UPDATE conversations SET active_at = active_at - 2 * 86400 WHERE thread = :idle", idle=idle
    )

    await until(lambda: "cleanup deleted 1 idle" in bot.log, lambda: bot.log, seconds=130)

    assert await bot.sql("SELECT text FROM entries WHERE kind = 'user'") == [("Live",)]
    assert await bot.sql("SELECT sum(calls) FROM totals") == [(2,)]


async def test_what_an_operator_sees(launch, chat, endpoint):
    chat.slack.users[BOB].name = "=1+1"
    endpoint.key = "sk-very-secret"
    priced = {"api_key": endpoint.key, "prices": {"input": 2, "cached": 1, "output": 10}}
    bot = await launch({"Large": MODELS["Large"] | priced}, log_level="debug")
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "prompt_tokens_details": {"cached_tokens": 400}}
    endpoint.script(
        *[Reply("A private answer", usage=usage)] * 2,
        Reply(status=400, error="A private error about max_tokens"),
    )
    for person in ("ann", "bob"):
        await answered(chat, "A private question", by=person)
    await chat.sees(await chat.start("A private question"), "rejected")
    await bot.settled()

    figures = (await bot.get("/metrics")).text
    for line in (
        'longthread_turns_total{outcome="answered",platform="slack"} 2.0',
        'longthread_first_token_seconds_count{model="Large"} 2.0',
        'longthread_tokens_total{kind="cached",model="Large"} 800.0',
        'longthread_cost_total{model="Large"} 0.0052',
        'longthread_errors_total{kind="model_rejected"} 1.0',
    ):
        assert line in figures
    assert ANN not in figures
    assert (await bot.get("/healthz")).status_code == 200
    assert all(json.loads(line)["message"] for line in bot.log.splitlines())
    assert not any(word in bot.log for word in ("private", "secret", "xoxb", "xapp"))

    await bot.sql("UPDATE conversations SET active_at = active_at - 2 * 86400")
    runs = [
        ("report", "--format", "CSV", "--by", "person"),
        ("report", "--format", "json"),
        ("report",),
        ("cleanup", "--dry-run", "--idle-days", "1"),
    ]
    outputs = [
        output
        for _, output, _ in await asyncio.gather(*(longthread(*run, "--config", bot.config) for run in runs))
    ]
    assert [(row["name"], row["cost"]) for row in csv.DictReader(outputs[0].splitlines())] == [
        ("Ann", "0.0026"),
        ("'=1+1", "0.0026"),
    ]
    calls = Counter()
    for line in json.loads(outputs[1]):  # past midnight, there are two days
        calls[line["by"]] += line["calls"]
    assert calls == {"person": 2, "channel": 2, "model": 2, "day": 2}
    (channel,) = (line for line in json.loads(outputs[1]) if line["by"] == "channel")
    assert (channel["name"], list(channel.items())[-1]) == (CHANNEL, ("channel_name", CHANNEL[2:].lower()))
    assert "$0.0052" in outputs[2]
    assert "Would delete 3 conversations" in outputs[3]
    assert (
        "Deleted 3 conversations"
        in (await longthread("cleanup", "--idle-days", "1", cwd=bot.config.parent))[1]
    )


async def test_an_answer_under_way_shows_in_the_queues_depth(launch, chat, endpoint):
    bot = await launch()
    endpoint.script(Reply(["Wor", "king"], hold=asyncio.Event()))
    await chat.start("Go")

    await poll(lambda: bot.get("/metrics"), lambda got: "longthread_queue_depth 1.0" in got.text)


async def test_a_wrong_config_ends_with_status_2(tmp_path, chat, endpoint):
    config = write_config(
        tmp_path, chat.config, endpoint, defualt_model="Large", system_prompt="${UNSET_NAME}"
    )
    status, _, errors = await longthread("run", "--config", config)
    assert status == 2
    assert all(part in errors for part in ("defualt_model", "default_model", "UNSET_NAME"))

    write_config(tmp_path, chat.config, endpoint)
    assert await longthread("run", "--config", config, "--only", "Matrix") == (
        2,
        "",
        f"{config} needs a [matrix] table.\n",
    )


async def outlasts(bot, chat, break_down, mend):
    thread = await answered(chat)
    await bot.settled()
    chat.slack.delivery.ack_seconds, chat.slack.delivery.retry_after = 3, (0.5,) * 200

    break_down()
    await chat.say(thread, filler(20_000, "During"))
    await until(lambda: chat.slack.delivery.retries)
    assert "database" in await bot.becomes(503)
    assert (await bot.get("/healthz")).status_code == 200
    assert len(chat.shown(thread)) == 1

    mend()
    await chat.sees(thread, " · ctx ", after=1)
    await bot.becomes(200)
    await bot.database.close()  # the test's own connections may be dead
    await chat.slack.settled()
    await bot.settled()
    assert len(chat.shown(thread)) == 2


async def test_it_outlasts_a_full_disk(launch, chat):
    """A limit on the size of files makes writes fail as a full disk does, and needs no privilege."""
    bot = await launch()

    def limit(size):
        return lambda: resource.prlimit(
            bot.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY)
        )

    await outlasts(bot, chat, limit(50_000), limit(resource.RLIM_INFINITY))


async def test_it_outlasts_a_lost_database(launch, chat):
    with Postgres() as server:
        bot = await launch(database_url=server.create_database())
        await outlasts(bot, chat, lambda: server.stop("immediate"), server.start)


async def test_an_installation_moves_to_postgresql(launch, chat, endpoint, tmp_path, postgres_url):
    async def respond(request):
        return "They talked." if is_summary(request) else "Noted."

    endpoint.respond = respond
    bot = await launch()
    thread = await answered(chat, filler(300, "The mascot is a heron"))
    await chat.ask(thread, "Fine", "Noted.")
    card = await chat.ask(thread, "!compact", "Conversation checkpoint")
    moved = write_config(tmp_path, chat.config, endpoint, database_url=postgres_url)
    assert "Stop it first" in (await longthread("copy-database", "--config", moved))[2]
    await bot.stop()

    status, output, _ = await longthread("copy-database", "--config", moved)
    assert (status, "entries: 4\n" in output) == (0, True)
    assert "already holds" in (await longthread("copy-database", "--config", moved))[2]

    (tmp_path / "data/longthread.db").unlink()
    async with patient(moved, name="moved"):
        await chat.ask(thread, "Which mascot?", "Noted.")
        assert "heron" in endpoint.requests[-1].last
        await chat.press(card, "View summary")
        await chat.sees(thread, "They talked.")
        await answered(chat, "A new thread")
