"""The size of a conversation's context so far, so that overhearing a message need not load it."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.add_column("conversations", sa.Column("running_count", sa.JSON(none_as_null=True)))
