"""Splitting a context's size into the rows of !context."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from bot.context.context import Context
from bot.context.counting import PER_MESSAGE
from bot.domain.conversation import Kind

ROWS = (
    *("system", "environment", "skills", "tools", "workspace", "notes", "pins", "summary", "recalled"),
    *("user", "attachments", "assistant", "tool_output", "subagent_output"),
)
_ROW_OF = {
    Kind.USER: "user",
    Kind.ATTACHMENT: "attachments",
    Kind.COPY: "attachments",
    Kind.IMAGE: "attachments",
    Kind.QUOTE: "attachments",
    Kind.SKILL: "skills",
    Kind.NOTE: "notes",
    Kind.PIN: "pins",
    Kind.ASSISTANT: "assistant",
    Kind.TOOL: "tool_output",
    Kind.SUBAGENT: "subagent_output",
}


@dataclass(frozen=True)
class BreakdownRow:
    """One kind of content, and how much of the context it takes."""

    row: str
    items: int
    tokens: int
    permille: int
    named: tuple[tuple[str, int], ...]  # its single skills, tools or files, with their tokens


def breakdown_of(context: Context) -> list[BreakdownRow]:
    """The rows of !context. Their tokens add up to the context's size, and their permille to 1000."""
    items: defaultdict[str, list[tuple[str, int]]] = defaultdict(list)
    for piece in context.preamble.pieces:
        items[piece.section].append((piece.name, piece.tokens + PER_MESSAGE * (piece.section == "system")))
    for entry in context.standing + context.entries:
        name = "" if entry.kind in (Kind.COPY, Kind.NOTE) else entry.name
        items[_ROW_OF[entry.kind]].append((name, context.tokens_of(entry)))
    if context.checkpoint:
        items["summary"].append(("", 0 if context.omits_summary else context.checkpoint.tokens))
    if context.recalled.tokens:
        items["recalled"].append(("", context.recalled.tokens))

    rows = [row for row in ROWS if row in items]
    weights = [sum(tokens for _, tokens in items[row]) for row in rows]
    scale = context.size / context.local_tokens
    return [
        BreakdownRow(
            row,
            context.recalled.items if row == "recalled" else len(items[row]),
            tokens,
            permille,
            tuple((name, round(local * scale)) for name, local in items[row] if name),
        )
        for row, tokens, permille in zip(
            rows, apportion(weights, context.size), apportion(weights, 1000), strict=True
        )
    ]


def apportion(weights: Sequence[int], total: int) -> list[int]:
    """Whole parts that add up to the total, by largest remainder."""
    whole = sum(weights)
    parts = [weight * total // whole for weight in weights]
    by_remainder = sorted(range(len(weights)), key=lambda index: -(weights[index] * total % whole))
    for index in by_remainder[: total - sum(parts)]:
        parts[index] += 1
    return parts
