"""What the processes of `forked.py` have done before they are forked."""

import gc
from importlib import import_module

gc.set_threshold(50_000)
for module in (
    *("longthread.cli", "longthread.service", "adapters.slack.platform", "adapters.matrix.platform"),
    *("asyncpg", "sqlalchemy.dialects.postgresql", "sqlalchemy.dialects.sqlite", "alembic.command"),
    *("alembic.config", "mcp", "pytest"),
):
    import_module(module)
gc.freeze()  # or each child's first collection would copy all of this memory
