"""Database URLs as hosts hand them out, which are written for libpq, JDBC or Prisma, and not for asyncpg."""

import re
import ssl
from dataclasses import dataclass

from sqlalchemy import URL, make_url

from bot.domain.errors import StorageError

_SEVERAL_HOSTS = re.compile(r"(?P<login>[\w+]+://(?:.*@)?)(?P<hosts>[^@/?]+,[^@/?]+)(?P<rest>(?:[/?][^@]*)?)")
_CONNECT_SECONDS = 5

# asyncpg sends an option that it does not know to the server, which refuses all of these.
_WITHOUT_EFFECT = {
    # libpq
    *("channel_binding", "fallback_application_name", "gssdelegation", "gssencmode", "load_balance_hosts"),
    *("keepalives", "keepalives_count", "keepalives_idle", "keepalives_interval", "max_protocol_version"),
    *("min_protocol_version", "sslcertmode", "sslcompression", "sslkeylogfile", "sslsni"),
    # Other drivers, and Supabase's mark
    *("connection_limit", "pgbouncer", "pool_timeout", "socket_timeout", "statement_cache_size"),
    *("prepared_statement_cache_size", "prepareThreshold", "uselibpqcompat", "supa"),
}
# Leaving one of these out would connect with less protection than was asked for.
_UNSUPPORTED = re.compile(
    r"(require_auth|requirepeer|sslcrldir|oauth_\w+|scram_\w+_key)=.*|(gssencmode|sslcertmode)=require"
)
_SSL_MODES = {"true": "require", "1": "require", "false": "disable", "0": "prefer"}


def parse_url(text: str) -> URL:
    """Unlike SQLAlchemy, this reads a list of hosts. It goes into the query, where asyncpg finds it."""
    text = text.strip()
    if found := _SEVERAL_HOSTS.fullmatch(text):
        return make_url(found["login"] + found["rest"]).update_query_dict({"host": found["hosts"]})
    return make_url(text)


@dataclass(frozen=True, repr=False)
class Address:
    """How asyncpg reaches a PostgreSQL database."""

    dsn: str
    seconds: int
    tls: ssl.SSLContext | None  # None leaves it to the DSN
    schema: str | None
    ignored: dict[str, str]

    @classmethod
    def of(cls, url: URL) -> "Address":
        options = {name: values[-1] for name, values in url.normalized_query.items()}
        for name, value in options.items():
            if _UNSUPPORTED.fullmatch(f"{name}={value}"):
                raise StorageError(f"database_url has the option {name}, which is not supported")
        ignored = {name: options.pop(name) for name in sorted(options.keys() & _WITHOUT_EFFECT)}
        for name in ("ssl", "requiressl"):
            if mode := options.pop(name, "").lower():
                options.setdefault("sslmode", _SSL_MODES.get(mode, mode))
        if address := options.pop("hostaddr", None):
            options = {"port": str(url.port or "")} | options | {"host": address}
            url = URL.create(url.drivername, url.username, url.password, database=url.database)
        seconds = options.pop("connect_timeout", "")
        schema = options.pop("schema", options.pop("currentSchema", None))
        tls = _trusting_the_system(options) if options.get("sslrootcert") == "system" else None
        dsn = url.set(drivername="postgresql", query=options).render_as_string(hide_password=False)
        return cls(
            dsn, max(int(seconds) if seconds.isdecimal() else 0, _CONNECT_SECONDS), tls, schema, ignored
        )


def _trusting_the_system(options: dict[str, str]) -> ssl.SSLContext:
    """As with libpq, the server's name is checked too: anyone can get a certificate for some name."""
    context = ssl.create_default_context()
    context.set_alpn_protocols(["postgresql"])
    if certificate := options.get("sslcert"):
        context.load_cert_chain(certificate, options.get("sslkey"), options.get("sslpassword", ""))
    return context
