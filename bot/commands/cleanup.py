"""!cleanup: delete idle conversations, once an admin has confirmed it."""

import time
from dataclasses import replace

from bot.commands.registry import command
from bot.domain.cards import YES, Button, Card
from bot.domain.events import Person, Place
from bot.domain.settings import Settings
from bot.domain.tasks import Lane
from bot.jobs.store import JobStore
from bot.ports.store import Store
from bot.rules.retention import clean_up, cutoffs_at
from bot.rules.rulebook import Rulebook
from bot.wording import buttons
from bot.wording import commands as words


@command("cleanup", Lane.CHORE, words.CLEANUP_HELP, admin=True)
async def cleanup(
    settings: Settings, store: JobStore, database: Store, asker: Person, rulebook: Rulebook
) -> Card | None:
    now, days = time.time(), settings.cleanup.idle_days
    if (cutoffs := await cutoffs_at(now, days, rulebook)).keep_everything:
        return Card(text=words.KEEPS_EVERYTHING())
    if not (count := await database.count_idle(cutoffs.general, cutoffs.by_channel)):
        return Card(text=words.NONE_PAST_LIMIT() if cutoffs.by_channel else words.NONE_IDLE(days=days))
    confirm = Button(YES, words.DELETE(), f"clean {cutoffs.general} {now}", "danger")
    question = words.WOULD_DELETE_PAST_LIMIT if cutoffs.by_channel else words.WOULD_DELETE
    card = Card(
        title=words.CLEANUP(),
        text=question(count=count, days=days),
        buttons=(confirm, buttons.cancel()),
    )
    async with store.writing() as tx:
        await tx.stage("question", card, only_for=asker.id)
        await tx.conclude()
    return None


@command("clean", Lane.CHORE, admin=True)
async def clean(confirmed: str, database: Store, rulebook: Rulebook, asker: Person, place: Place) -> Card:
    """Delete idle conversations by the confirmed cutoff, so nothing goes that the admin was not shown."""
    general, _, shown_at = confirmed.partition(" ")
    cutoffs = await cutoffs_at(float(shown_at or general), 0, rulebook)  # an older button has no second part
    count = await clean_up(database, replace(cutoffs, general=float(general)), asker, place)
    return Card(text=words.DELETED(count=count))
