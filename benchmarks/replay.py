"""Whether the model client reads what real providers send: recorded replies, served to it over loopback.

    python -m benchmarks.replay REPLIES.jsonl.gz

Each line of the file is a JSON object with `api`, `provider`, `status`, `streamed`, `body` and `expect`.
That is null for an error, and otherwise has the `text`, the names of the `tools` called, and the tokens
`input`, `cached` and `cache_write`.
"""

import argparse
import asyncio
import gzip
import json
from collections import Counter
from pathlib import Path

from aiohttp import web
from aiohttp.test_utils import TestServer

from adapters.llm.client import ModelClient
from bot.domain.errors import Cause, ModelError
from bot.domain.llm import ChatMessage, Request, Usage
from bot.domain.settings import Model


async def misses(reply, base_url):
    """How the client's reading differs from the expected one."""
    model = Model(id="recorded", base_url=base_url, context_window=128_000, api=reply["api"])
    client, expected = ModelClient(), reply["expect"]  # a new one, which has learned nothing yet
    try:
        completion = await client.complete(
            Request(model, (ChatMessage("user", "Hello"),), retry=False), lambda _: None
        )
    except ModelError as error:
        is_understood = expected is None and error.detail and error.cause is not Cause.NOT_AN_API
        return [] if is_understood else [f"{error.cause}: {error.detail}"]
    finally:
        await client.close()
    if expected is None:
        return ["an error was read as an answer"]
    usage = completion.usage or Usage(0, 0)
    pairs = {
        "text": (completion.text.strip(), expected["text"].strip()),
        "tools": ([call.name for call in completion.calls], expected["tools"]),
    } | {
        name: (getattr(usage, name) or 0, expected[name] or 0) for name in ("input", "cached", "cache_write")
    }
    return [
        f"{name} is {read!r:.200}, not {meant!r:.200}"
        for name, (read, meant) in pairs.items()
        if read != meant
    ]


async def main(path):
    with gzip.open(path) as lines:
        replies = [json.loads(line) for line in lines]

    async def serve(request):
        reply = replies[int(request.match_info["index"])]
        kind = "text/event-stream" if reply["streamed"] else "application/json"
        return web.Response(status=reply["status"], text=reply["body"], content_type=kind)

    app = web.Application()
    app.router.add_post("/{index}/{path:.*}", serve)
    right = Counter()
    async with TestServer(app) as server:
        for index, reply in enumerate(replies):
            if found := await misses(reply, str(server.make_url(f"/{index}"))):
                print(f"line {index + 1}, {reply['api']} of {reply['provider']}: {'; '.join(found)}")
            right[reply["api"]] += not found
    for api, total in Counter(reply["api"] for reply in replies).items():
        print(f"{api}: {right[api]} of {total} right")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("replies", type=Path)
    asyncio.run(main(parser.parse_args().replies))
