"""!context: show what fills the context."""

from bot.commands.parsing import plain
from bot.commands.registry import command
from bot.context.breakdown import Share, shares_of
from bot.context.context import Context
from bot.domain.cards import Button, Card, Row
from bot.domain.tasks import Lane
from bot.jobs.contexts import ContextLoader
from bot.ports.llm import Counter
from bot.ports.tool_servers import ToolServers
from bot.wording import context as words
from bot.wording.formatting import bar

_NAMED_IN_A_ROW = 30


@command("context", Lane.QUICK, words.HELP, takes="[detail]")
async def show_context(
    argument: str, contexts: ContextLoader, servers: ToolServers, counter: Counter
) -> Card:
    context, detailed = await contexts.load(), plain(argument).startswith("detail")
    shares = shares_of(context)
    advised = shares if detailed else [max(shares, key=lambda share: share.tokens)]
    advise = words.ADVICE if detailed else words.LARGEST
    notes = [
        advise(row=words.ROWS[share.row].name(), advice=words.ROWS[share.row].advice()) for share in advised
    ]
    if servers.missing():
        notes.append(words.NOT_LOADED(servers=", ".join(servers.missing())))
    return Card(
        title=words.TITLE(size=context.size, window=context.token_limits.window),
        text=f"{bar(context.fullness)} {context.fullness:.1%}\n{_distance(context)}",
        rows=tuple(row for share in shares for row in _rows(share, detailed)),
        note="\n".join(notes),
        footer=words.ESTIMATES(model=context.model.title, counter=counter.name),
        buttons=() if detailed else (Button("🔍", words.DETAIL(), "context detail"),),
    )


def _distance(context: Context) -> str:
    line, size = context.token_limits.compact_at, context.size
    if size <= line:
        return words.BELOW_LINE(distance=line - size, line=line)
    return (words.HELD if size <= context.limit else words.OVER_LINE)(distance=size - line, line=line)


def _rows(share: Share, detailed: bool) -> list[Row]:
    rows = [
        Row(
            f"{words.ROWS[share.row].name()} ({share.items:,})",
            words.SIZE(tokens=share.tokens, percent=share.permille / 10),
        )
    ]
    if detailed:
        largest = sorted(share.named, key=lambda named: -named[1])
        rows += [Row(f"└ {name}", f"{tokens:,}") for name, tokens in largest[:_NAMED_IN_A_ROW]]
        if rest := largest[_NAMED_IN_A_ROW:]:
            rows.append(Row(f"└ {words.MORE(count=len(rest))}", f"{sum(tokens for _, tokens in rest):,}"))
    return rows
