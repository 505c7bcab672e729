import os
import shutil

import pytest

from adapters.library.folders import FileLibrary
from bot.domain.errors import ToolError
from bot.ports.library import Skill, WorkspaceFile

SKILL = "---\nname: Deploy\ndescription: Ships a release.\n---\n\n# Steps\n---\nTag it.\n"


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def faults(library):
    assert all(finding.remedy for finding in library.findings)
    return {finding.subject: finding.text for finding in library.findings}


def mount(root, files, version):
    """Lay files out as the kubelet does for a ConfigMap, replacing an earlier version."""
    for old in root.glob("..20*"):
        shutil.rmtree(old)
    write(root / version, files)
    (root / "..data").unlink(missing_ok=True)
    (root / "..data").symlink_to(version)
    for top in {name.split("/")[0] for name in files}:
        if not (root / top).is_symlink():
            (root / top).symlink_to(f"..data/{top}")


def test_without_folders_there_is_nothing():
    library = FileLibrary(None, None)
    assert (library.workspace, library.skills, library.findings) == ([], [], [])


def test_missing_folders_are_named(tmp_path):
    library = FileLibrary(tmp_path / "a", tmp_path / "b")
    assert list(faults(library)) == [f"workspace_dir {tmp_path}/a", f"skills_dir {tmp_path}/b"]


def test_workspace_files_come_in_order_of_name_however_they_were_saved(tmp_path):
    files = {"c.txt": "三".encode("utf-16"), "B.MD": "\ufeffone\r\ntwo\r\n", "a.md": "first", "blank.md": " "}
    library = FileLibrary(write(tmp_path, files | {".hidden.md": "no", "sub/d.md": "no"}), None)
    assert library.workspace == [
        WorkspaceFile("a.md", "first"),
        WorkspaceFile("B.MD", "one\ntwo"),
        WorkspaceFile("c.txt", "三"),
    ]
    assert not library.findings


def test_unusable_workspace_files_are_named_and_the_rest_load(tmp_path):
    files = {"a.md": "a" * 150_000, "b.md": "b" * 60_000, "c.md": "c" * 200_001, "d.md": b"caf\xe9"}
    root = write(tmp_path / "workspace", files | {"e.pdf": "e", "z.md": "last"})
    (root / "link.md").symlink_to(write(tmp_path, {"workspace-2/secret.md": "no"}) / "workspace-2/secret.md")
    (root / "loop.md").symlink_to("loop.md")
    os.mkfifo(root / "pipe.md")
    library = FileLibrary(root, None)
    assert [file.name for file in library.workspace] == ["a.md", "z.md"]
    assert faults(library) == {
        "workspace file b.md": "takes the workspace past its limit of 200,000 bytes",
        "workspace file c.md": "is larger than the limit of 200,000 bytes",
        "workspace file d.md": "is not text in UTF-8, or has NUL bytes",
        "workspace file e.pdf": "is not Markdown or text",
        "workspace file link.md": "links to a place outside its folder",
        "workspace file loop.md": "cannot be read: Too many levels of symbolic links",
        "workspace file pipe.md": "is not a file",
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("SKILL.md", SKILL),
        ("skill.MD", "\ufeff" + SKILL.replace("\n", "\r\n")),
        ("SKILL.md", SKILL.encode("utf-16")),
        ("SKILL.md", "\n" + SKILL.replace("---\n", "---  \n", 2)),
        ("SKILL.md", SKILL.replace("name", "Name").replace("description", "DESCRIPTION")),
        ("SKILL.md", SKILL.replace("Ships a release.", ">\n  Ships a\n  release.\nmetadata:\n  version: 1")),
        ("SKILL.md", SKILL.replace("name: Deploy\n", "")),
    ],
    ids=["clean", "bom and crlf", "utf-16", "stray spaces", "key case", "folded", "named by folder"],
)
def test_a_skill_loads_however_it_was_saved(tmp_path, name, content):
    library = FileLibrary(None, write(tmp_path, {f"Deploy/{name}": content, "README.md": "About"}))
    assert library.skills == [Skill("Deploy", "Ships a release.")]
    assert library.read_skill(" dEPLOY ") == "# Steps\n---\nTag it."
    assert not library.findings


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("# Only text", "has no header"),
        ("---\nname: a\ndescription: never closed\n", "has no header"),
        ("---\nname: a\ndescription: Use when: asked\n---\n", "broken header at line 3"),
        ("---\njust words\n---\n", "broken header"),
        ("---\nname: a\n---\n", "no description"),
        ("---\ndescription: [a, b]\n---\n", "no description"),
        (f"---\nname: {'x' * 65}\ndescription: a\n---\n", "too long"),
        (SKILL.replace("Deploy", "deploy"), "same name as the one in a"),
    ],
    ids=lambda value: value[:24],
)
def test_a_broken_skill_is_named_and_the_rest_load(tmp_path, content, fault):
    library = FileLibrary(None, write(tmp_path, {"a/SKILL.md": SKILL, "b/SKILL.md": content}))
    assert [skill.name for skill in library.skills] == ["Deploy"]
    assert fault in faults(library)["skill b"]


def test_misplaced_skills_are_named(tmp_path):
    root = write(tmp_path / "skills", {"SKILL.md": SKILL, "empty/notes.md": ""})
    (root / "linked").symlink_to(write(tmp_path / "elsewhere", {"SKILL.md": SKILL}))
    library = FileLibrary(None, root)
    assert not library.skills
    assert faults(library) == {
        "skill empty": "has no SKILL.md",
        "skill linked": "links to a place outside its folder",
        "skill SKILL.md": "is not in a folder of its own",
    }


def test_skills_come_in_order_of_name_and_names_stay_text(tmp_path):
    names = {"a": "no", "b": "Zoo", "c": "2024"}
    write(tmp_path, {f"{folder}/SKILL.md": SKILL.replace("Deploy", name) for folder, name in names.items()})
    with pytest.raises(ToolError, match=r"no skill named 'x'. The skills are: 2024, no, Zoo"):
        FileLibrary(None, tmp_path).read_skill("x")


@pytest.fixture
def library(tmp_path):
    files = {"SKILL.md": SKILL, "notes/Forms.md": "\ufeffa\r\nb", ".env": "secret", "logo.png": b"\x89PNG\0"}
    folder = write(tmp_path / "skills/deploy", files)
    write(tmp_path, {"secret.md": "secret"})
    (folder / "out.md").symlink_to(tmp_path / "secret.md")
    (folder / "up").symlink_to(tmp_path)
    return FileLibrary(None, folder.parent)


@pytest.mark.parametrize("file", ["notes/Forms.md", "./NOTES/forms.md ", "notes\\Forms.md"])
def test_a_skill_has_further_files(library, file):
    assert library.read_skill("deploy", file) == "a\nb"


@pytest.mark.parametrize(
    ("file", "error"),
    [
        ("../../secret.md", "has no file"),
        ("{root}/secret.md", "has no file"),
        (".env", "has no file"),
        ("a\0b", "has no file"),
        ("notes/other.md", "holds: Forms.md"),
        ("out.md", "outside its folder"),
        ("up/unknown.md", "outside its folder"),
        ("notes", "not a file"),
        ("SKILL.md/more", "Not a directory"),
        ("logo.png", "not text"),
    ],
)
def test_nothing_else_can_be_read(library, tmp_path, file, error):
    with pytest.raises(ToolError, match=error):
        library.read_skill("deploy", file.format(root=tmp_path))


@pytest.mark.parametrize(("volume", "prefix"), [("skills", "deploy/"), ("skills/deploy", "")])
def test_config_map_volumes_work_also_after_an_update(tmp_path, volume, prefix):
    mount(tmp_path / "workspace", {"team.md": "Be brief."}, "..2026_1")
    mount(tmp_path / volume, {f"{prefix}SKILL.md": SKILL, f"{prefix}more.md": "old"}, "..2026_1")
    library = FileLibrary(tmp_path / "workspace", tmp_path / "skills")
    mount(tmp_path / volume, {f"{prefix}SKILL.md": SKILL, f"{prefix}more.md": "new"}, "..2026_2")
    assert library.workspace == [WorkspaceFile("team.md", "Be brief.")]
    assert library.read_skill("deploy", "more.md") == "new"
    assert not library.findings


@pytest.mark.parametrize(
    ("length", "shown"), [(1024, "x" * 1024), (1025, "x" * 1023 + "…")], ids=["at", "over"]
)
def test_a_long_description_is_cut_with_a_warning(tmp_path, length, shown):
    library = FileLibrary(
        None, write(tmp_path, {"a/SKILL.md": f"---\ndescription: {'x' * length}\n---\nDo it."})
    )
    assert [skill.description for skill in library.skills] == [shown]
    assert library.read_skill("a") == "Do it."
    warnings = [
        finding for finding in library.findings if "cut to 1,024" in finding.text and not finding.is_fault
    ]
    assert len(warnings) == len(library.findings) == length - 1024
