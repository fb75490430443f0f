"""Writing a trace as it happens."""

from __future__ import annotations

from workbench.core.errors import StoreError, UsageError
from workbench.core.examination import Examination, examination_in
from workbench.core.trace import Step, Trace, TraceStatus, twin
from workbench.store import owner, rows
from workbench.store.chain import linked
from workbench.store.database import Db, Statements, Store, slots
from workbench.store.findings import Findings
from workbench.store.rows import STEP_FIELDS, TRACE_FIELDS

INSERT_TRACE = (
    f"INSERT INTO traces ({', '.join(TRACE_FIELDS)}, owner, links, head, seal, conversation) "
    f"VALUES ({slots(TRACE_FIELDS)}, ?, ?, ?, ?, ?)"
)
INSERT_STEP = f"INSERT INTO steps ({', '.join(STEP_FIELDS)}, link, hash) VALUES ({slots(STEP_FIELDS)}, ?, ?)"
# Indexed columns are left alone, which spares their pages a write. PostgreSQL wants every parameter used.
_STEP_CHANGES = [name for name in STEP_FIELDS if name not in ("trace_id", "step", "started_at")]
_END_STEP = (
    f"UPDATE steps SET {', '.join(f'{name} = ?{STEP_FIELDS.index(name) + 1}' for name in _STEP_CHANGES)}, "
    f"link = ?{len(STEP_FIELDS) + 1}, hash = ?{len(STEP_FIELDS) + 2} "
    "WHERE trace_id = ?1 AND step = ?2 AND started_at = ?4"
)
_TRACE_CHANGES = [name for name in TRACE_FIELDS if name not in ("id", "started_at")]
_END_TRACE = (
    f"UPDATE traces SET {', '.join(f'{name} = ?{TRACE_FIELDS.index(name) + 1}' for name in _TRACE_CHANGES)}, "
    f"owner = NULL, seal = ?{len(TRACE_FIELDS) + 1} WHERE id = ?1 AND started_at = ?3"
)
_CHAINED = f"SELECT {', '.join(TRACE_FIELDS)}, links, head, seal FROM traces"
_LINK = "UPDATE traces SET links = ?, head = ? WHERE id = ?"
_OPEN_AGAIN = "UPDATE traces SET status = 'running', seal = NULL, owner = ?, links = ?, head = ? WHERE id = ?"
_STEPS_OPEN_AGAIN = "UPDATE steps SET status = 'running', link = NULL, hash = NULL WHERE trace_id = ? AND link > ?"


class Recorder:
    """Takes one trace's records with real values, and gives each its redacted twin as ``stored``."""

    def __init__(self, store: Store) -> None:
        self._store = store
        #: Why a shared store refused a record. It then takes no later one from here.
        self.refusals: list[StoreError] = []
        self._unwritten = Statements()
        #: How many steps have ended, and the hash of the last.
        self._chain = 0, ""
        self._outages = store.outages

    def begin_trace(self, trace: Trace, *, with_first_step: bool = False) -> None:
        """``with_first_step`` spares a commit, for a trace whose step follows at once."""
        trace.stored = rows.redacted_trace(trace, self._store.redactor)
        row = (*rows.trace_row(trace.stored), owner.this_process(), 0, "", None, rows.conversation_column(trace))
        self._unwritten.append((INSERT_TRACE, row))
        if not with_first_step:
            self._write(trace.id)

    def begin_step(self, step: Step) -> None:
        step.stored = rows.redacted_step(step, self._store.redactor)
        self._write(step.trace_id, (INSERT_STEP, (*rows.step_row(step.stored), None, None)))

    def end_step(self, step: Step) -> None:
        """The findings in its result are stored with it."""
        self._end(step, _END_STEP)

    def whole_step(self, step: Step) -> None:
        """In one commit, a step that has ended as soon as it began."""
        self._end(step, INSERT_STEP)

    def _end(self, step: Step, statement: str) -> None:
        step.stored = rows.redacted_step(step, self._store.redactor)
        row = rows.step_row(step.stored)
        chain = self._chain[0] + 1, linked(self._chain[1], row)
        ending = (statement, (*row, *chain)), (_LINK, (*chain, step.trace_id))
        self._write(step.trace_id, *ending, examination=examination_in(step))
        self._chain = chain

    def end_trace(self, trace: Trace) -> None:
        trace.stored = rows.redacted_trace(trace, self._store.redactor)
        trace.stored.steps = [twin(step) for step in trace.steps]
        row = rows.trace_row(trace.stored)
        self._write(trace.id, (_END_TRACE, (*row, linked(self._chain[1], row))))

    def _write(self, trace_id: str, *new: tuple[str, rows.Row], examination: Examination | None = None) -> None:
        statements = Statements([*self._unwritten, *new])
        if self._store.shared and not self._unwritten and (self._store.behind or self._store.outages != self._outages):
            # Another machine may have taken this process for dead, and ended the trace. What is known here is truer.
            statements[:0] = [
                (_OPEN_AGAIN, (owner.this_process(), *self._chain, trace_id)),
                (_STEPS_OPEN_AGAIN, (trace_id, self._chain[0])),
            ]

        def with_findings(db: Db) -> None:
            statements(db)
            if examination:
                Findings(self._store).record(examination)

        self._store.write(with_findings if examination else statements, self.refusals)
        self._unwritten.clear()

    def claim(self, trace_id: str, *statuses: TraceStatus, steps: int | None = None) -> None:
        """Make an ended trace run again under this process, if it still has that many steps. One claimant wins."""
        with self._store.transaction() as db:
            *row, links, head, seal = db.execute(f"{_CHAINED} WHERE id = ?", (trace_id,)).fetchone()
            status = row[TRACE_FIELDS.index("status")]
            if status not in statuses:
                raise UsageError(f"Trace {trace_id[:8]} is {status}, so there is nothing to resume.")
            if steps not in (None, links):
                raise UsageError(f"Someone else has resumed trace {trace_id[:8]}, and it now waits for more.")
            # Sealing it again at its new end would otherwise bless an edit.
            if seal != linked(head, row):
                raise UsageError(f"Trace {trace_id[:8]} was edited after it was recorded, and cannot be resumed.")
            db.execute(_OPEN_AGAIN, (owner.this_process(), links, head, trace_id))
        self._chain = links, head

    def stop_abandoned(self) -> None:
        """End, as stopped, the running traces of processes that died."""
        for (name,) in self._store.query("SELECT DISTINCT owner FROM traces WHERE owner IS NOT NULL"):
            if self._store.is_gone(name):
                with self._store.transaction():
                    # It may have come back while this waited for its turn.
                    left = self._store.query(f"{_CHAINED} WHERE owner = ?", [name]) if self._store.is_gone(name) else []
                    for *row, links, head, _ in left:
                        self._chain = links, head
                        self._stop(rows.trace_from(row))

    def _stop(self, trace: Trace) -> None:
        unfinished = f"SELECT {', '.join(STEP_FIELDS)} FROM steps WHERE trace_id = ? AND link IS NULL ORDER BY step"
        for row in self._store.query(unfinished, (trace.id,)):
            step = rows.step_from(row)
            step.status, step.error_kind = "failed", "cancelled"
            step.error = "The process ended during this step, so its outcome is unknown."
            if step.kind == "call_tool":
                step.error = "Probably sent; outcome unknown. The process ended during this step."
            self.end_step(step)
        last = "SELECT max(started_at + coalesce(duration_ms, 0) / 1000) FROM steps WHERE trace_id = ?"
        trace.ended_at = self._store.query(last, (trace.id,))[0][0] or trace.started_at
        trace.status, trace.answer = "stopped", "The process ended before the run did."
        self.end_trace(trace)
