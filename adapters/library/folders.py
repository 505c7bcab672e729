"""Workspace files and skills, read from their folders and from nowhere else."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from adapters.files.plain import decode_text
from bot.domain.errors import ToolError
from bot.domain.findings import Finding
from bot.domain.text import one_line, storable
from bot.ports.library import Skill, WorkspaceFile

WORKSPACE_SUFFIXES = (".md", ".markdown", ".txt")
WORKSPACE_BYTES = 200_000  # all files together, since they are in every request
FILE_BYTES = 200_000
NAME_CHARACTERS = 64
DESCRIPTION_CHARACTERS = 1_024

_HEADER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_HEADER_FORM = "Start it with a line `---`, then `name: ...` and `description: ...`, then `---` again."


class _Unusable(Exception):
    def __init__(self, text: str, remedy: str) -> None:
        super().__init__(text)
        self.remedy = remedy


@dataclass(frozen=True)
class _Loaded:
    skill: Skill
    instructions: str
    folder: Path
    description_cut: bool


class FileLibrary:
    """Workspace files and skills, loaded once. What cannot be used is left out, and named in `findings`."""

    def __init__(self, workspace_dir: Path | None, skills_dir: Path | None) -> None:
        self.findings: list[Finding] = []
        self._workspace: list[WorkspaceFile] = []
        self._skills: dict[str, _Loaded] = {}
        if workspace_dir:
            with self._noting(f"workspace_dir {workspace_dir}"):
                self._load_workspace(workspace_dir)
        if skills_dir:
            with self._noting(f"skills_dir {skills_dir}"):
                self._load_skills(skills_dir)

    @property
    def workspace(self) -> Sequence[WorkspaceFile]:
        return self._workspace

    @property
    def skills(self) -> Sequence[Skill]:
        return [loaded.skill for _, loaded in sorted(self._skills.items())]

    def read_skill(self, name: str, file: str | None = None) -> str:
        loaded = self._skills.get(_key(name))
        if loaded is None:
            known = ", ".join(skill.name for skill in self.skills) or "none"
            raise ToolError(f"There is no skill named {one_line(name, 80)!r}. The skills are: {known}.")
        if not file or not file.strip():
            return loaded.instructions
        shown = repr(one_line(file, 200))
        try:
            path = loaded.folder
            _check_inside(path, path.parent)
            # Each step is picked from a listing, so neither `..` nor an absolute path leads anywhere.
            for part in PurePosixPath(file.strip().replace("\\", "/")).parts:
                if (entry := _find(path, part)) is None:
                    here = one_line(", ".join(storable(other.name) for other in _entries(path)), 1_000)
                    raise ToolError(f"The skill has no file {shown}. The nearest folder holds: {here}.")
                path = entry
                _check_inside(path, loaded.folder)
            return _read(path, loaded.folder)
        except _Unusable as fault:
            raise ToolError(f"{shown} {fault}.") from None
        except OSError as error:
            raise ToolError(f"{shown} cannot be read: {error.strerror}.") from None

    @contextmanager
    def _noting(self, subject: str) -> Iterator[None]:
        try:
            yield
        except _Unusable as fault:
            self.findings.append(Finding(storable(subject), str(fault), fault.remedy))
        except OSError as error:
            remedy = "Check the path, and that the bot's user may read it."
            self.findings.append(Finding(storable(subject), f"cannot be read: {error.strerror}", remedy))

    def _load_workspace(self, root: Path) -> None:
        room = WORKSPACE_BYTES
        for path in _entries(root):
            with self._noting(f"workspace file {path.name}"):
                if path.is_dir():
                    continue
                if path.suffix.lower() not in WORKSPACE_SUFFIXES:
                    raise _Unusable("is not Markdown or text", "End its name in .md or .txt, or move it out.")
                text = _read(path, root).strip()
                if (size := len(text.encode())) > room:
                    raise _Unusable(
                        f"takes the workspace past its limit of {WORKSPACE_BYTES:,} bytes",
                        "Shorten the files, or make a skill of what is not always needed.",
                    )
                room -= size
                if text:
                    self._workspace.append(WorkspaceFile(storable(path.name), text))

    def _load_skills(self, root: Path) -> None:
        for folder in _entries(root):
            with self._noting(f"skill {folder.name}"):
                if folder.name.casefold() == "skill.md":
                    raise _Unusable("is not in a folder of its own", "Move it to NAME/SKILL.md.")
                if folder.is_file():
                    continue
                loaded = _load_skill(folder)
                first = self._skills.setdefault(_key(loaded.skill.name), loaded)
                if first is not loaded:
                    raise _Unusable(f"has the same name as the one in {first.folder.name}", "Rename one.")
                if loaded.description_cut:
                    text = f"is loaded with its description cut to {DESCRIPTION_CHARACTERS:,} characters"
                    remedy = "Shorten it, or say first when to use the skill."
                    self.findings.append(
                        Finding(storable(f"skill {folder.name}"), text, remedy, optional=True)
                    )


def _load_skill(folder: Path) -> _Loaded:
    _check_inside(folder, folder.parent)
    if (path := _find(folder, "SKILL.md")) is None:
        raise _Unusable("has no SKILL.md", "Add one, or move the folder out.")
    text = _read(path, folder)
    if not (match := _HEADER.match(text)):
        raise _Unusable("has no header in its SKILL.md", _HEADER_FORM)
    header = _parse_header(match[1], first_line=text.count("\n", 0, match.start(1)) + 1)
    name = header.get("name") or storable(folder.name)
    description = header.get("description")
    if not description:
        raise _Unusable("has no description in its header", "Add `description:`, saying when to use it.")
    if len(name) > NAME_CHARACTERS:
        raise _Unusable("has too long a name", f"Keep it to {NAME_CHARACTERS} characters.")
    shown = one_line(description, DESCRIPTION_CHARACTERS)
    return _Loaded(
        Skill(name, shown), text[match.end() :].strip() or description, folder, shown != description
    )


def _parse_header(source: str, first_line: int) -> dict[str, str]:
    import yaml

    try:
        header = yaml.load(source, yaml.BaseLoader)  # only strings, so `name: no` is not False
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {first_line + mark.line}" if mark else ""
        remedy = "Mend its YAML. A value that has `: ` in it needs quotes."
        raise _Unusable(f"has a broken header{where} of its SKILL.md", remedy) from None
    if not isinstance(header, dict):
        raise _Unusable("has a broken header in its SKILL.md", _HEADER_FORM)
    texts = {key: value for key, value in header.items() if isinstance(value, str)}
    return {key.casefold(): storable(" ".join(value.split())) for key, value in texts.items()}


def _key(name: str) -> str:
    return " ".join(name.split()).casefold()


def _entries(folder: Path) -> list[Path]:
    """In a fixed order, without hidden ones: `.git`, `.env`, or the `..data` of a Kubernetes volume."""
    visible = (path for path in folder.iterdir() if not path.name.startswith("."))
    return sorted(visible, key=lambda path: (path.name.casefold(), path.name))


def _find(folder: Path, name: str) -> Path | None:
    matches = [path for path in _entries(folder) if path.name.casefold() == name.casefold()]
    return min(matches, key=lambda path: path.name != name, default=None)


def _check_inside(path: Path, folder: Path) -> None:
    path.stat()  # makes an OSError of a link that loops or leads nowhere
    if not path.resolve().is_relative_to(folder.resolve()):
        raise _Unusable("links to a place outside its folder", "Put a copy there instead of the link.")


def _read(path: Path, folder: Path) -> str:
    _check_inside(path, folder)
    if not path.is_file():
        raise _Unusable("is not a file", "Move it out.")
    if path.stat().st_size > FILE_BYTES:
        raise _Unusable(f"is larger than the limit of {FILE_BYTES:,} bytes", "Shorten or split it.")
    try:
        return decode_text(path.read_bytes())
    except UnicodeError:
        raise _Unusable("is not text in UTF-8, or has NUL bytes", "Save it as plain text in UTF-8.") from None
