"""Recording which chat messages show an answer, so that deleting one of them erases it."""

from bot.deletion.target import Target
from bot.domain.events import key_of
from bot.domain.tasks import MAIN, Progress
from bot.jobs.store import Transaction


async def trace_answer(tx: Transaction, progress: Progress) -> list[Target]:
    """Call this as the job ends: by then, the parts that the bot has removed itself are off the record.

    Returns the messages that someone has deleted already.
    """
    turn, place = progress.turn, tx.conversation.place
    # Once there are tool calls, the first message lists them, and the answer has a message of its own.
    shown = {MAIN: turn.calling, "answer": turn.answers} if turn.last_calls else {MAIN: turn.answers}
    ids = {
        key_of(place.platform, place.channel, message_id): (message_id, seqs)
        for slot, seqs in shown.items()
        for message_id in (*progress.posted.get(slot, ()), *progress.files_of(slot))
        if seqs
    }
    rows = [(key, seq) for key, (_, seqs) in ids.items() for seq in seqs]
    await tx.db.origins.add(tx.conversation.id, "answer", rows)
    deleted = (ids[key][0] for key in await tx.db.origins.deleted(ids))
    return [Target(place.platform, place.channel, message_id, message_id) for message_id in deleted]
