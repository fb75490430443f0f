"""Copying every row of one store into another, of either kind. A copy that was cut short goes on where it stopped."""

from __future__ import annotations

import hashlib
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain
from typing import Any, NamedTuple

from workbench.core.errors import StoreError
from workbench.store.chain import linked
from workbench.store.database import Store
from workbench.store.migrations import migrate

#: Triggers write to these when other tables change, so they come last.
_DERIVED = ("checked", "occurrences", "unchecked", "check_state")
_ROWS_AT_ONCE, _CHARACTERS_AT_ONCE = 5000, 32_000_000

Row = tuple[Any, ...]


class Table(NamedTuple):
    name: str
    #: The first is the one that numbers its rows. Their order has meaning, so the numbers are copied too.
    columns: list[str]

    def rows(self, store: Store) -> Iterator[Row]:
        return store.stream(f"SELECT {', '.join(self.columns)} FROM {self.name} ORDER BY {self.columns[0]}")


def tables() -> list[Table]:
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as model:
        migrate(model)
        made = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        found = []
        for name in [*(name for (name,) in model.execute(made) if name not in _DERIVED), *_DERIVED]:
            columns = model.execute("SELECT name, type, pk FROM pragma_table_info(?)", [name]).fetchall()
            key = [column for column in columns if column[2]]
            number = key[0][0] if len(key) == 1 and key[0][1] == "INTEGER" else "rowid"
            found.append(Table(name, [number, *(column[0] for column in columns if column[0] != number)]))
    return found


def is_empty(store: Store) -> bool:
    """Merely opening a workspace may list its tools, and that is nobody's work."""
    incidental = (*_DERIVED, "catalogs", "tool_definitions")
    return not any(store.query(f"SELECT 1 FROM {name} LIMIT 1") for name, _ in tables() if name not in incidental)


def trace_count(store: Store) -> int:
    return int(store.query("SELECT count(*) FROM traces")[0][0])


def digest(store: Store) -> str:
    """A hash over every value of every row."""
    whole = hashlib.sha256()
    with store.transaction(write=False):
        for table in tables():
            whole.update(table.name.encode())
            for row in table.rows(store):
                whole.update(linked("", row).encode())
    return whole.hexdigest()


def copy(source: Store, target: Store, on_rows: Callable[[int], object] = lambda _: None) -> str:
    """Make ``target`` equal to ``source`` as that is now, while writers go on. Gives the digest of both."""
    with source.transaction(write=False):
        for table in tables():
            _copy_table(table, source, target, on_rows)
        wanted = digest(source)
    if digest(target) != wanted:
        raise StoreError(f"The copy in {target.place} differs from {source.place}. Run workbench verify on the source.")
    return wanted


def _copy_table(table: Table, source: Store, target: Store, on_rows: Callable[[int], object]) -> None:
    wanted, last_equal = table.rows(source), -1
    with target.transaction(write=False):
        there = table.rows(target)
        for row in wanted:
            if row != next(there, None):
                wanted = chain([row], wanted)
                break
            last_equal = row[0]
            on_rows(1)
        del there
    with target.transaction() as db:
        db.execute(f"DELETE FROM {table.name} WHERE {table.columns[0]} > ?", [last_equal])
    for rows in _in_batches(wanted):
        with target.transaction():
            target.load(table.name, table.columns, rows)
        on_rows(len(rows))


def _in_batches(rows: Iterator[Row]) -> Iterator[list[Row]]:
    batch: list[Row] = []
    size = 0
    for row in rows:
        batch.append(row)
        size += sum(len(value) for value in row if isinstance(value, str))
        if len(batch) == _ROWS_AT_ONCE or size > _CHARACTERS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
