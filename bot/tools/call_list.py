"""The card with a line for each tool call of a turn. It lives in the job's marks, and so outlives a crash."""

from bot.domain.cards import Card, Row
from bot.domain.llm import ToolCall
from bot.domain.text import one_line
from bot.jobs.job import Job
from bot.jobs.replies import MAIN
from bot.ports.store import Records
from bot.wording import tools as words

RUNNING, DONE, FAILED, BROKEN_OFF = "⏳", "✓", "✗", "■"
_LINES = 12


class CallList:
    def __init__(self, job: Job) -> None:
        self._job = job

    def lead_with(self, text: str) -> None:
        """What the model said before its first calls."""
        if not self._job.turn.calls:
            self._job.turn.lead = text

    def note(self, key: str, call: ToolCall, state: str) -> None:
        self._job.turn.calls[key] = (state, one_line(call.name, 64), one_line(call.arguments, 80))
        self._job.replies.show(MAIN, self._card(RUNNING))

    async def conclude(self, db: Records) -> None:
        if self._job.turn.calls:
            await self._job.conclude(db, self._card(BROKEN_OFF), MAIN)

    def _card(self, unfinished: str) -> Card:
        lines = list(self._job.turn.calls.values())
        return Card(
            markdown=self._job.turn.lead,
            rows=tuple(
                Row(f"{unfinished if state == RUNNING else state} {name}", arguments)
                for state, name, arguments in lines[-_LINES:]
            ),
            note=words.EARLIER_CALLS(count=len(lines) - _LINES) if len(lines) > _LINES else "",
        )
