"""PostgreSQL's engine."""

from functools import partial
from typing import Any

from sqlalchemy import URL, event, exc
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from storage.db.urls import Address

_SETTINGS = {
    "idle_in_transaction_session_timeout": "10s",  # a frozen replica must not keep its row locks for long
    "jit": "off",  # the planner overrates a search's cost, and compiling one takes far longer than running it
}


async def connect(address: Address) -> Any:
    """One of asyncpg's connections, as the server or its pool hands it out."""
    import asyncpg

    # asyncpg reads the URL itself, since it knows sslmode and its kin, which SQLAlchemy would pass on unread.
    return await asyncpg.connect(address.dsn, ssl=address.tls, timeout=address.seconds, command_timeout=60)


def postgresql_engine(url: URL, *, connections: int) -> AsyncEngine:
    engine = create_async_engine(
        "postgresql+asyncpg://",
        async_creator=partial(_connect_with_settings, url),
        pool_size=connections,
        max_overflow=0,
        pool_timeout=120,
        hide_parameters=True,
    )

    @event.listens_for(engine.sync_engine, "checkout")
    def replace_if_closed(connection: Any, *_: object) -> None:
        """Unlike a ping, this costs no round trip."""
        if connection.driver_connection.is_closed():
            raise exc.DisconnectionError

    return engine


async def _connect_with_settings(url: URL) -> Any:
    """They are set by statements, since PgBouncer refuses them as startup parameters."""
    address = Address.of(url)
    statements = [f"SET {name} = '{value}'" for name, value in _SETTINGS.items()]
    if schema := address.schema:
        statements.append('SET search_path = "{}"'.format(schema.replace('"', '""')))
    connection = await connect(address)
    try:
        await connection.execute("; ".join(statements))
    except BaseException:
        connection.terminate()
        raise
    return connection
