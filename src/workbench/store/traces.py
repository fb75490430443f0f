"""Reading traces and steps."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from workbench.core.errors import StoreError, UsageError
from workbench.core.jsontext import loads
from workbench.core.startup import collection_paused
from workbench.core.trace import (
    STEP_COLUMNS,
    RedactedTrace,
    Step,
    Trace,
    TraceKind,
    TraceStatus,
    frame_of_columns,
    timestamps,
)
from workbench.store import rows
from workbench.store.chain import with_steps
from workbench.store.database import Store, between, slots
from workbench.store.recorder import Recorder
from workbench.store.rows import STEP_FIELDS, TRACE_FIELDS

if TYPE_CHECKING:
    import pandas as pd

#: The id of the conversation of the trace ``t``.
CONVERSATION = "coalesce(t.conversation, t.id)"
#: Traces as ``t``, each beside what is known of its conversation as ``c``.
TRACES = f"traces t LEFT JOIN conversations c ON c.id = {CONVERSATION}"

_TRACE_COLUMNS = {
    "id": "t.id",
    **{name: name for name in ("kind", "request", "status", "answer", "started_at")},
    "duration_ms": "(ended_at - started_at) * 1000",
    "steps": "links",
    **{name: name for name in ("origin", "model", "skill", "catalog_hash")},
    "conversation": CONVERSATION,
    **{name: name for name in ("agent", "version", "user")},
}

_JSON_COLUMNS = ("arguments", "result")
_STEP_COLUMNS = {"ok": "status = 'ok'", **{name: f"CAST(coalesce({name}, 'null') AS BLOB)" for name in _JSON_COLUMNS}}


class TraceBrief(NamedTuple):
    kind: TraceKind
    status: TraceStatus
    #: How many of its steps have ended.
    steps: int


class Traces:
    def __init__(self, store: Store) -> None:
        self._store = store

    def get(self, trace_id: str | None = None) -> RedactedTrace:
        """The trace with this id or the only one whose id starts so; with no id, the latest."""
        self.settle()
        select = f"SELECT {', '.join(TRACE_FIELDS)}, conversation FROM traces"
        with self._store.transaction(write=False):
            if trace_id is None:
                used = "origin NOT IN ('probe', 'shadow', 'eval')"
                found = self._store.query(f"{select} WHERE {used} ORDER BY started_at DESC, rowid DESC LIMIT 1")
            else:
                bounds = (trace_id, trace_id + "\U0010ffff")
                found = self._store.query(f"{select} WHERE id >= ? AND id < ? ORDER BY id LIMIT 2", bounds)
            if not found:
                raise UsageError(
                    "There are no traces yet."
                    if trace_id is None
                    else f'No trace "{trace_id}". wb.traces() lists them.'
                )
            if len(found) > 1 and found[0][0] != trace_id:
                raise UsageError(f'More than one trace starts with "{trace_id}". Give more of the id.')
            trace = rows.trace_from(found[0])
            steps = f"SELECT {', '.join(STEP_FIELDS)} FROM steps WHERE trace_id = ? ORDER BY step"
            trace.steps = [rows.step_from(row) for row in self._store.query(steps, (trace.id,))]
        return trace

    def brief(self, trace_id: str) -> TraceBrief | None:
        """A quick look at the trace with exactly this id, which writes nothing. None when there is none."""
        found = self._store.query("SELECT kind, status, links FROM traces WHERE id = ?", (trace_id,))
        return TraceBrief(*found[0]) if found else None

    def chained(self, trace_id: str) -> tuple[rows.Row, list[rows.Row]]:
        """A trace's fields with its links, head and seal; and each step's fields with its link and hash."""
        trace = f"SELECT {', '.join(TRACE_FIELDS)}, links, head, seal FROM traces WHERE id = ?"
        steps = f"SELECT {', '.join(STEP_FIELDS)}, link, hash FROM steps WHERE trace_id = ? ORDER BY step"
        with self._store.transaction(write=False):
            return self._store.query(trace, [trace_id])[0], self._store.query(steps, [trace_id])

    def step_counts(self, since: float | None, until: float | None) -> tuple[int, int]:
        """How many steps began in the period, and in how many traces."""
        period, bounds = between("started_at", since, until)
        ((steps, traces),) = self._store.query(
            f"SELECT count(*), count(DISTINCT trace_id) FROM steps WHERE {period}", bounds
        )
        return steps, traces

    def awaiting_approval(self) -> list[str]:
        """The ids of the traces that wait for a decision, oldest first."""
        found = self._store.query("SELECT id FROM traces WHERE status = 'awaiting_approval' ORDER BY started_at, id")
        return [trace_id for (trace_id,) in found]

    def frame(self, since: float | None = None, until: float | None = None) -> pd.DataFrame:
        """A row a trace, oldest first."""
        import pandas as pd

        self.settle()
        period, bounds = between("started_at", since, until)
        names = ", ".join(_TRACE_COLUMNS.values())
        select = f"SELECT {names} FROM {TRACES} WHERE {period} ORDER BY started_at, t.rowid"
        frame = pd.DataFrame(self._store.query(select, bounds), columns=list(_TRACE_COLUMNS))
        frame["started_at"] = timestamps(frame["started_at"])
        return frame.astype({"duration_ms": "float64", "steps": "int64"})

    def steps_frame(self, since: float | None = None, until: float | None = None) -> pd.DataFrame:
        """A row a step, oldest first."""
        self.settle()
        period, bounds = between("started_at", since, until)
        names = ", ".join(_STEP_COLUMNS.get(name, name) for name in STEP_COLUMNS)
        select = f"SELECT {names} FROM steps WHERE {period} ORDER BY started_at, rowid"
        found = self._store.stream(select, bounds)
        columns: dict[str, list[Any]] = {name: [] for name in STEP_COLUMNS}
        with collection_paused():
            # A few hundred rows at a time stay in the processor's cache while they are turned into columns.
            while some := list(islice(found, 256)):
                for (name, column), values in zip(columns.items(), zip(*some, strict=True), strict=True):
                    column += loads(b"[%b]" % b",".join(values)) if name in _JSON_COLUMNS else values
            return frame_of_columns([*columns.values()])

    def steps(
        self,
        since: float | None = None,
        until: float | None = None,
        *,
        tool: str | None = None,
        origins: Sequence[str] = (),
        newest_first: bool = False,
    ) -> Iterator[Step]:
        """Steps one at a time, in order of time."""
        where, bounds = between("started_at", since, until)
        where += " AND tool = ?" if tool else ""
        where += f" AND origin IN ({slots(origins)})" if origins else ""
        order = "started_at DESC, rowid DESC" if newest_first else "started_at, rowid"
        select = f"SELECT {', '.join(STEP_FIELDS)} FROM steps WHERE {where} ORDER BY {order}"
        parameters = [*bounds, *([tool] if tool else []), *origins]
        return map(rows.step_from, self._store.stream(select, parameters))

    def whole(self, since: float | None = None, until: float | None = None) -> Iterator[tuple[Trace, list[str | None]]]:
        """Each trace that began in the period, oldest first, with its ended steps and the source of each."""
        self.settle()
        period, bounds = between("started_at", since, until)
        names = ", ".join(TRACE_FIELDS)
        traces = f"SELECT {names}, links, conversation FROM traces WHERE {period} ORDER BY started_at, rowid"
        for row, steps in with_steps(self._store, self._store.stream(traces, bounds), "link, source"):
            trace, ended = rows.trace_from((*row[:-2], row[-1])), [step for step in steps if step[-2] is not None]
            trace.steps = [rows.step_from(step) for step in ended]
            yield trace, [step[-1] for step in ended]

    def settle(self) -> None:
        """End the traces of processes that have died."""
        # A store that cannot be written can still be read.
        with suppress(StoreError):
            Recorder(self._store).stop_abandoned()
