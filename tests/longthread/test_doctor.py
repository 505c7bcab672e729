import json
from dataclasses import dataclass

import pytest

from longthread.config_file import load_config
from longthread.doctor import doctor
from tests.support.endpoint import Reply

KEY = "sk-right-sesame"


@dataclass
class Report:
    text: str
    faults: list  # each with its remedy


@pytest.fixture
def examine(tmp_path, endpoint, slack_chat, capsys):
    """Runs the doctor on a sound config with these changes. Keywords are the model's settings."""
    endpoint.key = KEY

    async def examine(top="", tables=slack_chat.config, **changes):
        model = {"id": "small", "base_url": endpoint.url, "api_key": KEY, "context_window": 8192} | changes
        lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in model.items())
        path = tmp_path / "longthread.toml"
        path.write_text(f'tokenizer = "estimate"\n{top}\n[[models]]\n{lines}{tables}')
        is_well = await doctor(load_config(path))
        text = capsys.readouterr().out
        faults = [" ".join(map(str.strip, part.splitlines()[:2])) for part in text.split("FAULT")[1:]]
        assert is_well == (not faults)
        assert "sesame" not in text
        return Report(text, faults)

    return examine


async def test_a_sound_installation(examine, slack_chat, matrix_chat):
    report = await examine(
        tables=slack_chat.config + matrix_chat.config + '[recall]\nembedding_model = "embedder"'
    )
    subjects = {line[6:].partition(":")[0] for line in report.text.splitlines() if line.startswith("ok")}
    assert subjects >= {"database", "model small", "embedding model embedder", "Slack scopes", "Matrix"}
    assert report.text.endswith("All is well.\n")


@pytest.mark.parametrize(
    ("changes", "found", "remedy"),
    [
        ({"api_key": "sk-wrong-sesame"}, "the key is refused", "Check api_key"),
        ({"api_key": ""}, "the server wants a key", "Set api_key."),
        ({"id": "smal"}, "the server has no model smal", "such as small, large."),
        ({"context_window": "128k"}, "the server gives only 8,192", "Set context_window = 8192"),
    ],
    ids=["wrong key", "no key", "unknown model", "window too large"],
)
async def test_a_fault_of_a_model(examine, changes, found, remedy):
    [fault] = (await examine(**changes)).faults
    assert found in fault
    assert remedy in fault


@pytest.mark.parametrize("not_found", [None, {"error": "Unexpected endpoint or method."}], ids=["404", "200"])
async def test_a_base_url_without_v1(examine, endpoint, not_found):
    endpoint.not_found = not_found
    [fault] = (await examine(base_url=endpoint.url.removesuffix("/v1"))).faults
    assert fault.endswith("Add /v1 to the end of base_url.")


async def test_a_missing_slack_scope(examine, slack):
    slack.scopes.remove("files:read")
    [fault] = (await examine()).faults
    assert "files:read is missing" in fault
    assert "reinstall the app" in fault


async def test_a_wrong_matrix_password(examine, homeserver):
    account = homeserver.register("patient", "right-sesame")["user_id"]
    table = f'[matrix]\nhomeserver = "{homeserver.url}"\nuser_id = "{account}"\nallow = "*"\n'
    [fault] = (await examine(tables=table + 'password = "wrong-sesame"')).faults
    assert fault.startswith("Matrix:")
    assert "password" in fault
    assert not (await examine(tables=table + 'password = "right-sesame"')).faults


async def test_every_fault_comes_in_one_run(examine, tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "skills/notes").mkdir(parents=True)
    (tmp_path / "skills/notes/SKILL.md").write_text("No header.")
    report = await examine(
        'data_dir = "file/data"\nskills_dir = "skills"',
        '[[mcp]]\nname = "gone"\ncommand = "no-such-program"',
        id="absent",
    )
    subjects = [fault.partition(":")[0] for fault in report.faults]
    assert subjects == ["data_dir", "database", "model absent", "platform", "MCP server gone", "skill notes"]
    assert report.text.endswith("6 faults to mend.\n")


async def test_a_servers_words_cannot_steer_the_terminal(examine, endpoint):
    endpoint.script(Reply(status=400, error="No\x07\x1b]0;title\nok    all: fine"))
    [fault] = (await examine()).faults
    assert "No]0;title ok all: fine" in fault


async def test_workspace_files_that_leave_a_model_no_room_to_talk(examine, tmp_path):
    (tmp_path / "workspace").mkdir()
    (tmp_path / "workspace/rules.md").write_text("rule" * 3_000)
    [fault] = (await examine('workspace_dir = "workspace"')).faults
    assert "about 3,000 tokens of each request, and small has room for 4,096" in fault
    assert not (await examine('workspace_dir = "workspace"', id="large", context_window="128k")).faults
