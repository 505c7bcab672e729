"""Which of a conversation's entries it has inherited as a fork, and from which threads."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("conversations", sa.Column("inherited", sa.Integer, nullable=False, server_default="0"))
    op.add_column("conversations", sa.Column("ancestors", sa.JSON(none_as_null=True)))
