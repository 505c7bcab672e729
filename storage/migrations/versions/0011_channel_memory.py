"""The index of each channel's conversations. It starts empty, and is filled when it is first needed."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import TSVECTOR

revision = "0011"
down_revision = "0010"

Id = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.add_column("conversations", sa.Column("channel_upto", sa.Integer, nullable=False, server_default="0"))
    behind = sa.text("last_seq > channel_upto")
    op.create_index(
        "ix_conversations_unindexed",
        "conversations",
        ["platform", "channel", "id"],
        sqlite_where=behind,
        postgresql_where=behind,
    )
    op.create_table(
        "search_channels",
        sa.Column("id", Id, nullable=False),
        sa.Column("platform", sa.Text, nullable=False),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_search_channels"),
        sa.UniqueConstraint("platform", "channel", name="uq_search_channels_platform_channel"),
    )
    op.create_table(
        "search_channel_passages",
        sa.Column("id", Id, nullable=False),
        sa.Column("conversation_id", Id, nullable=False),
        sa.Column("seq", sa.Integer, nullable=False),
        sa.Column("part", sa.Integer, nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("characters", sa.Integer, nullable=False),
        sa.Column("terms", sa.Text().with_variant(TSVECTOR(), "postgresql"), nullable=False),
        sa.Column("text", sa.Text),
        sa.PrimaryKeyConstraint("id", name="pk_search_channel_passages"),
        sa.ForeignKeyConstraint(
            ["conversation_id", "seq"],
            ["entries.conversation_id", "entries.seq"],
            "fk_search_channel_passages_conversation_id",
        ),
        sa.UniqueConstraint(
            "conversation_id", "seq", "part", name="uq_search_channel_passages_conversation_id_seq_part"
        ),
    )
    if op.get_bind().dialect.name == "sqlite":
        op.execute(
            "CREATE VIRTUAL TABLE search_channel_terms USING fts5(terms, content=search_channel_passages,"
            " content_rowid=id, tokenize=ascii, detail=none, columnsize=0)"
        )
    else:
        op.execute(
            "CREATE INDEX search_channel_terms ON search_channel_passages USING gin (terms)"
            " WITH (fastupdate = off)"
        )
