"""The real bot on a real llama.cpp server: is !context's total right, and does a real tool call go through?

    python -m benchmarks.local_model [--server PATH]

It needs `llama-server`, such as that of conda-forge's llama.cpp, and downloads the demo's model once.
"""

import argparse
import json
import os
import re
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.rig import seed_tokenizer
from longthread.demo.processes import Server, free_port, loopback_client
from longthread.demo.session import open_session
from longthread.demo.weights import converted_model

HERE = Path(__file__).resolve().parent
WINDOW = 4096
TOLERANCE = 0.02
QUESTIONS = {
    "English": "In three sentences, why is the sky blue?",
    "Chinese": "请用三句话解释：天空为什么是蓝色的？",
    "Numbers": f"Which of these is the largest? {json.dumps([n * 7919 % 10007 for n in range(1, 40)])}",
}
SETTINGS = """
tokenizer = "{tokenizer}"
limits.tool_steps = 2  # this model likes to repeat a call

[[models]]
id = "SmolLM2-360M"
base_url = "{url}/v1"
context_window = {window}
max_output_tokens = 200
tools = true
extra_body = {{ temperature = 0 }}

# tee keeps what the MCP server answers, as proof that a call reached it.
[[mcp]]
name = "clock"
command = "sh"
args = ["-c", '"$0" "$1" | tee "$2"', "${{PYTHON}}", "${{CLOCK}}", "${{ANSWERS}}"]
safe = ["time_in"]
"""


@contextmanager
def fresh_start(options):
    """A new server each time, so that the largest count it has seen is this conversation's."""
    with TemporaryDirectory(prefix="longthread-benchmark-") as name:
        folder, port = Path(name), free_port()
        command = [
            *(options.server, "--model", converted_model(), "--host", "127.0.0.1", "--port", str(port)),
            *("--ctx-size", str(WINDOW), "--parallel", "1", "--threads", str(options.threads), "--metrics"),
            *("--jinja", "--chat-template-file", HERE / "local_model.jinja"),
            *("-fa", "off", "-ctk", "f32", "-ctv", "f32"),  # ten times faster on conda-forge's CPU build
        ]
        with Server("llama-server", command, port=port, folder=folder, env=os.environ) as server:
            server.wait_for("/health")
            answers = folder / "clock.jsonl"
            settings = SETTINGS.format(tokenizer=options.tokenizer, url=server.url, window=WINDOW)
            clock = HERE.parent / "docs/examples/clock.py"
            variables = {"PYTHON": sys.executable, "CLOCK": str(clock), "ANSWERS": str(answers)}
            with open_session(folder, settings, variables) as session:
                yield session, server, answers


def ask(session, line):
    *_, messages = session.follow(line)
    return "\n".join(messages)


def total_is_right(name, session, server):
    card = ask(session, "!context")
    ours = int(re.search(r"Context ~?([\d,]+) /", card)[1].replace(",", ""))
    with loopback_client(server.url) as client:
        theirs = int(re.search(r"^llamacpp:n_tokens_max (\d+)", client.get("/metrics").text, re.M)[1])
    error = ours / theirs - 1
    print(f"{name:<10} /context {ours:>4}   llama.cpp {theirs:>4}   {error:+.1%}", flush=True)
    return abs(error) <= TOLERANCE


def tool_is_called(session, answers):
    shown = ask(session, "Call the tool time_in for the zone Asia/Tokyo.")
    times = re.findall(r"\d{4}-\d\d-\d\dT\d\d:\d\d\+09:00", answers.read_text())
    print(f"\nThe MCP server answered: {times[0] if times else 'nothing'}\nThe bot showed:\n{shown}\n")
    return bool(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--server", default="llama-server")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--tokenizer", default="o200k_base", help="the bot's")
    options = parser.parse_args()
    if not (found := shutil.which(options.server)):
        parser.error(f"{options.server} was not found: install llama.cpp, or give its path with --server")
    options.server = Path(found).absolute()
    seed_tokenizer()

    passed = []
    for name, question in QUESTIONS.items():
        with fresh_start(options) as (session, server, _):
            ask(session, question)
            passed.append(total_is_right(name, session, server))
    with fresh_start(options) as (session, server, answers):
        passed += [tool_is_called(session, answers), total_is_right("Tool call", session, server)]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
