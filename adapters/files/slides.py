"""PowerPoint files: the slides in order, each with its tables, charts, notes and comments."""

from collections.abc import Iterator
from io import BytesIO
from zipfile import ZipFile

from lxml import etree
from pptx.package import Package as Deck
from pptx.slide import Slide

from adapters.files import markup
from adapters.files.archives import zipped
from adapters.files.office import A, M, Package, R, choose_alternatives, equation_text
from adapters.files.source import Source
from bot.wording import files as wording


def slides_text(source: Source, archive: ZipFile) -> str:
    package = Package(source, archive)
    # `pptx.Presentation` would refuse a slide show and a template.
    deck = Deck.open(BytesIO(zipped(package.parts))).presentation_part
    names = {
        relation.target_part: relation.target_part.partname
        for relation in deck.rels.values()
        if not relation.is_external
    }
    slides = [
        (slide, list(filter(str.strip, _lines(package, slide, names[slide.part].lstrip("/")))))
        for slide in deck.presentation.slides  # which renames their parts
    ]
    if {line for _, lines in slides for line in lines} <= {markup.image()}:
        raise source.refusal(wording.ONLY_PICTURES if any(lines for _, lines in slides) else wording.EMPTY)
    return source.joined(
        "\n".join([f"[Slide {number}{', hidden' * (slide.element.get('show') in ('0', 'false'))}]", *lines])
        for number, (slide, lines) in enumerate(slides, 1)
    )


def _lines(package: Package, slide: Slide, name: str) -> Iterator[str]:
    choose_alternatives(slide.element)
    related, links = package.related(name), package.links(name)
    title = slide.shapes.title
    shapes = slide.element.iter("{*}sp", "{*}graphicFrame", "{*}pic")  # also those in groups
    for shape in sorted(shapes, key=lambda shape: title is None or shape is not title.element):
        if shape.tag.endswith("}pic"):
            yield markup.image(shape.xpath("string(.//p:cNvPr/@descr)"))
        elif rows := shape.findall(f".//{A}tr"):
            for row in rows:
                yield markup.row(" ".join(_paragraphs(cell, links)) for cell in row.iter(f"{A}tc"))
        else:
            yield from _paragraphs(shape, links)
            yield from package.graphic_text(shape, related)
    if slide.has_notes_slide:
        shapes = slide.notes_slide.element.xpath(".//p:sp[not(.//p:ph) or .//p:ph[@type='body']]")
        if notes := "\n".join(line for shape in shapes for line in _paragraphs(shape, {})).strip():
            yield f"[Notes] {notes}"
    for kind, part in related.values():
        if kind == "comments":
            for comment in package.xml(part).iter("{*}text", "{*}txBody"):
                yield f"[Comment] {' '.join(comment.itertext())}"


def _paragraphs(shape: etree.Element, links: dict[str, str]) -> Iterator[str]:
    counts: dict[int, int] = {}  # for each level of a numbered list
    for paragraph in shape.iter(f"{A}p"):
        if not (text := "".join(_run(run, links) for run in paragraph)).strip():
            continue
        level = int(next((one.get("lvl", 0) for one in paragraph.iterfind(f"{A}pPr")), 0))
        numbering = paragraph.find(f"{A}pPr/{A}buAutoNum")
        counts = {above: count for above, count in counts.items() if above < level + (numbering is not None)}
        if numbering is not None:
            counts[level] = counts.get(level, int(numbering.get("startAt", 1)) - 1) + 1
            text = f"{counts[level]}. {text}"
        yield "  " * level + text


def _run(run: etree.Element, links: dict[str, str]) -> str:
    if run.tag == f"{A}br":
        return "\n"
    if (equation := run.find(f".//{M}oMath")) is not None:
        return equation_text(equation)
    text: str = run.findtext(f"{A}t", "")
    if (style := run.find(f"{A}rPr")) is None:
        return text
    if height := float(style.get("baseline", "0").rstrip("%")):
        text = markup.raised(text) if height > 0 else markup.lowered(text)
    if style.get("strike", "noStrike") != "noStrike":
        text = markup.struck(text)
    link = style.find(f"{A}hlinkClick")
    return text if link is None else markup.link(text, links.get(link.get(f"{R}id"), ""))
