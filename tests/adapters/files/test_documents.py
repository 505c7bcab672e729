"""Spreadsheets, slides and PDF."""

from datetime import date, datetime
from io import BytesIO

import pytest
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pypdf import PdfWriter
from pypdf.generic import (
    ArrayObject,
    BooleanObject,
    DecodedStreamObject,
    DictionaryObject,
    NameObject,
    TextStringObject,
)

from bot.domain.errors import Refusal
from tests.support.documents import image, pdf, workbook, zipped
from tests.support.reading import result_of, text_of


def test_each_sheet_is_a_table_under_its_name():
    data = workbook(
        预算={
            "A1": date(2026, 2, 1),
            "B1": datetime.fromisoformat("2026-02-01 09:30"),
            "D1": "a|b\nc",
            "A2": ("=0.1+0.2", 0.1 + 0.2),
            "B2": ("=1/0", "#DIV/0!"),
            "C2": ("=A2*2", ""),
            "D2": True,
            "A9": 123456789012,
        },
        Blank={},
        Hidden={"A1": "007"},
    )
    assert text_of("download", data).split("\n\n") == [
        "[Sheet: 预算]\n| 2026-02-01 | 2026-02-01 09:30:00 |  | a\\|b c |\n| 0.3 | #DIV/0! | =A2*2 | TRUE |",
        "| 123456789012 |",
        "[Sheet: Blank]\n[No cells]",
        "[Sheet: Hidden, hidden]\n| 007 |",
    ]


def opendocument(rows=1, columns=2, manifest="<manifest/>"):
    names = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table")
    )
    content = (
        f'<office:document-content {names}><office:body><office:spreadsheet><table:table table:name="Q1">'
        f'<table:table-row table:number-rows-repeated="{rows}">'
        '<table:table-cell office:value-type="date" office:date-value="2026-02-01"/>'
        f'<table:table-cell office:value-type="float" office:value="4" '
        f'table:number-columns-repeated="{columns}"/>'
        "</table:table-row></table:table></office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": manifest, "content.xml": content})


def test_an_opendocument_sheet_is_read():
    assert text_of("A.ODS", opendocument()) == "[Sheet: Q1]\n| 2026-02-01 | 4 | 4 |"


def test_an_opendocument_sheet_that_cannot_be_opened_is_not_called_damaged():
    with pytest.raises(Refusal, match="more memory"):
        text_of("a.ods", opendocument(1_000_000, 16_000))
    locked = (
        "<manifest:file-entry><manifest:encryption-data></manifest:encryption-data></manifest:file-entry>"
    )
    with pytest.raises(Refusal, match="password"):
        text_of("a.ods", opendocument(manifest=locked))


def saved(deck):
    buffer = BytesIO()
    deck.save(buffer)
    return buffer.getvalue()


def test_slides_come_in_the_order_shown_with_tables_charts_and_notes():
    deck, place = Presentation(), (0, 0, 9000, 9000)
    last, first = (deck.slides.add_slide(deck.slide_layouts[5]) for _ in range(2))
    order = deck.element.sldIdLst
    order.append(order[0])
    first.shapes.title.text = "计划"
    line = first.shapes.add_group_shape().shapes.add_textbox(*place).text_frame.paragraphs[0]
    line.text = "10"
    line.add_run().text = "2"
    line.runs[1].font._element.set("baseline", "30000")
    for cell, text in zip(first.shapes.add_table(2, 2, *place).table.iter_cells(), "abcd", strict=True):
        cell.text = text
    first.notes_slide.notes_text_frame.text = "Speak slowly"
    sales = CategoryChartData()
    sales.categories = ["Q1", "Q2"]
    sales.add_series("Sales", (3, 4.5))
    last.shapes.add_chart(XL_CHART_TYPE.LINE, *place, sales)
    last.element.set("show", "0")
    assert text_of("DECK.PPTX", saved(deck)).split("\n\n") == [
        "[Slide 1]\n计划\n10²\n| a | b |\n| c | d |\n[Notes] Speak slowly",
        "[Slide 2, hidden]\n[Chart]\n|  | Q1 | Q2 |\n| Sales | 3 | 4.5 |",
    ]


def test_slides_of_pictures_alone_are_not_called_empty():
    deck = Presentation()
    picture = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_picture(BytesIO(image()), 0, 0)
    picture.element.xpath(".//p:cNvPr")[0].set("descr", "")
    with pytest.raises(Refusal, match="has pictures, but no text"):
        text_of("a.pptx", saved(deck))


def placed(*texts):
    return "".join(
        f"BT /F1 10 Tf {x} {700 - 14 * line} Td ({text}) Tj ET " for x, line, text in texts
    ).encode()


TABLE = placed((72, 0, "Item"), (200, 0, "Debit"), (300, 0, "Credit"), (72, 1, "Green tea"), (300, 1, "12"))


def test_a_value_in_a_pdf_table_stays_under_its_heading():
    heading, row = text_of("a.pdf", pdf(TABLE)).split("\n")
    assert row.index("12") == heading.index("Credit")


def test_a_pdf_too_long_to_lay_out_is_read_with_a_note():
    result, text = result_of("a.pdf", pdf(TABLE), seconds=0)
    assert text.startswith(b"Item Debit Credit\nGreen tea 12")
    assert "from page 1 on" in result.notes[0]


def test_two_columns_of_running_text_are_not_mixed():
    lines = [(x, n, f"Line {n} of the column that starts at {x}") for x in (72, 340) for n in range(6)]
    assert text_of("a.pdf", pdf(placed(*lines))).split("\n") == [text for _, _, text in lines]


def test_the_answers_in_a_form_and_comments_are_kept():
    annotations = [
        {"Subtype": "/Widget", "FT": "/Tx", "T": "f1", "TU": "Name", "V": "李雷"},
        {"Subtype": "/Widget", "FT": "/Tx", "T": "Unanswered"},
        {"Subtype": "/Widget", "FT": "/Btn", "T": "Agreed", "V": NameObject("/Yes")},
        {"Subtype": "/Widget", "FT": "/Ch", "T": "Country", "V": "49", "Opt": [["49", "Germany"]]},
        {"Subtype": "/Widget", "FT": "/Btn", "T": "Size", "V": NameObject("/1"), "Opt": ["S", "M"]},
        {"Subtype": "/Text", "T": "Ann", "Contents": "Too high"},
    ]
    assert text_of("a.pdf", pdf("Form", annotations=annotations)).split("\n") == [
        "Form",
        "[Form field] Name: 李雷",
        "[Form field] Agreed: Yes",
        "[Form field] Country: Germany",
        "[Form field] Size: M",
        "[Comment by Ann] Too high",
    ]


def test_the_answers_in_an_xfa_form_are_kept():
    writer, stream, buffer = PdfWriter(BytesIO(pdf("Please wait"))), DecodedStreamObject(), BytesIO()
    stream.set_data(
        b'\n<x:datasets xmlns:x="x"><x:data><form><City>Oslo</City><Zip/></form></x:data></x:datasets>'
    )
    packets = ArrayObject([TextStringObject("datasets"), writer._add_object(stream.flate_encode())])
    writer.root_object[NameObject("/AcroForm")] = DictionaryObject({NameObject("/XFA"): packets})
    writer.root_object[NameObject("/NeedsRendering")] = BooleanObject(True)
    writer.write(buffer)
    assert text_of("a.pdf", buffer.getvalue()) == "Please wait\n[Form field] City: Oslo"
