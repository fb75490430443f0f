"""The calls of each tool and the runs of each skill, as a checkup reads them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from workbench.core.jsontext import Json
from workbench.core.trace import USAGE_ORIGINS
from workbench.store.database import Store, slots
from workbench.store.rows import parsed

#: A longer result is left out of samples.
MAX_RESULT = 500_000
_ORIGINS = f"origin IN {(*USAGE_ORIGINS, 'probe')!r}"
#: Under a rollout, a call counts for the tool that answered it.
ANSWERED_BY = """coalesce(iif(instr(detail, '"served_by"'), json_extract(detail, '$.rollout.served_by'), NULL), tool)"""
_CALLS = f"""
    SELECT {ANSWERED_BY},
        rowid, started_at, iif(status = 'ok', NULL, coalesce(error_kind, 'tool_error')), duration_ms, attempts > 1,
        coalesce(instr(detail, '"proposed"'), 0) > 0, origin, trace_id, coalesce(instr(detail, '"served_by"'), 0) > 0
    FROM steps WHERE started_at >= ?1 AND started_at <= ?2 AND kind = 'call_tool' AND status IN ('ok', 'failed')
        AND {_ORIGINS}
    UNION ALL
    SELECT skill, -rowid, started_at,
        CASE status WHEN 'failed' THEN 'tool_error' WHEN 'completed' THEN NULL WHEN 'needs_review' THEN NULL
            ELSE 'cancelled' END,
        (ended_at - started_at) * 1000, FALSE, FALSE, origin, id, kind != 'skill'
    FROM traces WHERE started_at >= ?1 AND started_at <= ?2 AND skill IS NOT NULL AND {_ORIGINS}
    ORDER BY 3, 2
"""


class RecordedCall(NamedTuple):
    #: Its row among the steps; for a skill's run, minus its row among the traces.
    row: int
    at: float
    error_kind: str | None
    duration_ms: float | None
    retried: bool
    repaired: bool
    origin: str
    trace_id: str
    #: Its stored arguments and result are not in this tool's own terms.
    indirect: bool = False


class ResultSample(NamedTuple):
    at: float
    arguments: Json
    result: Any
    trace_id: str = ""
    origin: str = "live"


class ToolUse:
    def __init__(self, store: Store) -> None:
        self._store = store

    def calls(self, since: float, until: float) -> dict[str, list[RecordedCall]]:
        """Real calls and probes, oldest first, by the name of the tool or skill."""
        found: dict[str, list[RecordedCall]] = {}
        for name, *fields in self._store.stream(_CALLS, (since, until)):
            found.setdefault(name or "", []).append(RecordedCall(*fields))
        return found

    def samples(self, calls: Sequence[RecordedCall], most: int) -> list[ResultSample]:
        """Good calls with their results, oldest first: the latest for half of ``most``, and the rest spread evenly."""
        good = [call.row for call in calls if call.error_kind is None and not call.indirect]
        earlier, latest = good[: -(most // 2)], good[-(most // 2) :]
        rows = earlier[:: len(earlier) // (most // 2 + 1) + 1] + latest
        wanted = f"rowid IN ({slots(rows)}) AND coalesce(length(result), 0) <= {MAX_RESULT}"
        found = self._store.query(
            f"SELECT started_at, arguments, result, trace_id, origin FROM steps WHERE {wanted} UNION ALL "
            f"SELECT started_at, json_extract(detail, '$.input'), result, id, origin FROM traces "
            f"WHERE {wanted} ORDER BY 1",
            [*rows, *(-row for row in rows)],
        )
        return [ResultSample(at, parsed(given) or {}, parsed(result), *rest) for at, given, result, *rest in found]

    def error(self, call: RecordedCall) -> str:
        select = "SELECT error FROM steps" if call.row > 0 else "SELECT answer FROM traces"
        return str(self._store.query(f"{select} WHERE rowid = ?", [abs(call.row)])[0][0] or "")

    def first_use(self) -> float | None:
        select = f"SELECT started_at FROM steps WHERE origin IN {USAGE_ORIGINS!r} ORDER BY started_at LIMIT 1"
        return next((at for (at,) in self._store.query(select)), None)

    def catalogs(self, since: float) -> list[str]:
        """The hashes of the catalogs that real runs had, by when each was first used."""
        select = f"SELECT catalog_hash FROM traces WHERE started_at >= ? AND origin IN {USAGE_ORIGINS!r}"
        known = "catalog_hash IN (SELECT hash FROM catalogs)"
        found = self._store.query(f"{select} AND {known} GROUP BY 1 ORDER BY min(started_at)", [since])
        return [name for (name,) in found]
