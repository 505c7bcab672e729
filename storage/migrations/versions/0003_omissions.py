"""What each model's requests leave out, and which entries were edited since the last answer."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("conversations", sa.Column("omissions", sa.JSON(none_as_null=True)))
    op.add_column("conversations", sa.Column("edited", sa.JSON(none_as_null=True)))
