"""tests/e2e/test_operations.py moves an installation. This keeps a new table from being left behind."""

from storage.db.tables import metadata
from storage.maintenance.copy import COPIED
from storage.search import tables as search

OF_RUNNING_PROCESSES = {"leases", "roles"}
REBUILT = {
    table.name
    for table in (search.indexes, search.passages, search.vectors, search.channels, search.channel_passages)
}


def test_each_table_is_copied_or_known_not_to_need_it():
    every = {*metadata.tables, *search.indexes.metadata.tables}
    assert sorted(table.name for table in COPIED) == sorted(every - REBUILT - OF_RUNNING_PROCESSES)


def test_a_table_is_copied_after_those_that_it_refers_to():
    for number, table in enumerate(COPIED):
        assert {key.column.table for key in table.foreign_keys} <= set(COPIED[:number])
