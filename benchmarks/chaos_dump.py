"""All that is known of one thread of a chaos run, for finding the cause of its fault."""

_TABLES = {"entries": "seq", "checkpoints": "id", "inbox": "id", "leases": "lane"}


async def dump(chat, bot, thread, path):
    shown = chat.shown(thread.id)
    ids = {thread.id, *(card.id for card in shown)}
    sections = {
        "what happened": thread.log,
        "questions": thread.questions,
        "shown": [(card.id, card.text, card.buttons) for card in shown],
        "sent to Slack": [
            (method, given)
            for method, given in chat.slack.api.calls
            if method.startswith("chat.") and ids & {given.get("ts"), given.get("thread_ts")}
        ],
        "conversation": await bot.sql("SELECT * FROM conversations WHERE thread = :t", t=thread.id),
    }
    for table, order in _TABLES.items():
        sections[table] = await bot.sql(
            f"SELECT own.* FROM {table} own JOIN conversations ON conversations.id = conversation_id "
            f"WHERE thread = :t ORDER BY own.{order}",
            t=thread.id,
        )
    lines = (line for title, rows in sections.items() for line in (f"# {title}", *rows))
    path.write_text("".join(f"{str(line).replace('and the ', '')[:2000]}\n" for line in lines))
