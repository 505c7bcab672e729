"""The search index of recall."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import TSVECTOR

revision = "0002"
down_revision = "0001"

Id = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "search_indexes",
        sa.Column("conversation_id", Id, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("floor", sa.Integer, nullable=False),
        sa.Column("upto", sa.Integer, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("erasures", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("conversation_id", name="pk_search_indexes"),
        sa.ForeignKeyConstraint(
            ["conversation_id"], ["conversations.id"], "fk_search_indexes_conversation_id"
        ),
    )
    op.create_table(
        "search_passages",
        sa.Column("id", Id, nullable=False),
        sa.Column("conversation_id", Id, nullable=False),
        sa.Column("seq", sa.Integer, nullable=False),
        sa.Column("part", sa.Integer, nullable=False),
        sa.Column("characters", sa.Integer, nullable=False),
        sa.Column("last", sa.Boolean, nullable=False),
        sa.Column("terms", sa.Text().with_variant(TSVECTOR(), "postgresql"), nullable=False),
        sa.Column("text", sa.Text),
        sa.PrimaryKeyConstraint("id", name="pk_search_passages"),
        sa.ForeignKeyConstraint(
            ["conversation_id", "seq"],
            ["entries.conversation_id", "entries.seq"],
            "fk_search_passages_conversation_id",
        ),
        sa.UniqueConstraint(
            "conversation_id", "seq", "part", name="uq_search_passages_conversation_id_seq_part"
        ),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_search_passages_order", "search_passages", ["conversation_id", "id", "seq", "part"])
    op.create_table(
        "search_vectors",
        sa.Column("passage_id", Id, nullable=False),
        sa.Column("space", sa.Text, nullable=False),
        sa.Column("conversation_id", Id, nullable=False),
        sa.Column("vector", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("passage_id", "space", name="pk_search_vectors"),
        sa.ForeignKeyConstraint(
            ["passage_id"], ["search_passages.id"], "fk_search_vectors_passage_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_search_vectors_order", "search_vectors", ["conversation_id", "space", "passage_id"])
    if op.get_bind().dialect.name == "sqlite":
        op.execute(
            "CREATE VIRTUAL TABLE search_terms USING fts5(terms, content=search_passages, content_rowid=id,"
            " tokenize=ascii, detail=none, columnsize=0)"
        )
    else:
        # With fastupdate, every lookup would also scan all conversations' recent additions.
        op.execute("CREATE INDEX search_terms ON search_passages USING gin (terms) WITH (fastupdate = off)")
