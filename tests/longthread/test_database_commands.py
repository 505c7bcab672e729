"""The commands that need only the database."""

import pytest
from typer.testing import CliRunner

from longthread.cli import app

WITHOUT_SECRETS = """
system_prompt = "${UNSET_PROMPT}"
[[models]]
id = "a"
base_url = "${UNSET_URL}"
api_key = "${UNSET_KEY}"
context_window = 8192
[slack]
bot_token = "${UNSET_TOKEN}"
[limits]
currency = "€"
file_bytes = "${UNSET_SIZE}"
"""


@pytest.fixture
def run(tmp_path):
    def invoke(*arguments, text=WITHOUT_SECRETS):
        (config := tmp_path / "longthread.toml").write_text(text, encoding="utf-8")
        return CliRunner().invoke(app, [*arguments, "--config", str(config)])

    return invoke


def test_they_need_no_secret_but_the_databases(run):
    cleaned = run("cleanup")
    assert cleaned.stdout == "Deleted 0 conversations idle for 90 days.\n"
    assert "An empty one is made" in cleaned.stderr
    assert run("report").output == "No model was called in that time.\n"
    assert "command line" in run("audit").output
    assert "Nothing is stored under this id" in run("erase", "--person", "U0X", "--dry-run").output
    assert "UNSET_TOKEN" in run("run").output


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ('database_url = "${UNSET_DB}"' + WITHOUT_SECRETS, "database_url: needs the environment variable"),
        (WITHOUT_SECRETS + 'database_url = "sqlite:///a"', "limits.database_url: is not a known key"),
    ],
)
def test_they_never_fall_back_on_another_database(run, text, fault):
    result = run("cleanup", text=text)
    assert (result.exit_code, len(result.output.splitlines())) == (2, 1)
    assert result.output.startswith(fault)


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ((), "give one of them"),
        (("--person", "U0X", "--channel", "C0X"), "give one of them"),
        (("--person", "Ursula"), "must be a member ID"),
        (("--person", ""), "must be a member ID"),
        (("--channel", "#team:example.org"), "must be a channel ID"),
        (("--channel", "C0X"), "There is no database at"),
    ],
)
def test_erase_refuses_what_may_be_a_mistake(run, options, fault):
    result = run("erase", "--yes", *options)
    assert (result.exit_code, fault in result.output) == (2, True)


@pytest.mark.parametrize(
    ("command", "printed"),
    [("report --format json", "[]"), ("audit", "no such event"), ("cleanup --dry-run", "Would delete 0")],
)
def test_reading_a_missing_database_says_so_and_makes_none(run, tmp_path, command, printed):
    result = run(*command.split())
    assert (result.exit_code, printed in result.stdout) == (0, True)
    assert result.stderr.startswith(f"There is no database at {tmp_path / 'data'}")
    assert not (tmp_path / "data").exists()
