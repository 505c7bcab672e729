"""The last resort when no summary can be had: a checkpoint that only says that a part is missing."""

import time
from dataclasses import replace

from bot.context.context import Context
from bot.context.counting import start_of, suffix
from bot.context.limits import SUMMARY
from bot.domain.conversation import Checkpoint, Kind
from bot.ports.llm import Counter
from bot.wording import prompts


def may_leave_gap(context: Context) -> bool:
    """Whether people have had their chance to retry: a message went unanswered, or there is a gap already."""
    if context.checkpoint and context.checkpoint.summary.endswith(prompts.NOT_SUMMARISED):
        return True
    follows_answer = any(entry.kind is Kind.ASSISTANT for entry in context.entries[-2:-1])
    return context.conversation.compaction_held and not follows_answer


def gap_checkpoint(context: Context, upto: int, counter: Counter) -> Checkpoint:
    """It keeps the last good summary, as far as that fits."""
    checkpoint = Checkpoint(upto, prompts.NOT_SUMMARISED, 0, time.time())
    if (last := context.checkpoint) and not context.omits_summary:
        kept = start_of(counter, last.summary.removesuffix(prompts.NOT_SUMMARISED), context.share(SUMMARY))
        appendix = last.appendix if last.tokens <= context.share(SUMMARY) else ""
        text = f"{kept.strip()}\n\n{prompts.NOT_SUMMARISED}".strip()
        checkpoint = replace(checkpoint, summary=text, appendix=appendix)
    return replace(checkpoint, tokens=suffix(counter, prompts.summary(checkpoint)).tokens)
