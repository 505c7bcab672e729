"""What must be shown and stored once a chaos run has settled."""

import re
from collections import Counter

from benchmarks.chaos_record import SECRET
from bot.wording import prompts
from storage.db.tables import metadata

# The first pattern that a card matches gives its kind. A group is the number of the question.
_KINDS = {
    "called-off": r"Stopped\.|was deleted meanwhile",
    # A deletion takes the provider's words, which name the question, out of an error.
    "failed ?": r"It no longer fits|(?:rejected the request|reported an error|of its answer)\.(?! \()",
    "checkpoint": r"^Conversation checkpoint",
    "no-checkpoint": r"^Compaction failed",
    "interrupted": r"^This step was interrupted",
    "whole": r"^Reply (\d+) is whole\.",
    "failed": r"Reply (\d+|\?) failed",
    "refused": r"refused this message",
    "omission": r"refused the conversation with",
    "tools": r"^. recall",
    "switch": r"^Switched|^The model here is already|^\w+ will overflow",
    "pressed": r"^Summary|out of date",
}
_BESIDE_REPLIES = {"checkpoint", "no-checkpoint", "interrupted", "omission", "switch", "pressed"}


def kind_of(card):
    for kind, pattern in _KINDS.items():
        if found := re.search(pattern, card.text):
            return " ".join((kind, *found.groups()))
    return f"unknown {card.text[:200]!r}"


async def check_thread(chat, bot, thread, outcome):
    kinds = [kind_of(card) for card in chat.shown(thread.id)]
    cards = Counter(kind.split()[0] for kind in kinds)
    found = await bot.sql("SELECT id, checkpoint_id FROM conversations WHERE thread = :t", t=thread.id)
    if len(found) != 1:
        outcome.fault(thread, f"has {len(found)} conversations")
        return
    ((number, live),) = found
    entries = await bot.sql(
        "SELECT kind, source, text FROM entries WHERE conversation_id = :c AND NOT withdrawn "
        "AND kind IN ('user', 'image', 'assistant') AND text != '' ORDER BY seq",
        c=number,
    )
    images = await bot.sql(
        "SELECT source FROM entries WHERE conversation_id = :c AND data IS NOT NULL ORDER BY seq", c=number
    )
    chain = await bot.sql(
        "SELECT id, parent_id FROM checkpoints WHERE conversation_id = :c AND NOT draft ORDER BY id", c=number
    )
    for fault in (
        *_reply_faults(thread, kinds),
        *_command_faults(thread, cards),
        *_history_faults(thread, kinds, entries),
        *_image_faults(thread, [source for (source,) in images]),
        *_checkpoint_faults(thread, cards, chain, live),
    ):
        outcome.fault(thread, fault)
    outcome.cards += cards
    outcome.checkpoints += len(chain)


async def check_erasure(bot, threads, outcome):
    for table in metadata.tables:
        stored = set(re.findall(SECRET, str(await bot.sql(f"SELECT * FROM {table}"))))
        for thread in threads:
            for secret in stored & thread.erased.keys():
                outcome.fault(thread, f"still has {secret} in {table}")


def _reply_faults(thread, kinds):
    """One reply to each question, and one more for its Retry, in order."""
    replies = "".join(f"{kind};" for kind in kinds if kind not in _BESIDE_REPLIES)
    patterns = [_replies_to(question) for question in thread.questions]
    if not re.fullmatch("".join(patterns), replies):
        good = next(n for n in range(len(patterns), -1, -1) if re.match("".join(patterns[:n]), replies))
        rest = replies[re.match("".join(patterns[:good]), replies).end() :]
        yield f"shows, from question {good} on, {rest[:300]} for {''.join(patterns[good : good + 2])}"


def _replies_to(question):
    failed = rf"failed (?:{question.number}|\?)"  # every try has failed
    reply = "refused" if question.kind == "bad word" else f"whole {question.number}"
    tools = "(?:tools;)?" if question.kind == "tool" else ""
    if question.is_retried:
        return f"{tools}{failed};{tools}(?:{reply}|{failed});"
    if question.is_deleted and not question.is_due:
        return f"{tools}(?:(?:{reply}|{failed}|called-off);)?"
    return f"{tools}(?:{reply}|{failed});"


def _command_faults(thread, cards):
    if cards["switch"] != thread.switches:
        yield f"shows {cards['switch']} cards for {thread.switches} switches"
    if not thread.presses <= cards["pressed"] <= thread.presses + thread.doubtful_presses:
        yield f"shows {cards['pressed']} cards for {thread.presses} presses"


def _history_faults(thread, kinds, entries):
    """Each question as it reads now, and after it the answer that is shown."""
    expected, unsure = [], set()
    for question in thread.questions:
        if question.is_deleted and not question.is_due:
            unsure.add(question.id)
            continue
        expected.append(("user", question.id, prompts.DELETED if question.is_deleted else question.text))
        if f"whole {question.number}" in kinds:
            expected.append(("assistant", question.id, f"Reply {question.number} is whole."))
    # An edit of a summarised message is stored a second time, as a note.
    edited = [question for question in thread.questions if question.is_edited]
    notes = {
        each.id: ("user", each.id, prompts.DELETED if each.is_deleted else prompts.edited(each.text))
        for each in edited
    }
    stored = []
    for entry in entries:
        kind, source, _ = entry
        if entry == notes.get(source) and any(source == earlier for _, earlier, _ in stored):
            del notes[source]
        elif kind != "image" and source not in unsure:
            stored.append(entry)
    if stored != expected:
        at = next(n for n in range(len(stored) + 1) if stored[n : n + 1] != expected[n : n + 1])
        yield f"has stored {str(stored[at : at + 1])[:90]} in place of {str(expected[at : at + 1])[:90]}"


def _image_faults(thread, stored):
    sent = [q.id for q in thread.questions if q.kind in ("screenshot", "bad image") and not q.is_deleted]
    if stored != sent:
        yield f"has the images of {stored}, not of {sent}"


def _checkpoint_faults(thread, cards, chain, live):
    """One chain, with a card for each link.

    A deletion erases checkpoints and leaves their cards. With a turn that it calls off, an unsent card goes.
    """
    is_chain = [parent for _, parent in chain] + [live] == [None] + [own for own, _ in chain]
    unshown = len(chain) - cards["checkpoint"]
    is_shown = unshown <= len(thread.erased) if thread.erased else unshown == 0
    if not (is_chain and is_shown):
        yield f"has the checkpoints {chain}, of which {live} is live, and {cards['checkpoint']} cards"
