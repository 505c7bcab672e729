"""Which chat messages stored text came from, and which messages were deleted."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

Id = sa.BigInteger().with_variant(sa.Integer, "sqlite")
_offers = sa.table(
    "offers", sa.column("id"), sa.column("conversation_id"), sa.column("key"), sa.column("terms", sa.JSON)
)


def upgrade() -> None:
    origins = op.create_table(
        "origins",
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("conversation_id", Id, nullable=False),
        sa.Column("seq", sa.Integer, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("key", "conversation_id", "seq", name="pk_origins"),
        sa.ForeignKeyConstraint(["conversation_id"], ["conversations.id"], "fk_origins_conversation_id"),
    )
    op.create_index("ix_origins_conversation", "origins", ["conversation_id"])
    op.create_table(
        "edits",
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("conversation_id", Id, nullable=False),
        sa.Column("message_id", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_edits"),
        sa.ForeignKeyConstraint(["conversation_id"], ["conversations.id"], "fk_edits_conversation_id"),
    )
    op.create_index("ix_edits_conversation", "edits", ["conversation_id"])
    op.create_table(
        "tombstones",
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_tombstones"),
    )
    op.add_column("checkpoints", sa.Column("seen", sa.Integer, nullable=False, server_default="0"))
    # A minute is added, since a pin and a summary may have been dated by different clocks.
    op.execute(
        "UPDATE checkpoints SET seen = coalesce((SELECT max(seq) FROM entries e WHERE kind = 'pin'"
        " AND e.conversation_id = checkpoints.conversation_id AND e.at <= checkpoints.at + 60), 0)"
    )
    _trace_slack_answers()
    _trace_focuses(origins)


def _trace_slack_answers() -> None:
    """Their messages' ids were not kept, but each message names its reply in its metadata.

    That name is the question's key and a slot: "answer" if tool calls have taken "main". Only a question's
    first answer is traced, since one given by !retry is named after that command.
    """
    same_turn = "FROM entries o WHERE o.source = e.source AND o.conversation_id = c.id AND o.kind = e.kind"
    op.execute(
        "INSERT INTO origins (key, conversation_id, seq, role)"
        " SELECT 'slack ' || c.channel || ' ' || e.source || CASE WHEN e.calls IS NULL"
        f" AND EXISTS (SELECT 1 {same_turn} AND o.seq < e.seq) THEN ' answer' ELSE ' main' END,"
        " c.id, e.seq, 'copy' FROM entries e JOIN conversations c ON c.id = e.conversation_id"
        " WHERE c.platform = 'slack' AND e.kind = 'assistant' AND e.source != ''"
        f" AND NOT EXISTS (SELECT 1 {same_turn} AND o.seq < e.seq AND o.calls IS NULL)"
        " AND NOT EXISTS (SELECT 1 FROM inbox"
        " WHERE key = 'slack ' || c.channel || ' ' || e.source AND task IS NOT NULL)"
    )


def _trace_focuses(origins: sa.Table) -> None:
    """The buttons under the outcome of a !compact are stored under the key of its message."""
    connection = op.get_bind()
    with_focus = connection.execute(sa.text("SELECT id, upto FROM checkpoints WHERE focus != ''"))
    focused = {row.id: row.upto for row in with_focus}
    for offer in connection.execute(sa.select(_offers)).all():
        message = offer.key.split(" ")[:3]
        commands = [button["command"] for button in offer.terms["buttons"]]
        if any(command.startswith("compact ") for command in commands):
            terms = offer.terms | {"source": message[-1]}
            connection.execute(sa.update(_offers).where(_offers.c.id == offer.id).values(terms=terms))
        elif "summary" in commands and (upto := focused.get(offer.terms["state"]["checkpoint_id"])):
            focus = {"key": " ".join(message), "conversation_id": offer.conversation_id, "seq": upto}
            connection.execute(sa.insert(origins).values(**focus, role="focus"))
