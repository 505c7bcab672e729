"""!context: show what fills the context."""

from bot.commands.registry import command
from bot.context.breakdown import BreakdownRow, breakdown_of
from bot.context.context import Context
from bot.domain.cards import Button, Card, Row
from bot.domain.tasks import Lane
from bot.domain.text import plain
from bot.jobs.context_loader import ContextLoader
from bot.ports.llm import Counter
from bot.ports.tool_servers import ToolServers
from bot.rules.description import describe
from bot.rules.policy import Policy
from bot.tools.toolbox import Toolbox
from bot.wording import context as words
from bot.wording.formatting import bar

_NAMED_IN_A_ROW = 30


@command("context", Lane.QUICK, words.HELP, takes="[detail]", shows_history=True)
async def show_context(
    argument: str,
    contexts: ContextLoader,
    servers: ToolServers,
    toolbox: Toolbox,
    counter: Counter,
    policy: Policy,
) -> Card:
    context, detailed = await contexts.load(), plain(argument).startswith("detail")
    breakdown = breakdown_of(context)
    advised = breakdown if detailed else [max(breakdown, key=lambda part: part.tokens)]
    advise = words.ADVICE if detailed else words.LARGEST
    notes = [
        advise(row=words.ROWS[part.row].name(), advice=words.ROWS[part.row].advice()) for part in advised
    ]
    if servers.missing():
        notes.append(words.NOT_LOADED(servers=", ".join(servers.missing())))
    if context.preamble.tools and (left_out := toolbox.past_the_limit()):
        notes.append(words.TOO_MANY_TOOLS(count=len(left_out), first=left_out[0].name))
    if rules := describe(policy):
        notes.append(rules)
    return Card(
        title=words.TITLE(size=context.size, window=context.token_limits.window),
        text=f"{bar(context.fullness)} {context.fullness:.1%}\n{_distance(context)}",
        rows=tuple(row for part in breakdown for row in _rows(part, detailed)),
        note="\n".join(notes),
        footer=words.ESTIMATES(model=context.model.title, counter=counter.name),
        buttons=() if detailed else (Button("🔍", words.DETAIL(), "context detail"),),
    )


def _distance(context: Context) -> str:
    line, size = context.token_limits.compact_at, context.size
    if size <= line:
        return words.BELOW_LINE(distance=line - size, line=line)
    return (words.HELD if size <= context.compact_at else words.OVER_LINE)(distance=size - line, line=line)


def _rows(part: BreakdownRow, detailed: bool) -> list[Row]:
    rows = [
        Row(
            f"{words.ROWS[part.row].name()} ({part.items:,})",
            words.SIZE(tokens=part.tokens, percent=part.permille / 10),
        )
    ]
    if detailed:
        largest = sorted(part.named, key=lambda named: -named[1])
        rows += [Row(f"└ {name}", f"{tokens:,}") for name, tokens in largest[:_NAMED_IN_A_ROW]]
        if rest := largest[_NAMED_IN_A_ROW:]:
            rows.append(Row(f"└ {words.MORE(count=len(rest))}", f"{sum(tokens for _, tokens in rest):,}"))
    return rows
