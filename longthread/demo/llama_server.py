"""The local model's server: llama.cpp's own if it is on PATH, and else that of llama-cpp-python."""

import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from longthread.demo.processes import Server

_CONTEXT_TOKENS = 4096  # more than any window that the demo offers, since the bot's count is an estimate
# As variables, which an older llama-server ignores if it does not know them. With its defaults for the
# last three, conda-forge's CPU build is ten times slower.
_LLAMA_SERVER_SETTINGS = {
    "LLAMA_ARG_JINJA": "1",
    "LLAMA_ARG_N_PARALLEL": "1",
    "LLAMA_ARG_FLASH_ATTN": "off",
    "LLAMA_ARG_CACHE_TYPE_K": "f32",
    "LLAMA_ARG_CACHE_TYPE_V": "f32",
}


def is_installed() -> bool:
    return bool(shutil.which("llama-server") or (find_spec("llama_cpp") and find_spec("uvicorn")))


def start(weights: Path, port: int, folder: Path) -> Server:
    cores = min(os.cpu_count() or 1, 6)
    threads = max(cores - 1, 1)  # while it writes, one core is left for the bot and the homeserver
    # Either server would obey a key or other settings that the shell happens to hold.
    env = {name: value for name, value in os.environ.items() if name.endswith("PATH") or name == "HOME"}
    env["OMP_WAIT_POLICY"] = "passive"  # threads that spin for each other crawl on a busy machine
    options = {"model": weights, "host": "127.0.0.1", "port": port}
    if program := shutil.which("llama-server"):
        command = [str(Path(program).absolute())]
        options |= {"ctx-size": _CONTEXT_TOKENS, "threads": threads, "threads-batch": cores}
        env |= _LLAMA_SERVER_SETTINGS
    else:
        command = [sys.executable, "-m", "llama_cpp.server"]
        options |= {
            "n_ctx": _CONTEXT_TOKENS,
            "n_threads": threads,
            "n_threads_batch": cores,
            "logits_all": False,
            "interrupt_requests": False,  # else a question would cut off the summary being drafted
        }
    for name, value in options.items():
        command += [f"--{name}", str(value)]
    return Server("The model's server", command, port=port, folder=folder, env=env)
