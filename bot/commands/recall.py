"""!recall: search the conversation's original messages."""

from bot.commands.registry import command
from bot.domain.cards import Card, Row
from bot.domain.conversation import Kind
from bot.domain.errors import Refusal
from bot.domain.excerpts import Excerpt
from bot.domain.settings import Settings
from bot.domain.tasks import Lane
from bot.domain.text import around, one_line
from bot.elsewhere.memory import ChannelMemory
from bot.jobs.links import link_to
from bot.jobs.store import JobStore
from bot.ports.platform import Platform
from bot.ports.search import Recaller
from bot.wording import recall as words

_HITS = 8
_HIT_CHARACTERS = 300


# A chore, since it may have to index first.
@command("recall", Lane.CHORE, words.RECALL_HELP, takes="WORDS", shows_history=True)
async def recall(
    query: str,
    store: JobStore,
    recaller: Recaller,
    platform: Platform,
    settings: Settings,
    memory: ChannelMemory,
) -> Card:
    if not query:
        raise Refusal(words.RECALL_WHAT())
    hits = await recaller.search(store.conversation, query, _HITS)
    stretches = await memory.search(query)
    if not (hits or stretches):
        nothing = words.NO_HITS_IN_CHANNEL if memory.is_on else words.NO_HITS
        return Card(text=nothing(query=one_line(query, 80)), note=memory.gap)

    def label(hit: Excerpt) -> str:
        day = "" if hit.kind is Kind.COPY else str(hit.day(settings.zone))  # a copy's name has its time
        return " · ".join(filter(None, (hit.speaker, hit.name, day)))

    rows = tuple(
        Row(label(hit), around(hit.text, query, _HIT_CHARACTERS), link_to(hit, platform, store.conversation))
        for hit in hits
    )
    rows += tuple(
        Row(
            f"{label(each.hit)} · {words.OTHER_THREAD()}",
            around(each.hit.text, query, _HIT_CHARACTERS),
            memory.link(each),
        )
        for each in stretches
    )
    return Card(title=words.HITS(query=one_line(query, 80)), rows=rows, note=memory.gap, quotes=True)
