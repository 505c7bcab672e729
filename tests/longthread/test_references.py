"""The manual's lists, held to the code."""

import re
from pathlib import Path

from typer.main import get_command

from bot import metrics
from bot.commands import REGISTRY
from bot.wording.commands import GROUPS
from longthread.cli import app

DOCS = Path(__file__).parents[2] / "docs"


def first_cells(page):
    return re.findall(r"^\| `(.+?)` \|", (DOCS / page).read_text(), re.MULTILINE)


def test_every_chat_command_is_listed():
    typed = {
        f"!{name} {each.takes}".strip().replace("|", r"\|") for name, each in REGISTRY.items() if each.help
    }
    assert {cell for cell in first_cells("commands.md") if cell.startswith("!")} == typed


def test_every_program_command_is_listed_with_its_options():
    rows = dict(
        re.findall(r"^\| `longthread ([\w-]+)` \|(.*)", (DOCS / "commands.md").read_text(), re.MULTILINE)
    )
    listed = {name: set(re.findall(r"--[\w-]+", row)) for name, row in rows.items()}
    commands = get_command(app).commands
    assert listed == {
        name: {p.opts[0] for p in each.params} - {"--config"} for name, each in commands.items()
    }


def test_every_metric_is_listed():
    ours = [metric for metric in metrics.REGISTRY.collect() if metric.name.startswith("longthread_")]
    names = {metric.name + "_total" * (metric.type == "counter") for metric in ours}
    assert {cell for cell in first_cells("monitoring.md") if cell.startswith("longthread_")} == names


def test_every_path_that_the_manual_names_exists():
    pages = [*DOCS.glob("*.md"), *DOCS.parent.glob("*.md")]
    folders = "adapters|benchmarks|bot|longthread|scripts|storage|tests"
    named = {path for page in pages for path in re.findall(rf"`((?:{folders})/[\w./-]+)`", page.read_text())}
    assert len(named) > 20
    assert {path for path in named if not (DOCS.parent / path).exists()} == set()


def test_help_has_each_command_in_one_group():
    grouped = [name for _, names in GROUPS for name in names.split()]
    assert sorted(grouped) == sorted(name for name, each in REGISTRY.items() if each.help)
