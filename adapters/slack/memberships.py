"""Listing the channels that the bot is in."""

import logging

from adapters.slack.api import SlackApi, SlackError
from adapters.slack.paging import PAGE_SIZE

logger = logging.getLogger(__name__)

# Each takes a scope of its own, and Slack refuses a call for several if one is missing.
_KINDS = ("public_channel", "private_channel", "mpim", "im")


async def joined_channels(api: SlackApi) -> list[str]:
    """The first page of each kind that the app may list. Raises RetryLater."""
    found: list[str] = []
    for kind in _KINDS:
        try:
            page = await api.call(
                "users.conversations", {"types": kind, "exclude_archived": True, "limit": PAGE_SIZE}
            )
            found += (channel["id"] for channel in page["channels"])
        except SlackError as error:
            logger.info("could not list the bot's channels of the kind %s: %s", kind, error)
    return found
