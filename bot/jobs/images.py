"""Loading images' bytes at the last moment, for a request that is about to be sent."""

from dataclasses import replace

from bot.domain.llm import ChatMessage, Request
from bot.jobs.store import JobStore


async def with_images(store: JobStore, request: Request) -> Request:
    """The request with the bytes of the images that it carries. One deleted meanwhile is left out."""
    wanted = [image.seq for message in request.messages for image in message.images if not image.data]
    if not wanted:
        return request
    async with store.reading() as db:
        stored = await db.entries.images(store.conversation.id, wanted)

    def loaded(message: ChatMessage) -> ChatMessage:
        images = (image if image.data else stored.get(image.seq) for image in message.images)
        return replace(message, images=tuple(filter(None, images)))

    return replace(request, messages=tuple(map(loaded, request.messages)))
