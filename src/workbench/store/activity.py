"""What is going on in a store, for the dashboard."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from workbench.core.trace import CALL_KINDS
from workbench.store.database import Store, slots
from workbench.store.traces import Traces

if TYPE_CHECKING:
    import pandas as pd

LISTED = 5


@dataclass(frozen=True)
class Listed:
    """How many there are, and the first few: a trace's id, what it is about, and a time."""

    count: int
    first: list[tuple[str, str, float]]


@dataclass(frozen=True)
class Activity:
    #: A row for each call that has ended: tool, started_at, duration_ms, ok, error_kind, sample.
    calls: pd.DataFrame
    #: Every tool that the filter could be set to.
    tools: list[str]
    running: Listed
    waiting: Listed
    findings: Listed

    @classmethod
    def read(cls, store: Store, since: float, origins: Sequence[str], tool: str) -> Activity:
        """``since`` bounds calls and findings. A run that is open or waits counts however old it is."""
        import pandas as pd

        Traces(store).settle()
        origin = f"origin IN ({slots(origins)})"
        uses = "AND (? = '' OR EXISTS (SELECT 1 FROM steps WHERE trace_id = traces.id AND tool = ?))"
        runs = f"SELECT id, request, started_at FROM traces WHERE {origin} {uses} AND"

        def listed(select: str, order: str, *parameters: Any) -> Listed:
            ((count,),) = store.query(f"SELECT count(*) FROM ({select})", parameters)
            return Listed(count, store.query(f"{select} ORDER BY {order} LIMIT {LISTED}", parameters))

        with store.transaction(write=False):
            found = store.query(
                "SELECT coalesce(tool, ''), started_at, duration_ms, status = 'ok', error_kind, origin = 'sample' "
                f"FROM steps WHERE started_at >= ? AND {origin} AND kind IN {CALL_KINDS!r} AND link NOT NULL",
                (since, *origins),
            )
            running = listed(f"{runs} owner IS NOT NULL", "+started_at DESC", *origins, tool, tool)
            waiting = listed(f"{runs} status = 'awaiting_approval'", "started_at", *origins, tool, tool)
            findings = listed(
                "SELECT trace_id, subject || ': ' || replace(kind, '_', ' '), created_at FROM findings "
                f"WHERE created_at >= ? AND verdict IS NULL AND {origin} AND ? IN ('', tool)",
                "rank, created_at DESC",
                *(since, *origins, tool),
            )
        calls = pd.DataFrame(found, columns=["tool", "started_at", "duration_ms", "ok", "error_kind", "sample"])
        calls = calls.astype({"started_at": "float64", "duration_ms": "float64", "ok": "bool", "sample": "bool"})
        tools = list(calls["tool"].value_counts().index)
        return cls(calls[calls["tool"] == tool] if tool else calls, tools, running, waiting, findings)
