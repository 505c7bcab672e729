"""PostgreSQL's engine."""

from typing import Any

from sqlalchemy import URL, event, exc
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

_SETTINGS = {
    "idle_in_transaction_session_timeout": "10s",  # a frozen replica must not keep its row locks for long
    "jit": "off",  # the planner overrates a search's cost, and compiling one takes far longer than running it
}
_ONLY_FOR_LIBPQ = ("connect_timeout", "channel_binding")


def postgresql_engine(url: URL, *, connections: int) -> AsyncEngine:
    # asyncpg reads the URL itself, since it knows sslmode and its kin, which SQLAlchemy would pass on unread.
    dsn = url.set(drivername="postgresql").difference_update_query(_ONLY_FOR_LIBPQ)
    engine = create_async_engine(
        "postgresql+asyncpg://",
        pool_size=connections,
        max_overflow=0,
        pool_timeout=120,
        hide_parameters=True,
        connect_args={
            "dsn": dsn.render_as_string(hide_password=False),
            "timeout": 5,
            "command_timeout": 60,
            "server_settings": _SETTINGS,
        },
    )

    @event.listens_for(engine.sync_engine, "checkout")
    def replace_if_closed(connection: Any, *_: object) -> None:
        """Unlike a ping, this costs no round trip."""
        if connection.driver_connection.is_closed():
            raise exc.DisconnectionError

    return engine
