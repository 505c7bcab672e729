"""What is read of a folder of samples, and what is refused and why: `python -m benchmarks.files FOLDER`.

Without a folder, it times files that are past a limit, and spreadsheets of growing size.
"""

import asyncio
import gzip
import os
import sys
import time
from collections import Counter, defaultdict
from datetime import date
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from adapters.files.reader import AttachmentReader
from benchmarks.rig import report
from bot.domain.errors import Refusal
from bot.domain.events import File
from bot.domain.settings import Limits
from tests.support.documents import workbook, zipped


async def outcome(name, data):
    try:
        contents = await AttachmentReader(Limits()).read(File(name, "", None, ""), data)
    except Refusal as refusal:
        return "refused: " + str(refusal).replace(name, "FILE")
    return "read, with a note" if contents.notes else "read"


async def count(samples):
    kinds = defaultdict(Counter)
    for path in samples:
        kinds[path.suffix.lower()][await outcome(path.name, path.read_bytes())] += 1
    for suffix, outcomes in sorted(kinds.items()):
        report(suffix=suffix, **outcomes)
    read = sum(n for outcomes in kinds.values() for what, n in outcomes.items() if what.startswith("read"))
    report(samples=len(samples), read=read, refused=len(samples) - read)


def orders(rows):
    columns = {"A": date(2026, 2, 1), "B": "Green tea", "C": 12.5, "D": 3, "E": "paid"}
    return workbook(Orders={f"{at}{row}": one for row in range(1, rows + 1) for at, one in columns.items()})


def repeated_rows(megabytes):
    """A sheet of this unpacked size."""
    archive = ZipFile(BytesIO(workbook(Sheet={"A1": "word"})))
    parts = {name: archive.read(name) for name in archive.namelist()}
    row = b"<row>" + b"<c><v>1234.5</v></c>" * 10 + b"</row>"
    name, rows = "xl/worksheets/sheet1.xml", row * (megabytes * 10**6 // len(row))
    return zipped({**parts, name: parts[name].replace(b"</sheetData>", rows + b"</sheetData>")})


def costly_files():
    yield "1 GB.gz", gzip.compress(bytes(10**7)) * 100
    yield "99 MB of log.gz", gzip.compress(b"a line of a log\n" * 62_500) * 99
    yield "200 MB.zip", zipped({"a.log": bytes(2 * 10**8)})
    yield "50,000 files.zip", zipped(dict.fromkeys(map(str, range(50_000)), "x"))
    yield "200 MB.xlsx", repeated_rows(200)
    yield "95 MB.xlsx", repeated_rows(95)
    yield "far corners.xlsx", workbook(Far={"A1": 1, "XFD1048576": 2})
    for rows in (1, 4_000, 40_000):
        yield f"{rows:,} rows.xlsx", orders(rows)


async def time_limits():
    for name, data in costly_files():
        start, before = time.monotonic(), os.times()
        what = await outcome(name, data)
        cpu = sum(os.times()[2:4]) - sum(before[2:4])
        report(file=name, seconds=time.monotonic() - start, cpu_seconds=cpu, outcome=what)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        asyncio.run(count([path for path in sorted(Path(sys.argv[1]).rglob("*")) if path.is_file()]))
    else:
        asyncio.run(time_limits())
