"""A Word file's styles, and the numbers of its lists and headings, which it does not store but refers to."""

import re
from functools import cache

from lxml import etree

from adapters.files.office import SCHEMAS

W = f"{{{SCHEMAS}/wordprocessingml/2006/main}}"
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10}
_ROMAN |= {"ix": 9, "v": 5, "iv": 4, "i": 1}
_CHINESE = ["", *"一二三四五六七八九"]


def setting(element: etree.Element, *path: str) -> str | None:
    """The value of a property. One that is there without a value is "on"."""
    found = None if element is None else element.find("/".join(W + step for step in path))
    return None if found is None else str(found.get(f"{W}val", "on"))


def meaningful_looks(properties: etree.Element) -> dict[str, str]:
    """Those of a run's properties that change what it says."""
    found = properties.iterchildren(f"{W}strike", f"{W}dstrike", f"{W}vanish", f"{W}vertAlign")
    return {one.tag.removeprefix(W): one.get(f"{W}val", "on") for one in found}


class Styles:
    def __init__(self, root: etree.Element) -> None:
        self._styles = {style.get(f"{W}styleId"): style for style in root.iter(f"{W}style")}
        self.looks = cache(self._looks)

    def setting(self, style_id: str | None, *path: str) -> str | None:
        return next(filter(None, (setting(style, *path) for style in self._lineage(style_id))), None)

    def _looks(self, style_id: str | None) -> dict[str, str]:
        listed = (own for style in reversed(self._lineage(style_id)) for own in style.iterfind(f"{W}rPr"))
        return {name: value for own in listed for name, value in meaningful_looks(own).items()}

    def _lineage(self, style_id: str | None) -> list[etree.Element]:
        """A style, and those that it is based on."""
        styles: list[etree.Element] = []
        while style_id and (style := self._styles.get(style_id)) is not None and style not in styles:
            styles.append(style)
            style_id = setting(style, "basedOn")
        return styles


class Numbers:
    def __init__(self, root: etree.Element, styles: Styles) -> None:
        self._styles = styles
        self._lists = {one.get(f"{W}numId"): one for one in root.iter(f"{W}num")}
        self._kinds = {one.get(f"{W}abstractNumId"): one for one in root.iter(f"{W}abstractNum")}
        self._counts: dict[str | None, dict[int, int]] = {}  # lists of one kind count on from each other
        self._begun: set[tuple[str | None, int]] = set()

    def next_label(self, paragraph: etree.Element) -> str:
        list_id, depth = self._own(paragraph, "numId"), int(self._own(paragraph, "ilvl") or 0)
        if (level := self._level(list_id, depth)) is None:
            return ""
        counts = self._counts.setdefault(setting(self._lists[list_id], "abstractNumId"), {})
        for deeper in [one for one in counts if one > depth]:
            del counts[deeper]
        counts[depth] = counts.get(depth, int(setting(level, "start") or 1) - 1) + 1
        if (list_id, depth) not in self._begun:
            self._begun.add((list_id, depth))
            restart = setting(self._lists[list_id], f"lvlOverride[@{W}ilvl='{depth}']", "startOverride")
            counts[depth] = int(restart or counts[depth])
        if setting(level, "numFmt") == "bullet":
            return "-" * (depth + 1)

        def number(match: re.Match[str]) -> str:
            above = self._level(list_id, int(match[1]) - 1)
            count = counts.get(int(match[1]) - 1, int(setting(above, "start") or 1))
            return _numeral(count, "" if setting(level, "isLgl") else setting(above, "numFmt") or "")

        return re.sub(r"%(\d)", number, setting(level, "lvlText") or "")

    def _own(self, paragraph: etree.Element, name: str) -> str | None:
        path = ("pPr", "numPr", name)
        return setting(paragraph, *path) or self._styles.setting(setting(paragraph, "pPr", "pStyle"), *path)

    def _level(self, list_id: str | None, depth: int) -> etree.Element:
        if (own := self._lists.get(list_id)) is None:
            return None
        kind = self._kinds.get(setting(own, "abstractNumId"))
        if style := setting(kind, "numStyleLink"):
            linked = self._lists.get(self._styles.setting(style, "pPr", "numPr", "numId"))
            kind = self._kinds.get(setting(linked, "abstractNumId"))
        path = f".//{W}lvl[@{W}ilvl='{depth}']"
        return next((level for one in (own, kind) if one is not None for level in one.iterfind(path)), None)


def _numeral(count: int, form: str) -> str:
    text = str(count)
    if form.endswith("Letter") and 0 < count < 1_000:
        text = chr(ord("a") + (count - 1) % 26) * ((count - 1) // 26 + 1)
    elif form.endswith("Roman") and 0 < count < 4_000:
        text = ""
        for letters, value in _ROMAN.items():
            text, count = text + letters * (count // value), count % value
    elif "Counting" in form and 0 < count < 100:
        tens, ones = divmod(count, 10)
        text = _CHINESE[tens] * (tens > 1) + "十" * (tens > 0) + _CHINESE[ones]
    elif form == "decimalZero":
        text = text.zfill(2)
    return text.upper() if form.startswith("upper") else text
