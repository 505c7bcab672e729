"""What Word and PowerPoint files share: their parts, and the charts, diagrams and equations in them."""

import posixpath
import re
from collections.abc import Iterator
from zipfile import ZipFile

from lxml import etree

from adapters.files import markup
from adapters.files.archives import unzipped
from adapters.files.source import Source

SCHEMAS = "http://schemas.openxmlformats.org"
A = f"{{{SCHEMAS}/drawingml/2006/main}}"
M = f"{{{SCHEMAS}/officeDocument/2006/math}}"
R = f"{{{SCHEMAS}/officeDocument/2006/relationships}}"
_STRICT = re.compile(rb'(?<=")http://purl\.oclc\.org/ooxml/(\w+)/')
_EQUATIONS = {"num": "({})/", "den": "({})", "sup": "^({})", "sub": "_({})", "deg": "[{}]", "rad": "√({})"}


class Package:
    """The parts of a file, in the usual dialect rather than the "strict" one, and without its media."""

    def __init__(self, source: Source, archive: ZipFile) -> None:
        self.parts = {
            member.filename: _STRICT.sub(rf"{SCHEMAS}/\1/2006/".encode(), unzipped(source, archive, member))
            if "/media/" not in member.filename
            else b""
            for member in archive.infolist()
        }

    def xml(self, name: str) -> etree.Element:
        return etree.fromstring(
            self.parts[name], etree.XMLParser(resolve_entities=False, remove_comments=True)
        )

    def related(self, name: str) -> dict[str, tuple[str, str]]:
        """For each id that a part uses, the kind and the name of the part that it means."""
        folder = posixpath.dirname(name)
        paths = ((one, posixpath.join("/", folder, one.get("Target", ""))) for one in self._relations(name))
        return {
            one.get("Id"): (posixpath.basename(one.get("Type", "")), target)
            for one, path in paths
            if (target := posixpath.normpath(path).lstrip("/")) in self.parts
        }

    def links(self, name: str) -> dict[str, str]:
        return {one.get("Id"): one.get("Target", "") for one in self._relations(name)}

    def _relations(self, name: str) -> list[etree.Element]:
        folder, file = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        return list(self.xml(listing)) if listing in self.parts else []

    def graphic_text(self, graphic: etree.Element, related: dict[str, tuple[str, str]]) -> Iterator[str]:
        """The lines of the charts and SmartArt diagrams in an element."""
        for element in graphic.iter("{*}chart", "{*}relIds"):
            if found := related.get(element.get(f"{R}id") or element.get(f"{R}dm")):
                kind, root = found[0], self.xml(found[1])
                yield "[Diagram]" if kind == "diagramData" else "[Chart]"
                yield from filter(None, ("".join(line.itertext(f"{A}t")) for line in root.iter(f"{A}p")))
                yield from _series(root)


def _series(chart: etree.Element) -> Iterator[str]:
    heading = None
    for series in chart.iter("{*}ser"):
        labels = _points(series, "cat") or _points(series, "xVal")
        values = _points(series, "val") or _points(series, "yVal")
        indexes = sorted({*labels, *values})
        if labels and labels != heading:
            heading = labels
            yield markup.row(["", *(labels.get(index, "") for index in indexes)])
        name = series.findtext("{*}tx//{*}v", "")
        yield markup.row([name, *(values.get(index, "") for index in indexes)])


def _points(series: etree.Element, name: str) -> dict[int, str]:
    points = reversed(series.findall(f"{{*}}{name}//{{*}}pt"))  # of several levels, the first is the finest
    return {int(point.get("idx")): point.findtext("{*}v", "") for point in points}


def choose_alternatives(root: etree.Element) -> None:
    """A new feature is stored twice: as it is, and for older programs. Keep the one that has the text."""
    for choices in list(root.iter("{*}AlternateContent")):
        kept = max(choices, key=lambda one: any(one.itertext("{*}t", with_tail=False)), default=())
        for child in list(kept):
            choices.addprevious(child)
        choices.getparent().remove(choices)


def equation_text(element: etree.Element) -> str:
    """An equation on one line, as in `(a+b)/(2)`."""
    name = etree.QName(element).localname
    if name == "t":
        return str(element.text or "")
    parts = [equation_text(child) for child in element if not child.tag.endswith("Pr")]

    def sign(which: str, default: str) -> str:
        found = element.find(f"{M}{name}Pr/{M}{which}")
        return default if found is None else str(found.get(f"{M}val", default))

    match name:
        case "d":
            return sign("begChr", "(") + sign("sepChr", "|").join(parts) + sign("endChr", ")")
        case "nary":
            return sign("chr", "∫") + "".join(parts)
        case "acc":
            return "".join(parts) + sign("chr", "\u0302")
        case "m" | "eqArr":
            return "; ".join(parts)
        case "mr" | "func" | "limLow":
            return " ".join(parts)
        case _:
            return _EQUATIONS.get(name, "{}").format("".join(parts)) if any(parts) else ""
