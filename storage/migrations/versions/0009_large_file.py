"""The latest file of a conversation that requests carry only in part."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("conversations", sa.Column("large_file", sa.Integer(), nullable=False, server_default="0"))
    op.execute(
        "UPDATE conversations SET large_file = found.seq FROM ("
        " SELECT conversation_id, max(seq) AS seq FROM entries"
        " WHERE kind = 'attachment' AND excerpt IS NOT NULL GROUP BY conversation_id"
        ") AS found WHERE found.conversation_id = conversations.id"
    )
