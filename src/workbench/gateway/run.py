"""A trace while it is open."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from types import TracebackType
from typing import Any

from workbench.core import clock
from workbench.core.errors import CallError, StoreError
from workbench.core.jsontext import Json
from workbench.core.loop_thread import on_loop
from workbench.core.trace import (
    RedactedStep,
    RedactedTrace,
    Step,
    StepKind,
    StepStatus,
    Trace,
    TraceStatus,
    twin,
)
from workbench.gateway.approval import Approvals
from workbench.gateway.writes import UNKNOWN, UNKNOWN_WORDS, Claims, OutcomeNotStored, doubts
from workbench.store.database import Store
from workbench.store.recorder import Recorder

#: Called on the event loop with the redacted trace, and the redacted step that changed or None when the trace did.
Listener = Callable[[RedactedTrace, RedactedStep | None], None]
Elicitor = Callable[[str, Json], Awaitable[Json | None]]

_log = logging.getLogger(__name__)


class Run:
    """Numbers, times and records the steps of one trace. Use it from the event loop, as a context manager.

    A shared store takes records in the background. ``async with`` ends only when it has them all.

    ``trace`` and its steps hold real values; their ``stored`` twins are what the store and the listeners see.
    """

    def __init__(self, trace: Trace, store: Store, listeners: list[Listener], recorder: Recorder) -> None:
        self.trace = trace
        self.listeners = listeners
        self.approvals = Approvals()
        #: Answers a server's question in the middle of a call. With none, the question is declined.
        self.elicitor: Elicitor | None = None
        #: Arguments that the host sets for this run, on every tool that has them.
        self.bound: Json = {}
        #: Keeps the writes of a batch's row from being made twice.
        self.ledger: Claims | None = None
        self._store = store
        self._recorder = recorder
        self._began: dict[int, float] = {}
        self._unstored: list[Step] = []
        #: The latest step to have ended, until its outcome is known to be stored.
        self._unconfirmed: Step | None = None

    async def __aenter__(self) -> Run:
        return self

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, place: TracebackType | None
    ) -> None:
        self.__exit__(kind, error, place)
        if error is None:
            await self.stored()

    def __enter__(self) -> Run:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        if self.trace.status != "running":
            return
        if error is None:
            self.finish("completed")
            return
        # What ended the run says whether a write was sent. A store that is still full must not talk over it.
        with suppress(StoreError):
            if isinstance(error, asyncio.CancelledError | KeyboardInterrupt):
                self._close_steps()
                for doubt in (said := doubts(self.trace)):
                    error.add_note(self._store.redactor.text(doubt))
                self.finish("stopped", " ".join(["Stopped before the run ended.", *said]))
            else:
                self.finish("failed", str(error) or type(error).__name__)

    @property
    def refused(self) -> bool:
        """Whether a shared store has refused one of its records, and so takes no more."""
        return bool(self._recorder.refusals)

    async def stored(self) -> None:
        """Wait until all that was recorded is committed."""
        if not self._store.shared:
            return
        step = self._unconfirmed
        try:
            await self._store.confirmed()
            self._raise_refusal()
        except StoreError as failure:
            if step and step.reply:
                raise OutcomeNotStored(step, failure) from failure
            raise
        if self._unconfirmed is step:
            self._unconfirmed = None

    def begin(
        self,
        kind: StepKind,
        tool: str | None = None,
        arguments: Json | None = None,
        parent: int | None = None,
        **detail: Any,
    ) -> Step:
        """Open the next step. Await ``stored`` before anything is sent."""
        step = self._next(kind, tool, arguments, parent, detail)
        self._recorder.begin_step(step)
        self.trace.steps.append(step)
        self.restart_timer(step)
        self._recorded(step)
        return step

    def restart_timer(self, step: Step) -> None:
        """Leave the time so far, such as a wait for a person, out of the step's duration."""
        self._began[step.step] = time.perf_counter()

    def show(self, step: Step, *, status: StepStatus | None = None, result: Any = None, **detail: Any) -> None:
        """Tell the listeners how an open step is going (progress, streamed text) without storing it."""
        if self.listeners and step.stored:
            redact = self._store.redactor.value
            step.stored.status = status or step.stored.status
            step.stored.arguments = redact(step.arguments)
            step.stored.result = step.stored.result if result is None else redact(result)
            step.stored.detail |= redact(detail)
            self._tell(step)

    def end(self, step: Step, error: CallError | None = None, *, status: StepStatus | None = None) -> Step:
        """Close a step, as ok unless there is an ``error`` or another ``status``, with the findings in its result."""
        step.duration_ms = round((time.perf_counter() - self._began.pop(step.step)) * 1000, 3)
        step.status = status or ("failed" if error else "ok")
        if error:
            step.error, step.error_kind = str(error), error.kind
            if step.detail.get(UNKNOWN):
                step.error = f"{UNKNOWN_WORDS} {error}"
        try:
            self._recorder.end_step(step)
        except StoreError as failure:
            self._unstored.append(step)
            raise OutcomeNotStored(step, failure) from failure
        self._unconfirmed = step
        self._recorded(step)
        return step

    def note(
        self, text: str, *, tool: str | None = None, parent: int | None = None, status: StepStatus = "ok", **detail: Any
    ) -> Step:
        """Record a decision of the workbench."""
        step = self._next("note", tool, None, parent, detail)
        step.result, step.status, step.duration_ms = text, status, 0.0
        self._recorder.whole_step(step)
        self.trace.steps.append(step)
        self._recorded(step)
        return step

    def finish(
        self, status: TraceStatus, answer: str | None = None, result: Any = None, at: float | None = None
    ) -> Trace:
        """End and seal the trace, now unless it ended ``at`` an earlier time. An open step ends as cancelled."""
        trace = self.trace
        self._close_steps()
        trace.status, trace.answer, trace.result, trace.ended_at = status, answer, result, at or clock.now()
        try:
            self._recorder.end_trace(trace)
        except StoreError as failure:
            if any(step.reply for step in trace.steps):
                raise StoreError(f"The run's calls were made and stored, but its end was not. {failure}") from failure
            raise
        self._recorded(None)
        return trace

    def _close_steps(self) -> None:
        for number in sorted(self._began, reverse=True):
            with suppress(OutcomeNotStored):
                self.end(self.trace.steps[number - 1], CallError("cancelled", "The run ended during this step."))
        # A store that had no room for a result may have room to say so. The chain needs every step to have ended.
        while self._unstored:
            step = self._unstored[-1]
            error = str(OutcomeNotStored(step, "")).strip()
            detail = {UNKNOWN: True} if error.startswith(UNKNOWN_WORDS) else {}
            self._recorder.end_step(
                replace(step, status="failed", result=None, error=error, error_kind="cancelled", detail=detail)
            )
            self._unstored.pop()

    def _next(self, kind: StepKind, tool: str | None, arguments: Json | None, parent: int | None, detail: Json) -> Step:
        trace, now = self.trace, clock.now()
        number = len(trace.steps) + 1
        return Step(trace.id, number, kind, now, tool, arguments, origin=trace.origin, parent=parent, detail=detail)

    def _recorded(self, step: Step | None) -> None:
        self._tell(step)
        if self._store.shared and not on_loop():
            self._store.confirm()
            self._raise_refusal()

    def _raise_refusal(self) -> None:
        if self.refused:
            raise self._recorder.refusals[0]

    def _tell(self, step: Step | None) -> None:
        if not self.listeners:
            return
        shown = twin(self.trace)
        if step:
            shown.steps[step.step - 1 : step.step] = [twin(step)]
        for listener in list(self.listeners):
            try:
                listener(shown, twin(step) if step else None)
            except Exception:
                # A broken view must not fail the call that it shows.
                _log.exception("A trace listener failed")
