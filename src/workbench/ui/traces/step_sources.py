"""The rows of the trace table: the steps of one trace, or every step in the store."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, tzinfo
from typing import TYPE_CHECKING

from workbench.core.jsontext import dumps
from workbench.core.trace import STEP_COLUMNS, Step, Trace, steps_frame
from workbench.store.conversations import Conversations
from workbench.store.database import Store
from workbench.store.step_pages import LABEL_FACETS, StepFilter, StepPages
from workbench.ui import kit
from workbench.ui.traces import trace_view
from workbench.ui.widgets.paging import MAX_FACET_VALUES, PageRow, Query

if TYPE_CHECKING:
    import pandas as pd

_SMALL_DETAIL = 0.25
#: Until the first page is shown, agents are looked for in only this many conversations.
_CONVERSATIONS_AT_FIRST = 20_000


class TraceSteps:
    """The steps of ``trace``, nested unless they are sorted."""

    columns = trace_view.TRACE_COLUMNS

    def __init__(self, trace: Trace, zone: tzinfo) -> None:
        self.trace = trace
        self._zone = zone
        self._ended_details: dict[int, kit.Markup] = {}

    def facets(self) -> Mapping[str, Sequence[str]]:
        steps = self.trace.steps
        return {name: sorted({getattr(step, name) for step in steps} - {None}) for name in ("status", "tool")}

    def rows(self, query: Query, offset: int, limit: int) -> tuple[list[PageRow], int]:
        matching, span = self._matching(query), trace_view.time_span(self.trace)
        return [
            PageRow(str(step.step), trace_view.trace_cells(step, depth, span), self._detail_in_advance(step))
            for step, depth in matching[offset : offset + limit]
        ], len(matching)

    def detail(self, row_id: str) -> object:
        step = next(step for step in self.trace.steps if str(step.step) == row_id)
        return trace_view.step_detail(step, zone=self._zone)

    def frame(self, query: Query) -> pd.DataFrame:
        return _frame(step for step, _ in self._matching(query))

    def _detail_in_advance(self, step: Step) -> kit.Markup | None:
        # While the run goes on its cell may be blocking the kernel, which then cannot be asked for a detail.
        if self.trace.status != "running":
            return None
        detail = self._ended_details.get(step.step) or trace_view.step_detail(
            step, scale=_SMALL_DETAIL, zone=self._zone
        )
        if step.duration_ms is not None:
            self._ended_details[step.step] = detail
        return detail

    def _matching(self, query: Query) -> list[tuple[Step, int]]:
        wanted, sort = query.search.casefold(), query.sort
        matching = [
            (step, depth)
            for step, depth in trace_view.nested(self.trace.steps)
            if all(getattr(step, name) == value for name, value in query.filters.items())
            and (not wanted or wanted in _text_of(step))
        ]
        if sort is None:
            return matching
        known = [step for step, _ in matching if getattr(step, sort) is not None]
        known.sort(key=lambda step: getattr(step, sort), reverse=query.descending)
        return [(step, 0) for step in known + [step for step, _ in matching if getattr(step, sort) is None]]


class StoredSteps:
    """The store's steps in a period, newest first."""

    def __init__(self, store: Store, zone: tzinfo, since: float | None, until: float | None) -> None:
        self.pages = StepPages(store)
        #: This process's open steps, whose progress and streamed text are never stored.
        self.running: dict[str, Step] = {}
        self._zone = zone
        self._period = since, until
        self._conversations = Conversations(store)
        self._agents = self._conversations.agents(_CONVERSATIONS_AT_FIRST)
        #: Whether a column tells agents and versions apart.
        self._split = len(self._agents) > 1
        self.columns = (
            kit.Column("started_at", "Time", "152px"),
            *[kit.Column("agent", "Agent", "12%", sortable=False)] * self._split,
            *trace_view.STEP_CELLS,
            *[kit.Column("bar", "", "62px", sortable=False)] * (not self._split),
        )

    def scan(self) -> None:
        """Take in what the filters can now be set to."""
        self.pages.scan()
        self._agents = self._conversations.agents()

    def facets(self) -> Mapping[str, Sequence[str]]:
        labels = zip(LABEL_FACETS, zip(*self._agents, strict=True), strict=False)
        facets = {name: found for name, values in labels if (found := sorted(set(filter(None, values))))}
        return {name: values[:MAX_FACET_VALUES] for name, values in (self.pages.facets() | facets).items()}

    def rows(self, query: Query, offset: int, limit: int, *, details: bool = False) -> tuple[list[PageRow], int]:
        stored, total = self.pages.page(self._filter(query), offset, limit)
        steps = [self.running.get(row_id(step), step) if step.duration_ms is None else step for step in stored]
        longest = max((step.duration_ms or 0 for step in steps), default=0) or 1
        labels = self._conversations.labels_of({step.trace_id for step in steps}) if self._split else {}

        def cells(step: Step) -> list[object]:
            if not self._split:
                return [self._time(step), *trace_view.step_cells(step), self._bar(step, longest)]
            name = " ".join(filter(None, labels.get(step.trace_id, ())))
            return [self._time(step), kit.el("span", name, title=name), *trace_view.step_cells(step)]

        return [
            PageRow(
                row_id(step),
                cells(step),
                trace_view.step_detail(step, scale=0.1, zone=self._zone) if details else None,
            )
            for step in steps
        ], total

    def detail(self, row_id: str) -> object:
        trace_id, _, number = row_id.rpartition("/")
        step = self.pages.step(trace_id, int(number))
        return trace_view.step_detail(step, zone=self._zone) if step else "This step is no longer in the store."

    def frame(self, query: Query) -> pd.DataFrame:
        return _frame(self.pages.every(self._filter(query)))

    def _filter(self, query: Query) -> StepFilter:
        return StepFilter(*self._period, query.search, query.filters, query.sort, query.descending)

    def _time(self, step: Step) -> kit.Cell:
        text = datetime.fromtimestamp(step.started_at, self._zone).strftime("%b %d %H:%M:%S")
        return kit.Cell(
            kit.el("span", text, cls="wb-muted", title=kit.moment(step.started_at, self._zone)), step.started_at
        )

    @staticmethod
    def _bar(step: Step, longest: float) -> kit.Cell:
        return kit.Cell(trace_view.duration_bar(step, trace_view.elapsed_ms(step) / longest), step.duration_ms)


def row_id(step: Step) -> str:
    return f"{step.trace_id}/{step.step}"


def _text_of(step: Step) -> str:
    return dumps([step.tool, step.status, step.error_kind, step.error, step.arguments, step.result]).casefold()


def _frame(steps: Iterable[Step]) -> pd.DataFrame:
    return steps_frame([getattr(step, name) for name in STEP_COLUMNS] for step in steps)
