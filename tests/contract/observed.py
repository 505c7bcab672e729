"""The public names that show when the real program runs, as people and their scripts see them."""

import asyncio
import csv
import json
import re
import tempfile
from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families

from tests.support.bot import longthread, patient, write_config
from tests.support.endpoint import Endpoint, Reply
from tests.support.slack.chat import SlackChat
from tests.support.slack.delivery import PATIENT_SECONDS, SIGNING_SECRET
from tests.support.slack.records import ANN, CHANNEL
from tests.support.slack.workspace import Slack
from tests.support.waiting import until

MODEL = {  # with all that adds a part to the usage line, a metric or a tool
    "id": "large",
    "context_window": 128_000,
    "tools": True,
    "effort": "high",
    "prices": {"input": 1, "output": 2},
}
SKILLS = Path(__file__).parents[2] / "docs" / "examples" / "skills"
ROUTES = ("GET /healthz", "GET /readyz", "GET /metrics", "POST /slack/events")
RUNS = {
    "unknown option": "run --no-such-option",
    "wrong config": "run --config wrong.toml",
    "platform not in the config": "run --only matrix",
    "init over an existing file": "init",
    "port in use": "run --config broken/longthread.toml",
    "doctor finds a fault": "doctor --config broken/longthread.toml",
}


async def observed_names():
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        async with Slack() as slack, Endpoint() as endpoint:
            slack.delivery.ack_seconds = PATIENT_SECONDS
            chat = SlackChat(slack)
            table = f'{chat.config}signing_secret = "{SIGNING_SECRET}"\n'
            config = write_config(folder, table, endpoint, {"Large": MODEL}, skills_dir=SKILLS)
            async with patient(config) as bot:
                names = await _conversation(bot, chat, endpoint) | await _routes(bot) | await _metrics(bot)
                await bot.stop()
            statuses, report = await asyncio.gather(_exit_statuses(folder, chat, endpoint), _report(folder))
    return names | report | {"exit statuses": statuses | {"run, after SIGTERM": bot.process.returncode}}


async def _conversation(bot, chat, endpoint):
    slack = chat.slack
    endpoint.script("Noted.", "Noted.", Reply(status=401, error="Wrong key"))
    thread = await chat.start("one")
    await chat.sees(thread, "Noted.", "Large")
    answer = await chat.ask(thread, "and the " * 300, "Noted.", "Large")
    for text in ("fail", "three", "!compact"):
        await chat.say(thread, text)
        await slack.settled()
        await bot.settled()
    await slack.slash(CHANNEL, ANN, "/context")
    await slack.shortcut(slack.messages[CHANNEL, thread], ANN)
    await until(lambda: len(slack.whispers) == 2)

    messages = [*slack.said_by_bot(CHANNEL, thread), *slack.whispers]
    tools = [tool["function"] for tool in endpoint.requests[0].body["tools"]]
    return {
        "usage line, in order": re.sub(r"\d[\d.]*[kM]?", "N", answer.text.splitlines()[-1]).split(" · "),
        "built-in tools and their parameters": [
            f"{tool['name']} {name}".strip()
            for tool in tools
            for name in ("", *tool["parameters"]["properties"])
        ],
        "Slack action ids": sorted({button["action_id"] for each in messages for button in each.buttons}),
        "Slack message metadata": sorted(
            {
                f"{each.metadata['event_type']} {field}"
                for each in messages
                if each.metadata
                for field in each.metadata["event_payload"]
            }
        ),
    }


async def _routes(bot):
    async with httpx.AsyncClient(base_url=bot.url, trust_env=False, verify=False, timeout=30) as client:
        statuses = {route: (await client.request(*route.split())).status_code for route in ROUTES}
    return {"routes and their status without credentials": statuses}


async def _metrics(bot):
    types, labels = {}, set()
    for metric in text_string_to_metric_families((await bot.get("/metrics")).text):
        if metric.name.startswith("longthread_") and not metric.name.endswith("_created"):
            name = metric.name + "_total" * (metric.type == "counter")
            types[name] = metric.type
            labels |= {f"{name} {label}" for sample in metric.samples for label in sample.labels}
    return {"metrics and their types": types, "metric labels": sorted(labels)}


async def _exit_statuses(folder, chat, endpoint):
    (folder / "wrong.toml").write_text("no_such_key = 1")
    (folder / "broken").mkdir()
    models = {"Gone": MODEL | {"id": "gone"}}
    write_config(folder / "broken", chat.config, endpoint, models, server={"port": endpoint.port})
    statuses = {}
    for case, arguments in RUNS.items():
        statuses[case], _, errors = await longthread(*arguments.split(), cwd=folder)
        assert "Traceback" not in errors, errors  # a crash gives status 1 too
    return statuses


async def _report(folder):
    async def printed(form):
        status, output, errors = await longthread("report", "--by", "model", "--format", form, cwd=folder)
        assert status == 0, errors
        return re.sub(r"\x1b\[[\d;]*m", "", output)

    heading = (await printed("table")).splitlines()[1]
    return {
        "report as csv, in order": next(csv.reader((await printed("csv")).splitlines())),
        "report as json, in order": list(json.loads(await printed("json"))[0]),
        "report as table, in order": [cell.strip() for cell in re.split(r"[┃│|]", heading)[1:-1]],
    }
