"""The cells of a Jupyter notebook, and what they printed."""

import json
import re
from collections.abc import Iterator
from typing import Any

from adapters.files import markup
from adapters.files.source import Source

_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_EMBEDDED = re.compile(r"data:[\w/+.-]+;base64,[A-Za-z0-9+/=]{100,}")


def notebook_text(source: Source, text: str) -> str:
    try:
        notebook = json.loads(text)
        cells = [cell for sheet in notebook.get("worksheets", [notebook]) for cell in sheet["cells"]]
    except (ValueError, KeyError, AttributeError):
        return text  # perhaps sent to have a merge conflict mended
    return source.joined("\n".join(_cell(number, cell)) for number, cell in enumerate(cells, 1))


def _cell(number: int, cell: dict[str, Any]) -> Iterator[str]:
    yield f"[Cell {number}: {cell['cell_type']}]"
    yield _text(cell.get("source") or cell.get("input", ""))
    for output in cell.get("outputs", []):
        yield "[Output]"
        yield _output(output)


def _output(output: dict[str, Any]) -> str:
    if "ename" in output:
        return _text("\n".join(output.get("traceback") or [f"{output['ename']}: {output.get('evalue')}"]))
    forms = output.get("data", output)
    plain = _text(forms.get("text/markdown") or forms.get("text/plain") or forms.get("text", ""))
    if any(form.startswith("image/") for form in forms):
        return markup.image(plain)
    if "text/html" in forms and (not plain or plain.startswith("<")):  # only the name of an object
        from adapters.files.web import html_text

        return html_text("".join(forms["text/html"])) or plain
    return plain


def _text(lines: str | list[str]) -> str:
    return _EMBEDDED.sub("data:…", _COLOURS.sub("", "".join(lines))).rstrip()
