"""What `longthread doctor` says about the database."""

from sqlalchemy import func, select

from bot.domain.errors import StorageError
from bot.domain.findings import Finding
from storage.db.database import Database
from storage.maintenance.migrate import NewerSchema, known_revisions, stored_revision

_MAY_CREATE = select(func.has_schema_privilege(func.current_schema(), "CREATE"))


async def check(url: str) -> list[Finding]:
    database = Database(url)
    try:
        async with database.writing() as connection:
            revision = await connection.run_sync(stored_revision)
            may_migrate = database.is_sqlite or await connection.scalar(_MAY_CREATE)
    except StorageError as error:
        remedy = (
            "Make data_dir a folder that this user can write to."
            if database.is_sqlite
            else "Check database_url, and that the server is running and the database exists."
        )
        return [Finding("database", f"cannot be opened: {error}", remedy)]
    except NewerSchema as error:
        return [Finding("database", str(error), "Install the release that last used it, or a later one.")]
    finally:
        await database.close()
    if revision != known_revisions()[-1] and not may_migrate:
        remedy = "Make this role the database's owner, or GRANT it CREATE ON SCHEMA public."
        return [Finding("database", "opens, but its role may not create tables", remedy)]
    state = "is up to date" if revision == known_revisions()[-1] else "will be migrated at the next start"
    return [Finding("database", f"{'SQLite' if database.is_sqlite else 'PostgreSQL'} opens, and {state}")]
