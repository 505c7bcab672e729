"""Keeping a conversation's record of its channel's name and topic up to date."""

from bot.context.context import Context
from bot.context.counting import start_of
from bot.domain.conversation import ChannelNote
from bot.domain.events import Channel
from bot.domain.text import one_line, storable
from bot.ports.llm import Counter
from bot.wording import prompts

# In English, what Slack allows fits. Matrix sets no limit.
_NAME_TOKENS, _TOPIC_TOKENS = 20, 70
_MOST_CHARACTERS = 1_000


def with_channel(context: Context, channel: Channel | None, counter: Counter) -> tuple[ChannelNote, ...]:
    """The conversation's notes and, if the channel has changed, a new one for the next entry."""
    notes = context.conversation.channel_notes
    if channel is None or not (notes or channel.name or channel.topic):
        return notes

    def short(text: str, tokens: int) -> str:
        line = one_line(storable(text), _MOST_CHARACTERS)
        return line if (start := start_of(counter, line, tokens)) == line else f"{start}…"

    text = prompts.channel(short(channel.name, _NAME_TOKENS), short(channel.topic, _TOPIC_TOKENS))
    if notes and notes[-1].text == text:
        return notes
    folded = sum(note.seq <= context.upto for note in notes)  # of these, requests carry only the last
    new = ChannelNote(context.conversation.last_seq + 1, text, counter.count(text) + 1)
    return (*notes[max(0, folded - 1) :], new)
