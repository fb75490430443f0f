"""The findings explorer. Findings stay in the store; the browser gets a page of them, and their counts."""

from __future__ import annotations

import os
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, tzinfo
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import traitlets

from workbench.core.errors import UsageError, WorkbenchError
from workbench.core.finding import Finding, Verdict
from workbench.core.rates import counted
from workbench.store.database import Store
from workbench.store.finding_pages import FindingPages
from workbench.store.findings import Findings, findings_frame
from workbench.store.selection import Selection
from workbench.store.traces import Traces
from workbench.store.verdicts import Verdicts
from workbench.tables.finding_report import in_zone, report_bytes, write_report
from workbench.ui import kit
from workbench.ui.findings import finding_card
from workbench.ui.findings.finding_overview import BARS, Overview
from workbench.ui.traces import trace_view
from workbench.ui.widgets import typed_names
from workbench.ui.widgets.actions import CHANGED, Action, Click
from workbench.ui.widgets.follower import Follower
from workbench.ui.widgets.paging import PageRow, Query
from workbench.ui.widgets.shared_table import SharedTable

if TYPE_CHECKING:
    import pandas as pd

PAGE_SIZE = 10
STATIC_ROWS = 20
#: Past this many findings in the store, the rows are painted first and the counts follow.
COUNTED_AT_ONCE = 2000
#: A download travels through the kernel's connection, and is made while the kernel does nothing else.
MAX_DOWNLOAD = 20_000
_COUNT_WAIT_SECONDS = 1.0
_DOWNLOADS = {"CSV": ".csv", "Excel": ".xlsx", "Markdown": ".md"}
_VERBS = {"confirmed": "Confirmed", "false_positive": "Dismissed", None: "Reopened"}


class StoredFindings:
    """The rows of a period, and perhaps of one server or tool."""

    columns: tuple[kit.Column, ...] = finding_card.COLUMNS

    def __init__(
        self, store: Store, zone: tzinfo, since: float | None, until: float | None, server: str | None
    ) -> None:
        self._limit = {"server": server} if server else {}
        self.pages = FindingPages(store, zone)
        self.overview: Overview | None = None
        self._store, self._zone, self._period = store, zone, (since, until)

    def selection(self, query: Query) -> Selection:
        return Selection(*self._period, query.search, {**query.filters, **self._limit}, query.sort, query.descending)

    def facets(self) -> Mapping[str, Sequence[str]]:
        """Only those with more values than the charts have bars."""
        tallies = self.overview.tallies if self.overview else {}
        return {name: sorted(tally) for name, tally in tallies.items() if len(tally) > BARS}

    def rows(self, query: Query, offset: int, limit: int) -> tuple[list[PageRow], int]:
        selection = self.selection(query)
        return self.rows_of(self.pages.page(selection, offset, limit)), self.pages.count(selection)

    def rows_of(self, page: Sequence[Finding]) -> list[PageRow]:
        history = Verdicts(self._store).history([each.id for each in page])
        cards = (finding_card.card(each, self._zone, history.get(each.id, ())) for each in page)
        return [
            PageRow(each.id, finding_card.cells(each), card, {"note": each.note, "disputed": each.disputed})
            for each, card in zip(page, cards, strict=True)
        ]

    def detail(self, row_id: str) -> None:
        """Each row comes with its evidence, so that moving through them waits for nothing."""

    def frame(self, query: Query) -> pd.DataFrame:
        return findings_frame(self.pages.page(self.selection(query)))


class FindingExplorer(Follower, SharedTable):
    """Review findings. ``to_frame()`` and ``export(path)`` give the ticked ones, else all that pass the filters."""

    script = "finding-explorer.js"
    styles: ClassVar[tuple[str, ...]] = (*SharedTable.styles, *trace_view.STYLES, "findings.css")
    source: StoredFindings
    _source_type = StoredFindings

    #: It is a queue, and shows nothing of what others said.
    blind = traitlets.Bool(False).tag(sync=True)
    overview = traitlets.Unicode().tag(sync=True)
    thresholds: Any = traitlets.List().tag(sync=True)
    #: Every finding that passes the filters is ticked, and not only those of the page.
    everything = traitlets.Bool(False).tag(sync=True)
    #: The open trace, as HTML.
    trace = traitlets.Unicode().tag(sync=True)
    #: The finding that an undo has brought back, for the focus to go to.
    restored = traitlets.Unicode().tag(sync=True)

    def __init__(
        self,
        store: Store,
        zone: tzinfo = UTC,
        since: float | None = None,
        until: float | None = None,
        filters: Mapping[str, str] | None = None,
        server: str | None = None,
    ) -> None:
        self._store, self._zone = store, zone
        self._done: list[int] = []
        self._counter: threading.Thread | None = None
        self._stale = False
        source, wanted, unknown = self._source_type(store, zone, since, until, server), dict(filters or {}), []
        for name in [name for name in ("kind", "subject", "source") if name in wanted]:
            known = source.pages.tally(name, Selection())
            wanted[name] = typed_names.meant(wanted[name], known)
            unknown.append(typed_names.unknown(f"No finding has the {name}", wanted[name], known))
        options: dict[str, Any] = {"noun": "finding", "placeholder": "Search findings and notes", "expandable": False}
        options["warning"] = " ".join(filter(None, unknown))
        options |= self._first_traits(source, wanted)
        actions = [
            Action("Confirm", partial(self._judge, "confirmed"), "c", moves_on=True),
            Action("False positive", partial(self._judge, "false_positive"), "f", moves_on=True),
            Action("Reopen", partial(self._judge, None), "r", button=False),
            Action("Note", self._annotate, button=False, checked=False),
            Action("Undo", self._undo, button=False),
            Action("Open trace", self._open_trace, button=False, checked=False),
            Action("More" if options.get("blind") else "Refresh", self._refresh, button=False),
        ]
        if not options.get("blind"):
            actions += [
                Action("Settle as confirmed", partial(self._settle, "confirmed"), "C", button=False),
                Action("Settle as false positive", partial(self._settle, "false_positive"), "F", button=False),
                *(Action(label, partial(self._download, end), button=False) for label, end in _DOWNLOADS.items()),
            ]
        super().__init__(source, page_size=PAGE_SIZE, actions=actions, state=self._verdict, **options)
        self.observe(lambda _: setattr(self, "warning", ""), "query")
        self._count()

    def __repr__(self) -> str:
        return f"<Explorer of {counted(self.page['total'], 'finding')}>"

    def to_frame(self) -> pd.DataFrame:
        """The ticked findings, else every one that passes the search and the filters, in the order shown."""
        if self.selected and not self.everything:
            return findings_frame(Findings(self._store).among(self.selected))
        return super().to_frame()

    def export(self, path: str | os.PathLike[str]) -> Path:
        """Write those findings: .md and .xlsx with the evidence chain, or .csv."""
        return write_report(self.to_frame(), path, self._zone)

    def refresh(self) -> None:
        """Read the store again, such as after another batch."""
        super().refresh()
        self._count()

    def catch_up(self) -> None:
        self.refresh_in_place()
        self._count()
        # The time that counting takes must set the pace of following.
        if counter := self._counter:
            counter.join(_COUNT_WAIT_SECONDS)

    def say_behind(self, why: str) -> None:
        self.warning = why

    def _first_traits(self, source: Any, filters: Mapping[str, str]) -> dict[str, Any]:
        return {"query": {"filters": filters}}

    def _rows_again(self, ids: Sequence[str]) -> list[PageRow]:
        return [] if self.blind else self.source.rows_of(Findings(self._store).among(ids))

    def static(self) -> kit.Markup:
        return kit.el("div", kit.Markup(self.overview), super().static(), cls="wb-findings")

    def _static_rows(self, query: Query) -> tuple[list[PageRow], int]:
        return self.source.rows(query, 0, STATIC_ROWS)

    def _count(self) -> None:
        with self._lock:
            self._stale = True
            if self._counter:
                return
            if self.source.pages.count(Selection()) <= COUNTED_AT_ONCE:
                self._count_all()
            else:
                self._counter = self._after_first_paint(self._count_all)

    def _count_all(self) -> None:
        """Count until no change is left uncounted. A burst of clicks is counted twice at most."""
        try:
            while self._take_stale():
                selection = replace(self.source.selection(self._query()), sort=None, descending=False)
                overview = self.source.overview = Overview.of(self.source.pages, selection)
                self.overview, self.thresholds = str(overview.html()), overview.thresholds()
                self.refresh_in_place()
        except WorkbenchError as error:
            self._counter = None
            self.overview = str(kit.notice(str(error), tone="bad"))

    def _take_stale(self) -> bool:
        with self._lock:
            stale, self._stale = self._stale, False
            self._counter = self._counter if stale else None
            return stale

    def _verdict(self, finding_id: str) -> object:
        return [(each.verdict, each.verdict_by) for each in Findings(self._store).among([finding_id])]

    def _targets(self, click: Click) -> list[str]:
        """The findings to change. ``all`` is the number that passed the filters when every one was ticked."""
        if "all" in click.values:
            ids = self.source.pages.ids(self.source.selection(self._query()))
            if len(ids) != click.values["all"]:
                raise UsageError(CHANGED)
            return ids
        if "was" in click.values and any(f.note != click.values["was"] for f in Findings(self._store).among(click.ids)):
            raise UsageError("Nothing was saved: someone has changed this finding's note. Read theirs first.")
        return click.ids

    def _judge(self, verdict: Verdict | None, click: Click) -> str:
        ids = self._targets(click)
        self._done.append(Verdicts(self._store).label(ids, verdict, click.values.get("note")))
        return " ".join(filter(None, [self._said(verdict, ids), Verdicts(self._store).caveat(ids, verdict)]))

    def _said(self, verdict: Verdict | None, ids: Sequence[str]) -> str:
        return f"{_VERBS[verdict]} {counted(len(ids), 'finding')}."

    def _settle(self, verdict: Verdict, click: Click) -> str:
        ids = self._targets(click)
        if not all(each.disputed for each in Verdicts(self._store).opinions(ids).values()):
            raise UsageError("Nothing was done: only what is disputed can be settled. The keys c and f give a verdict.")
        self._done.append(Verdicts(self._store).settle(ids, verdict, click.values.get("note")))
        return f"Settled {counted(len(ids), 'finding')}: {kit.term(verdict)}."

    def _refresh(self, _: Click) -> str:
        return "Up to date."

    def _annotate(self, click: Click) -> str:
        ids = self._targets(click)
        self._done.append(Verdicts(self._store).annotate(ids, click.values["note"]))
        return f"Annotated {counted(len(ids), 'finding')}."

    def _undo(self, _: Click) -> str:
        if not self._done:
            raise UsageError("There is nothing to undo.")
        restored = Verdicts(self._store).undo(self._done[-1])
        self._done.pop()
        self.restored = next(iter(restored), "")
        return f"Undone for {counted(len(restored), 'finding')}."

    def _open_trace(self, click: Click) -> None:
        for finding in Findings(self._store).among(click.ids[:1]):
            steps = kit.muted(f"The finding rests on step{'s' * (len(finding.steps) > 1)} ", str(finding.steps)[1:-1])
            body = trace_view.trace_body(Traces(self._store).get(finding.trace_id), self._zone)
            self.trace = str(kit.join(body, steps if finding.steps else None))

    def _download(self, suffix: str, _: Click) -> None:
        if (self.everything or not self.selected) and self.page["total"] > MAX_DOWNLOAD:
            raise UsageError(f"A download holds up to {MAX_DOWNLOAD:,} findings. Filter them, or use export(path).")
        content = report_bytes(in_zone(self.to_frame(), self._zone), suffix)
        self.send({"download": f"findings{suffix}"}, [content])
