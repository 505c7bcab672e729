"""Which tombstones are an erasure's, and so outlast cleanup."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("tombstones", sa.Column("lasting", sa.Boolean, nullable=False, server_default=sa.false()))
