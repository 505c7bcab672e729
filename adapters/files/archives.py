"""Compressed files, and archives of files."""

import bz2
import gzip
import lzma
import tarfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from io import BufferedIOBase, BytesIO
from pathlib import PurePosixPath
from zipfile import ZipFile, ZipInfo

from adapters.files.protocol import suffix_of
from adapters.files.source import UNPACKED_BYTES, OverLimit, Read, Source
from bot.domain.errors import Refusal
from bot.wording import files as wording

_DECOMPRESSORS: dict[bytes, Callable[[BytesIO], BufferedIOBase]] = {
    b"\x1f": gzip.open,
    b"B": bz2.open,
    b"\xfd": lzma.open,
}


def decompressed(source: Source) -> Source:
    with _DECOMPRESSORS[source.data[:1]](BytesIO(source.data)) as stream:
        data = stream.read(UNPACKED_BYTES + 1)
    source.count_unpacked(len(data))
    # It keeps the name that people know, and takes the suffix under its own.
    suffix = suffix_of(PurePosixPath(source.name).stem)
    return replace(source.inner("", data), name=source.name, suffix=suffix)


def open_zip(source: Source) -> ZipFile:
    """Refuses by the sizes that the directory states. `unzipped` then holds each file to its own."""
    try:
        archive = ZipFile(BytesIO(source.data), metadata_encoding="utf-8")  # macOS does not flag it
    except UnicodeError:
        archive = ZipFile(BytesIO(source.data))
    source.count_unpacked(sum(member.file_size for member in archive.infolist()))
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise source.refusal(wording.LOCKED)
    return archive


def unzipped(source: Source, archive: ZipFile, member: ZipInfo) -> bytes:
    try:
        return archive.open(member).read(member.file_size + 1)
    except NotImplementedError:
        raise source.refusal(wording.UNKNOWN_PACKING) from None


def zipped(files: Mapping[str, bytes]) -> bytes:
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def zip_text(source: Source, archive: ZipFile, read: Read) -> str:
    members = [one for one in archive.infolist() if not one.is_dir() and not _is_clutter(one.filename)]
    source.count_unpacked(0, len(members))
    files = (source.inner(one.filename, unzipped(source, archive, one)) for one in members)
    return source.joined(inner_text(file, read) for file in files)


def tar_text(source: Source, read: Read) -> str:
    with tarfile.open(fileobj=BytesIO(source.data), mode="r:") as archive:
        members = []
        for member in archive:
            if not _is_clutter(member.name):
                source.count_unpacked(member.size if member.issparse() else 0, files=1)
                members += [] if member.isdir() else [member]
        return source.joined(_member_text(source, archive, member, read) for member in members)


def _member_text(source: Source, archive: tarfile.TarFile, member: tarfile.TarInfo, read: Read) -> str:
    file = source.inner(member.name, b"")
    if member.isfile() and (stream := archive.extractfile(member)):
        return inner_text(file.with_data(stream.read()), read)
    kind = f"A link to {member.linkname}" if member.linkname else "A device or a pipe"
    return f"[File: {file.name}]\n[{kind}]"


def inner_text(file: Source, read: Read) -> str:
    """A file inside another, under its name. If it cannot be read, the cause stands in its place."""
    try:
        text = read(file).strip("\n") if file.data else "[Empty]"
    except OverLimit:
        raise
    except Refusal as refusal:
        text = file.note(str(refusal))
    return f"[File: {file.name}]\n{text}"


def _is_clutter(name: str) -> bool:
    """What macOS and Windows add to a folder unasked."""
    path = PurePosixPath(name)
    return "__MACOSX" in path.parts or path.name in (".DS_Store", "Thumbs.db") or path.name.startswith("._")
