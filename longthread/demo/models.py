"""The demo's model, local or the user's own, offered under two small windows."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from longthread.demo.processes import DemoError, Server, free_port

_SETTINGS = """
tokenizer = "estimate"

[limits]
requests_per_minute = 0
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
# The tiny model copies bracketed notes and recalled excerpts in place of answering. Its token 75 is "[".
_LOCAL_TUNING = """
max_output_tokens = 300
extra_body = { temperature = 0.3, repeat_penalty = 1.1, logit_bias = { 75 = -100 } }
"""
_LOCAL_TABLES = """
[compaction]
recall_tokens = 0
"""


@dataclass(frozen=True)
class DemoModel:
    id: str
    base_url: str
    roomy_window: int
    snug_window: int
    about: str
    api_key: str = field(default="", repr=False)
    tuning: str = ""  # more lines for each of its [[models]] tables
    tables: str = ""  # more tables for the config

    @property
    def settings(self) -> str:
        key = 'api_key = "${OPENAI_API_KEY}"' if self.api_key else ""
        windows = {"Roomy": self.roomy_window, "Snug": self.snug_window}
        return (
            _SETTINGS
            + self.tables
            + "".join(
                _MODEL.format(name=name, window=window, key=key, tuning=self.tuning)
                for name, window in windows.items()
            )
        )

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
    return DemoModel(
        name, base_url, roomy_window=8192, snug_window=4096, about=f"The model is {name}.", api_key=key
    )


def local_model(server: Server) -> DemoModel:
    return DemoModel(
        "SmolLM2-360M",
        f"{server.url}/v1",
        roomy_window=2048,
        snug_window=1280,
        about="The model is SmolLM2-360M, on your CPU. It is tiny: expect wrong answers and poor summaries. "
        "Automatic recall would confuse it, and is off. "
        "For a better one, set OPENAI_BASE_URL, OPENAI_MODEL and OPENAI_API_KEY.",
        tuning=_LOCAL_TUNING,
        tables=_LOCAL_TABLES,
    )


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
