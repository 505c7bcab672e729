"""Small documents, archives and images, made on the spot."""

import random
import struct
import zlib
from io import BytesIO
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
SCHEMAS = "http://schemas.openxmlformats.org"
WORD_NAMESPACES = (
    f'xmlns:w="{SCHEMAS}/wordprocessingml/2006/main" xmlns:r="{SCHEMAS}/officeDocument/2006/relationships" '
    f'xmlns:m="{SCHEMAS}/officeDocument/2006/math" xmlns:mc="{SCHEMAS}/markup-compatibility/2006"'
)


def _names(**entries):
    values = {key: NameObject(value) if isinstance(value, str) else value for key, value in entries.items()}
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in values.items()})


def pdf(*pages, password=None, annotations=()):
    """Each page is Latin text, or the bytes of its drawing commands. Password "" only forbids changes."""
    writer = PdfWriter()
    font = _names(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica", Encoding="/WinAnsiEncoding")
    for content in pages:
        if isinstance(content, str):
            lines = "".join(f"<{line.encode('cp1252').hex()}> Tj T* " for line in content.splitlines())
            content = f"BT /F1 12 Tf 14 TL 72 720 Td {lines}ET".encode()
        stream = DecodedStreamObject()
        stream.set_data(content)
        page = writer.add_blank_page(612, 792)
        page[NameObject("/Resources")] = _names(Font=_names(F1=font))
        page.replace_contents(stream.flate_encode())
    for annotation in annotations:
        writer.add_annotation(0, {f"/{key}": value for key, value in annotation.items()})
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    buffer = BytesIO()
    writer.write(buffer)
    return buffer.getvalue()


def scanned_pdf():
    return image(form="PDF")


def _block(block):
    if isinstance(block, bytes):
        return block.decode()
    if isinstance(block, str):
        return f"<w:p><w:r><w:t>{escape(block)}</w:t></w:r></w:p>"
    rows = ("".join(f"<w:tc>{_block(cell)}</w:tc>" for cell in row) for row in block)
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in rows) + "</w:tbl>"


def word(*blocks, claimed_bytes=None, **parts):
    """Each block is a paragraph, a table as a list of rows, or bytes of XML. `parts` are XML, by kind."""
    buffer = BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        archive.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{SCHEMAS}/package/2006/content-types">'
            '<Default Extension="rels" '
            'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f'<Override PartName="/word/document.xml" ContentType="{WORD_TYPE}.main+xml"/></Types>',
        )
        archive.writestr(
            "_rels/.rels",
            f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships"><Relationship Id="rId1" '
            f'Type="{SCHEMAS}/officeDocument/2006/relationships/officeDocument" '
            'Target="word/document.xml"/></Relationships>',
        )
        body = f"<w:body>{''.join(map(_block, blocks))}</w:body>"
        for kind, xml in {"document": body, **parts}.items():
            archive.writestr(f"word/{kind}.xml", f"<w:{kind} {WORD_NAMESPACES}>{xml}</w:{kind}>")
        relations = "".join(
            f'<Relationship Id="{kind}" Type="{SCHEMAS}/officeDocument/2006/relationships/{kind}" '
            f'Target="{kind}.xml"/>'
            for kind in parts
        )
        archive.writestr(
            "word/_rels/document.xml.rels",
            f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{relations}</Relationships>',
        )
        if claimed_bytes:
            archive.getinfo("word/document.xml").file_size = claimed_bytes
    return buffer.getvalue()


def word_bomb():
    """Its directory says 4 GB, as a real one's does; packing that much would take the tests too long."""
    return word("boom", claimed_bytes=4_000_000_000)


def zipped(files):
    buffer = BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def workbook(**sheets):
    """Each sheet maps addresses to values. A pair is a formula and its stored result."""
    from xlsxwriter import Workbook

    buffer = BytesIO()
    with Workbook(buffer, {"in_memory": True, "default_date_format": "d/m/yy h:mm"}) as book:
        for name, cells in sheets.items():
            sheet = book.add_worksheet(name)
            for address, value in cells.items():
                if isinstance(value, tuple):
                    sheet.write_formula(address, value[0], None, value[1])
                else:
                    sheet.write(address, value)
            if name == "Hidden":
                sheet.hide()
    return buffer.getvalue()


def heic():
    from pillow_heif import from_pillow

    buffer = BytesIO()
    from_pillow(Image.new("RGB", (64, 48), "red")).save(buffer)
    return buffer.getvalue()


def image(width=64, height=48, form="PNG", mode="RGB", colour="red", **options):
    buffer = BytesIO()
    Image.new(mode, (width, height), colour).save(buffer, form, **options)
    return buffer.getvalue()


def screenshot(width, height=360):
    """Noise, which does not compress: three bytes for each pixel."""
    buffer = BytesIO()
    Image.frombytes("RGB", (width, height), random.Random(width).randbytes(width * height * 3)).save(
        buffer, "PNG"
    )
    return buffer.getvalue()


def pixel_bomb(side=60_000):
    """A tiny PNG whose header announces `side` × `side` pixels."""
    small = image()
    header = b"IHDR" + struct.pack(">II", side, side) + small[24:29]
    return small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]
