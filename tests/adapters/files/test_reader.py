import asyncio
import random
import sys
from io import BytesIO

import pytest
from PIL import Image

from adapters.files.reader import AT_ONCE, AttachmentReader
from bot.domain.errors import Refusal
from bot.domain.events import File
from bot.domain.settings import Limits
from bot.wording import language
from tests.support.documents import (
    WORD_TYPE,
    heic,
    image,
    pdf,
    pixel_bomb,
    scanned_pdf,
    word,
    word_bomb,
    workbook,
)
from tests.support.virtual_time import skip
from tests.support.waiting import until

NOTES = "Café 会议\n\tsecond line\n"
OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504)


def endless_pdf():
    """Without the text operator, these pages would be passed over in under a second."""
    return pdf(*[b"BT /F1 12 Tf () Tj ET " + b"q Q " * 100_000] * 100)


async def read(name, data, media_type="", seconds=120, **limits):
    contents = await AttachmentReader(Limits(**limits), seconds).read(File(name, media_type, None, ""), data)
    [only] = contents.pictures or [contents.text]
    return only


def named(value):
    return value[:30] if isinstance(value, str) else ""


@pytest.fixture
def processes(monkeypatch):
    started = []
    start = asyncio.create_subprocess_exec

    async def watched(*arguments, **options):
        started.append(await start(*arguments, **options))
        return started[-1]

    monkeypatch.setattr(asyncio, "create_subprocess_exec", watched)
    return started


@pytest.mark.parametrize(
    ("name", "media_type", "data"),
    [
        ("plain.txt", "text/plain", NOTES.encode()),
        ("BOM.TXT ", "", NOTES.encode("utf-8-sig")),
        ("crlf.csv", "application/vnd.ms-excel", NOTES.replace("\n", "\r\n").encode()),
        ("cr.ts", "video/mp2t", NOTES.replace("\n", "\r").encode()),
        ("powershell.log", "application/octet-stream", NOTES.replace("\n", "\r\n").encode("utf-16")),
        ("Makefile", "application/pdf", NOTES.encode()),
    ],
    ids=named,
)
async def test_text_reads_the_same_however_it_was_saved(name, media_type, data):
    assert await read(name, data, media_type) == NOTES


@pytest.mark.parametrize("text", ["BMW,Audi\n", "GIF89a is a format", "Files start with %PDF-1.7"])
async def test_text_that_resembles_another_format_stays_text(text):
    assert await read("notes.txt", text.encode()) == text


async def test_text_is_storable():
    assert (await read("crash.log", b"x" * 9000 + b"\0\0end")).startswith(
        "x" * 9000 + "\ufffd\ufffdend\n[I read"
    )


async def test_text_at_the_limits_is_read_whole():
    text = "会" * 100_000
    assert await read("a.txt", text.encode(), file_characters=100_000, file_bytes=300_000) == text


async def test_a_pdf_is_known_by_its_content_and_its_pages_without_text_are_marked():
    text = await read("download", pdf("Café\nsecond line", "", "End"), "application/octet-stream")
    assert text == "Café\nsecond line\n\n[Page 2 has no text]\n\nEnd"


async def test_a_pdf_that_only_forbids_changes_is_read():
    assert await read("TERMS.PDF", pdf("Terms", password="")) == "Terms"


async def test_word_keeps_tables_in_place_and_reads_tracked_changes_as_accepted():
    tracked = (
        b"<w:p><w:del><w:r><w:delText>Monday</w:delText></w:r></w:del>"
        b"<w:ins><w:r><w:t>Friday</w:t></w:r></w:ins></w:p>"
    )
    data = word("预算 <draft> & more", [["Item", "Price"], ["Tea", ""], ["Cake", "4"]], tracked)
    assert await read("PLAN.DOCX", data, WORD_TYPE) == (
        "预算 <draft> & more\n\n| Item | Price |\n| Tea |  |\n| Cake | 4 |\n\nFriday"
    )


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("scan.pdf", scanned_pdf(), "may be a scan"),
        ("locked.pdf", pdf("Secret", password="pw"), "locked with a password"),
        ("cut.pdf", pdf("Text")[:300], "damaged"),
        ("page.pdf", b"<html>Sign in</html>", "not what its name says"),
        ("long.pdf", pdf("a" * 600, "b" * 600), "1,000 characters"),
        ("bomb.docx", word_bomb(), "unpacks to more than"),
        ("understated.docx", word("a" * 5_000_000, claimed_bytes=500), "damaged"),
        ("cut.docx", word("Text")[:200], "damaged"),
        ("long.docx", word("a" * 1001), "1,000 characters"),
        ("blank.docx", word(""), "empty"),
        ("locked.docx", OFFICE + "EncryptedPackage".encode("utf-16-le"), "locked with a password"),
        ("old.doc", OFFICE + "WordDocument".encode("utf-16-le"), "old format"),
        ("corners.xlsx", workbook(Far={"A1": 1, "XFD1048576": 2}), "more memory than I allow"),
        ("sparse.xlsx", workbook(Far={"A1": 1, "CV900000": 2}), "more memory than I allow"),
        ("program", b"\x7fELF\x02\x01\x01" + bytes(100), "binary data"),
        ("bomb.png", pixel_bomb(), "50,000,000 pixels"),
        ("cut.png", image(600, 600)[:500], "damaged"),
        ("long.txt", b"a" * 1001, "1,000 characters"),
        ("large.txt", b"a" * 100_001, "100,000 bytes"),
        ("gbk.csv", "名称,价格".encode("gbk"), "save it as UTF-8"),
        ("empty.txt", b"", "empty"),
        ("blank.txt", b"\xef\xbb\xbf \r\n", "empty"),
    ],
    ids=named,
)
async def test_a_refusal_names_the_file_and_the_cause(name, data, cause):
    with pytest.raises(Refusal, match=cause) as refusal:
        await read(name, data, file_characters=1000, file_bytes=100_000)
    assert name in str(refusal.value)


async def test_a_refusal_is_in_the_configured_language_and_takes_any_name():
    language.set("zh")
    with pytest.raises(Refusal, match=r"^\{a\} b\ufffd\.pdf 已损坏"):
        await read("{a}\nb\ud800.pdf", b"%PDF-1.7")


@pytest.mark.parametrize("form", ["PNG", "JPEG"])
async def test_a_small_image_is_kept_under_its_true_type(form):
    data = image(form=form)
    picture = await read("photo.gif", data, "image/gif")
    assert (picture.image.media_type, picture.image.data) == (f"image/{form.lower()}", data)
    assert (picture.width, picture.height) == (64, 48)


@pytest.mark.parametrize(
    ("case", "data", "form", "size", "colour"),
    [
        ("webp", image(form="WEBP", lossless=True), "PNG", (64, 48), (255, 0, 0)),
        ("gif", image(form="GIF"), "PNG", (64, 48), (255, 0, 0)),
        ("heic", heic(), "JPEG", (64, 48), (255, 0, 0)),
        ("bmp", image(form="BMP"), "PNG", (64, 48), (255, 0, 0)),
        ("transparent", image(mode="RGBA", colour=(0, 0, 0, 0)), "PNG", (64, 48), (255, 255, 255)),
        ("16 bits", image(mode="I;16", colour=32_768), "PNG", (64, 48), (128, 128, 128)),
        ("cmyk", image(form="JPEG", mode="CMYK", colour=(0, 255, 255, 0)), "JPEG", (64, 48), (255, 0, 0)),
        ("screenshot", image(3000, 1000), "PNG", (1500, 500), (255, 0, 0)),
        ("thread", image(4000, 1), "PNG", (1500, 1), (255, 0, 0)),
        ("54 megapixels", image(9000, 6000, "JPEG", "L", 90), "JPEG", (1500, 1000), (90, 90, 90)),
    ],
    ids=named,
)
async def test_other_images_are_converted_and_scaled(case, data, form, size, colour):
    picture = await read(case, data)
    result = Image.open(BytesIO(picture.image.data))
    assert (result.format, result.size) == (form, size)
    assert (picture.image.media_type, (picture.width, picture.height)) == (f"image/{form.lower()}", size)
    assert result.getpixel((0, 0)) == pytest.approx(colour, abs=3)


async def test_a_photo_is_turned_upright_and_loses_its_metadata():
    exif = Image.Exif()
    exif[0x0112] = 6  # turned by a quarter
    picture = await read("IMG.JPG", image(form="JPEG", exif=exif))
    assert (picture.width, picture.height) == (48, 64)
    assert not Image.open(BytesIO(picture.image.data)).getexif()


async def test_a_photo_saved_as_png_becomes_a_smaller_jpeg():
    buffer = BytesIO()
    Image.frombytes("RGB", (800, 800), random.Random(0).randbytes(800 * 800 * 3)).save(buffer, "PNG")
    picture = await read("noise.png", buffer.getvalue())
    assert picture.image.media_type == "image/jpeg"
    assert len(picture.image.data) < 1_000_000


async def test_a_pathological_file_ends_at_the_deadline(processes):
    reading = asyncio.create_task(read("endless.pdf", endless_pdf(), seconds=600))
    [process] = await until(lambda: processes)
    skip(600)
    with pytest.raises(Refusal, match="took more than 600 seconds"):
        await reading
    assert process.returncode == -9


async def test_only_a_few_files_are_read_at_once_and_cancelling_ends_them(processes):
    reader = AttachmentReader(Limits())
    file = File("endless.pdf", "", None, "")
    data = endless_pdf()
    reads = [asyncio.create_task(reader.read(file, data)) for _ in range(AT_ONCE + 2)]
    await until(lambda: len(processes) >= AT_ONCE)
    for task in reversed(reads):
        task.cancel()
    await asyncio.wait(reads)
    assert [process.returncode for process in processes] == [-9] * AT_ONCE


@pytest.mark.parametrize("python", ["false", "/no/such/python"])
async def test_a_reader_that_crashes_or_cannot_start_is_a_refusal(monkeypatch, python):
    monkeypatch.setattr(sys, "executable", python)
    with pytest.raises(Refusal, match="my file reader failed"):
        await read("notes.txt", b"a" * 1_000_000)
