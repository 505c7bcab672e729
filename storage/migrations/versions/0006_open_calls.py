"""The model calls that are under way, and counts of cache writes and of embedded tokens."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("calls", sa.Column("cache_write", sa.Integer))
    for name in ("cache_write", "embedded"):
        op.add_column("totals", sa.Column(name, sa.BigInteger, nullable=False, server_default="0"))
    texts = ("lane", "channel", "person_id", "person_name", "purpose", "model")
    counts = ("epoch", "input", "output", "reserved_tokens")
    op.create_table(
        "open_calls",
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("conversation_id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in texts),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in counts),
        *(sa.Column(name, sa.Double, nullable=False) for name in ("at", "seconds", "cost", "reserved_cost")),
        sa.PrimaryKeyConstraint("key", name="pk_open_calls"),
        sa.ForeignKeyConstraint(
            ["conversation_id"], ["conversations.id"], name="fk_open_calls_conversation_id"
        ),
    )
