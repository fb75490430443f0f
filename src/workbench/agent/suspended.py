"""Where a suspended run waits: unredacted, never exported, and erased when the run goes on or ends."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from functools import cache
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from workbench.agent.run_state import RunState
from workbench.core.errors import UsageError, WorkbenchError
from workbench.core.jsontext import Json, content_hash, encoded, loads
from workbench.core.trace import Trace, TraceStatus
from workbench.gateway.approval import ApprovalRequest, Decision
from workbench.gateway.run import Run
from workbench.store.database import Store
from workbench.store.traces import Traces
from workbench.store.waiting import waiting_in


@dataclass(frozen=True)
class _File:
    version: Literal[1, 2]
    state: Annotated[RunState, Field(discriminator="kind")]
    pending: list[ApprovalRequest]
    bound: Json


@cache
def _reader() -> TypeAdapter[_File]:
    return TypeAdapter(_File)


class Suspended:
    def __init__(self, store: Store) -> None:
        self._store, self._kept = store, waiting_in(store)

    def suspend(self, run: Run, state: RunState, status: TraceStatus = "awaiting_approval", answer: str = "") -> Trace:
        """Keep ``state`` with the run's pending approvals and bound arguments, and end the trace as waiting."""
        pending = run.approvals.pending
        self._kept.put(_name(run.trace.id), encoded(asdict(_File(2, state, pending, run.bound))))
        tools = ", ".join(dict.fromkeys(request.tool for request in pending))
        return run.finish(status, answer or f"Waiting for a person to approve {tools}.")

    def pending(self, trace_id: str) -> list[ApprovalRequest]:
        """The exact calls that wait for a decision."""
        return self._load(trace_id).pending

    def all_pending(self) -> list[ApprovalRequest]:
        """The same for every run that waits, oldest first."""
        waiting = Traces(self._store).awaiting_approval()
        kept = set(self._kept.names())
        return [each for trace_id in waiting if _name(trace_id) in kept for each in self._still_pending(trace_id)]

    def holds(self, trace_id: str) -> bool:
        return _name(trace_id) in self._kept.names()

    def state(self, trace_id: str) -> RunState:
        return self._load(trace_id).state

    def take(self, run: Run, decision: Decision | None) -> RunState:
        """The state of a reopened run, with ``decision`` given for each pending call. What was kept is erased."""
        saved = self._load(run.trace.id)
        self.erase(run.trace.id)
        run.bound = saved.bound
        if decision:
            for request in saved.pending:
                run.approvals.give(request.tool, request.arguments, decision)
        return saved.state

    def erase(self, trace_id: str) -> None:
        self._kept.erase(_name(trace_id))

    def _still_pending(self, trace_id: str) -> list[ApprovalRequest]:
        try:
            return self.pending(trace_id)
        except UsageError:
            return []  # Someone has just decided.

    def _load(self, trace_id: str) -> _File:
        try:
            if (kept := self._kept.get(_name(trace_id))) is not None:
                return _reader().validate_python(loads(kept))
        except ValueError:
            # The reason is left out: it would quote the state, which is not redacted.
            raise WorkbenchError(
                f"Trace {trace_id[:8]} cannot go on: what was kept for it is damaged, or from a newer version. "
                "wb.stop() ends it."
            ) from None
        raise UsageError(f"Trace {trace_id[:8]} is not waiting for anything in this workspace.")


def _name(trace_id: str) -> str:
    # An imported trace's id may be any text, so it is never used as a file name.
    return content_hash(trace_id)
