"""Statements that are compiled once, and from then on go straight to the driver.

SQLAlchemy takes several times as long to run a short statement as the database does, and a turn runs thirty.
"""

from collections import namedtuple
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Dialect, ReturnsRows
from sqlalchemy.sql.compiler import SQLCompiler


class Prepared:
    """A short statement that is run often. All that varies in it is a `bindparam`, and none is `expanding`.

    One that differs between the databases is given as a function of the dialect's name.
    """

    def __init__(self, statement: ReturnsRows | Callable[[str], ReturnsRows]) -> None:
        self._statement = statement
        self._compiled: dict[tuple[str, ...], Compiled] = {}

    def compiled(self, dialect: Dialect, names: Iterable[str]) -> "Compiled":
        """For parameters of these names, which also say what columns an INSERT or UPDATE sets."""
        key = (dialect.name, *names)
        if key not in self._compiled:
            statement = self._statement(dialect.name) if callable(self._statement) else self._statement
            self._compiled[key] = Compiled(statement, dialect, key[1:])
        return self._compiled[key]


class Compiled:
    """The SQL, and the conversions between our values and the driver's."""

    def __init__(self, statement: ReturnsRows, dialect: Dialect, names: Sequence[str]) -> None:
        compiler = statement.compile(dialect=dialect, column_keys=list(names))
        assert isinstance(compiler, SQLCompiler)
        assert not compiler.post_compile_params, "use `one_of` for a list"
        columns = statement.exported_columns
        self.sql = compiler.string
        self.returns_rows = bool(columns)
        self._constants = dict(compiler.construct_params(dict.fromkeys(names))) | {
            column.key: column.default.arg  # type: ignore[attr-defined]
            for column in compiler.insert_prefetch
            if column.default is not None
        }
        self._encoders = [
            (name, compiler.binds[name].type.dialect_impl(dialect).bind_processor(dialect))
            for name in compiler.positiontup or ()
        ]
        types = [column.type.dialect_impl(dialect) for column in columns if dialect.name == "sqlite"]
        self._decoders = [  # asyncpg needs none
            (position, decode)
            for position, kind in enumerate(types)
            if (decode := kind.result_processor(dialect, None))
        ]
        self._row: Any = namedtuple("Row", columns.keys(), rename=True)  # type: ignore[misc]

    def arguments(self, parameters: Mapping[str, Any]) -> list[Any]:
        values = {**self._constants, **parameters}
        return [encode(values[name]) if encode else values[name] for name, encode in self._encoders]

    def row(self, fetched: Iterable[Any]) -> Any:
        values = list(fetched)
        for position, decode in self._decoders:
            if values[position] is not None:
                values[position] = decode(values[position])
        return self._row._make(values)
