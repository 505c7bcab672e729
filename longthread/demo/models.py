"""The demo's model, local or the user's own, offered under two small windows."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from longthread.demo.processes import DemoError, Server, free_port

_SETTINGS = """
tokenizer = "estimate"
limits.requests_per_minute = 0
"""
_MODEL = """
[[models]]
name = "{name}"
id = "${{OPENAI_MODEL}}"
base_url = "${{OPENAI_BASE_URL}}"
context_window = {window}
{key}
{tuning}
"""
# The tiny model ignores any length that it is asked for, and copies excerpts in place of answering.
# So summaries are written by Snug, whose grammar keeps them within their share, and recall is off.
_LOCAL_SETTINGS = """
summary_model = "Snug"
compaction.recall_tokens = 0
"""


@dataclass(frozen=True)
class Offer:
    window: int
    tuning: str = ""  # more lines for its [[models]] table


@dataclass(frozen=True)
class DemoModel:
    id: str
    base_url: str
    roomy: Offer
    snug: Offer
    about: str
    api_key: str = field(default="", repr=False)
    tuning: str = ""  # more lines for the top of the config

    @property
    def settings(self) -> str:
        key = 'api_key = "${OPENAI_API_KEY}"' if self.api_key else ""
        tables = (
            _MODEL.format(name=name, window=offer.window, key=key, tuning=offer.tuning)
            for name, offer in {"Roomy": self.roomy, "Snug": self.snug}.items()
        )
        return "".join([_SETTINGS, self.tuning, *tables])

    @property
    def variables(self) -> dict[str, str]:
        return {"OPENAI_MODEL": self.id, "OPENAI_BASE_URL": self.base_url, "OPENAI_API_KEY": self.api_key}


def own_model(environment: Mapping[str, str]) -> DemoModel | None:
    """The model that the OPENAI_* variables name. A key alone, which many shells hold, is never spent."""
    base_url, name, key = (
        environment.get(f"OPENAI_{variable}", "").strip() for variable in ("BASE_URL", "MODEL", "API_KEY")
    )
    if not (base_url or name):
        return None
    if not (base_url and name):
        raise DemoError(
            "Set both OPENAI_BASE_URL (such as https://api.openai.com/v1) and OPENAI_MODEL to use your own "
            "model, or neither to use the local one."
        )
    return DemoModel(name, base_url, Offer(8192), Offer(4096), about=f"The model is {name}.", api_key=key)


def local_model(server: Server) -> DemoModel:
    return DemoModel(
        "SmolLM2-360M",
        f"{server.url}/v1",
        roomy=Offer(2048, _wrapping_up(after=900, within=200)),
        snug=Offer(1280, _wrapping_up(after=120, within=150)),
        about="The model is SmolLM2-360M, on your CPU. It is tiny: expect wrong answers and poor summaries. "
        "It is made to keep short, and automatic recall, which confuses it, is off. "
        "For a better one, set OPENAI_BASE_URL, OPENAI_MODEL and OPENAI_API_KEY.",
        tuning=_LOCAL_SETTINGS,
    )


def _wrapping_up(after: int, within: int) -> str:
    """Past `after` characters, the model must end its sentence and stop.

    It may not start with a bracket, since it would copy the bracketed notes that come with a summary.
    """
    grammar = rf"root ::= [^[] (.{{0,{after}}} | .{{{after}}} [^.!?\n]{{0,{within}}} [.!?])"
    return f"extra_body = {{ temperature = 0.3, repeat_penalty = 1.1, grammar = '{grammar}' }}"


def serve(weights: Path, folder: Path) -> Server:
    port = free_port()
    cores = min(os.cpu_count() or 1, 6)
    options = {
        "model": weights,
        "host": "127.0.0.1",
        "port": port,
        "n_ctx": 4096,  # with room to spare: this server reports no counts to correct the bot's estimate by
        "n_threads": max(cores - 1, 1),  # one is left for the bot and the homeserver
        "n_threads_batch": cores,
        "logits_all": False,
        "interrupt_requests": False,  # else a question would cut off the summary being drafted
    }
    command = [
        sys.executable,
        "-m",
        "llama_cpp.server",
        *(f"--{name}={value}" for name, value in options.items()),
    ]
    # It would obey any HOST, PORT or API_KEY that the shell happens to hold.
    env = {name: value for name, value in os.environ.items() if name.endswith("PATH")}
    env["OMP_WAIT_POLICY"] = "passive"  # threads that spin for each other crawl on a busy machine
    return Server("The model's server", command, port=port, folder=folder, env=env)
