"""The search index of recall, on SQLite's FTS5 and on PostgreSQL's full-text search."""

from storage.search.archive import SqlArchive
from storage.search.channel_archive import SqlChannelArchive
from storage.search.erasing import drop_index, forget, forget_conversations, purge_deleted

__all__ = ["SqlArchive", "SqlChannelArchive", "drop_index", "forget", "forget_conversations", "purge_deleted"]
