"""Reading a download up to a size limit, since the size that its sender states may be false."""

from io import BytesIO

from aiohttp import ClientResponse


async def read_until_past(response: ClientResponse, limit: int) -> bytes:
    """The whole body, or else a start of it that is longer than `limit`."""
    data = BytesIO()  # gives its bytes away without a copy, which would hold up other threads
    while data.tell() <= limit and (chunk := await response.content.readany()):
        data.write(chunk)
    return data.getvalue()
