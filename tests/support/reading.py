"""Reads a file as the reading process does, but in this one, which is much quicker."""

from adapters.files import worker
from adapters.files.protocol import ReadRequest, suffix_of


def result_of(name, data, media_type="", characters=100_000, seconds=600):
    return worker.read(ReadRequest(name, suffix_of(name), media_type, characters, seconds, "en"), data)


def text_of(name, data, **options):
    return result_of(name, data, **options)[1].decode()


def short(value):
    """A test's id."""
    return value[:30] if isinstance(value, str) else ""
