"""What the model was told of a conversation's channel, and whether people know that the bot fell silent."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("conversations", sa.Column("channel_notes", sa.JSON(none_as_null=True)))
    op.add_column(
        "conversations",
        sa.Column("warned_of_silence", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
