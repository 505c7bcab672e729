"""`longthread demo`: starts the parts, lets the person chat, and leaves nothing behind."""

import os
import signal
import sys
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from rich.console import Console

from longthread.demo.models import DemoModel, local_model, own_model, serve
from longthread.demo.processes import DemoError
from longthread.demo.session import open_session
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
    except DemoError as error:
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

    _announce("Starting a private Matrix homeserver, and Longthread")
    chat(console, stack.enter_context(open_session(folder, model.settings, model.variables)), model)


def _start_local_model(stack: ExitStack, folder: Path) -> DemoModel:
    from longthread.demo.weights import REPOSITORY, converted_model

    _announce(f"Loading {REPOSITORY} (the first run downloads 724 MB)")
    server = stack.enter_context(serve(converted_model(), folder))
    server.wait_for("/v1/models")
    return local_model(server)


def _announce(step: str) -> None:
    print(f"==> {step}", file=sys.stderr)
