"""Word files, as Word shows them with tracked changes accepted.

mammoth converts them. What it would skip without a word is first rewritten as ordinary paragraphs and runs.
"""

import re
from collections import Counter
from collections.abc import Iterable
from io import BytesIO
from zipfile import ZipFile

import mammoth
from lxml import etree

from adapters.files import markup
from adapters.files.archives import zipped
from adapters.files.office import M, Package, R, choose_alternatives, equation_text
from adapters.files.source import Read, Source
from adapters.files.web import html_text
from adapters.files.word_styles import Numbers, Styles, W, meaningful_looks, setting
from bot.wording import files as wording

_OFF = (None, "0", "false", "off")
_DRAWINGS = [W + name for name in ("drawing", "pict", "object")]
_WRAPPERS = [W + name for name in ("fldSimple", "dir", "bdo")]
# mammoth needs many times a part's size in memory, and most of a part is looks.
_LOOKS = "tblPr tblGrid tcW tcBorders tcMar shd spacing ind jc tabs numPr pStyle proofErr bookmarkStart"
_REMARKS = {"footnote": "Footnote", "endnote": "Endnote", "comment": "Comment"}


def word_text(source: Source, archive: ZipFile, read: Read) -> str:
    package = Package(source, archive)
    mains = [name for kind, name in package.related("").values() if kind == "officeDocument"]
    document = _Document(source, package, mains[0] if mains else "word/document.xml", read)
    converted = mammoth.convert_to_html(BytesIO(document.rewritten()))
    # HTML would fold tabs and indents, so characters that no text has stand in for them.
    html = converted.value.replace("\t", "\ufdd0").replace("  ", "\ufdd1")
    text = html_text(html).replace("\ufdd0", "\t").replace("\ufdd1", "  ")
    if text and not text.replace(markup.image(), "").strip():
        raise source.refusal(wording.ONLY_PICTURES)
    return text


class _Document:
    def __init__(self, source: Source, package: Package, name: str, read: Read) -> None:
        self._source, self._package, self._name, self._read = source, package, name, read
        self._related = package.related(name)
        self._styles = Styles(self._root_of("styles"))
        self._numbers = Numbers(self._root_of("numbering"), self._styles)
        self._counts: Counter[str] = Counter()
        self._marks: dict[tuple[str, str], str] = {}

    def rewritten(self) -> bytes:
        """The file, with all that Word shows in its body."""
        root = self._simplified(self._name)
        body = root.find(f"{W}body")
        body[:0] = self._margins("header")
        body.extend(self._margins("footer"))
        for kind in _REMARKS:
            for name in self._names(f"{kind}s"):
                for remark in self._simplified(name):
                    if mark := self._marks.get((kind, remark.get(f"{W}id"))):
                        author = remark.get(f"{W}author")
                        body.extend(_labelled(f"[{mark} by {author}]" if author else f"[{mark}]", remark))
        return zipped({"word/document.xml": etree.tostring(root)})

    def _names(self, kind: str) -> list[str]:
        return sorted(name for its_kind, name in self._related.values() if its_kind == kind)

    def _root_of(self, kind: str) -> etree.Element:
        return next(map(self._package.xml, self._names(kind)), etree.Element("none"))

    def _margins(self, kind: str) -> list[etree.Element]:
        roots = {"".join(root.itertext(f"{W}t")): root for root in map(self._simplified, self._names(kind))}
        shown = (root for text, root in roots.items() if text.replace(markup.image(), "").strip())
        return [block for root in shown for block in _labelled(f"[{kind.title()}]", root)]

    def _simplified(self, name: str) -> etree.Element:
        root, related, links = self._package.xml(name), self._package.related(name), self._package.links(name)
        choose_alternatives(root)
        for gone in list(root.iter(f"{W}del", f"{W}moveFrom", f"{W}rt")):
            if len(gone):  # an empty one marks its paragraph or row, which mammoth heeds
                _replace(gone, [])
        for ruby in list(root.iter(f"{W}ruby")):
            _replace(ruby, [_text("".join(ruby.itertext(f"{W}t")))])
        etree.strip_tags(root, *_WRAPPERS)
        for drawing in reversed(list(root.iter(*_DRAWINGS))):
            self._replace_drawing(drawing, related)
        for chunk in list(root.iter(f"{W}altChunk")):  # a whole file, as Teams exports its transcripts
            part = related[chunk.get(f"{R}id")][1]
            _replace(
                chunk,
                _paragraphs(self._read(self._source.inner(part, self._package.parts[part])).split("\n")),
            )
        for equation in list(root.iter(f"{M}oMath")):
            _replace(equation, [_run(equation_text(equation))])
        etree.strip_elements(root, f"{M}oMathParaPr")
        etree.strip_tags(root, f"{M}oMathPara")
        for link in root.iter(f"{W}hyperlink"):
            address, text = links.get(link.get(f"{R}id"), ""), "".join(link.itertext(f"{W}t"))
            if markup.link(text, address) != text:
                link.insert(0, _run("["))
                link.append(_run(f"]({address})"))
        etree.strip_tags(root, f"{W}hyperlink")
        for reference in list(root.iter(*(f"{W}{kind}Reference" for kind in _REMARKS))):
            self._replace_reference(reference)
        for paragraph in root.iter(f"{W}p"):
            self._simplify_paragraph(paragraph)
        for gap in root.iter(f"{W}br", f"{W}cr", f"{W}ptab"):
            gap.tag = f"{W}tab" if gap.tag == f"{W}ptab" else f"{W}br"
            gap.attrib.clear()
        for skipped in root.findall(f".//{W}trPr/{W}gridBefore"):
            for _ in range(min(int(skipped.get(f"{W}val", 0)), 63)):
                skipped.getparent().addnext(etree.Element(f"{W}tc"))
        etree.strip_elements(root, f"{W}softHyphen", *(W + name for name in _LOOKS.split()))
        etree.strip_attributes(root, f"{W}rsidR", f"{W}rsidRPr", f"{W}rsidRDefault", f"{W}rsidP")
        return root

    def _replace_drawing(self, drawing: etree.Element, related: dict[str, tuple[str, str]]) -> None:
        """Its text follows the paragraph that it is anchored in."""
        blocks = [block for box in drawing.iter(f"{W}txbxContent") for block in box]
        blocks += _paragraphs(self._package.graphic_text(drawing, related))
        blocks += _paragraphs(art.get("string", "") for art in drawing.iter("{*}textpath"))
        anchor = next(drawing.iterancestors(f"{W}p"), drawing)
        for block in reversed(blocks):
            anchor.addnext(block)
        is_picture = next(drawing.iter("{*}blip", "{*}imagedata"), None) is not None
        description = next((about.get("descr", "") for about in drawing.iter("{*}docPr")), "")
        _replace(drawing, [_text(markup.image(description))] if is_picture else [])

    def _replace_reference(self, reference: etree.Element) -> None:
        kind = etree.QName(reference).localname.removesuffix("Reference")
        self._counts[kind] += 1
        mark = self._marks.setdefault(
            (kind, reference.get(f"{W}id")), f"{_REMARKS[kind]} {self._counts[kind]}"
        )
        _replace(reference, [_text(f"[{mark}]")])

    def _simplify_paragraph(self, paragraph: etree.Element) -> None:
        style = setting(paragraph, "pPr", "pStyle")
        for run in paragraph.findall(f".//{W}r"):
            looks = self._styles.looks(style)
            if (own := run.find(f"{W}rPr")) is not None:
                looks = looks | self._styles.looks(setting(own, "rStyle")) | meaningful_looks(own)
                run.remove(own)
            if looks.get("vanish") not in _OFF:
                run[:] = run.findall(f"{W}fldChar")
            elif looks:
                own = etree.Element(f"{W}rPr")
                if looks.get("strike") not in _OFF or looks.get("dstrike") not in _OFF:
                    etree.SubElement(own, f"{W}strike")
                etree.SubElement(own, f"{W}vertAlign", {f"{W}val": looks.get("vertAlign", "baseline")})
                run.insert(0, own)
        is_gone = setting(paragraph, "pPr", "rPr", "del") or setting(paragraph, "pPr", "rPr", "moveFrom")
        if not is_gone and (label := self._numbers.next_label(paragraph)):
            paragraph.insert(0, _run(f"{label} "))
        heading = re.fullmatch(r"(?i)heading (\d)", self._styles.setting(style, "name") or "")
        if heading and not is_gone and any(paragraph.itertext(f"{W}t")):
            paragraph.insert(0, _run("#" * int(heading[1]) + " "))


def _labelled(label: str, blocks: etree.Element) -> list[etree.Element]:
    if not len(blocks) or blocks[0].tag != f"{W}p":
        return [*_paragraphs([label]), *blocks]
    blocks[0].insert(0, _run(f"{label} "))
    return list(blocks)


def _replace(element: etree.Element, others: list[etree.Element]) -> None:
    for other in others:
        element.addprevious(other)
    element.getparent().remove(element)


def _text(text: str) -> etree.Element:
    element = etree.Element(f"{W}t")
    element.text = re.sub("[\0-\x08\x0b-\x1f]", " ", text)  # which XML cannot hold
    return element


def _run(text: str) -> etree.Element:
    run = etree.Element(f"{W}r")
    run.append(_text(text))
    return run


def _paragraphs(lines: Iterable[str]) -> list[etree.Element]:
    """One paragraph of these lines, or none."""
    paragraph = etree.Element(f"{W}p")
    for line in lines:
        paragraph.append(run := _run(line))
        etree.SubElement(run, f"{W}br")
    return [paragraph] if len(paragraph) else []
