"""What each !new has replaced, so that !restore can take it back."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("conversations", sa.Column("before_new", sa.JSON(none_as_null=True)))
