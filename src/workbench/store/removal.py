"""Deleting traces. Verdicts, ratings and labels are people's work, and stay."""

from __future__ import annotations

from collections.abc import Sequence

from workbench.store.database import Store

_AT_ONCE = 500


def remove(store: Store, traces: Sequence[tuple[str, float | None, int]]) -> tuple[int, int]:
    """Each is an id, an end and a number of steps; one that has changed is kept. Gives traces and steps deleted."""
    removed = steps = 0
    unchanged = "DELETE FROM traces WHERE id = ? AND ended_at IS ? AND links = ? AND seal NOT NULL"
    # Otherwise the deleted text would stay readable in the file's free pages.
    store.query("PRAGMA secure_delete = ON")
    for start in range(0, len(traces), _AT_ONCE):
        with store.transaction() as db:
            gone = [trace[:1] for trace in traces[start : start + _AT_ONCE] if db.execute(unchanged, trace).rowcount]
            removed += len(gone)
            steps += db.executemany("DELETE FROM steps WHERE trace_id = ?", gone).rowcount if gone else 0
            db.executemany("DELETE FROM findings WHERE trace_id = ? AND verdict IS NULL", gone)
    store.query("PRAGMA wal_checkpoint(TRUNCATE)")
    return removed, steps
