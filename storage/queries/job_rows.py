"""A job's JSON columns. They are read so that a damaged row is a fault of that job alone."""

import json
from typing import Annotated, Any, TypeVar

from pydantic import Field, TypeAdapter
from sqlalchemy import Label, LargeBinary, Text, cast

from bot.domain.events import Person
from bot.domain.tasks import Notice, Progress, Task
from storage.db.connection import Row
from storage.db.tables import inbox

T = TypeVar("T")

TASK: TypeAdapter[Task] = TypeAdapter(Annotated[Task, Field(discriminator="kind")])
PROGRESS = TypeAdapter(Progress)
POSTED = TypeAdapter(dict[str, list[str]])


def stored_task(task: Task) -> Any:
    return TASK.dump_python(task, mode="json")


def stored_progress(progress: Progress) -> Any:
    """Without `posted`, which has a column of its own."""
    return PROGRESS.dump_python(progress, mode="json", by_alias=True, exclude={"posted"})


def unparsed(column: str) -> Label[Any]:
    """A JSON column as it is stored. Were it decoded with the result, one bad row would fail the query."""
    return cast(inbox.c[column], Text().with_variant(LargeBinary(), "sqlite")).label(f"job_{column}")


def parsed(parser: TypeAdapter[T], stored: str | bytes | None) -> T | None:
    """None if the column cannot be read. NULL reads as an empty object."""
    try:
        return parser.validate_python({} if stored is None else json.loads(stored))
    except (ValueError, RecursionError):
        return None


def task_of(row: Row) -> Task:
    """The row's task or, if that cannot be read, an empty one of the same person."""
    return parsed(TASK, row.job_task) or Notice("", Person(row.job_person_id, row.job_person_id))
