"""When a file and a message that were sent apart count as one: the file and its caption.

Some apps cannot send both together. Such a pair gets one answer, and no compaction parts it.
"""

from collections.abc import Container
from dataclasses import replace

from bot.domain.conversation import Entry, Kind
from bot.domain.events import Message

SECONDS_APART = 3.0  # within a thread; a file also waits this long for its caption
_STORED_SECONDS_APART = 10  # more generous, since keeping two entries together costs little
_MENTION_SECONDS = 300  # at the top of a channel: how soon a mention must follow a file to be about it
_FILE_SECONDS = 15  # and how soon a file must follow a mention; uploading it takes a while


def is_bare_file(message: Message) -> bool:
    return bool(message.files) and not message.text


def pair_in_thread(first: Message, second: Message) -> bool:
    """Whether two neighbours in a thread's queue get one answer."""
    return (
        first.sender.id == second.sender.id
        and (is_bare_file(first) or is_bare_file(second))
        and abs(second.sent_at - first.sent_at) <= SECONDS_APART
    )


def pair_at_top(first: Message, second: Message) -> bool:
    """Whether a file and a mention, in either order, belong in one thread instead of starting two."""
    seconds = _FILE_SECONDS if first.mentioned else _MENTION_SECONDS
    return first.sender.id == second.sender.id and 0 <= second.sent_at - first.sent_at < seconds


def moved_under(mention: Message, file: Message) -> Message:
    """The file as a part of the mention's thread, where `pair_in_thread` will find it."""
    return replace(file, place=mention.place, mentioned=True, sent_at=mention.sent_at)


def pair_in_history(first: Entry, second: Entry, with_text: Container[str]) -> bool:
    """Whether two neighbouring entries, neither of them the model's, must stay on one side of a cut.

    `with_text` has the ids of the messages in which someone wrote something. Their files have a caption.
    """
    if Kind.COPY in (first.kind, second.kind):
        return False
    if first.source != second.source and first.source in with_text and second.source in with_text:
        return False
    has_file = first.kind is not Kind.USER or second.kind is not Kind.USER
    is_close = abs(second.at - first.at) < _STORED_SECONDS_APART
    return has_file and first.speaker_id == second.speaker_id and is_close
