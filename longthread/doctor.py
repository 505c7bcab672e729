"""`longthread doctor`: try every part of an installation, and say how to mend what is wrong."""

import asyncio
from collections.abc import Coroutine, Iterator
from typing import Any

import typer

from adapters.library.folders import FileLibrary
from adapters.llm import checks as llm
from adapters.llm.embeddings import embedding_endpoint
from adapters.llm.tokenizer import estimate
from bot.context.limits import TokenLimits
from bot.domain.findings import Finding
from bot.domain.patterns import matches
from bot.domain.text import one_line
from bot.tools.builtin import BUILTIN_TOOLS
from longthread.config import Config
from longthread.output import printable
from longthread.platforms import PLATFORMS, configured_platforms
from storage.maintenance import checks as storage

_LINE_CHARACTERS = 1_000


async def doctor(config: Config) -> bool:
    """Print the findings. True if nothing needs mending."""
    _show(Finding("config", "is valid"))
    findings = _prepare_data_dir(config)
    for finding in findings:
        _show(finding)
    # The checks run side by side, and are shown in a fixed order.
    for task in [asyncio.create_task(check) for check in _checks(config)]:
        for finding in await task:
            _show(finding)
            findings.append(finding)
    faults = sum(finding.is_fault for finding in findings)
    typer.echo(f"\n{faults} {'fault' if faults == 1 else 'faults'} to mend." if faults else "\nAll is well.")
    return not faults


def _prepare_data_dir(config: Config) -> list[Finding]:
    if config.database_url and not any(
        PLATFORMS[name].uses_data_dir for name in configured_platforms(config)
    ):
        return []
    try:
        config.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        text = f"{config.data_dir} cannot be made: {error.strerror}"
        return [Finding("data_dir", text, "Name a folder that this user can write to.")]
    return []


def _checks(config: Config) -> Iterator[Coroutine[Any, Any, list[Finding]]]:
    yield storage.check(config.database)
    yield from map(llm.check_model, config.models)
    if endpoint := embedding_endpoint(config):
        yield llm.check_embeddings(endpoint)
    yield llm.check_tokenizer(config.tokenizer)
    platforms = configured_platforms(config)
    for name, settings in platforms.items():
        yield PLATFORMS[name].check(settings, config.data_dir, config.named_channels)
    if not platforms:
        yield _no_platform()
    patterns = dict.fromkeys(pattern for rules in config.channels for pattern in rules.tools or ())
    remote = [each for each in patterns if not any(matches(name, [each]) for name in BUILTIN_TOOLS)]
    if config.mcp or remote:
        from adapters.mcp import checks as mcp

        room = max(config.limits.offered_tools - len(BUILTIN_TOOLS), 0)
        yield mcp.check(config.mcp, room=room, wanted=remote)
    if config.workspace_dir or config.skills_dir:
        yield _check_library(config)


async def _no_platform() -> list[Finding]:
    tables = " or ".join(f"[{name}]" for name in PLATFORMS)
    return [Finding("platform", "there is none, so nobody can reach the bot", f"Add {tables}.")]


async def _check_library(config: Config) -> list[Finding]:
    library = FileLibrary(config.workspace_dir, config.skills_dir)
    loaded = f"workspace files: {len(library.workspace)}, skills: {len(library.skills)}"
    findings = [Finding("library", loaded), *library.findings]
    texts = [file.text for file in library.workspace] + [skill.description for skill in library.skills]
    tokens = estimate("".join(texts))
    for model in config.models:
        if tokens > (line := TokenLimits.of(model, config.compaction).compact_at) // 2:
            text = f"takes about {tokens:,} tokens of each request, and {model.title} has room for {line:,}"
            remedy = "Shorten the workspace files, or make skills of them: no compaction can shrink them."
            findings.append(Finding("library", text, remedy))
    return findings


def _show(finding: Finding) -> None:
    if finding.is_fault:
        mark = typer.style("FAULT", "red", bold=True)
    else:
        mark = typer.style("note ", "yellow") if finding.remedy else typer.style("ok   ", "green")
    typer.echo(f"{mark} {_printable(f'{finding.subject}: {finding.text}')}")
    if finding.remedy:
        typer.echo(f"      {_printable(finding.remedy)}")


def _printable(text: str) -> str:
    """Findings quote servers, whose words must not steer the terminal."""
    return printable(one_line(text, _LINE_CHARACTERS))
