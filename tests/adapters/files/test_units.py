from io import BytesIO

import xlsxwriter
import xlwt

from tests.support.documents import zipped
from tests.support.reading import text_of

CELLS = [
    (0.25, "0%", "25%"),
    (0.07, "0.00%", "7%"),
    (-0.12345, "0.0%;[Red]-0.0%", "-12.345%"),
    (25, '0"%"', "25%"),
    (1234.5, "$#,##0.00", "$1234.5"),
    (-99.9, "#,##0.00\\ [$€-407]", "-99.9 €"),
    (88, '0.00"元"', "88元"),
    (3, '0" <R&D>"', "3 <R&D>"),
    (-12, '_("£"* #,##0.00_);_("£"* \\(#,##0.00\\)', "-£12"),
    (501, "00000", "00501"),
    (2_500_000, '0.0,,"M"', "2500000"),
    (25_000, '0\\.0000"万"', "25000"),
    (1500, '[>999]0"k";0', "1500"),
    (1500, "0.00E+00", "1500"),
    (46054, 'yyyy"年"m"月"d"日"', "2026-02-01"),
    ("n/a", "0%", "n/a"),
]
SHOWN = "\n".join(["[Sheet: A]", *(f"| {shown} |" for *_, shown in CELLS)])


def test_numbers_keep_their_units_in_xlsx():
    buffer = BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        sheet = book.add_worksheet("A")
        for row, (value, code, _) in enumerate(CELLS, 2):
            sheet.write(row, 1, value, book.add_format({"num_format": code}))
        sheet.write_formula(len(CELLS) + 2, 1, "=B3*2", book.add_format({"num_format": 9}), 0.5)
    assert text_of("a.xlsx", buffer.getvalue()) == f"{SHOWN}\n| 50% |"


def test_numbers_keep_their_units_in_xls_and_errors_stay():
    buffer, book = BytesIO(), xlwt.Workbook()
    sheet = book.add_sheet("A")
    for row, (value, code, _) in enumerate(CELLS, 2):
        sheet.write(row, 1, value, xlwt.easyxf(num_format_str=code))
    sheet.row(len(CELLS) + 2).set_cell_error(1, "#DIV/0!")
    book.save(buffer)
    assert text_of("a.xls", buffer.getvalue()) == f"{SHOWN}\n| #DIV/0! |"


def test_an_ods_gives_such_cells_as_they_are_shown():
    cells = {
        "25%": 'office:value-type="percentage" office:value="0.25"',
        "5,00 €": 'office:value-type="currency" office:currency="EUR" office:value="5"',
        "36:00": 'office:value-type="time" office:time-value="PT36H00M00S"',
        "#DIV/0!": 'office:value-type="string" office:string-value="" calcext:value-type="error"',
        "88元": 'office:value-type="float" office:value="88"',
        "1.2": 'office:value-type="float" office:value="1.234"',
        "###": 'office:value-type="currency" office:value="7"',
    }
    row = "".join(f"<table:table-cell {a}><text:p>{t}</text:p></table:table-cell>" for t, a in cells.items())
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<table:table table:name="A"><table:table-row>{row}</table:table-row></table:table>',
    }
    assert (
        text_of("a.ods", zipped(parts)) == "[Sheet: A]\n| 25% | 5,00 € | 36:00 | #DIV/0! | 88元 | 1.234 | 7 |"
    )
