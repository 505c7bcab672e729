"""Spreadsheets: each sheet as a table under its name."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime, time, timedelta
from io import BytesIO
from zipfile import ZipFile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from adapters.files import markup, units
from adapters.files.archives import unzipped, zipped
from adapters.files.source import Source
from bot.wording import files as wording

# calamine reads both as empty cells: an error such as #DIV/0!, and a formula that a script never worked out.
_ERROR = re.compile(rb' t="e"(?=[^<>]*>)')
_NO_VALUE = re.compile(rb'<c( r="\w+")(?: s="\d+")?(?: t="n")?><f>([^<]*)</f>(?:<v ?/>|<v></v>)?</c>')
# When it cannot open a file, calamine does not say why. These mark the causes other than damage.
_LOCKED = re.compile(rb"(?s)<manifest:encryption-data|\x09\x08\x10\0\0\x06\x05\0.{12}(\x86\0\0\0)?\x2f\0")
_MUCH_REPEATED = re.compile(rb'number-rows-repeated="\d{4,}"[^<>]*><table:table-cell [^<>]*value-type')
_LEAST_CELL = len("| 1 ")


def zipped_sheets_text(source: Source, archive: ZipFile) -> str:
    return sheets_text(source.with_data(zipped(dict(_parts(source, archive)))))


def _parts(source: Source, archive: ZipFile) -> Iterator[tuple[str, bytes]]:
    """Unpacked here, since calamine does not hold a part to the size that the directory states."""
    cells, styles = 0, archive.NameToInfo.get("xl/styles.xml")
    by_style = units.units_in_xlsx(unzipped(source, archive, styles)) if styles else {}
    for member in archive.infolist():
        name, part = member.filename, unzipped(source, archive, member)
        if name == "content.xml" or (name.startswith("xl/worksheets/") and name.endswith(".xml")):
            # calamine loads a whole sheet before it gives a row, which takes seconds if it is far too long.
            cells += sum(map(part.count, (b"</v>", b"</is>", b"</text:p>"))) - part.count(b"<v></v>")
            source.check_length(cells * _LEAST_CELL)
            part = (
                units.ods_with_units(part) if name == "content.xml" else units.xlsx_with_units(part, by_style)
            )
            part = _ERROR.sub(b' t="str"', part)
            part = _NO_VALUE.sub(rb'<c\1 t="str"><v>=\2</v></c>', part) if b"<f>" in part else part
        yield name, part


def sheets_text(source: Source) -> str:
    try:
        return _text(source, CalamineWorkbook.from_filelike(BytesIO(source.data)))
    except CalamineError as error:
        if _LOCKED.search(source.data):
            raise source.refusal(wording.LOCKED) from None
        if "limit exceeded" in str(error) or _MUCH_REPEATED.search(source.data):
            raise source.refusal(wording.TOO_COMPLEX) from None
        raise


def _text(source: Source, book: CalamineWorkbook) -> str:
    tables: list[str] = []
    texts = {} if source.data.startswith(b"PK") else units.texts_in_xls(source.data)

    def sheets() -> Iterator[str]:
        for index, about in enumerate(book.sheets_metadata):
            is_table = about.typ == SheetTypeEnum.WorkSheet
            rows = _rows(book.get_sheet_by_index(index), texts.get(about.name, {})) if is_table else ()
            tables.append(source.joined(rows, "\n"))
            hidden = "" if about.visible == SheetVisibleEnum.Visible else ", hidden"
            yield f"[Sheet: {about.name}{hidden}]\n{tables[-1] or '[No cells]'}"

    text = source.joined(sheets())
    return text if any(tables) else ""


def _rows(sheet: CalamineSheet, texts: Mapping[tuple[int, int], str]) -> Iterator[str]:
    """`texts` replace the cells at their rows and columns."""
    last, left = None, sheet.start[1] if sheet.start else 0
    for number, cells in enumerate(sheet.iter_rows() if sheet.start else ()):
        if texts:
            cells[:] = [texts.get((number, column), cell) for column, cell in enumerate(cells, left)]
        if cells.count("") < len(cells):
            while cells[-1] == "":
                cells.pop()
            gap = "\n" if last not in (None, number - 1) else ""  # it may part two tables
            yield gap + markup.row(map(_shown, cells))
            last = number


def _shown(value: object) -> str:
    match value:
        case str():
            return value
        case bool():
            return str(value).upper()
        case float():
            return f"{value:.15g}" if abs(value) < 1e15 else str(value).removesuffix(".0")  # Excel's digits
        case datetime() if value.time() == time():
            return str(value.date())
        case timedelta():
            minutes, seconds = divmod(round(abs(value).total_seconds()), 60)
            return f"{'-' * (value < timedelta())}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case _:
            return str(value)
