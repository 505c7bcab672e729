"""The card with a line for each tool call of a turn. Its lines are stored, so they survive a crash."""

from bot.domain.cards import Card, Row
from bot.domain.llm import ToolCall
from bot.domain.tasks import MAIN, TurnState
from bot.domain.text import one_line
from bot.jobs.injector import injectable
from bot.jobs.replies import Replies
from bot.jobs.store import Transaction
from bot.wording import tools as words

RUNNING, DONE, FAILED, BROKEN_OFF = "⏳", "✓", "✗", "■"
_LINES = 12


@injectable
class CallList:
    turn: TurnState
    replies: Replies

    def lead_with(self, text: str) -> None:
        """Show, above the list, what the model said before its first calls."""
        if not self.turn.calls:
            self.turn.lead = text

    def note(self, key: str, call: ToolCall, state: str) -> None:
        self.turn.calls[key] = (state, one_line(call.name, 64), one_line(call.arguments, 80))
        self.replies.show(MAIN, self._card(RUNNING))

    async def conclude(self, tx: Transaction) -> None:
        if self.turn.calls:
            await tx.conclude(self._card(BROKEN_OFF), MAIN)

    def _card(self, unfinished: str) -> Card:
        lines = list(self.turn.calls.values())
        return Card(
            markdown=self.turn.lead,
            rows=tuple(
                Row(f"{unfinished if state == RUNNING else state} {name}", arguments)
                for state, name, arguments in lines[-_LINES:]
            ),
            note=words.EARLIER_CALLS(count=len(lines) - _LINES) if len(lines) > _LINES else "",
        )
