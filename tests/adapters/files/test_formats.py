"""Pages, mail, notebooks, archives, logs with bad bytes, and the causes of refusals."""

import bz2
import gzip
import json
import lzma
import tarfile
from email.message import EmailMessage
from io import BytesIO

import pytest

from adapters.files import archives, source
from bot.domain.errors import Refusal
from tests.support.documents import image, pdf, word, workbook, zipped
from tests.support.reading import result_of, short, text_of

OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504)
PAGE = """<?xml version="1.0"?><html>
<head><meta charset="gb2312"><style>p {}</style><script>var x</script></head><body>
<h1><![if !supportLists]>会议<![endif]></h1><p>One
line, 10<sup>2</sup> <img alt="Logo" src="data:image/png;base64,AAAA"> <a href="https://example.org">a_b</a>
<ol start=4><li>four<li>five</ol>
<table><tr><td rowspan=2>EU<td>1<tr><td>2</table><pre>  kept</pre>"""
NOTEBOOK = {
    "cells": [
        {"cell_type": "markdown", "source": ["# 图\n", f"![](data:image/png;base64,{'A' * 200})"]},
        {
            "cell_type": "code",
            "source": "plot()",
            "outputs": [
                {"output_type": "stream", "text": ["1\n", "2\n"]},
                {"output_type": "display_data", "data": {"image/png": "AAAA", "text/plain": "<Figure>"}},
                {"output_type": "error", "ename": "KeyError", "traceback": ["\x1b[0;31mKeyError\x1b[0m: x"]},
            ],
        },
    ]
}


def mail():
    message, earlier = EmailMessage(), EmailMessage()
    message["From"], message["Subject"], message["Received"] = "a@example.org", "预算", "by a relay"
    message.set_content("See the HTML")
    message.add_alternative("<p>你好</p>", subtype="html", charset="gb2312", cte="base64")
    message.add_attachment(
        pdf("Invoice"), "application", "pdf", filename="a.pdf", params={"charset": "latin-1"}
    )
    earlier["Subject"] = "Before"
    earlier.set_content("Café", charset="latin-1", cte="quoted-printable")
    message.add_attachment(earlier)
    return message.as_bytes().decode()


def tar(name, data):
    buffer, member = BytesIO(), tarfile.TarInfo(name)
    member.size = len(data)
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.addfile(member, BytesIO(data))
    return buffer.getvalue()


@pytest.mark.parametrize(
    "saved", [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16"), ("\r", "utf-8")]
)
@pytest.mark.parametrize(
    ("name", "written", "text"),
    [
        (
            "a.HTM",
            PAGE,
            "# 会议\n\nOne line, 10² [Image: Logo] [a_b](https://example.org)\n\n4. four\n5. five\n\n"
            "| EU | 1 |\n| EU | 2 |\n\n```\n  kept\n```",
        ),
        (
            "a.EML",
            mail(),
            "From: a@example.org\nSubject: 预算\n\n你好\n\n[File: a.EML/a.pdf]\nInvoice\n\n"
            "[Attached message]\n\nSubject: Before\n\nCafé",
        ),
        (
            "a.IPYNB",
            json.dumps(NOTEBOOK, indent=1),
            "[Cell 1: markdown]\n# 图\n![](data:…)\n\n[Cell 2: code]\nplot()\n"
            "[Output]\n1\n2\n[Output]\n[Image: <Figure>]\n[Output]\nKeyError: x",
        ),
        ("export.xls", "<table><tr><td>a<td>1</table>", "| a | 1 |"),
    ],
    ids=short,
)
def test_the_text_is_the_same_however_the_file_was_saved(name, written, text, saved):
    assert text_of(name, written.replace("\n", saved[0]).encode(saved[1])) == text


def test_a_canvas_is_known_by_its_type():
    assert text_of("Plan v1.2", b"<h1>Plan</h1>", media_type="application/vnd.slack-docs") == "# Plan"


def test_a_page_is_read_in_the_encoding_that_it_declares():
    assert text_of("a.html", PAGE.encode("gbk")).startswith("# 会议")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("app.html", "<script>go()</script>"),
        ("a.ipynb", "<<<<<<< HEAD"),
        ("a.eml", "Note: no mail\n\nHi all"),
        ("a.j2", "<html>x"),
    ],
)
def test_source_with_no_other_text_stays_source(name, text):
    assert text_of(name, text.encode()) == text


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_a_compressed_file_reads_as_the_one_inside(compress):
    assert text_of("a.html.GZ", compress(b"<p>one</p>")) == "one"


def test_a_link_in_a_tar_is_named():
    link = tarfile.TarInfo("latest.log")
    link.type, link.linkname = tarfile.SYMTYPE, "../b.log"
    assert text_of("a.tar", link.tobuf() + bytes(1024)) == "[File: a.tar/latest.log]\n[A link to ../b.log]"


def test_an_archive_names_each_file_and_those_that_it_could_not_read():
    files = {
        "logs/": "",
        "日志.log": "one\r\n",
        "old.tgz": tar("b.log", b"two"),
        "a.png": image(),
        "none": "",
    }
    result, text = result_of("a.zip", zipped({**files, "__MACOSX/._a": "\0\0", "c.docx": word("three")}))
    [note] = result.notes
    assert note.startswith("a.zip/a.png is an image inside")
    assert text.decode().split("\n\n") == [
        "[File: a.zip/日志.log]\none",
        "[File: a.zip/old.tgz]\n[File: a.zip/old.tgz/b.log]\ntwo",
        f"[File: a.zip/a.png]\n[{note}]",
        "[File: a.zip/none]\n[Empty]",
        "[File: a.zip/c.docx]\nthree",
    ]


def test_many_notes_are_counted_rather_than_listed():
    result, _ = result_of("a.zip", zipped({f"{number}.so": b"\0\0" for number in range(20)}))
    assert result.notes[5:] == ["15 more files in a.zip were not read, or not in full."]


@pytest.mark.parametrize(
    ("size", "bad", "is_read"),
    [
        (10, b"\xe9", True),
        (10, b"\0", True),
        (10, b"\xe9 \xe9", False),
        (30_000, b"\xff" * 3, True),
        (30_000, b"\xff" * 4, False),
    ],
)
def test_rare_bad_bytes_are_read_with_a_note(size, bad, is_read):
    data = "\ufffd?\r\n".encode() + bad + b"x" * size
    if is_read:
        result, text = result_of("a.log", data)
        [note] = result.notes
        assert f"{len(bad)} in all, the first in line 2" in note
        assert text.decode() == "\ufffd?\n" + "\ufffd" * len(bad) + "x" * size + f"\n[{note}]"
    else:
        with pytest.raises(Refusal, match="save it as UTF-8"):
            text_of("a.log", data)


def flagged(data, offset, value):
    """A zip with one byte of its directory's entry changed."""
    at = data.index(b"PK\x01\x02") + offset
    return data[:at] + bytes([value]) + data[at + 1 :]


def nested(levels):
    return gzip.compress(nested(levels - 1)) if levels else b"deep"


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("bomb.gz", gzip.compress(bytes(100_001)), "unpacks to more than"),
        ("bomb.zip", zipped({"a": bytes(100_001)}), "unpacks to more than"),
        ("together.zip", zipped(dict.fromkeys("abc", gzip.compress(bytes(40_000)))), "unpacks to more than"),
        ("many.zip", zipped(dict.fromkeys(map(str, range(201)), "x")), "limit of 200 files"),
        ("long.zip", zipped(dict.fromkeys("ab", "x" * 600)), "1,000 characters"),
        ("deep.gz", nested(5), "4 levels deep"),
        ("locked.zip", flagged(zipped({"a": "x"}), 8, 1), "password"),
        ("deflate64.zip", flagged(zipped({"a": "x"}), 10, 9), "how it is compressed"),
        ("cut.gz", gzip.compress(b"text")[:-6], "damaged"),
        ("none.zip", zipped({}), "empty"),
        ("logs.7z", b"7z\xbc\xaf\x27\x1c\0\x04", "how it is compressed"),
        ("long.xlsx", workbook(A={f"A{row}": "word" for row in range(1, 200)}), "1,000 characters"),
        ("none.xlsx", workbook(A={}), "empty"),
        ("cut.xlsx", workbook(A={"A1": 1})[:900], "damaged"),
        ("text.odt", zipped({"mimetype": "text", "content.xml": ""}), "cannot read files of the type"),
        ("old.ppt", OFFICE + "PowerPoint Document".encode("utf-16-le"), "Save it as .pptx"),
        ("mail.msg", OFFICE + "__substg1.0_".encode("utf-16-le"), "Save it as .eml"),
        ("Voice message", b"OggS" + bytes(100), "is audio"),
        ("Recording", b"RIFF\n\0\0\0WAVEfmt " + bytes(100), "is audio"),
        ("clip.M4A", b"\0\0\0\x18ftypM4A " + bytes(100), "is audio"),
        ("clip.mov", b"\0\0\0\x18ftypqt  " + bytes(100), "cannot play video"),
    ],
    ids=short,
)
def test_a_refusal_names_the_file_and_the_cause(monkeypatch, name, data, cause):
    for module in (source, archives):
        monkeypatch.setattr(module, "UNPACKED_BYTES", 100_000)
    with pytest.raises(Refusal, match=cause) as refusal:
        text_of(name, data, characters=1_000)
    assert name in str(refusal.value)


def test_a_bom_does_not_override_the_encoding_that_a_mail_declares():
    mail = b"\xef\xbb\xbfSubject: Hi\r\nContent-Type: text/plain; charset=iso-8859-1\r\n\r\nGr\xfc\xdfe"
    assert text_of("a.eml", mail) == "Subject: Hi\n\nGrüße"
