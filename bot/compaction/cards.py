"""What people see of a compaction: one message, edited in place."""

from bot.context.context import Context
from bot.domain.cards import Button, Card, Row
from bot.wording import buttons
from bot.wording import compaction as words
from bot.wording.formatting import bar


def compacting(context: Context, done: float) -> Card:
    return Card(title=words.COMPACTING(), text=f"{words.FOLDING(size=context.size)}\n{bar(done)} {done:.0%}")


def checkpoint(before: Context, after: Context, text: str = "") -> Card:
    rows = [
        Row(words.TOKENS(), f"{before.size:,} → {after.size:,}"),
        Row(words.FREED(), f"{max(0, before.size - after.size):,}"),
        Row(words.WINDOW(), f"{before.fullness:.0%} → {after.fullness:.0%}"),
    ]
    if after.checkpoint and after.checkpoint.appendix:
        rows.append(Row(words.PUT_BACK(), str(len(after.checkpoint.appendix.splitlines()))))
    return Card(
        title=words.CHECKPOINT(),
        text=text,
        rows=tuple(rows),
        note=words.NOTHING_DELETED(),
        buttons=(Button("📄", words.VIEW_SUMMARY(), "summary"), buttons.restore()),
    )


def failure(cause: str, outlook: str, again: str, icon: str = "🔄") -> Card:
    return Card(
        title=words.FAILED(),
        text=cause,
        note=f"{words.HISTORY_WHOLE()} {outlook}".strip(),
        buttons=(Button(icon, words.RETRY_COMPACTION(), again, "primary"), buttons.new()),
    )
