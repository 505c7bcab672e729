"""The schema. Times are seconds since the epoch."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
    text,
)

from storage.db.column_types import Document, Hint, Id

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    }
)


def conversation_key(*, primary_key: bool = False) -> Column[int]:
    return Column(
        "conversation_id", Id, ForeignKey("conversations.id"), nullable=False, primary_key=primary_key
    )


def partial_index(name: str, *columns: str, where: str) -> Index:
    """The migrations give PostgreSQL the same condition. Naming its dialect here would load it, at 2 MB."""
    return Index(name, *columns, sqlite_where=text(where))


# A row outlives cleanup, emptied, so that whoever writes there again can be told.
conversations = Table(
    "conversations",
    metadata,
    Column("id", Id, primary_key=True),
    Column("platform", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("thread", Text, nullable=False),
    Column("direct", Boolean, nullable=False),
    Column("model", Text),
    Column("effort", Text),
    Column("last_seq", Integer, nullable=False, default=0),
    Column("floor", Integer, nullable=False, default=0),
    Column("asked", Integer, nullable=False, default=0),
    Column("checkpoint_id", Id),
    Column("set_aside", Integer, nullable=False, default=0),
    Column("revision", Integer, nullable=False, default=0),
    Column("compaction_held", Boolean, nullable=False, default=False),
    Column("anchor", Hint),  # Conversation.reported_count
    Column("recalled_tokens", Integer, nullable=False, default=0),
    Column("recalled_items", Integer, nullable=False, default=0),
    Column("joined", Boolean, nullable=False, default=True),
    Column("speaker_id", Text),
    Column("crowded", Boolean, nullable=False, default=False),
    Column("warned_of_cutting", Boolean, nullable=False, default=False),
    Column("cleaned", Boolean, nullable=False, default=False),
    Column("doomed", Integer, nullable=False, default=0),  # an unfinished cleanup is deleting up to this seq
    Column("horizon", Double, nullable=False, default=0.0),
    Column("active_at", Double),  # NULL where there is nothing to clean
    Column("omissions", Hint),
    Column("edited", Hint),
    Column("channel_notes", Hint),
    Column("warned_of_silence", Boolean, nullable=False, server_default=false()),
    Column("copied_from", Hint),
    Column("large_file", Integer, nullable=False, server_default="0"),
    Column("inherited", Integer, nullable=False, server_default="0"),
    Column("ancestors", Hint),
    Column("channel_upto", Integer, nullable=False, server_default="0"),  # indexed for channel memory
    Column("before_new", Hint),
    Column("running_count", Hint),
    UniqueConstraint("platform", "channel", "thread"),
    Index("ix_conversations_active", "active_at"),
    partial_index("ix_conversations_unindexed", "platform", "channel", "id", where="last_seq > channel_upto"),
)

entries = Table(
    "entries",
    metadata,
    conversation_key(primary_key=True),
    Column("seq", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("tokens", Integer, nullable=False),
    Column("at", Double, nullable=False),
    Column("speaker", Text, nullable=False),
    Column("speaker_id", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("withdrawn", Boolean, nullable=False, default=False),  # unpinned, retried or refused
    Column("calls", Document),
    Column("call_id", Text, nullable=False),
    Column("carried", Document),
    Column("media_type", Text),
    Column("excerpt", Text),
    # The large columns come last, so that SQLite reads the others without paging through them.
    Column("text", Text, nullable=False),
    Column("data", LargeBinary),
    Index("ix_entries_source", "source", "conversation_id"),
    partial_index("ix_entries_pins", "conversation_id", "seq", where="kind = 'pin'"),
)

checkpoints = Table(
    "checkpoints",
    metadata,
    Column("id", Id, primary_key=True),
    conversation_key(),
    Column("parent_id", Id),  # the checkpoint that !restore goes back to
    Column("draft", Boolean, nullable=False),
    Column("upto", Integer, nullable=False),
    Column("tokens", Integer, nullable=False),
    Column("at", Double, nullable=False),
    Column("focus", Text, nullable=False),
    Column("summary", Text, nullable=False),
    Column("appendix", Text, nullable=False),
    Column("seen", Integer, nullable=False, server_default="0"),  # it may repeat the pins up to this seq
    Column("idle", Boolean, nullable=False, server_default=false()),
    Index("ix_checkpoints_conversation", "conversation_id", "draft", "upto"),
)

# The chat messages, besides its `source`, that take an entry with them when they are deleted.
origins = Table(
    "origins",
    metadata,
    Column("key", Text, primary_key=True),
    conversation_key(primary_key=True),
    Column("seq", Integer, primary_key=True),
    Column("role", Text, nullable=False),
    Index("ix_origins_conversation", "conversation_id"),
)

# Which message each edit was of. A redaction names only the edit, which then no longer says.
edits = Table(
    "edits",
    metadata,
    Column("key", Text, primary_key=True),
    conversation_key(),
    Column("message_id", Text, nullable=False),
    Index("ix_edits_conversation", "conversation_id"),
)

# The keys of deleted messages, so that text that comes after its deletion is not stored.
tombstones = Table(
    "tombstones",
    metadata,
    Column("key", Text, primary_key=True),
    Column("at", Double, nullable=False),
    Column("lasting", Boolean, nullable=False, server_default=false()),  # an erasure's, which cleanup keeps
)

# A finished job keeps its key, which makes a repeated event harmless, and for an erasure what it `posted`.
inbox = Table(
    "inbox",
    metadata,
    Column("id", Id, primary_key=True),
    conversation_key(),
    Column("key", Text, nullable=False, unique=True),
    Column("lane", Text, nullable=False),
    Column("person_id", Text, nullable=False),
    Column("metered", Boolean, nullable=False),  # it counts toward the person's rate and queue limits
    Column("received_at", Double, nullable=False),
    Column("attempts", Integer, nullable=False, default=0),
    Column("stopped", Boolean, nullable=False, default=False),
    Column("task", Document),
    Column("progress", Document),
    Column("posted", Document),  # apart from the rest of the progress, since previews write it at any moment
    Index("ix_inbox_conversation", "conversation_id"),
    Index("ix_inbox_person", "person_id", "received_at"),
    partial_index("ix_inbox_waiting", "conversation_id", "lane", "id", where="task IS NOT NULL"),
)

# Jobs that are not due yet. Each moves to the inbox at its time.
timers = Table(
    "timers",
    metadata,
    conversation_key(primary_key=True),
    Column("name", Text, primary_key=True),
    Column("due_at", Double, nullable=False),
    Column("lane", Text, nullable=False),
    Column("person_id", Text, nullable=False),
    Column("task", Document, nullable=False),
    Index("ix_timers_due", "due_at"),
)

# What !remember keeps for a whole channel or DM. Cleanup leaves it.
team_notes = Table(
    "team_notes",
    metadata,
    Column("id", Id, primary_key=True),
    conversation_key(),  # in which it was written
    Column("platform", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("key", Text, nullable=False, unique=True),
    Column("origin", Text, nullable=False),
    Column("author_id", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("at", Double, nullable=False),
    Column("tokens", Integer, nullable=False),
    Column("text", Text, nullable=False),
    Index("ix_team_notes_channel", "platform", "channel"),
    Index("ix_team_notes_origin", "origin"),
    sqlite_autoincrement=True,  # omissions name a note by its id
)

# What !schedule is to ask. Its next run is a timer.
schedules = Table(
    "schedules",
    metadata,
    Column("id", Id, primary_key=True),
    conversation_key(),
    Column("source", Text, nullable=False),
    Column("origin", Text, nullable=False, unique=True),
    Column("author_id", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("at", Double, nullable=False),
    Column("timing", Text, nullable=False),
    Column("cron", Text),
    Column("next_at", Double, nullable=False),
    Column("text", Text, nullable=False),
    Index("ix_schedules_conversation", "conversation_id"),
    Index("ix_schedules_author", "author_id"),
    sqlite_autoincrement=True,  # a run that waits must not find another schedule under its id
)

leases = Table(
    "leases",
    metadata,
    conversation_key(primary_key=True),
    Column("lane", Text, primary_key=True),
    Column("epoch", BigInteger, nullable=False),
    Column("owner", Text),
    Column("expires_at", Double, nullable=False),
    partial_index("ix_leases_owner", "owner", where="owner IS NOT NULL"),
)

# The buttons of one card.
button_sets = Table(
    "offers",  # its released name
    metadata,
    Column("id", Id, primary_key=True),
    conversation_key(),
    Column("key", Text, nullable=False, unique=True),
    Column("message_id", Text),
    Column("terms", Document, nullable=False),
    Column("pressed", Text, nullable=False, default=""),  # icons, with spaces between
    Index("ix_offers_conversation", "conversation_id"),
    Index("ix_offers_message", "message_id"),
)

calls = Table(
    "calls",
    metadata,
    Column("id", Id, primary_key=True),
    conversation_key(),
    Column("at", Double, nullable=False),
    Column("purpose", Text, nullable=False),
    Column("model", Text, nullable=False),
    Column("person_id", Text, nullable=False),
    Column("input", Integer, nullable=False),
    Column("cached", Integer),
    Column("output", Integer, nullable=False),
    Column("seconds", Double, nullable=False),
    Column("estimated", Boolean, nullable=False),
    Column("local_input", Integer),  # our own count, where the provider's can be compared with it
    Column("cache_write", Integer),
    Index("ix_calls_conversation", "conversation_id"),
    Index("ix_calls_model", "model", "id"),
)

# The calls under way: what each has used so far, by our estimate, and what budgets keep free for it.
open_calls = Table(
    "open_calls",
    metadata,
    Column("key", Text, primary_key=True),
    conversation_key(),
    Column("lane", Text, nullable=False),
    Column("epoch", BigInteger, nullable=False),  # of the lease, with which the reservation lapses
    Column("channel", Text, nullable=False),
    Column("person_id", Text, nullable=False),
    Column("person_name", Text, nullable=False),
    Column("at", Double, nullable=False),
    Column("purpose", Text, nullable=False),
    Column("model", Text, nullable=False),
    Column("input", BigInteger, nullable=False),
    Column("output", BigInteger, nullable=False),
    Column("seconds", Double, nullable=False),
    Column("cost", Double, nullable=False),
    Column("reserved_tokens", BigInteger, nullable=False),
    Column("reserved_cost", Double, nullable=False),
)

# The calls, summed by day. Footers, budgets and reports read this, and cleanup keeps it.
totals = Table(
    "totals",
    metadata,
    conversation_key(primary_key=True),
    Column("day", Text, primary_key=True),  # UTC, as 2026-12-26
    Column("person_id", Text, primary_key=True),
    Column("model", Text, primary_key=True),
    Column("person_name", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("calls", BigInteger, nullable=False),
    Column("estimated_calls", BigInteger, nullable=False),
    Column("cache_reports", BigInteger, nullable=False),  # calls for which the provider named a cached count
    Column("input", BigInteger, nullable=False),
    Column("cached", BigInteger, nullable=False),
    Column("output", BigInteger, nullable=False),
    Column("seconds", Double, nullable=False),
    Column("cost", Double, nullable=False),
    Column("cache_write", BigInteger, nullable=False, server_default="0"),
    Column("embedded", BigInteger, nullable=False, server_default="0"),
    Index("ix_totals_day", "day"),
    Index("ix_totals_person", "person_id", "day"),
    Index("ix_totals_channel", "channel", "day"),
)

# It names no conversation's row and holds no text, so only its own retention deletes from it.
audit_log = Table(
    "audit_log",
    metadata,
    Column("id", Id, primary_key=True),
    Column("at", Double, nullable=False),
    Column("key", Text, nullable=False, unique=True),  # so that another try at a job adds no second row
    Column("action", Text, nullable=False),
    Column("person_id", Text, nullable=False),
    Column("person_name", Text, nullable=False),
    Column("platform", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("thread", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Index("ix_audit_log_at", "at"),
)

key_values = Table(
    "notes",  # its released name
    metadata,
    Column("key", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

# Duties that one process at a time may hold, such as the Matrix device.
roles = Table(
    "roles",
    metadata,
    Column("name", Text, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("expires_at", Double, nullable=False),
)
