"""The column types that SQLAlchemy lacks."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import JSON, BigInteger, Dialect, Integer, TypeDecorator

Id = BigInteger().with_variant(Integer, "sqlite")  # SQLite numbers only INTEGER keys by itself
Document = JSON(none_as_null=True)


class Hint(TypeDecorator[Any]):
    """A document that can be learnt again. If it is damaged it reads as NULL, and fails no query."""

    impl = Document
    cache_ok = True

    def result_processor(self, dialect: Dialect, coltype: Any) -> Callable[[Any], Any] | None:
        decode = self.impl_instance.result_processor(dialect, coltype)

        def decode_if_whole(stored: Any) -> Any:
            try:
                return decode(stored) if decode else stored
            except (ValueError, TypeError, RecursionError):
                return None

        return decode_if_whole
