"""A model's Markdown, rewritten so that Slack fetches no image and hides no line."""

import re

from adapters.chat.outline import CITATION, CODE_SPAN, Fence, Line, without_code
from adapters.chat.repairs import repaired, rewritten
from adapters.slack.markup import ZERO_WIDTH_SPACE

_IMAGE_OR_CODE = re.compile(
    rf"{CODE_SPAN}|(?P<image>!\[(?P<no_label>\]\()?)|(?P<tag><)(?=im(?:g|age)\b)"
    r"|\[!(?P<badge>\[[^\[\]<`]++\])(?P<source>\([^\s()<\[]++\))\](?P<target>\([^\s()<\[]++\))",
    re.IGNORECASE,
)
_PART_OF_A_WORD = re.compile(r"[\w!#\\]", re.ASCII)  # as in vec![1]
_DEFINITION = re.compile(r"^\s*+\[?(?:[^\[\]\\]|\\.)*+\](?=:)")  # its "[" may be on an earlier line
_SHOWN_DEFINITION = re.compile(rf"^(\[[^\[\]\n]+\]){ZERO_WIDTH_SPACE}(: *https?://\S+ *)$", re.MULTILINE)
# A citation does not count as a use of a definition: as a link, "[1][2]" would lose its brackets and its 2.
_CITATIONS = re.compile(rf"(?<!\])(?:{CITATION})++(?!{ZERO_WIDTH_SPACE})")
_NEEDS_A_LOOK = re.compile(r"[\[<|]|(?:```|~~~)[^\n]")
_MOST_DEFINITIONS = 100
_UNFINISHED = re.compile(r"(?:!(?:\[\]?)?|<(?:i|im|ima|imag)?)\Z", re.IGNORECASE)


def prepared(markdown: str) -> str:
    """For a whole answer, before it is cut. Images become links, and code stays as it is."""
    return rewritten(markdown, _prepared) if _NEEDS_A_LOOK.search(markdown) else markdown


def checked(part: str) -> str:
    """For one message. A cut, or an odd construction, can turn what looked like code into an image."""
    part = _with_used_definitions(part)
    return re.sub(r"(?<!!)!++\[", "[", part) if "![" in part and _may_have_image(part) else part


def without_unfinished_image(markdown: str) -> str:
    """Hold back an ending that the next chunk may turn into an image: a stream cannot take it back."""
    found = _UNFINISHED.search(markdown, max(0, len(markdown) - 5))
    return markdown[: found.start()] if found else markdown


def _prepared(line: Line) -> str:
    text = repaired(line)
    if not isinstance(fence := line.block, Fence):
        return _prose(text)
    if line.start != fence.start or fence.info == fence.language:
        return text
    # More than a language after a fence would be hidden, so it goes above.
    prefix = "".join(each.prefix for each in line.containers)
    opening = text.rstrip().removesuffix(fence.info).rstrip() + fence.language
    return f"{ZERO_WIDTH_SPACE}{_prose(fence.info)}\n{prefix}{opening}"


def _prose(text: str) -> str:
    # Markdown hides a line such as "[ERROR]: timeout", as the definition of a link.
    return _DEFINITION.sub(rf"\g<0>{ZERO_WIDTH_SPACE}", _IMAGE_OR_CODE.sub(_without_image, text))


def _without_image(found: re.Match[str]) -> str:
    if found["tag"]:
        return f"<{ZERO_WIDTH_SPACE}"
    if found["badge"]:  # links do not nest
        return f"{found['badge']}{found['target']} [🖼]{found['source']}"
    if not found["image"]:
        return found[0]
    link = "[🖼](" if found["no_label"] else "["
    in_word = found.start() and _PART_OF_A_WORD.match(found.string, found.start() - 1)
    return f"!{ZERO_WIDTH_SPACE}{link}" if in_word else link


def _with_used_definitions(part: str) -> str:
    """A web address that a link in the same message refers to is a definition after all."""
    if not _SHOWN_DEFINITION.search(part):
        return part
    prose = _CITATIONS.sub("", re.sub(CODE_SPAN, "", without_code(part))).lower()

    def restored(found: re.Match[str]) -> str:
        label = found[1].lower()
        used = re.search(rf"(?<!\\){re.escape(label)}(?![({ZERO_WIDTH_SPACE}]|\[[^\]])", prose)
        return found[1] + found[2] if used and prose.count(label + ZERO_WIDTH_SPACE) == 1 else found[0]

    return _SHOWN_DEFINITION.sub(restored, part, _MOST_DEFINITIONS)


def _may_have_image(part: str) -> bool:
    """Slack does not say which dialect it reads, so several are tried."""
    from adapters.chat.bounded_parser import BoundedParser, TooComplex  # most bots never need it

    if "](" not in part and "]:" not in part:
        return False
    for preset, html in (("js-default", False), ("js-default", True), ("commonmark", False)):
        try:
            tokens = BoundedParser(preset, {"html": html}).parse_bounded(part, deepest=16)
        except TooComplex:
            return True
        if any(child.type == "image" for token in tokens for child in token.children or ()):
            return True
    return False
