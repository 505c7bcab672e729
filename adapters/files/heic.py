"""The photos of iPhones, whose decoder is large and so comes with the `heic` extra."""

from adapters.files.source import Source
from bot.wording import files as wording


def is_heic(data: bytes) -> bool:
    brands = data[8 : int.from_bytes(data[:4])][:64]
    return data[4:8] == b"ftyp" and (b"heic" in brands or b"heix" in brands)


def load(source: Source) -> str:
    """Teach Pillow the format, and return its name there."""
    try:
        from pi_heif import register_heif_opener
    except ModuleNotFoundError:
        raise source.refusal(wording.NO_HEIC) from None
    register_heif_opener(decode_threads=1)  # each thread would reserve a share of the memory limit
    return "HEIF"
