import subprocess
import sys

from longthread.config import Config
from longthread.platforms import PLATFORMS


def test_each_platform_has_an_optional_table_in_the_config():
    assert {name: Config.model_fields[name].default for name in PLATFORMS} == dict.fromkeys(PLATFORMS)


def test_no_library_is_imported_until_its_platform_or_database_is_used():
    program = "import sys, longthread.cli, longthread.doctor, longthread.service; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "longthread.platforms" in loaded
    assert not loaded & {"slack_sdk", "slack_bolt", "nio"}
    assert not loaded & {"alembic", "asyncpg", "sqlalchemy.orm", "sqlalchemy.dialects.postgresql"}
