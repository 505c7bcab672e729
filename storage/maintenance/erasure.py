"""The end of an erasure: the ids and names that are left outside the histories."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from sqlalchemy import ColumnElement, Executable, Text, case, cast, delete, func, select, update

from bot.domain.erasure import ERASED, Subject
from storage.db.database import Connection, Database
from storage.db.tables import audit_log, button_sets, calls, conversations, inbox, key_values, open_calls
from storage.queries.conversations import Conversations, conversation_of
from storage.queries.erasures import rows_of
from storage.queries.ledger import CHANNEL_NAME, Ledger

b, c = button_sets.c, conversations.c
_ROWS_AT_ONCE = 500


async def remove_traces(database: Database, subject: Subject, events: Collection[str]) -> None:
    """Each statement has its own transaction, so that none holds locks that a job's could deadlock with."""
    statements = _of_channel(subject)
    if subject.kind == "person":
        statements = _of_person(subject, await _buttons_of(database, subject, events))
    for statement in statements:
        async with database.writing() as connection:
            await connection.execute(statement)
    if subject.kind == "person":
        async with database.writing() as connection:
            await _forget_speaker_before_new(connection, subject)
        async with database.writing() as connection:  # last, when no open call can add to them any more
            await Ledger(connection).anonymise(subject.id)


def _of_person(subject: Subject, buttons: list[int]) -> Iterator[Executable]:
    for start in range(0, len(buttons), _ROWS_AT_ONCE):
        yield delete(button_sets).where(b.id.in_(buttons[start : start + _ROWS_AT_ONCE]))
    nameless = {"person_id": ERASED.id, "person_name": ERASED.name}
    yield update(open_calls).where(rows_of(subject, open_calls)).values(nameless)
    yield update(audit_log).where(rows_of(subject, audit_log)).values(nameless)
    yield update(calls).where(rows_of(subject, calls)).values(person_id=ERASED.id)
    yield update(inbox).where(rows_of(subject, inbox)).values(person_id="")
    # The key of a Slack click holds the person's id.
    is_click = (func.lower(inbox.c.key) + " ").contains(f":{subject.id.lower()} ", autoescape=True)
    yield update(inbox).where(is_click).values(key="erased " + cast(inbox.c.id, Text))
    # Without a first speaker, the bot would read a crowded thread in again.
    first = case((c.crowded, ERASED.id), else_=None)
    yield update(conversations).where(rows_of(subject, conversations, "speaker_id")).values(speaker_id=first)
    # Counters of rates and of budgets' warnings.
    key, ending = func.lower(key_values.c.key), f" {subject.id.lower()}"
    is_counter = key.startswith("replies ") | key.startswith("budget ")
    yield delete(key_values).where(is_counter, key.endswith(ending, autoescape=True))


def _of_channel(subject: Subject) -> Iterator[Executable]:
    yield delete(button_sets).where(rows_of(subject, button_sets))
    unheard = {"channel_notes": None, "copied_from": None, "speaker_id": None}
    yield update(conversations).where(rows_of(subject, conversations)).values(unheard)
    yield delete(key_values).where(key_values.c.key == CHANNEL_NAME + subject.id)


async def _forget_speaker_before_new(connection: Connection, person: Subject) -> None:
    naming = select(conversations).where(_names(person, c.before_new)).order_by(c.id)
    for conversation in map(
        conversation_of, await connection.execute(naming.with_for_update(key_share=True))
    ):
        left = tuple(
            replace(each, speaker_id=ERASED.id if each.crowded else None)
            if person.covers("", each.speaker_id or "")
            else each
            for each in conversation.before_new
        )
        await Conversations(connection).change(conversation.id, before_new=left)


def _names(person: Subject, document: ColumnElement[object]) -> ColumnElement[bool]:
    return func.lower(cast(document, Text)).contains(f'"{person.id.lower()}"', autoescape=True)


async def _buttons_of(database: Database, person: Subject, events: Collection[str]) -> list[int]:
    """Those that were for the person, or may repeat their words. Another's open question stays open."""
    naming = _names(person, b.terms)
    is_theirs = (func.lower(b.terms["only_for"].as_string()) == person.id.lower()) | (
        naming & (b.pressed != "")
    )
    async with database.reading() as connection:
        rows = await connection.execute(select(b.id, b.key, is_theirs))
        # A set's key starts with that of the event that it answers.
        return [set_id for set_id, key, theirs in rows if theirs or " ".join(key.split(" ")[:3]) in events]
