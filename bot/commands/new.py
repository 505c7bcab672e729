"""!new: start the conversation afresh."""

from bot.commands.registry import command
from bot.domain.cards import Card
from bot.domain.errors import Refusal
from bot.domain.events import Person
from bot.domain.settings import Settings
from bot.domain.tasks import Lane
from bot.jobs.store import JobStore
from bot.wording import compaction as words


@command("new", Lane.TURN, words.NEW_HELP, bound_to="revision")
async def new(text: str, settings: Settings, store: JobStore, asker: Person) -> None:
    if text:  # "!new idea: ..." must not cost anyone their context
        raise Refusal(words.NEW_TAKES_NOTHING())
    model = settings.model_or_default(store.conversation.model)
    async with store.writing() as tx:
        await tx.revise(
            floor=store.conversation.last_seq,
            checkpoint_id=None,
            reported_count=None,
            speaker_id=asker.id,
            crowded=False,
            warned_of_silence=False,
        )
        await tx.conclude(Card(text=words.STARTED_AFRESH(model=model.title)))
