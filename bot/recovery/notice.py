"""The card that tells people what a model no longer gets. Only the provider's error may quote a message."""

from collections.abc import Callable, Set

from bot.context.context import Context
from bot.domain.cards import Card, Row
from bot.domain.conversation import Entry
from bot.domain.errors import Rejected
from bot.domain.excerpts import Excerpt
from bot.domain.text import storable
from bot.recovery.plan import Item
from bot.wording import failures as words

_MOST_ROWS = 5


def omission_card(
    context: Context, items: Set[Item], error: Rejected, link: Callable[[Entry | Excerpt], str]
) -> Card:
    found: list[Entry | Excerpt] = [*context.recalled.excerpts, *context.standing, *context.entries]
    omitted = sorted({each.seq: each for each in found if each.seq in items}.items())
    rows = [Row(words.THE_SUMMARY())] if "summary" in items else []
    for _, each in omitted[:_MOST_ROWS]:
        kind = words.OMITTED_KINDS.get(each.kind, words.A_MESSAGE) if each.seq else words.A_SLICE
        label = kind(speaker=each.speaker, name=each.name)
        rows.append(Row(label, link=link(each)))
    if len(omitted) > _MOST_ROWS:
        rows.append(Row(words.AND_MORE(count=len(omitted) - _MOST_ROWS)))
    sentence = words.OMITTED_ONE if len(items) == 1 else words.OMITTED_SEVERAL
    text = sentence(model=context.model.title)
    return Card(text=text, rows=tuple(rows), footer=storable(error.detail), quotes=True, unquoted=text)
