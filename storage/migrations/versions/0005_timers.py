"""Jobs that wait for a time, and drafts that were written while a conversation was silent."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

Id = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "timers",
        sa.Column("conversation_id", Id, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("due_at", sa.Double, nullable=False),
        sa.Column("lane", sa.Text, nullable=False),
        sa.Column("person_id", sa.Text, nullable=False),
        sa.Column("task", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("conversation_id", "name", name="pk_timers"),
        sa.ForeignKeyConstraint(["conversation_id"], ["conversations.id"], "fk_timers_conversation_id"),
    )
    op.create_index("ix_timers_due", "timers", ["due_at"])
    op.add_column("checkpoints", sa.Column("idle", sa.Boolean, nullable=False, server_default=sa.false()))
