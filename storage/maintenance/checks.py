"""What `longthread doctor` says about the database."""

from sqlalchemy import func, select

from bot.domain.errors import StorageError
from bot.domain.findings import Finding
from storage.db.database import Database
from storage.db.urls import Address
from storage.maintenance.migrate import NewerSchema, known_revisions, stored_revision

_MAY_CREATE = select(func.has_schema_privilege(func.current_schema(), "CREATE"))


async def check(url: str) -> list[Finding]:
    database = Database(url)
    if database.is_sqlite:
        return await _check_schema(database)
    from storage.maintenance.pooling import check_pooling

    findings = await check_pooling(database.url)
    if not any(finding.is_fault for finding in findings):  # through such a pool, the rest fails at random
        findings += await _check_schema(database)
    if not any(finding.is_fault for finding in findings):
        findings += _ignored_options(Address.of(database.url).ignored)
    return findings


def _ignored_options(options: dict[str, str]) -> list[Finding]:
    findings = []
    if options.get("channel_binding") == "require":
        text = "channel_binding=require has no effect"
        remedy = "To be sure of the server, set sslmode=verify-full, with sslrootcert=system or a file."
        findings.append(Finding("database", text, remedy, optional=True))
    if names := ", ".join(name for name in options if name != "channel_binding"):
        findings.append(Finding("database", f"these options of its URL have no effect: {names}"))
    return findings


async def _check_schema(database: Database) -> list[Finding]:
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
    if may_migrate is None:
        return [Finding("database", "opens, but its schema does not exist", "Make it with CREATE SCHEMA.")]
    if revision != known_revisions()[-1] and not may_migrate:
        remedy = "Make this role the database's owner, or GRANT it CREATE ON SCHEMA public."
        return [Finding("database", "opens, but its role may not create tables", remedy)]
    state = "is up to date" if revision == known_revisions()[-1] else "will be migrated at the next start"
    return [Finding("database", f"{'SQLite' if database.is_sqlite else 'PostgreSQL'} opens, and {state}")]
