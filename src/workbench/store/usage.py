"""Real use over a period, without the large columns, for figures over many steps."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.core.trace import CALL_KINDS, USAGE_ORIGINS
from workbench.store.conversations import Among
from workbench.store.database import Store, counted
from workbench.store.tool_use import ANSWERED_BY
from workbench.store.traces import CONVERSATION

if TYPE_CHECKING:
    import pandas as pd

_USED = f"origin IN {USAGE_ORIGINS!r}"
_PERIOD = "started_at >= ? AND started_at < ?"


class UsageRecords:
    """Times are epoch seconds. Calls, runs and approvals are those of the agent and version in ``among``."""

    def __init__(self, store: Store, among: Among) -> None:
        self._store, self._among = store, among

    def last_call_at(self, until: float) -> float | None:
        """When the latest call before then began."""
        labelled, labels = self._among.holds("steps.trace_id")
        where = f"started_at < ? AND {_USED} AND kind IN {CALL_KINDS!r} AND {labelled}"
        select = f"SELECT started_at FROM steps WHERE {where} ORDER BY started_at DESC LIMIT 1"
        return next((row[0] for row in self._store.query(select, (until, *labels))), None)

    def calls(self, since: float, until: float) -> pd.DataFrame:
        """A row for each request to a server, under the tool that answered it."""
        columns = {
            **{name: name for name in ("trace_id", "started_at", "duration_ms", "error_kind", "error")},
            "tool": ANSWERED_BY,
            "ok": "status = 'ok'",
            "failed": "status = 'failed'",
            "retried": "attempts > 1",
            "sample": "origin = 'sample'",
        }
        frame = self._frame("steps", columns, f"{_PERIOD} AND {_USED} AND kind IN {CALL_KINDS!r}", since, until)
        frame["tool"] = frame["tool"].fillna("(unnamed)")
        return frame.astype({"duration_ms": "float64", "ok": "bool", "retried": "bool", "sample": "bool"})

    def call_totals(self, since: float, until: float) -> tuple[int, int, int]:
        """How many calls there were, how many succeeded, and how many timed out."""
        select = "SELECT {} FROM steps".format(counted("status = 'ok'", "error_kind = 'timeout'"))
        labelled, labels = self._among.holds("steps.trace_id")
        where = f"{_PERIOD} AND {_USED} AND kind IN {CALL_KINDS!r} AND {labelled}"
        calls, ok, timeouts = self._store.query(f"{select} WHERE {where}", (since, until, *labels))[0]
        return calls, ok, timeouts

    def calls_by_agent(self, since: float, until: float) -> dict[tuple[str | None, str | None], tuple[int, int]]:
        """For each agent and version, how many calls there were and how many failed."""
        counts = counted("s.status = 'failed'")
        select = (
            f"SELECT c.agent, c.version, {counts} FROM steps s CROSS JOIN traces t "
            f"ON t.id = s.trace_id LEFT JOIN conversations c ON c.id = {CONVERSATION} WHERE s.started_at >= ? "
            f"AND s.started_at < ? AND s.{_USED} AND s.kind IN {CALL_KINDS!r} GROUP BY 1, 2"
        )
        return {(row[0], row[1]): (row[2], row[3]) for row in self._store.query(select, (since, until))}

    def tasks(self, since: float, until: float) -> pd.DataFrame:
        """A row for each trace that is more than a single call by hand."""
        columns = {
            **{name: name for name in ("id", "kind", "status", "skill", "model", "started_at")},
            "duration_ms": "nullif(ended_at - started_at, 0) * 1000",
        }
        frame = self._frame("traces", columns, f"{_PERIOD} AND {_USED} AND kind != 'call'", since, until)
        return frame.astype({"duration_ms": "float64"})

    def decisions(self, since: float, until: float) -> pd.DataFrame:
        """A row for each call that a person approved or rejected."""
        approved = "CAST(json_extract(detail, '$.approval.approved') AS REAL)"
        columns = {"trace_id": "trace_id", "tool": "tool", "approved": approved}
        columns["person"] = "json_extract(detail, '$.approval.by')"
        where = f"""{_PERIOD} AND {_USED} AND instr(detail, '"approval"') AND {approved} IS NOT NULL"""
        return self._frame("steps", columns, where, since, until).astype({"approved": "bool"})

    def waiting(self, until: float) -> pd.DataFrame:
        """A row for each trace that began before then and still awaits approval, oldest first."""
        columns = {name: name for name in ("id", "request", "started_at")}
        return self._frame("traces", columns, "status = 'awaiting_approval' AND started_at < ?", until)

    def findings(self, since: float, until: float) -> pd.DataFrame:
        """A row for each finding that was seen then, without its evidence."""
        return self._findings(f"last_seen >= ? AND created_at < ? AND {_USED}", since, until)

    def unreviewed(self, until: float) -> pd.DataFrame:
        """The findings from before then that need review and are still reported and have no verdict."""
        waiting = "needs_review AND verdict IS NULL AND disputed = 0 AND gone_at IS NULL"
        return self._findings(f"created_at < ? AND {_USED} AND {waiting}", until)

    def _findings(self, where: str, *bounds: float) -> pd.DataFrame:
        import pandas as pd

        columns = ["subject", "kind", "severity", "confidence", "summary", "trace_id", "created_at", "verdict"]
        rows = self._store.query(f"SELECT {', '.join(columns)} FROM findings WHERE {where} ORDER BY rowid", bounds)
        return pd.DataFrame(rows, columns=columns)

    def _frame(self, table: str, columns: dict[str, str], where: str, *bounds: float) -> pd.DataFrame:
        import pandas as pd

        labelled, labels = self._among.holds("steps.trace_id" if table == "steps" else "traces.id")
        names = ", ".join(columns.values())
        select = f"SELECT {names} FROM {table} WHERE {where} AND {labelled} ORDER BY started_at, rowid"
        return pd.DataFrame(self._store.query(select, [*bounds, *labels]), columns=list(columns))
