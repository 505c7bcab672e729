"""What people add to a PDF: answers in its form, and comments. Neither is part of a page's text."""

from collections.abc import Iterator

from pypdf import PageObject, PdfReader
from pypdf.generic import (
    ArrayObject,
    ByteStringObject,
    DictionaryObject,
    NameObject,
    PdfObject,
    StreamObject,
    TextStringObject,
    create_string_object,
)


def annotations(page: PageObject) -> Iterator[str]:
    listed = page.annotations
    for reference in listed if isinstance(listed, ArrayObject) else ():
        annotation = reference.get_object()
        if not isinstance(annotation, DictionaryObject):
            continue
        kind = annotation.get("/Subtype")
        if kind == "/Widget":
            if answer := _answer(annotation):
                label = _value(annotation, "/TU") or _value(annotation, "/T")
                yield f"[Form field] {label}: {answer}"
        elif kind not in ("/Link", "/Popup") and (comment := _value(annotation, "/Contents")):
            author = _shown(annotation.get("/T"))
            yield f"[Comment by {author}] {comment}" if author else f"[Comment] {comment}"


def xfa_answers(reader: PdfReader) -> list[str]:
    """The answers in a form that Acrobat draws when it opens it. Its one page only says "Please wait"."""
    if "/NeedsRendering" not in reader.root_object or not (data := (reader.xfa or {}).get("datasets")):
        return []
    from lxml import etree

    fields = etree.fromstring(data.strip(), etree.XMLParser(resolve_entities=False)).iterfind("{*}data//*")
    filled = (field for field in fields if (field.text or "").strip())
    return [f"[Form field] {etree.QName(field).localname}: {field.text.strip()}" for field in filled]


def _answer(field: DictionaryObject) -> str:
    answer = _value(field, "/V")
    listed = field.get_inherited("/Opt", ArrayObject()).get_object()
    options = [option.get_object() for option in listed] if isinstance(listed, ArrayObject) else []
    # A choice may be stored as a code: a button's place among the options, or the first of a pair.
    if _value(field, "/FT") == "Btn":
        names = {"Off": "not ticked"} | {str(place): _shown(one) for place, one in enumerate(options)}
    else:
        names = {
            _shown(pair[0]): _shown(pair[-1]) for pair in options if isinstance(pair, ArrayObject) and pair
        }
    return names.get(answer, answer)


def _value(annotation: DictionaryObject, key: str) -> str:
    return _shown(annotation.get_inherited(key))


def _shown(value: PdfObject | None) -> str:
    match value.get_object() if value is not None else None:
        case NameObject() as name:
            return name[1:]
        case TextStringObject() as text:
            return text.strip()
        case ArrayObject() as several:
            return ", ".join(map(_shown, several))
        case StreamObject() as stream:
            return _shown(create_string_object(stream.get_data()))
        case ByteStringObject() as raw:
            return raw.decode(errors="replace")
        case _:
            return ""
