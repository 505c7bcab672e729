"""!cleanup: delete idle conversations, once an admin has confirmed it."""

import time

from bot.commands.registry import command
from bot.domain.cards import YES, Button, Card
from bot.domain.events import Person
from bot.domain.settings import Settings
from bot.domain.tasks import Lane
from bot.jobs.store import JobStore
from bot.ports.store import Store
from bot.wording import buttons
from bot.wording import commands as words


@command("cleanup", Lane.CHORE, words.CLEANUP_HELP, admin=True)
async def cleanup(settings: Settings, store: JobStore, database: Store, asker: Person) -> Card | None:
    if (cutoff := settings.cleanup.cutoff(time.time())) is None:
        return Card(text=words.KEEPS_EVERYTHING())
    days = settings.cleanup.idle_days
    if not (count := await database.count_idle(cutoff)):
        return Card(text=words.NONE_IDLE(days=days))
    confirm = Button(YES, words.DELETE(), f"clean {cutoff}", "danger")
    card = Card(
        title=words.CLEANUP(),
        text=words.WOULD_DELETE(count=count, days=days),
        buttons=(confirm, buttons.cancel()),
    )
    async with store.writing() as tx:
        await tx.stage("question", card, only_for=asker.id)
        await tx.conclude()
    return None


@command("clean", Lane.CHORE, admin=True)
async def clean(cutoff: str, database: Store) -> Card:
    """Delete idle conversations by the confirmed cutoff, so nothing goes that the admin was not shown."""
    return Card(text=words.DELETED(count=await database.clean_idle(float(cutoff))))
