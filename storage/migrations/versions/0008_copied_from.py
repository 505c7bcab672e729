"""The channels that a conversation holds copies from."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("conversations", sa.Column("copied_from", sa.JSON(none_as_null=True)))
