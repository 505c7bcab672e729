"""Images, as PNG or JPEG of a modest size: the two formats that every model server accepts."""

import math
from io import BytesIO
from itertools import pairwise

from PIL import Image, ImageOps, UnidentifiedImageError

from adapters.files import heic
from adapters.files.protocol import PictureHeader
from adapters.files.source import Source
from bot.wording import files as wording

FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")
MOST_PIXELS = 50_000_000
LONGEST_SIDE = 1_500  # providers scale larger ones down anyway
LOSSLESS_BYTES = 1_000_000
MOST_SLICES = 12
OVERLAP = 60  # pixels, so that a line of text on a cut is whole in one slice
NARROWEST = 600  # pixels of width, below which a screenshot's text cannot be read

Encoded = tuple[PictureHeader, bytes]


def pictures(source: Source) -> list[Encoded]:
    """An image in a form that models accept: one picture, or the slices of a tall one. Empty for no image."""
    Image.MAX_IMAGE_PIXELS = None  # we count them below, once a JPEG has shrunk
    data = source.data
    try:
        image = Image.open(BytesIO(data), formats=[heic.load(source)] if heic.is_heic(data) else FORMATS)
    except UnidentifiedImageError:
        return []
    as_it_is = max(image.size) <= LONGEST_SIDE and len(data) <= LOSSLESS_BYTES
    image.draft(None, (LONGEST_SIDE, LONGEST_SIDE))  # a JPEG can be decoded at a fraction of its size
    if image.width * image.height > MOST_PIXELS:
        raise source.refusal(wording.TOO_MANY_PIXELS, limit=MOST_PIXELS)
    image.load()
    # EXIF may turn the picture, which not every server heeds, and may tell where it was taken.
    plain = image.mode in ("RGB", "L", "P") and not image.has_transparency_data and not image.getexif()
    if as_it_is and plain and image.format in ("PNG", "JPEG"):
        return [(PictureHeader(f"image/{image.format.lower()}", *image.size, len(data)), data)]

    form = "jpeg" if image.format in ("JPEG", "MPO", "HEIF") else "png"
    return [_encoded(piece, form) for piece in _slices(_opaque(_scaled(source, _upright_in_colour(image))))]


def _scaled(source: Source, image: Image.Image) -> Image.Image:
    width = image.width
    height = LONGEST_SIDE + (MOST_SLICES - 1) * (LONGEST_SIDE - OVERLAP) if _is_tall(image) else LONGEST_SIDE
    image.thumbnail((LONGEST_SIDE, height))
    if height > LONGEST_SIDE and image.width < min(width * 0.7, NARROWEST):
        raise source.refusal(wording.TOO_TALL)
    return image


def _is_tall(image: Image.Image) -> bool:
    """A scrolling screenshot. A phone's one screen, or a photo, stays legible when it is scaled down."""
    ratio, shrinking = image.height / image.width, image.height / LONGEST_SIDE
    return (ratio > 2.4 and shrinking > 1.2) or (ratio > 1.8 and shrinking > 2.2)


def _upright_in_colour(image: Image.Image) -> Image.Image:
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I;16"):
        image = image.convert("I").point(lambda value: value / 256)  # a plain conversion would clip to white
    if image.mode not in ("RGB", "RGBA") or "transparency" in image.info:
        image = image.convert("RGBA")
    return image


def _opaque(image: Image.Image) -> Image.Image:
    """Servers drop transparency, which would leave black writing on black."""
    mask = image.getchannel("A") if image.mode == "RGBA" else None
    page = Image.new("RGB", image.size, _background(image, mask) if mask else "white")
    page.paste(image, mask=mask)
    return page


def _background(image: Image.Image, alpha: Image.Image) -> str:
    """A colour that hides neither light nor dark writing."""
    shades = image.convert("L").histogram(alpha.point(lambda value: 255 * (value >= 64)))
    stray = sum(shades) / 1_000
    if sum(shades[192:]) <= stray:
        return "white"
    return "black" if sum(shades[:64]) <= stray else "grey"


def _slices(image: Image.Image) -> list[Image.Image]:
    count = max(1, math.ceil((image.height - OVERLAP) / (LONGEST_SIDE - OVERLAP)))
    tops = [(image.height - OVERLAP) * number // count for number in range(count + 1)]
    return [image.crop((0, top, image.width, end + OVERLAP)) for top, end in pairwise(tops)]


def _encoded(image: Image.Image, form: str) -> Encoded:
    buffer = BytesIO()
    image.save(buffer, form, quality=85)
    if form == "png" and buffer.tell() > LOSSLESS_BYTES:
        return _encoded(image, "jpeg")
    return PictureHeader(f"image/{form}", *image.size, buffer.tell()), buffer.getvalue()
