"""The notes of channels and DMs."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

Id = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "team_notes",
        sa.Column("id", Id, nullable=False),
        sa.Column("conversation_id", Id, nullable=False),
        sa.Column("platform", sa.Text, nullable=False),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("origin", sa.Text, nullable=False),
        sa.Column("author_id", sa.Text, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("tokens", sa.Integer, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_team_notes"),
        sa.ForeignKeyConstraint(["conversation_id"], ["conversations.id"], "fk_team_notes_conversation_id"),
        sa.UniqueConstraint("key", name="uq_team_notes_key"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_team_notes_channel", "team_notes", ["platform", "channel"])
    op.create_index("ix_team_notes_origin", "team_notes", ["origin"])
