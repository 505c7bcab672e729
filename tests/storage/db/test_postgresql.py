"""Connections to PostgreSQL."""

from sqlalchemy import func, select

from bot.domain.tasks import Lane
from storage.maintenance.migrate import opened
from storage.store import SqlStore
from tests.support.queue import enqueue
from tests.support.waiting import until


async def test_a_connection_that_the_server_has_closed_is_replaced(postgres_url):
    async with (
        opened(f"{postgres_url}?sslmode=disable&connect_timeout=5") as database,
        opened(postgres_url) as rival,
    ):
        async with database.reading() as connection:
            driver = connection.driver
        async with rival.reading() as connection:
            await connection.execute(select(func.pg_terminate_backend(driver.get_server_pid())))
        await until(driver.is_closed)
        await enqueue(SqlStore(database), "a", Lane.TURN)
