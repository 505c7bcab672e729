"""The database itself: its tables, connections and transactions, on SQLite and PostgreSQL."""
