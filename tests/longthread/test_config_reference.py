"""The manual says what the code does."""

import re
import tomllib
from pathlib import Path
from typing import Literal, get_args, get_origin

import pytest

from adapters.files import images, reader, source, worker
from adapters.library import folders
from adapters.llm import client, connections, embeddings, events, stream_parser
from adapters.matrix import markdown_parser
from bot.domain import cards
from longthread.config import Config
from longthread.config_file import load_config
from longthread.config_hints import section_in
from longthread.presets import PRESETS

DOCS = Path(__file__).parents[2] / "docs"


def rows(page, heading):
    """The table under this heading, by its first column."""
    _, found, rest = (DOCS / page).read_text(encoding="utf-8").partition(f"\n## {heading}\n")
    assert found, f"docs/{page} needs a section {heading}"
    lines = [line for line in rest.partition("\n## ")[0].splitlines() if line.startswith("| ")]
    cells = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines[1:]]
    return {first.strip("`"): others for first, *others in cells}


def sections(kind=Config, path=(), heading="Top of the file"):
    keys = {key: field for key, field in kind.model_fields.items() if not section_in(field.annotation)}
    yield heading, keys
    for key, field in kind.model_fields.items():
        if key not in keys:
            name = ".".join([*path, key])
            heading = f"`[[{name}]]`" if get_origin(field.annotation) is tuple else f"`[{name}]`"
            yield from sections(section_in(field.annotation), (*path, key), heading)


def choices(annotation):
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    return () if get_origin(annotation) is dict else sum(map(choices, get_args(annotation)), ())


SECTIONS = dict(sections())


@pytest.mark.parametrize("heading", SECTIONS)
def test_every_key_is_listed_with_its_default_and_choices(heading):
    listed = rows("configuration.md", heading)
    assert listed.keys() == SECTIONS[heading].keys()
    for key, field in SECTIONS[heading].items():
        default, meaning = listed[key]
        if field.is_required():
            assert default == "required", key
        elif field.default_factory or field.default in (None, "", ()):
            assert default == "", key
        else:
            written = tomllib.loads(f"value = {default.strip('`')}")["value"]
            assert written == (str(field.default) if isinstance(field.default, Path) else field.default), key
        assert [word for word in choices(field.annotation) if f'`"{word}"`' not in default + meaning] == []


def test_no_section_is_listed_that_the_code_lacks():
    text = (DOCS / "configuration.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^## (`.*`)$", text, re.MULTILINE)) <= SECTIONS.keys()


def test_the_fixed_limits():
    listed = {
        what: int(cells[0].replace(",", ""))
        for what, cells in rows("configuration.md", "Fixed limits").items()
    }
    assert listed == {
        "Tries of one model call": client.TRIES,
        "Seconds of `Retry-After` that are waited for": client.LONGEST_PAUSE,
        "Seconds to connect to a model": connections.CONNECT_SECONDS,
        "Characters of a response's text, reasoning or tool calls, each": stream_parser.OUTPUT_CHARACTERS,
        "Tool calls in one response": stream_parser.MOST_CALLS,
        "Bytes of one event of a model's stream, with the keep-alives before it": events.EVENT_BYTES,
        "Bytes of a model's stream": events.STREAM_BYTES,
        "Events of a model's stream": events.STREAM_EVENTS,
        "Seconds for one batch of embeddings": embeddings.DEADLINE_SECONDS,
        "Chat messages for one answer or card": cards.MOST_MESSAGES,
        "Levels of nested Markdown that Matrix shows formatted": markdown_parser.DEEPEST_NESTING,
        "Bytes of all workspace files together": folders.WORKSPACE_BYTES,
        "Bytes of one file of a skill": folders.FILE_BYTES,
        "Characters of a skill's name": folders.NAME_CHARACTERS,
        "Characters of a skill's description": folders.DESCRIPTION_CHARACTERS,
        "Attachments being read at once": reader.AT_ONCE,
        "Seconds to read one attachment": reader.SECONDS,
        "MiB of memory to read one attachment, on Linux": worker.MEMORY_BYTES / 2**20,
        "Bytes that an archive or an Office file may unpack to": source.UNPACKED_BYTES,
        "Files in an archive or an email": source.MOST_FILES,
        "Levels of files inside files": source.DEEPEST,
        "Slices of a tall image": images.MOST_SLICES,
        "Pixels of an image": images.MOST_PIXELS,
        "Pixels of the longer side that an image is scaled down to": images.LONGEST_SIDE,
    }


def test_every_preset_is_listed():
    assert list(rows("providers.md", "Presets")) == list(PRESETS)


def test_the_providers_example_loads(tmp_path):
    text = (DOCS / "providers.md").read_text(encoding="utf-8")
    path = tmp_path / "longthread.toml"
    path.write_text("".join(re.findall(r"```toml\n(.*?)```", text, re.DOTALL)))
    [model] = load_config(path).models
    assert (model.title, list(model.efforts)) == ("Qwen", ["off", "ultra"])
