import pytest

from bot.domain.errors import StorageError
from storage.db.database import sqlite_url
from storage.maintenance.migrate import opened


@pytest.mark.parametrize(("folder", "reason"), [("data", "a file has that name"), ("data/sub", "directory")])
async def test_a_file_in_the_folders_way_is_named(tmp_path, folder, reason):
    (tmp_path / "data").touch()
    with pytest.raises(StorageError, match=f"folder .*{folder} cannot be made: .*{reason}"):
        async with opened(sqlite_url(tmp_path / folder)):
            pass
