"""`longthread demo`: starts the parts, lets the person chat, and leaves nothing behind."""

import os
import signal
import sys
from contextlib import ExitStack
from importlib.util import find_spec
from multiprocessing.pool import ThreadPool
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from rich.console import Console

from longthread.demo import llama_server
from longthread.demo.models import DemoModel, local_model, own_model
from longthread.demo.processes import DemoError, free_port
from longthread.demo.session import Session, open_session
from longthread.demo.terminal import chat, open_console

_NOT_INSTALLED = (
    "The demo's packages are not installed. In a clone of Longthread, run scripts/demo, "
    "or install them with: pip install '.[demo]'"
)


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
    if not (find_spec("synapse") and (model or _can_run_local_model())):
        raise DemoError(_NOT_INSTALLED)
    folder = Path(stack.enter_context(TemporaryDirectory(prefix="longthread-demo-")))
    if model:
        chat(console, _start_session(stack, folder, model), model)
    else:
        chat(console, *_start_with_local_model(stack, folder))


def _can_run_local_model() -> bool:
    return bool(find_spec("gguf") and find_spec("huggingface_hub") and llama_server.is_installed())


def _start_with_local_model(stack: ExitStack, folder: Path) -> tuple[Session, DemoModel]:
    """The model is downloaded while the homeserver and the bot start."""
    from longthread.demo.weights import REPOSITORY, converted_model

    _announce(f"Loading {REPOSITORY} (the first run downloads 724 MB)")
    port = free_port()
    model = local_model(port)
    with ThreadPool(1) as pool:  # unlike an executor, it does not make Ctrl-C wait for the download
        weights = pool.apply_async(converted_model)
        session = _start_session(stack, folder, model)
        stack.enter_context(llama_server.start(weights.get(), port, folder)).wait_for("/v1/models")
    return session, model


def _start_session(stack: ExitStack, folder: Path, model: DemoModel) -> Session:
    _announce("Starting a private Matrix homeserver, and Longthread")
    return stack.enter_context(open_session(folder, model.settings, model.variables))


def _announce(step: str) -> None:
    print(f"==> {step}", file=sys.stderr)
