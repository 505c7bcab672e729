"""Schedules."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

Id = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "schedules",
        sa.Column("id", Id, nullable=False),
        sa.Column("conversation_id", Id, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("origin", sa.Text, nullable=False),
        sa.Column("author_id", sa.Text, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("timing", sa.Text, nullable=False),
        sa.Column("cron", sa.Text),
        sa.Column("next_at", sa.Double, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_schedules"),
        sa.ForeignKeyConstraint(["conversation_id"], ["conversations.id"], "fk_schedules_conversation_id"),
        sa.UniqueConstraint("origin", name="uq_schedules_origin"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_schedules_conversation", "schedules", ["conversation_id"])
    op.create_index("ix_schedules_author", "schedules", ["author_id"])
