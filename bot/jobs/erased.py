"""What is left of an entry whose message was deleted."""

from dataclasses import replace

from bot.context.counting import PER_CALL, PER_MESSAGE
from bot.domain.conversation import Entry
from bot.wording import prompts

_TOKENS = PER_MESSAGE + 8  # with the speaker's name


def erased(entry: Entry) -> Entry:
    """The entry without its content. Tool calls keep their ids, which their results need."""
    calls = tuple(replace(call, arguments="{}") for call in entry.calls)
    return replace(
        entry,
        text=prompts.DELETED,
        tokens=_TOKENS + PER_CALL * (len(calls) + bool(entry.call_id)),
        name="",
        excerpt=None,
        image=None,
        calls=calls,
        provider_state=None,
    )
