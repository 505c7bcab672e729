"""The forms of URL that hosted databases hand out, each aimed at the tests' own server."""

import subprocess

import pytest
from sqlalchemy import text

from storage.db.database import Database
from storage.db.urls import parse_url
from storage.maintenance.checks import check
from tests.support.postgres import Postgres

ENCRYPTED = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"


@pytest.fixture(scope="module")
def server():
    """It speaks TLS, with a certificate for 127.0.0.1 alone."""
    with Postgres() as server:
        data = server.folder / "data"
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
        files = "-addext subjectAltName=IP:127.0.0.1 -keyout server.key -out server.crt"
        subprocess.run(
            f"{request} {files}".split(), cwd=data, user=data.owner(), check=True, capture_output=True
        )
        with (data / "postgresql.conf").open("a") as settings:
            settings.write("ssl = on\n")
        server.restart()
        yield server


@pytest.fixture
def aimed(server, monkeypatch):
    certificate = server.folder / "data/server.crt"
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    return lambda form: form.format(at=f"127.0.0.1:{server.port}", port=server.port, root=certificate)


async def ask(url, query):
    database = Database(url)
    try:
        async with database.reading() as connection:
            return await connection.scalar(text(query))
    finally:
        await database.close()


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://postgres:pw@{at}/postgres?sslmode=require&channel_binding=require&connect_timeout=15",
        "postgres://postgres:pw@{at}/postgres?sslmode=require&supa=base-pooler.x",
        "postgres://postgres:pw@{at}/postgres?pgbouncer=true&connection_limit=1&pool_timeout=0&schema=public",
        "postgresql://postgres:pw@{at}/postgres?sslmode=verify-full&sslrootcert=system",
        "postgresql://postgres:pw@{at}/postgres?sslmode=verify-full&sslrootcert={root}&gssencmode=disable",
        "postgresql://postgres:p%40ss%2F,%23@{at}/postgres?ssl=true&keepalives=1&keepalives_idle=30&sslsni=1",
        "postgresql+asyncpg://postgres:p#a,s?s@{at}/postgres?ssl=require&prepared_statement_cache_size=0",
        "postgresql://postgres:pw@{at},{at}/postgres?target_session_attrs=read-write&load_balance_hosts=random",
        "postgresql://{at}/postgres?user=postgres&password=pw&sslmode=require&tcp_user_timeout=9000",
        "postgresql://postgres@/postgres?hostaddr=127.0.0.1&port={port}&fallback_application_name=a",
        " postgresql://postgres@{at}/postgres?application_name=bot&options=-c%20work_mem%3D8MB\n",
    ],
)
async def test_a_hosts_url_connects(aimed, form):
    assert await ask(aimed(form), ENCRYPTED) is True


@pytest.mark.parametrize(
    ("options", "query", "answer"),
    [
        ("ssl=false", ENCRYPTED, False),
        ("options=-c%20work_mem%3D8MB", "SHOW work_mem", "8MB"),
        ("search_path=bot", "SHOW search_path", "bot"),
        ("schema=bot", "SHOW search_path", "bot"),
        ("currentSchema=a%22%3Bb", "SHOW search_path", '"a"";b"'),
    ],
)
async def test_an_option_has_its_effect(aimed, options, query, answer):
    assert await ask(aimed("postgresql://postgres@{at}/postgres?") + options, query) == answer


@pytest.mark.parametrize(
    ("rest", "said", "is_fault"),
    [
        ("localhost:{port}/postgres?sslrootcert=system", "certificate is not valid for 'localhost'", True),
        ("{at}/postgres?gssencmode=require", "gssencmode, which is not supported", True),
        ("{at}/postgres?require_auth=scram-sha-256", "require_auth, which is not supported", True),
        ("{at}/postgres?sslmod=require", 'parameter "sslmod"', True),
        ("{at}/postgres?schema=absent", "its schema does not exist", True),
        ("{at}/postgres?channel_binding=require", "channel_binding=require has no effect", False),
        ("{at}/postgres?pgbouncer=true&keepalives=1", "have no effect: keepalives, pgbouncer", False),
    ],
)
async def test_doctor_names_what_it_cannot_do(aimed, rest, said, is_fault):
    findings = await check(aimed("postgresql://postgres:sesame@" + rest))
    assert said in str(findings)
    assert "sesame" not in str(findings)
    assert any(finding.is_fault for finding in findings) == is_fault


@pytest.mark.parametrize(
    ("url", "password", "host", "hosts"),
    [
        ("postgresql://u:a,b@one:1,[::1]:2/db?sslmode=require", "a,b", None, "one:1,[::1]:2"),
        ("postgresql://u:a,b/c@one/db?host=x,y", "a,b/c", "one", "x,y"),
        (
            "postgresql://u:pw@/db?host=/cloudsql/project:region:name",
            "pw",
            None,
            "/cloudsql/project:region:name",
        ),
    ],
)
def test_a_list_of_hosts_is_told_from_other_commas(url, password, host, hosts):
    parsed = parse_url(url)
    assert (parsed.password, parsed.host, parsed.query["host"], parsed.database) == (
        password,
        host,
        hosts,
        "db",
    )
