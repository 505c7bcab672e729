"""Images, as PNG or JPEG of a modest size: the two formats that every model server accepts."""

from io import BytesIO

from PIL import Image, ImageOps, UnidentifiedImageError

from adapters.files.protocol import ReadRequest, ReadResult
from bot.wording import files as wording

FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")
MOST_PIXELS = 50_000_000
LONGEST_SIDE = 1_500  # providers scale larger ones down anyway
LOSSLESS_BYTES = 1_000_000


def picture(request: ReadRequest, data: bytes) -> tuple[ReadResult, bytes] | None:
    """Convert an image to a form that models accept. None if this is no image that we know."""
    Image.MAX_IMAGE_PIXELS = None  # we count them below, once a JPEG has shrunk
    try:
        image = Image.open(BytesIO(data), formats=FORMATS)
    except UnidentifiedImageError:
        return None
    as_it_is = max(image.size) <= LONGEST_SIDE and len(data) <= LOSSLESS_BYTES
    image.draft(None, (LONGEST_SIDE, LONGEST_SIDE))  # a JPEG can be decoded at a fraction of its size
    if image.width * image.height > MOST_PIXELS:
        raise request.refusal(wording.TOO_MANY_PIXELS, limit=MOST_PIXELS)
    image.load()
    # EXIF may turn the picture, which not every server heeds, and may tell where it was taken.
    plain = image.mode in ("RGB", "L", "P") and not image.has_transparency_data and not image.getexif()
    if as_it_is and plain and image.format in ("PNG", "JPEG"):
        return ReadResult("picture", f"image/{image.format.lower()}", *image.size), data

    small = _small_and_opaque(image)
    form = "jpeg" if image.format in ("JPEG", "MPO") else "png"
    encoded = _encoded(small, form)
    if form == "png" and len(encoded) > LOSSLESS_BYTES:
        form, encoded = "jpeg", _encoded(small, "jpeg")
    return ReadResult("picture", f"image/{form}", *small.size), encoded


def _small_and_opaque(image: Image.Image) -> Image.Image:
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I;16"):
        image = image.convert("I").point(lambda value: value / 256)  # a plain conversion would clip to white
    if image.mode not in ("RGB", "RGBA") or "transparency" in image.info:
        image = image.convert("RGBA")
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    # Servers drop transparency, which would leave black writing on black.
    page = Image.new("RGB", image.size, "white")
    page.paste(image, mask=image if image.mode == "RGBA" else None)
    return page


def _encoded(image: Image.Image, form: str) -> bytes:
    buffer = BytesIO()
    image.save(buffer, form, quality=85)
    return buffer.getvalue()
