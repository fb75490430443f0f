"""Deleting traces. Verdicts, outcomes and labels are people's work, and stay."""

from __future__ import annotations

from collections.abc import Sequence

from workbench.store.database import Store

_AT_ONCE = 500
_UNUSED_CONVERSATIONS = (
    "DELETE FROM conversations AS c WHERE NOT EXISTS (SELECT 1 FROM traces WHERE conversation = c.id) "
    "AND NOT EXISTS (SELECT 1 FROM traces WHERE id = c.id AND conversation IS NULL)"
)
_NO_TRACE = "NOT EXISTS (SELECT 1 FROM traces WHERE id = trace_id)"
_UNUSED_VALUES = (
    f"WITH unassembled AS MATERIALIZED (SELECT events FROM trace_events WHERE waiting OR {_NO_TRACE}) "
    "DELETE FROM shared_values WHERE hash NOT IN ("
    "SELECT coalesce(system, '') FROM conversations UNION SELECT coalesce(tools, '') FROM conversations UNION "
    "SELECT coalesce(value, '') FROM trace_events, json_each(about) WHERE key IN ('system', 'tools')) "
    "AND NOT EXISTS (SELECT 1 FROM unassembled WHERE instr(events, hash))"
)


def remove(store: Store, traces: Sequence[tuple[str, float | None, int]], before: float) -> tuple[int, int]:
    """Each is an id, an end and a number of steps; one that has changed is kept. Gives traces and steps deleted.

    What no trace uses any more goes too, as do events from ``before`` that never became a trace.
    """
    with store.erasing():
        return _remove(store, traces, before)


def _remove(store: Store, traces: Sequence[tuple[str, float | None, int]], before: float) -> tuple[int, int]:
    removed = steps = 0
    unchanged = "DELETE FROM traces WHERE id = ? AND ended_at IS ? AND links = ? AND seal IS NOT NULL"
    for start in range(0, len(traces), _AT_ONCE):
        with store.transaction() as db:
            gone = [trace[:1] for trace in traces[start : start + _AT_ONCE] if db.execute(unchanged, trace).rowcount]
            removed += len(gone)
            steps += db.executemany("DELETE FROM steps WHERE trace_id = ?", gone).rowcount if gone else 0
            db.executemany("DELETE FROM findings WHERE trace_id = ? AND verdict IS NULL AND disputed = 0", gone)
            db.executemany("DELETE FROM trace_events WHERE trace_id = ?", gone)
    with store.transaction() as db:
        db.execute(f"DELETE FROM trace_events WHERE at < ? AND {_NO_TRACE}", [before])
        db.execute(_UNUSED_CONVERSATIONS)
        db.execute(_UNUSED_VALUES)
    return removed, steps
