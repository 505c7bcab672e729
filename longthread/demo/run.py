"""`longthread demo`: starts the parts, lets the person chat, and leaves nothing behind."""

import os
import secrets
import signal
import sys
import time
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from rich.console import Console

from longthread.demo.bot import running_bot
from longthread.demo.homeserver import Homeserver, HomeserverError
from longthread.demo.models import DemoModel, local_model, own_model, serve
from longthread.demo.processes import DemoError, loopback_client
from longthread.demo.room import Room
from longthread.demo.terminal import chat, open_console

_LOCAL_MODEL_NEEDS = ("gguf", "huggingface_hub", "llama_cpp", "uvicorn")


def run_demo() -> int:
    """Gives the exit status."""
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    try:
        with ExitStack() as stack:
            _run(stack, open_console())
    except KeyboardInterrupt:
        return 130
    except (DemoError, HomeserverError) as error:
        print(error, file=sys.stderr)
        return 1
    except httpx.HTTPError as error:
        print(f"The homeserver stopped answering: {error}", file=sys.stderr)
        return 1
    return 0


def _run(stack: ExitStack, console: Console) -> None:
    model = own_model(os.environ)
    if not all(map(find_spec, ("synapse", *(() if model else _LOCAL_MODEL_NEEDS)))):
        raise DemoError(
            "The demo's packages are not installed. In a clone of Longthread, run scripts/demo, "
            "or install them with: pip install '.[demo]'"
        )
    folder = Path(stack.enter_context(TemporaryDirectory(prefix="longthread-demo-")))
    model = model or _start_local_model(stack, folder)

    _announce("Starting a private Matrix homeserver")
    homeserver = stack.enter_context(Homeserver(folder / "homeserver"))
    account = homeserver.register("longthread", secrets.token_hex(), display_name="Longthread")
    person = homeserver.register("guest", secrets.token_hex(), display_name="Guest")

    _announce("Starting Longthread")
    bot = stack.enter_context(running_bot(folder, model, homeserver.url, account, person["user_id"]))
    client = stack.enter_context(loopback_client(homeserver.url))
    room = Room(client, person["access_token"], account["user_id"])
    while not room.has_bot():
        bot.server.check_alive()
        time.sleep(0.1)
    chat(console, room, bot, model)


def _start_local_model(stack: ExitStack, folder: Path) -> DemoModel:
    from longthread.demo.weights import REPOSITORY, converted_model

    _announce(f"Loading {REPOSITORY} (the first run downloads 724 MB)")
    server = stack.enter_context(serve(converted_model(), folder))
    server.wait_for("/v1/models")
    return local_model(server)


def _announce(step: str) -> None:
    print(f"==> {step}", file=sys.stderr)
