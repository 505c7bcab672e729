"""The index's tables. All of them can be made again from the entries.

On SQLite, the migration adds the FTS5 table `search_terms` over `search_passages.terms`.
"""

from sqlalchemy import (
    Boolean,
    Column,
    Dialect,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)
from sqlalchemy.types import TypeEngine

from storage.db.column_types import Id
from storage.db.tables import conversation_key, metadata


class _Terms(TypeDecorator[str]):
    """TSVECTOR on PostgreSQL, and text on SQLite. Unlike `with_variant`, it loads only the dialect in use."""

    impl = Text
    cache_ok = True

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[str]:
        if dialect.name == "sqlite":
            return Text()
        from sqlalchemy.dialects.postgresql import TSVECTOR

        return TSVECTOR()


# Whoever changes a conversation's passages or vectors updates this row first, and so holds its lock.
indexes = Table(
    "search_indexes",
    metadata,
    conversation_key(primary_key=True),
    Column("key", Text, nullable=False),
    Column("floor", Integer, nullable=False),
    Column("upto", Integer, nullable=False),
    Column("size", Integer, nullable=False),
    Column("erasures", Integer, nullable=False),
)

passages = Table(
    "search_passages",
    metadata,
    Column("id", Id, primary_key=True),
    Column("conversation_id", Id, nullable=False),
    Column("seq", Integer, nullable=False),
    Column("part", Integer, nullable=False),
    Column("characters", Integer, nullable=False),  # before it in the entry
    Column("last", Boolean, nullable=False),  # of its entry
    Column("terms", _Terms, nullable=False),  # as digests
    # NULL for a whole entry. A part is copied, since a database reads all of a text to give a part of it.
    Column("text", Text),
    ForeignKeyConstraint(["conversation_id", "seq"], ["entries.conversation_id", "entries.seq"]),
    UniqueConstraint("conversation_id", "seq", "part"),
    # With seq and part, it gives a hit's position without a visit to the wide row.
    Index("ix_search_passages_order", "conversation_id", "id", "seq", "part"),
    sqlite_autoincrement=True,  # an id is never used twice, so "all after this id" is all that is new
)

vectors = Table(
    "search_vectors",
    metadata,
    Column("passage_id", Id, ForeignKey("search_passages.id", ondelete="CASCADE"), primary_key=True),
    Column("space", Text, primary_key=True),  # the embedding model, and its number of dimensions
    Column("conversation_id", Id, nullable=False),
    Column("vector", LargeBinary, nullable=False),
    Index("ix_search_vectors_order", "conversation_id", "space", "passage_id"),
)

# Channel memory has an index of its own, since one lookup must cover thousands of conversations.
channels = Table(
    "search_channels",
    metadata,
    Column("id", Id, primary_key=True),
    Column("platform", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("size", Integer, nullable=False),
    UniqueConstraint("platform", "channel"),
)

# Whoever changes a conversation's rows holds that conversation's lock. SQLite has `search_channel_terms` too.
channel_passages = Table(
    "search_channel_passages",
    metadata,
    Column("id", Id, primary_key=True),
    Column("conversation_id", Id, nullable=False),
    Column("seq", Integer, nullable=False),
    Column("part", Integer, nullable=False),
    Column("number", Integer, nullable=False),  # how many entered the channel's index before it
    Column("at", Double, nullable=False),
    Column("characters", Integer, nullable=False),
    Column("terms", _Terms, nullable=False),
    Column("text", Text),
    ForeignKeyConstraint(["conversation_id", "seq"], ["entries.conversation_id", "entries.seq"]),
    UniqueConstraint("conversation_id", "seq", "part"),
)
