"""The trace table: a row a step, appearing as the steps happen."""

from __future__ import annotations

import threading
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, tzinfo
from typing import Any, ClassVar

from workbench.core import clock
from workbench.core.errors import StoreError
from workbench.core.rates import counted
from workbench.core.trace import Step, Trace
from workbench.gateway.run import Listener
from workbench.store.database import Store
from workbench.ui import kit
from workbench.ui.traces import trace_view
from workbench.ui.traces.step_sources import StoredSteps, TraceSteps, row_id
from workbench.ui.widgets.paged import PagedTable
from workbench.ui.widgets.paging import PageRow, Query

PAINT_SECONDS = 0.1
#: A kernel never learns that an output was cleared, so only this many of the newest tables follow the gateway.
MAX_FOLLOWERS = 8


class _Following(PagedTable):
    """A table of steps that is itself a gateway listener. It paints on a timer, so that it never slows a call."""

    styles: ClassVar[tuple[str, ...]] = (*PagedTable.styles, *trace_view.STYLES)
    _paint_timer: threading.Timer | None = None

    def __init__(self, source: Any, **options: Any) -> None:
        super().__init__(source, noun="step", placeholder="Search tools, arguments, results and errors", **options)

    def __call__(self, trace: Trace, step: Step | None) -> None:
        raise NotImplementedError

    def follow(self, listeners: list[Listener]) -> None:
        """Show what the runs that start from now on do."""
        listeners.append(self)
        for stale in [listener for listener in listeners if isinstance(listener, _Following)][:-MAX_FOLLOWERS]:
            listeners.remove(stale)
            stale._warn(f"only the {MAX_FOLLOWERS} newest tables do")

    def _warn(self, why: str) -> None:
        self.warning = f"This table no longer shows new steps: {why}. Run its cell again."

    def flush(self) -> None:
        """Paint now."""
        timer, self._paint_timer = self._paint_timer, None
        if timer:
            timer.cancel()
        self._catch_up()
        self.refresh()

    def _catch_up(self) -> None:
        raise NotImplementedError

    def _flush_soon(self) -> None:
        if not self._paint_timer:
            timer = self._paint_timer = threading.Timer(PAINT_SECONDS, self._flush_unasked)
            timer.daemon = True
            timer.start()

    def _flush_unasked(self) -> None:
        # The workspace may be gone by now, and a timer's traceback would land in whichever cell ran last.
        with suppress(StoreError):
            self.flush()


def warn_followers(listeners: list[Listener]) -> None:
    """Have the tables among these listeners say that their workbench is closed."""
    for listener in listeners:
        if isinstance(listener, _Following):
            listener._warn("its workbench was closed, or connected anew")


class TraceTable(_Following):
    """One trace: its outcome, then its steps. ``to_frame()`` gives the steps as they are filtered."""

    source: TraceSteps

    def __init__(self, trace: Trace | None = None, zone: tzinfo = UTC, *, note: object = None) -> None:
        self._zone, self._note = zone, note
        self._latest = _snapshot(trace or Trace("", "ask", clock.now(), "Starting…"))
        super().__init__(TraceSteps(self._latest, zone), header=self._header(), page_size=50)

    def __call__(self, trace: Trace, step: Step | None) -> None:
        if self._latest.id in ("", trace.id):
            self.show(trace)

    def __repr__(self) -> str:
        return repr(self._latest)

    def show(self, trace: Trace) -> None:
        """Show the trace as it is now. Any thread may call it, however often."""
        self._latest = _snapshot(trace)
        self._flush_soon()

    def static(self) -> kit.Markup:
        query = self._query()
        narrowed = query.search or query.filters or query.sort
        return super().static() if narrowed else trace_view.trace_body(self._latest, self._zone)

    def _static_rows(self, query: Query) -> tuple[list[PageRow], int]:
        rows, total = super()._static_rows(query)
        return [replace(row, detail=self.source.detail(row.id)) for row in rows[:25]] + rows[25:], total

    def _catch_up(self) -> None:
        with self._lock:
            if self._latest.id != self.source.trace.id:
                self.source = TraceSteps(self._latest, self._zone)
            self.source.trace, self.header = self._latest, self._header()

    def _header(self) -> kit.Markup:
        return kit.join(trace_view.trace_header(self._latest, self._zone), self._note)

    def _offset(self) -> int:
        # Until someone turns a page, a running trace shows its newest steps.
        following = self._latest.status == "running" and not self.query
        return len(self._latest.steps) if following else super()._offset()


class StepsTable(_Following):
    """Every step in the store, newest first. ``to_frame()`` gives the steps as they are filtered."""

    source: StoredSteps

    def __init__(
        self, store: Store, zone: tzinfo = UTC, since: float | None = None, until: float | None = None
    ) -> None:
        super().__init__(StoredSteps(store, zone, since, until), page_size=15)
        # The filters' values take a scan of the store.
        self._after_first_paint(self._flush_soon)

    def __call__(self, trace: Trace, step: Step | None) -> None:
        if step and step.duration_ms is None:
            self.source.running[row_id(step)] = step
        elif step:
            self.source.running.pop(row_id(step), None)
        self._flush_soon()

    def __repr__(self) -> str:
        return f"<Trace table of {'about ' * self.page['roughly']}{counted(self.page['total'], 'step')}>"

    def _static_rows(self, query: Query) -> tuple[list[PageRow], int]:
        return self.source.rows(query, 0, 25, details=True)

    def _catch_up(self) -> None:
        self.source.scan()


def _snapshot(trace: Trace) -> Trace:
    shown = trace.stored or trace
    return replace(shown, steps=list(shown.steps))
