"""Which traces earlier batches made for a row."""

from __future__ import annotations

import time

from workbench.store.database import Store

#: Long enough to cover running a cell again; short enough that a daily job starts afresh.
REMEMBERED_SECONDS = 12 * 3600


class BatchRows:
    def __init__(self, store: Store, batch: str) -> None:
        self._store = store
        self._batch = batch

    def earlier(self, row_key: str) -> list[tuple[str, bool]]:
        """The row's traces, oldest first, each with whether its batch was interrupted. This batch takes them over."""
        found = self._store.query(
            "SELECT trace_id, finished_at IS NULL FROM batch_rows JOIN traces ON traces.id = trace_id "
            "WHERE row_key = ? AND coalesce(finished_at > ?, 1) ORDER BY batch_rows.rowid",
            (row_key, time.time() - REMEMBERED_SECONDS),
        )
        if any(interrupted for _, interrupted in found):
            with self._store.transaction() as db:
                db.execute(
                    "UPDATE batch_rows SET batch = ? WHERE row_key = ? AND finished_at IS NULL", (self._batch, row_key)
                )
        return [(trace_id, bool(interrupted)) for trace_id, interrupted in found]

    def forget(self, row_key: str) -> None:
        with self._store.transaction() as db:
            db.execute("DELETE FROM batch_rows WHERE row_key = ?", (row_key,))

    def begin(self, row_key: str, trace_id: str) -> None:
        with self._store.transaction() as db:
            db.execute("INSERT INTO batch_rows VALUES (?, ?, ?, NULL)", (row_key, trace_id, self._batch))

    def finish(self) -> None:
        now = time.time()
        with self._store.transaction() as db:
            db.execute("UPDATE batch_rows SET finished_at = ? WHERE batch = ?", (now, self._batch))
            db.execute("DELETE FROM batch_rows WHERE finished_at < ?", (now - REMEMBERED_SECONDS,))
