"""The ledger's tables: which run has each row of a batch, and which writes the row has sent."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from workbench.core.jsontext import dumps
from workbench.store.database import LISTED, Statements, Store, slots, upsert


class RowRun(NamedTuple):
    """``schema/0002/ledger.sql`` explains the fields of this and the next."""

    key: str
    skill: str
    cells: str | None
    trace_id: str
    holder: str | None
    finished_at: float | None = None


class Entry(NamedTuple):
    row_key: str
    id: str
    call: str | None
    place: str
    tool: str
    trace_id: str
    step: int
    sent_at: float
    made: bool
    used_by: str
    arguments: str
    result: bytes | None = None
    finished_at: float | None = None


_NOT_COMPLETED = "trace_id NOT IN (SELECT id FROM traces WHERE id = ledger_rows.trace_id AND status = 'completed')"


class LedgerRecords:
    """Each method is one transaction, or part of the caller's."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def row(self, key: str) -> RowRun | None:
        return next(iter(self._rows("key = ?", key)), None)

    def row_of(self, trace_id: str) -> RowRun | None:
        """The row that this trace is the latest run of."""
        return next(iter(self._rows("trace_id = ?", trace_id)), None)

    def calls_of(self, skill: str) -> list[tuple[str, str, str | None, str]]:
        """For each write of the skill: its row, that row's latest trace, its call and its place."""
        tables = "ledger_writes JOIN ledger_rows ON key = row_key"
        columns = "row_key", "ledger_rows.trace_id", "call", "place"
        return self._select(tables, columns, "skill = ? AND passed_on = 0", [skill])

    def unfinished_rows(self, skill: str) -> list[RowRun]:
        """The rows with writes whose latest run did not complete, or not on the cells that their table had."""
        written = "key IN (SELECT row_key FROM ledger_writes)"
        return self._rows(f"skill = ? AND {written} AND (cells IS NULL OR {_NOT_COMPLETED})", skill)

    def put_row(self, row: RowRun) -> None:
        self._change(upsert("ledger_rows", "key", ", ".join(row._fields[1:])), *row)

    def hand_over(self, trace_ids: Sequence[str], holder: str, to: str | None) -> bool:
        """Give the rows of these runs another holder. False, with nothing changed, unless ``holder`` has them all."""
        with self._store.transaction():
            held = f"holder = ? AND trace_id {LISTED}"
            if whole := len(self._rows(held, holder, dumps(trace_ids))) == len(trace_ids):
                self._change(f"UPDATE ledger_rows SET holder = ? WHERE {held}", to, holder, dumps(trace_ids))
        return whole

    def add(self, entry: Entry) -> None:
        columns = ", ".join(entry._fields)
        self._change(f"INSERT INTO ledger_writes ({columns}) VALUES ({slots(entry)}) ON CONFLICT DO NOTHING", *entry)

    def unused(self, row_key: str, call: str | None, trace_id: str) -> list[Entry]:
        """The row's writes of this call that this run has not counted yet, oldest first."""
        return self._entries("row_key = ? AND call IS ? AND used_by != ?", row_key, call, trace_id)

    def at(self, row_key: str, place: str) -> list[Entry]:
        return self._entries("row_key = ? AND place = ?", row_key, place)

    def of_row(self, row_key: str) -> list[Entry]:
        """Its writes, but for those that were passed on."""
        return self._entries("row_key = ? AND NOT passed_on", row_key)

    def unanswered(self) -> list[Entry]:
        return self._entries("NOT made AND NOT passed_on")

    def use(self, entry: Entry, trace_id: str) -> None:
        self._change(
            "UPDATE ledger_writes SET used_by = ? WHERE id = ? AND row_key = ?", trace_id, entry.id, entry.row_key
        )

    def pass_on(self, entry: Entry, row_key: str) -> Entry:
        """Give another row a copy. The first keeps its own, in case the correction is undone."""
        with self._store.transaction():
            self._change("UPDATE ledger_writes SET passed_on = 1 WHERE id = ?", entry.id)
            self.add(copy := entry._replace(row_key=row_key))
        return copy

    def renumber(self, id: str, step: int) -> None:
        self._change("UPDATE ledger_writes SET step = ? WHERE id = ?", step, id)

    def mark_made(self, id: str, result: bytes) -> None:
        self._store.write(Statements([("UPDATE ledger_writes SET made = 1, result = ? WHERE id = ?", (result, id))]))

    def remove(self, id: str) -> None:
        self._store.write(Statements([("DELETE FROM ledger_writes WHERE id = ?", [id])]))

    def renew(self, row_key: str, now: float) -> None:
        """Count the row's finished writes as finished now."""
        self._change("UPDATE ledger_writes SET finished_at = ? WHERE row_key = ? AND finished_at > 0", now, row_key)

    def forget(self, row_key: str) -> None:
        with self._store.transaction():
            self._change("DELETE FROM ledger_writes WHERE row_key = ?", row_key)
            self._change("DELETE FROM ledger_rows WHERE key = ?", row_key)

    def finish(self, row_keys: Iterable[str], now: float) -> None:
        values = [(now, key) for key in row_keys]
        with self._store.transaction() as db:
            db.executemany("UPDATE ledger_rows SET finished_at = ? WHERE key = ? AND finished_at IS NULL", values)
            db.executemany("UPDATE ledger_writes SET finished_at = ? WHERE row_key = ? AND finished_at IS NULL", values)

    def expire(self, before: float) -> None:
        """Forget what finished earlier, except an unanswered write and, while it holds its row up, the row's others."""
        in_doubt = "SELECT row_key FROM ledger_writes WHERE NOT made"
        held_up = f"SELECT key FROM ledger_rows WHERE key IN ({in_doubt}) AND {_NOT_COMPLETED}"
        with self._store.transaction() as db:
            db.execute(
                f"DELETE FROM ledger_writes WHERE finished_at < ? AND made AND row_key NOT IN ({held_up})", [before]
            )
            # With NOT IN, PostgreSQL reads a large ledger once for each row.
            unused = "NOT EXISTS (SELECT 1 FROM ledger_writes WHERE row_key = ledger_rows.key)"
            db.execute(f"DELETE FROM ledger_rows WHERE finished_at < ? AND {unused}", [before])
            db.execute("DELETE FROM batch_rows WHERE finished_at < ?", [before])

    def of_format_1(self, skill: str) -> list[tuple[str, str, float | None, str | None]]:
        """The runs that format 1 noted, oldest first: row, trace, when the batch finished, and the trace's detail."""
        return self._store.query(
            "SELECT row_key, trace_id, finished_at, detail FROM batch_rows JOIN traces ON traces.id = trace_id "
            "WHERE skill = ? ORDER BY batch_rows.rowid",
            [skill],
        )

    def drop_format_1(self, row_key: str) -> bool:
        """Gives whether the row was still there."""
        return bool(self._change("DELETE FROM batch_rows WHERE row_key = ?", row_key))

    def _rows(self, where: str, *values: Any) -> list[RowRun]:
        return [RowRun(*row) for row in self._select("ledger_rows", RowRun._fields, where, values)]

    def _entries(self, where: str, *values: Any) -> list[Entry]:
        return [Entry(*row) for row in self._select("ledger_writes", Entry._fields, f"{where} ORDER BY rowid", values)]

    def _select(self, table: str, columns: Sequence[str], where: str, values: Sequence[Any]) -> list[Any]:
        return self._store.query(f"SELECT {', '.join(columns)} FROM {table} WHERE {where}", values)

    def _change(self, statement: str, *values: Any) -> int:
        with self._store.transaction() as db:
            return db.execute(statement, values).rowcount
