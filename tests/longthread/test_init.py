import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from adapters.llm.client import ModelClient
from bot.domain.llm import ChatMessage, Request
from longthread.config_file import load_config
from longthread.init import init
from longthread.presets import PRESETS

ROOT = Path(__file__).parents[2]
SECRETS = ["SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "MATRIX_PASSWORD"]
SECRETS += [preset.key_variable for preset in PRESETS.values() if preset.key_variable]


@pytest.fixture
def path(tmp_path, monkeypatch):
    for name in SECRETS:
        monkeypatch.setenv(name, "sesame")
    return tmp_path / "new" / "bot.toml"


@pytest.fixture
def run(path):
    app = typer.Typer(rich_markup_mode=None)
    app.command()(init)
    return lambda *options: CliRunner().invoke(app, ["--config", str(path), *options])


THINKING_OFF = {"thinking": {"type": "disabled"}}
TEMPLATE_OFF = {"chat_template_kwargs": {"enable_thinking": False}}
OFF = {
    "openai": {"reasoning": {"effort": "none"}},
    "azure": {"reasoning": {"effort": "none"}},
    "anthropic": THINKING_OFF | {"max_tokens": 16_000},
    "gemini": {"reasoning_effort": "low"},
    "deepseek": THINKING_OFF,
    "openrouter": {"reasoning": {"effort": "none"}},
    "ark": THINKING_OFF,
    "dashscope": {"enable_thinking": False},
    "litellm": {},
    "ollama": {"reasoning_effort": "none"},
    "llama.cpp": TEMPLATE_OFF,
    "lmstudio": {},
    "vllm": TEMPLATE_OFF,
    "other": {},
}


@pytest.mark.parametrize("provider", PRESETS)
async def test_each_preset_loads_answers_and_sends_its_off_switch(run, path, endpoint, provider):
    assert run("--provider", provider, "--platform", "both", "--base-url", endpoint.url).exit_code == 0
    assert "sesame" not in path.read_text()
    [model] = load_config(path).models
    endpoint.windows[model.id] = model.context_window
    client = ModelClient()
    try:
        completion = await client.complete(Request(model, (ChatMessage("user", "Hi"),), "off"), len)
    finally:
        await client.close()
    others = ("model", "messages", "input", "stream", "stream_options", "store", "plugins")
    sent = {key: value for key, value in endpoint.requests[0].body.items() if key not in others}
    assert (completion.text, sent) == ("Noted.", OFF[provider])


@pytest.mark.parametrize(
    ("provider", "model", "cache"),
    [
        ("anthropic", "claude-opus-5", ("anthropic", "1h", 3300)),
        ("openrouter", "anthropic/claude-opus-5", ("anthropic", "1h", 3300)),
        ("openrouter", "openai/gpt-6-sol", ("openai", None, 1500)),
        ("openrouter", "openai/gpt-oss-120b", ("prefix", None, None)),
        ("openai", "gpt-5.4", ("prefix", None, None)),
        ("azure", "my-deployment", ("openai", None, 1500)),
    ],
)
def test_the_cache_follows_the_model(run, path, provider, model, cache):
    run("--provider", provider, "--model", model)
    [written] = load_config(path).models
    assert (written.cache, written.cache_ttl, written.idle_compact_seconds) == cache


@pytest.mark.parametrize("provider", ["openai", "ollama"])
def test_the_commented_settings_work_when_uncommented(run, path, provider):
    run("--provider", provider)
    lines = path.read_text().splitlines()
    is_setting = [line.startswith("# [") or line.split()[2:3] == ["="] for line in lines]
    path.write_text(
        "\n".join(x.removeprefix("# ") if on else x for x, on in zip(lines, is_setting, strict=True))
    )
    config = load_config(path)
    assert (config.models[0].title, config.slack.admins) == ("My model", ("U012AB3CD",))


def test_options_are_read_as_people_type_them(run, path):
    run(
        *("--provider", "LM Studio", "--model", ' 模型 "a"\\b ', "--context-window", "32K"),
        *("--homeserver", "http://127.0.0.1:1/", "--user-id", "@bot:home", "--admin", " @me:home"),
    )
    config = load_config(path)
    assert (config.models[0].id, config.models[0].context_window) == ('模型 "a"\\b', 32_000)
    assert (config.slack, config.matrix.homeserver) == (None, "http://127.0.0.1:1")
    assert (config.matrix.allow, config.matrix.admins) == (("@me:home",), ("@me:home",))


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("--provider", "acme"),
        ("--platform", "irc"),
        ("--model", " "),
        ("--base-url", "localhost:8000"),
        ("--context-window", "128"),
        ("--user-id", "bot"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_written(run, path, option, value):
    result = run(option, value)
    assert (result.exit_code, path.exists()) == (2, False)
    assert option in result.output.splitlines()[-1]


def test_an_existing_file_is_replaced_only_by_force(run, path):
    path.parent.mkdir()
    path.write_text("mine")
    assert (run().exit_code, path.read_text()) == (2, "mine")
    assert run("--force").exit_code == 0
    assert load_config(path).slack


def test_the_next_steps_name_only_the_variables_still_to_set(run, path, monkeypatch):
    monkeypatch.delenv("SLACK_APP_TOKEN")
    output = run().output
    assert "export SLACK_APP_TOKEN=...\n" in output
    assert f"longthread doctor --config {path}" in output


def test_on_a_terminal_it_asks_and_asks_again_after_a_bad_answer(path):
    keyboard, terminal = pty.openpty()
    answers = ["acme", "DeepSeek", "", "", "64k", "matrix", "http://127.0.0.1:1", "@bot:home", "@me:home"]
    program = "import typer; from longthread.init import init; typer.run(init)"
    try:
        os.write(keyboard, "".join(f"{answer}\n" for answer in answers).encode())
        command = [sys.executable, "-c", program, "--config", path]
        done = subprocess.run(command, stdin=terminal, capture_output=True, text=True, cwd=ROOT, check=True)
    finally:
        os.close(keyboard)
        os.close(terminal)
    config = load_config(path)
    assert "must be one of openai" in done.stdout + done.stderr
    assert (config.models[0].id, config.models[0].context_window) == (PRESETS["deepseek"].model, 64_000)
    assert config.matrix.user_id == "@bot:home"


def test_a_slack_admin_is_written_as_slack_spells_it(run, path):
    assert "must be a member ID" in run("--slack-admin", "@ann").output
    assert run("--slack-admin", " u012ab3cd ").exit_code == 0
    assert load_config(path).slack.admins == ("U012AB3CD",)
