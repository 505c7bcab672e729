"""!new: start the conversation afresh."""

from bot.commands.registry import command
from bot.domain.cards import Card
from bot.domain.conversation import BeforeNew
from bot.domain.errors import Refusal
from bot.domain.events import Person
from bot.domain.settings import Settings
from bot.domain.tasks import Lane
from bot.jobs.store import JobStore
from bot.wording import buttons
from bot.wording import compaction as words

_MOST_TAKEN_BACK = 100


@command("new", Lane.TURN, words.NEW_HELP, bound_to="revision")
async def new(text: str, settings: Settings, store: JobStore, asker: Person) -> None:
    if text:  # "!new idea: ..." must not cost anyone their context
        raise Refusal(words.NEW_TAKES_NOTHING())
    now = store.conversation
    model, before = settings.model_or_default(now.model), now.before_new
    if now.last_seq > now.floor:  # a !new that hides nothing leaves nothing to take back
        before = (*before, BeforeNew(now.floor, now.checkpoint_id, now.speaker_id, now.crowded))
    async with store.writing() as tx:
        await tx.revise(
            floor=now.last_seq,
            before_new=before[-_MOST_TAKEN_BACK:],
            checkpoint_id=None,
            reported_count=None,
            speaker_id=asker.id,
            crowded=False,
            warned_of_silence=False,
        )
        undo = (buttons.restore(),) if before else ()
        await tx.conclude(Card(text=words.STARTED_AFRESH(model=model.title), buttons=undo))
