from io import BytesIO
from zipfile import ZipFile

import pytest

from tests.support.documents import SCHEMAS, word, zipped
from tests.support.reading import short, text_of


def run(text, looks=""):
    return f"<w:r><w:rPr>{looks}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(*content, looks=""):
    return f"<w:p><w:pPr>{looks}</w:pPr>{''.join(content)}</w:p>"


def read(*blocks, **parts):
    return text_of("a.docx", word(*(block.encode() for block in blocks), **parts))


UP, DOWN = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'
BOX = f"<w:txbxContent>{paragraph(run('Boxed'))}</w:txbxContent>"
HALF = "<m:f><m:num><m:r><m:t>a+b</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f>"


@pytest.mark.parametrize(
    ("shown", "content"),
    [
        ("10‑12", "<w:r><w:t>10</w:t><w:noBreakHyphen/><w:t>12</w:t></w:r>"),
        ("10²", run("10") + run("2", UP)),
        ("2^(n+1) H₂O", run("2") + run("n", UP) + run("+1", UP) + run(" H") + run("2", DOWN) + run("O")),
        ("~~Mon~~ Tue", run("Mon", "<w:strike/>") + run(" Tue", '<w:strike w:val="0"/>')),
        ("~~twice~~", run("twice", "<w:dstrike/>")),
        ("~~styled~~", run("styled", '<w:rStyle w:val="Gone"/>')),
        ("BA", f"<w:moveFrom>{run('A')}</w:moveFrom>{run('B')}<w:moveTo>{run('A')}</w:moveTo>"),
        ("shown", run("shown") + run("hidden", "<w:vanish/>")),
        ("Figure 3", run("Figure ") + f'<w:fldSimple w:instr="SEQ">{run("3")}</w:fldSimple>'),
        ("(a+b)/(2)", f"<m:oMathPara><m:oMath>{HALF}</m:oMath></m:oMathPara>"),
        (
            "a\tb\n    c_d *e* <f>",
            run("a") + "<w:r><w:tab/><w:t>b</w:t><w:cr/></w:r>" + run("    c_d *e* &lt;f>"),
        ),
        ("汉", f"<w:r><w:ruby><w:rt>{run('han')}</w:rt><w:rubyBase>{run('汉')}</w:rubyBase></w:ruby></w:r>"),
        ("dead link", f'<w:hyperlink r:id="missing">{run("dead link")}</w:hyperlink>'),
        ("Anchor\n\nBoxed", run("Anchor") + f"<w:r><w:drawing>{BOX}</w:drawing></w:r>"),
        (
            "Boxed",
            f"<w:r><mc:AlternateContent><mc:Choice><w:drawing>{BOX}</w:drawing></mc:Choice>"
            f"<mc:Fallback><w:pict>{BOX}</w:pict></mc:Fallback></mc:AlternateContent></w:r>",
        ),
    ],
    ids=short,
)
def test_a_paragraph_reads_as_word_shows_it(shown, content):
    styles = '<w:style w:styleId="Gone"><w:rPr><w:strike/></w:rPr></w:style>'
    assert read(paragraph(content), styles=styles) == shown


def test_a_heading_is_marked():
    styles = '<w:style w:styleId="2"><w:name w:val="heading 2"/></w:style>'
    assert read(paragraph(run("范围"), looks='<w:pStyle w:val="2"/>'), styles=styles) == "## 范围"


def test_what_stands_around_the_body_is_labelled():
    marks = '<w:r><w:footnoteReference w:id="7"/><w:commentReference w:id="0"/></w:r>'
    text = read(
        paragraph(run("Body"), marks),
        header=paragraph(run("Draft")),
        footer=paragraph(run("Page")),
        footnotes=f'<w:footnote w:id="7">{paragraph(run("Source"))}</w:footnote>',
        comments=f'<w:comment w:id="0" w:author="李">{paragraph(run("Sure?"))}</w:comment>',
    )
    assert text.split("\n\n") == [
        "[Header] Draft",
        "Body[Footnote 1][Comment 1]",
        "[Footer] Page",
        "[Footnote 1] Source",
        "[Comment 1 by 李] Sure?",
    ]


def test_clauses_keep_their_numbers_across_other_paragraphs():
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{label}"/></w:lvl>'
        for depth, (start, form, label) in enumerate(
            [
                (3, "decimal", "%1."),
                (1, "lowerLetter", "%1(%2)"),
                (9, "upperRoman", "%3"),
                (12, "chineseCounting", "第%4条"),
            ]
        )
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
        '<w:num w:numId="2"><w:abstractNumId w:val="0"/>'
        '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>'
    )

    def item(depth, of=1):
        return paragraph(
            run("x"), looks=f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{of}"/></w:numPr>'
        )

    items = [
        item(0),
        item(1),
        paragraph(run("x")),
        item(1),
        item(0),
        item(1),
        item(2),
        item(3),
        item(0, of=2),
    ]
    labels = [line.removesuffix("x").strip() for line in read(*items, numbering=numbering).split("\n\n")]
    assert labels == ["3.", "3(a)", "", "3(b)", "4.", "4(a)", "IX", "第十二条", "1."]


def test_merged_cells_leave_the_others_in_their_columns():
    def row(*cells):
        each = (f"<w:tc><w:tcPr>{looks}</w:tcPr>{paragraph(run(text))}</w:tc>" for text, looks in cells)
        return f"<w:tr>{''.join(each)}</w:tr>"

    first = row(("EU", '<w:vMerge w:val="restart"/>'), ("wide", '<w:gridSpan w:val="2"/>'))
    second = row(("", "<w:vMerge/>"), ("a|b", ""), ("2", ""))
    assert read(f"<w:tbl>{first}{second}</w:tbl>") == "| EU | wide |  |\n| EU | a\\|b | 2 |"


def test_the_strict_dialect_is_read():
    archive = ZipFile(BytesIO(word("Strict")))
    usual, strict = (
        f"{SCHEMAS}/wordprocessingml/2006/".encode(),
        b"http://purl.oclc.org/ooxml/wordprocessingml/",
    )
    parts = {name: archive.read(name).replace(usual, strict) for name in archive.namelist()}
    assert text_of("a.docx", zipped(parts)) == "Strict"
