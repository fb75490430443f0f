"""The live dashboard: what the store shows now, whichever process is writing to it."""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import tzinfo
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, get_args

import traitlets

from workbench.config.person import current_person
from workbench.core import clock
from workbench.core.errors import UsageError, WorkbenchError, did_you_mean
from workbench.core.trace import CALL_KINDS, USAGE_ORIGINS, Origin
from workbench.store.activity import Activity
from workbench.store.conversations import Among, Conversations
from workbench.store.database import Store
from workbench.store.outcomes import MAX_NOTE
from workbench.store.ratings import Ratings
from workbench.store.step_pages import LABEL_FACETS, StepFilter
from workbench.store.traces import Traces
from workbench.ui import kit
from workbench.ui.dashboard.summary import summary
from workbench.ui.traces import conversation_view, trace_view
from workbench.ui.traces.step_sources import StoredSteps
from workbench.ui.traces.trace_table import TraceTable
from workbench.ui.widgets import typed_names
from workbench.ui.widgets.actions import Acting, Action, Click
from workbench.ui.widgets.follower import Follower
from workbench.ui.widgets.live import PROMPTLY, Html, Panel, View
from workbench.ui.widgets.paging import MAX_FACET_VALUES, PageRow, Query
from workbench.ui.widgets.shared_table import SharedTable

if TYPE_CHECKING:
    import pandas as pd

_PERIODS = {"1h": "Last hour", "24h": "Last 24 hours", "7d": "Last 7 days", "30d": "Last 30 days"}
_ORIGINS = {"": "Origin: real use", "all": "Origin: all", **{name: name for name in get_args(Origin)}}
_RATINGS = {"good": "✓ Good", "bad": "✕ Bad"}


class _Overview(View):
    script = "dashboard.js"
    styles: ClassVar[tuple[str, ...]] = ("dashboard.css",)

    chosen: Any = traitlets.Dict().tag(sync=True)
    #: For each filter, its values and their labels.
    choices: Any = traitlets.Dict().tag(sync=True)
    html = traitlets.Unicode().tag(sync=True)

    def static(self) -> kit.Markup:
        return kit.Markup(self.html)


class _Review(Acting):
    """The way back from a trace, and its rating."""

    script = "rating.js"
    styles: ClassVar[tuple[str, ...]] = ("dashboard.css",)

    state: Any = traitlets.Dict().tag(sync=True)

    def static(self) -> kit.Markup:
        return kit.join(self.state.get("rated") and kit.notice(f"{self.state['said']}. {self.state['note']}"))


class _Dialogue(Html):
    styles: ClassVar[tuple[str, ...]] = conversation_view.STYLES


def _choices(label: str, names: Sequence[str], chosen: str | None) -> dict[str, str]:
    return {"": f"{label}: all"} | {name: name for name in sorted({*names[:MAX_FACET_VALUES], chosen or ""} - {""})}


class _Calls(StoredSteps):
    within = StepFilter(until=0)

    def facets(self) -> Mapping[str, Sequence[str]]:
        return {"status": ["failed", "ok", "running"]}

    def _filter(self, query: Query) -> StepFilter:
        asked = super()._filter(query)
        return replace(
            self.within,
            search=asked.search,
            sort=asked.sort,
            descending=asked.descending,
            filters={**asked.filters, **self.within.filters},
        )


class _CallsTable(SharedTable):
    styles: ClassVar[tuple[str, ...]] = (*SharedTable.styles, *trace_view.STYLES)

    def _static_rows(self, query: Query) -> tuple[list[PageRow], int]:
        return self.source.rows(query, 0, self._page_size)


class Dashboard(Follower, Panel):
    """``to_frame()`` gives the calls as they are filtered."""

    def __init__(self, store: Store, zone: tzinfo, since: clock.Moment, filters: Mapping[str, str]) -> None:
        if (origin := filters["origin"]) not in _ORIGINS:
            known = ", ".join(filter(None, _ORIGINS))
            raise UsageError(f'No origin "{origin}".{did_you_mean(origin, _ORIGINS)} The origins: {known}.')
        start = clock.epoch(since, zone) or 0.0
        self._store, self._zone = store, zone
        # An age moves with the clock; any other start stays where it is.
        label = (
            f"Last {since}" if isinstance(since, str) and since[-1] in "mhdw" else f"Since {kit.moment(start, zone)}"
        )
        key = since if isinstance(since, str) else kit.moment(start, zone)
        self._periods = {key: label} | _PERIODS
        self._starts: dict[str, clock.Moment] = {key: since}
        self._reading = threading.RLock()
        self._trace_id = ""
        self._overview = _Overview(chosen={"period": key, "agent": "", "version": "", **filters})
        self._source = _Calls(store, zone, None, None)
        self._calls = _CallsTable(self._source, page_size=10, noun="call", placeholder="Search these calls")
        rate = [Action(label, partial(self._rate, rating)) for rating, label in _RATINGS.items()]
        self._review = _Review([Action("‹ Dashboard", lambda _: self._show("")), *rate], self._rating)
        self._trace, self._dialogue = TraceTable(zone=zone), _Dialogue()
        self._behind = Html()
        super().__init__(self._behind, self._overview, self._calls)
        self._read()
        self._overview.observe(self._on_choice, "chosen")
        self._overview.on_msg(lambda _, message, buffers: self._show(message["open"]))
        self._calls.observe(self._on_row, "opened")

    def __repr__(self) -> str:
        return f"<Dashboard of {self._calls.page['total']:,} calls>"

    def to_frame(self) -> pd.DataFrame:
        """Every call that passes the filters and the search, with the columns of ``wb.steps()``."""
        return self._calls.to_frame()

    def refresh(self) -> None:
        """Read the store now."""
        with self._reading:
            try:
                self._read()
            except WorkbenchError as error:
                self._overview.html = kit.notice(str(error), tone="bad")
            self.refresh_static_soon()

    def catch_up(self) -> None:
        with self._reading:
            self._read(asked=False)
            self.refresh_static_soon()

    def say_behind(self, why: str) -> None:
        self._behind.value = why and kit.notice(why, tone="warn")

    def close(self) -> None:
        self.stop_following()
        super().close()

    def _read(self, *, asked: bool = True) -> None:
        if self._trace_id:
            self._read_trace()
            return
        period, tool, origin = (self._overview.chosen[name] for name in ("period", "tool", "origin"))
        labels = {name: value for name in LABEL_FACETS if (value := self._overview.chosen[name])}
        since = clock.epoch(self._starts.get(period, period), self._zone) or 0.0
        origins = get_args(Origin) if origin == "all" else (origin,) if origin else USAGE_ORIGINS
        activity = Activity.read(self._store, Among(since, None, **labels), origins, tool)
        if tool and (known := typed_names.meant(tool, activity.tools)) != tool:
            self._overview.chosen = self._overview.chosen | {"tool": known}
            self._read()
            return
        unknown = tool and typed_names.unknown("No call in this period went to", tool, activity.tools)
        words = " · ".join(filter(None, [self._periods[period], *labels.values(), tool, origin and f"origin {origin}"]))
        pairs = Conversations(self._store).agents()
        agents = [agent for agent, _ in pairs if agent]
        versions = [version for agent, version in pairs if version and labels.get("agent") in (None, agent)]
        choices = {
            "period": self._periods,
            "agent": _choices("Agent", agents, labels.get("agent")),
            "version": _choices("Version", versions, labels.get("version")),
            "tool": _choices("Tool", activity.tools, tool),
            "origin": _ORIGINS,
        }
        self._overview.choices = {name: list(values.items()) for name, values in choices.items()}
        figures = summary(activity, words, (since, clock.now()), self._zone)
        self._overview.html = kit.join(unknown and kit.notice(unknown, tone="warn"), figures)
        among = {"kind": CALL_KINDS, "origin": origins} | ({"tool": (tool,)} if tool else {})
        self._source.within = StepFilter(since, filters=labels, among=among)
        self._calls.refresh() if asked else self._calls.refresh_in_place()

    def _read_trace(self) -> None:
        trace, ratings = Traces(self._store).get(self._trace_id), Ratings(self._store).of(self._trace_id)
        self._trace.show(trace)
        self._trace.flush()
        conversation = Conversations(self._store).get(trace.conversation)
        whole = conversation_view.conversation_body(conversation, self._zone)
        opened = len(conversation.traces) > 1 or conversation.disputed
        self._dialogue.value = kit.fold("The whole conversation", whole, open=opened)
        waits = f'To decide: wb.resume("{trace.id[:8]}", approve=True)' if trace.status == "awaiting_approval" else ""
        state: dict[str, object] = {"trace": trace.id, "seen": self._review.seen([trace.id]), "hint": waits}
        said = ", ".join(each.rating + f" by {each.person}" * bool(each.person) for each in ratings)
        state |= {"rated": bool(ratings), "said": f"Rated {said}" if ratings else "Not rated"}
        rating, note = self._rating(trace.id)
        self._review.state = state | {"rating": rating, "note": note, "most": MAX_NOTE}

    def _show(self, trace_id: str) -> None:
        with self._reading:
            self._trace_id, self._trace.query, self._trace.opened = trace_id, {}, []
            try:
                self._read()
            except WorkbenchError as error:
                # A finding outlives a trace that was pruned.
                self._trace_id, self._overview.html = (
                    "",
                    kit.notice(str(error), tone="warn") + kit.Markup(self._overview.html),
                )
            parts = (self._review, self._trace, self._dialogue) if self._trace_id else (self._overview, self._calls)
            self.children = (self._behind, *parts)
            self.refresh_static_soon()

    def _on_row(self, change: Any) -> None:
        if change["new"]:
            trace_id, _, step = change["new"][-1].rpartition("/")
            self._calls.opened = []
            self._show(trace_id)
            self._trace.opened = [step]

    def _on_choice(self, _: object) -> None:
        self.refresh()
        self.refresh_static_soon(PROMPTLY)

    def _rating(self, trace_id: str) -> tuple[str | None, str]:
        """This person's own, with its note."""
        own = [each for each in Ratings(self._store).of(trace_id) if each.person in ("", current_person())]
        return (own[-1].rating, own[-1].note) if own else (None, "")

    def _rate(self, rating: Any, click: Click) -> None:
        Ratings(self._store).add(click.id, rating, click.text)
        self._on_choice(None)
