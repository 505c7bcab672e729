"""Parser rules for what CommonMark gets wrong in a model's answer: formulas, names, and Chinese emphasis."""

import re
from unicodedata import category, east_asian_width

from markdown_it.common.utils import normalizeReference
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline, emphasis, strikethrough

from adapters.chat.outline import CITATION

_LONGEST_FORMULA_LINES = 60
_CITATION = re.compile(rf"{CITATION}(?={CITATION}|(?![(\[]))")
_BLOCK_START = re.compile(r"\$\$|\\\[|\\begin(\{[a-zA-Z]+\*?\})")
_FORMULA = re.compile(
    r"\$\$([^`$]{1,2000})\$\$"
    r"|\\\((.{1,2000}?)\\\)"
    r"|\\\[(?![\w-]+\\\])(.{1,2000}?)\\\]"  # but \[1\] is a pair of escaped brackets
    r"|\$ (?=[^$\n]{0,500}?(?:\\[a-z{]|[_^]\{))([^`$\n]{1,500}) \$(?!\w)"  # spaced, and plainly LaTeX
    # Between single dollars, which must not be those of two prices or shell variables:
    r"|(?<![0-9A-Za-z])\$(?![\s\d.,]++[^\x00-\x7f]|\s)([^`$\n]{1,500})(?<![\s*(])\$(?![0-9A-Za-z{(])",
    re.DOTALL,
)
_PATH_START = re.compile(r"(?:\b[A-Za-z]:|%\w+%|\\\\[\w.-]+|(?<!\S)\.\.?)(?:\\[^\s\\]*)*\Z")
_SHARE = re.compile(r"(?<!\S)\\\\[\w.-]+\\")
_DUNDER = re.compile(r"__[a-z]+(?:_[a-z]+)*__(?=(\(|\.[a-z])?)")
_PYTHON_NAMES = {
    *dir(type),
    *dir(int),
    *dir(list),
    *(
        f"__{name}__"
        for name in ("main", "file", "all", "future", "pycache", "enter", "exit", "slots", "next")
    ),
}


def formula_block(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """Its lines may look like a list or a heading."""

    def text(line: int) -> str:
        return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].rstrip()

    if state.is_code_block(first) or not (opening := _BLOCK_START.match(text(first))):
        return False
    closing = rf"\end{opening[1]}" if opening[1] else opening[0].replace("[", "]")
    for last in range(first, min(end, first + _LONGEST_FORMULA_LINES)):
        _, found, after = text(last)[opening.end() if last == first else 0 :].partition(closing)
        unpaired = closing == "$$" and state.isEmpty(last)  # what seemed to open one may have closed one
        if after or unpaired or (found and last == first and not opening[1]):
            return False
        if found:
            if not silent:
                token = state.push("formula", "div", 0)
                token.markup = "\n".join(map(text, range(first, last + 1)))
                token.content = token.markup if opening[1] else token.markup[2:-2]
                state.line = last + 1
            return True
    return False


def formula(state: StateInline, silent: bool) -> bool:
    if not (found := _FORMULA.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("formula", "span", 0)
        token.markup, token.content = found[0], found[found.lastindex or 0]
    state.pos = found.end()
    return True


def citation(state: StateInline, silent: bool) -> bool:
    """It keeps its brackets. CommonMark reads `[1][2]` as one link, and hides the 2."""
    if silent or state.linkLevel or not (found := _CITATION.match(state.src, state.pos, state.posMax)):
        return False
    if source := state.env["references"].get(normalizeReference(found[0][1:-1])):
        state.push("link_open", "a", 1).attrs = {"href": source["href"]}
    state.pending += found[0]
    if source:
        state.push("link_close", "a", -1)
    state.pos = found.end()
    return True


def literal(state: StateInline, silent: bool) -> bool:
    """The backslashes of a Windows path, and the underscores of a name such as `__init__`."""
    source, at = state.src, state.pos
    if share := _SHARE.match(source, at, state.posMax):
        text = share[0]
    elif source[at] == "\\" and _PATH_START.search(source, max(0, at - 200), at):
        text = "\\"
    elif (name := _DUNDER.match(source, at, state.posMax)) and (name[1] or name[0] in _PYTHON_NAMES):
        text = name[0]
    else:
        return False
    if not silent:
        state.pending += text
    state.pos += len(text)
    return True


def emphasis_marks(state: StateInline, silent: bool) -> bool:
    """CommonMark wants a space after `**注意：**`, where Chinese has none, and sees italics in `2*3*4`."""
    start, known = state.pos, len(state.delimiters)
    if state.src[start] == "_" or not (
        emphasis.tokenize(state, silent) or strikethrough.tokenize(state, silent)
    ):
        return False
    before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
    for mark in state.delimiters[known:]:
        if _needs_no_space(before) or _needs_no_space(after):
            mark.open |= not after.isspace() and (before.isalnum() or not mark.close)
            mark.close |= not before.isspace() and after.isalnum()
        elif re.fullmatch(r"[0-9A-Za-z)][0-9A-Za-z(]", before + after):
            mark.open = False
            mark.close &= not (before + after).isdigit()
    return True


def _needs_no_space(character: str) -> bool:
    return east_asian_width(character) in "WFH" or category(character) in ("Pi", "Pf")
