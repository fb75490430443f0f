"""What is going on in a store, for the dashboard."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING, Any

from workbench.core.trace import CALL_KINDS
from workbench.store.agents import AgentVersion, OutcomeCounts, by_agent
from workbench.store.conversations import Among
from workbench.store.database import Store, slots
from workbench.store.traces import Traces
from workbench.store.usage import UsageRecords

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
    #: The conversations that began in the period, and how many calls each agent and version made and how many failed.
    agents: dict[AgentVersion, OutcomeCounts]
    agents_calls: dict[AgentVersion, tuple[int, int]]
    latest: Listed
    running: Listed
    waiting: Listed
    findings: Listed

    @classmethod
    def read(cls, store: Store, among: Among, origins: Sequence[str], tool: str) -> Activity:
        """The period bounds conversations, calls and findings. A run that is open or waits counts however old it is."""
        import pandas as pd

        Traces(store).settle()
        since, origin = among.since or 0.0, f"origin IN ({slots(origins)})"
        (own_step, labels), (own_trace, _) = among.holds("steps.trace_id"), among.holds("traces.id")
        uses = "AND (? = '' OR EXISTS (SELECT 1 FROM steps WHERE trace_id = traces.id AND tool = ?))"
        runs = f"SELECT id, request, started_at FROM traces WHERE {origin} {uses} AND {own_trace} AND"
        of_runs = *origins, tool, tool, *labels

        def listed(select: str, order: str, *parameters: Any) -> Listed:
            ((count,),) = store.query(f"SELECT count(*) FROM ({select})", parameters)
            return Listed(count, store.query(f"{select} ORDER BY {order} LIMIT {LISTED}", parameters))

        with store.transaction(write=False):
            found = store.query(
                "SELECT coalesce(tool, ''), started_at, duration_ms, status = 'ok', error_kind, origin = 'sample' "
                f"FROM steps WHERE started_at >= ? AND {origin} AND kind IN {CALL_KINDS!r} AND link IS NOT NULL "
                f"AND {own_step}",
                (since, *origins, *labels),
            )
            running = listed(f"{runs} owner IS NOT NULL", "+started_at DESC", *of_runs)
            waiting = listed(f"{runs} status = 'awaiting_approval'", "started_at", *of_runs)
            latest = listed(f"{runs} kind != 'call' AND started_at >= ?", "started_at DESC", *of_runs, since)
            agents = by_agent(store, among)
            named = any(map(any, agents))
            agents_calls = UsageRecords(store, among).calls_by_agent(since, inf) if named else {}
            findings = listed(
                "SELECT trace_id, subject || ': ' || replace(kind, '_', ' '), created_at FROM findings "
                f"WHERE last_seen >= ? AND gone_at IS NULL AND verdict IS NULL AND {origin} AND ? IN ('', tool) "
                f"AND {among.holds('findings.trace_id')[0]}",
                "rank, created_at DESC",
                *(since, *origins, tool, *labels),
            )
        calls = pd.DataFrame(found, columns=["tool", "started_at", "duration_ms", "ok", "error_kind", "sample"])
        calls = calls.astype({"started_at": "float64", "duration_ms": "float64", "ok": "bool", "sample": "bool"})
        tools = list(calls["tool"].value_counts().index)
        return cls(
            calls[calls["tool"] == tool] if tool else calls,
            tools,
            agents,
            agents_calls,
            latest,
            running,
            waiting,
            findings,
        )
