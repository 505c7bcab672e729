"""What calamine drops of a cell's number format, where that changes its meaning: 25%, $5, 00501.

No digit is rounded away, except in an .ods, which stores each cell as it is shown.
"""

import re
from dataclasses import dataclass
from html import escape
from io import StringIO

from lxml import etree

_BUILT_IN = {9: "0%", 10: "0.00%"}  # the built-in currencies depend on the reader's country
_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|[_*].|\[[A-Za-z]{3,}\d*\]|([#0?,.]+)|(.)')
_ODS_CELL = re.compile(
    rb'<table:table-cell (?=[^<>]*(?:value-type="(?:percentage|currency|error)"'
    rb'|time-value="PT(?:2[4-9]|[3-9]\d|\d{3,})H'  # a day or more
    rb'|value-type="float"[^<>]*><text:p>(?:0\d|(?:[-\d.,+E ]|<text:s/>)*+[^<])))'  # more than a number
    rb"[^<>]*+>(?=<text:p>(?!##))"  # which a column that is too narrow shows
)
_ODS_VALUE = re.compile(rb' \w+:(?:value-type|value|string-value|time-value)="[^"]*"')
_TYPE = re.compile(rb' t="(\w+)"')


@dataclass(frozen=True)
class Unit:
    before: str
    after: str
    scale: int
    digits: int  # before the point, padded with zeros

    def of(self, value: float) -> str:
        number = f"{abs(value) * self.scale:.15g}"
        return f"{'-' * (value < 0)}{self.before}{number.zfill(self.digits)}{self.after}"


def unit_of(code: str) -> Unit | None:
    """None if the format adds nothing, or is more than one number between words, as a date or thousands."""
    sides, pattern, scale = ["", ""], "", 1
    for quoted, escaped, currency, digits, other in _TOKEN.findall(code):
        if other == ";":
            break
        if (digits and pattern) or other in ("[", "@", "/") or (other.isascii() and other.isalpha()):
            return None
        pattern += digits
        scale *= 100 if other == "%" else 1
        sides[bool(pattern)] += quoted + escaped + currency + other
    unit = Unit(sides[0].lstrip(), sides[1].rstrip(), scale, len(pattern) if set(pattern) == {"0"} else 1)
    return unit if pattern and not pattern.endswith(",") and unit != Unit("", "", 1, 1) else None


def units_in_xlsx(styles: bytes) -> dict[bytes, Unit]:
    """By the number of the cell style."""
    root = etree.fromstring(styles, etree.XMLParser(resolve_entities=False))
    own = {
        int(one.get("numFmtId")): one.get("formatCode", "") for one in root.iterfind("{*}numFmts/{*}numFmt")
    }
    units = {number: unit_of(code) for number, code in (_BUILT_IN | own).items()}
    used = (units.get(int(style.get("numFmtId", 0))) for style in root.iterfind("{*}cellXfs/{*}xf"))
    return {b"%d" % number: unit for number, unit in enumerate(used) if unit}


def xlsx_with_units(sheet: bytes, units: dict[bytes, Unit]) -> bytes:
    """The sheet's XML, with those numbers that have a unit as text."""

    def as_text(cell: re.Match[bytes]) -> bytes:
        kind = _TYPE.search(cell["tag"])
        if cell["style"] not in units or (kind and kind[1] != b"n"):
            return cell[0]
        text = escape(units[cell["style"]].of(float(cell["value"])))
        return b'%s t="str"><v>%s</v>' % (_TYPE.sub(b"", cell["tag"]), text.encode())

    number = (
        rb'(?P<tag><c(?= )(?=[^<>]* s="(?P<style>\d+)")[^<>]*+)>(?:<f[^<>]*/>|<f[^<>]*>[^<]*</f>)?'
        rb"<v>(?P<value>-?\d+(?:\.\d*)?(?:[Ee][-+]?\d+)?)</v>"
    )
    return re.sub(number, as_text, sheet) if units else sheet


def ods_with_units(content: bytes) -> bytes:
    """Numbers with a unit, errors and long times become the text that is stored beside them."""
    return _ODS_CELL.sub(
        lambda cell: _ODS_VALUE.sub(b"", cell[0])[:-1] + b' office:value-type="string">', content
    )


def texts_in_xls(data: bytes) -> dict[str, dict[tuple[int, int], str]]:
    """The errors and the numbers with a unit, by sheet, row and column."""
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=StringIO()
        )
    except Exception:  # it is stricter than calamine, whose bare numbers are better than none
        return {}
    by_format = {key: unit_of(form.format_str or "") for key, form in book.format_map.items() if form}
    for key in (5, 6, 7, 8, 42, 44):  # xlrd fills these in as dollars, where the file leaves them open
        if book.format_map[key].format_str == xlrd.formatting.std_format_strings[key]:
            by_format[key] = None
    units = [by_format.get(style.format_key) for style in book.xf_list]
    texts: dict[str, dict[tuple[int, int], str]] = {}
    for sheet in book.sheets():
        found = texts[sheet.name] = {}
        for row, cells in enumerate(sheet.get_rows()):
            for column, cell in enumerate(cells):
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    found[row, column] = xlrd.error_text_from_code.get(cell.value, "#N/A")
                elif cell.ctype == xlrd.XL_CELL_NUMBER and (unit := units[cell.xf_index]):
                    found[row, column] = unit.of(cell.value)
    return texts
