"""What `longthread doctor` finds out about a connection pool in front of PostgreSQL."""

import asyncio
from contextlib import AsyncExitStack
from typing import Any
from uuid import uuid4

import asyncpg
from sqlalchemy import URL

from bot.domain.findings import Finding
from storage.db.postgresql import connect
from storage.db.urls import Address

WAIT_SECONDS = 30.0
SHARED_WAIT_SECONDS = 5.0
_SUBJECT = "database"
_ROUNDS = 3  # a busy pool may hand out the same connection by chance
_BACKEND = "SELECT pg_backend_pid()"
_USE_SESSIONS = "Connect directly, or through a pool in session mode (PgBouncer: pool_mode = session)."
_TOO_SMALL = Finding(
    _SUBJECT,
    "its pool has no two connections free",
    "Allow 10 connections for each process of the bot, and 2 for commands such as this one.",
    optional=True,  # the running bot may hold all that it needs
)
_STATEMENT_MODE = Finding(_SUBJECT, "its pool is in statement mode, which has no transactions", _USE_SESSIONS)
_LOSES_STATEMENTS = Finding(
    _SUBJECT, "its pool is in transaction mode, and loses prepared statements", _USE_SESSIONS
)
_LOSES_SIGNALS = Finding(
    _SUBJECT,
    "its pool is in transaction mode, so replicas hear of each other's work late",
    _USE_SESSIONS,
    optional=True,
)


async def check_pooling(url: URL) -> list[Finding]:
    """Nothing for a direct connection or a pool in session mode, nor where there is no connection at all."""
    async with AsyncExitStack() as stack:
        clients = []
        try:
            for _ in range(2):
                clients.append(client := await connect(Address.of(url)))
                stack.callback(client.terminate)
            async with asyncio.timeout(WAIT_SECONDS):
                finding = await _probe(*clients)
        except TimeoutError:
            finding = _TOO_SMALL if clients else None
        except asyncpg.InvalidSQLStatementNameError:
            finding = _LOSES_STATEMENTS
        except Exception as error:  # any other fault is met again, and named, when the database is opened
            finding = _STATEMENT_MODE if "statement pooling" in str(error) else None
    return [finding] if finding else []


async def _probe(client: Any, rival: Any) -> Finding | None:
    """A pool that shares its server connections gives the rival the one that the client has just used."""
    # Named afresh, since a shared connection may hold statements with asyncpg's usual names.
    backend = await client.prepare(_BACKEND, name=uuid4().hex)
    own = await backend.fetchval()
    for _ in range(_ROUNDS):
        # Not `transaction()`: after a timeout, nothing may be awaited until the clients are terminated.
        # asyncpg would begin a cancel request meanwhile, and PgBouncer 1.18 can crash when one is dropped.
        await rival.execute("BEGIN")
        taken = await (await rival.prepare(_BACKEND, name=uuid4().hex)).fetchval()
        try:
            async with asyncio.timeout(SHARED_WAIT_SECONDS if taken == own else None):
                if await backend.fetchval() != own:
                    return _LOSES_SIGNALS
        except TimeoutError:  # the pool has only the one that the rival holds
            return _LOSES_STATEMENTS
        await rival.execute("COMMIT")
    return None
