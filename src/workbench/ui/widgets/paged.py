"""A table whose rows stay in the kernel. The browser gets one page, and a row's detail when it is opened."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, ClassVar

import traitlets
from markupsafe import Markup

from workbench.core.rates import Roughly, counted
from workbench.core.terms import term
from workbench.ui.kit.components import notice
from workbench.ui.kit.markup import join
from workbench.ui.kit.tables import cells, room, table
from workbench.ui.widgets.actions import Acting, Action, State
from workbench.ui.widgets.live import PROMPTLY
from workbench.ui.widgets.paging import PageRow, Query, RowSource

if TYPE_CHECKING:
    import pandas as pd

STATIC_ROWS = 100
#: No word of the first paint comes under papermill, or while the kernel runs another cell.
_PAINT_WAIT_SECONDS = 2.0
#: Filters whose values are codes. Those of any other are names, and stay as they are.
_CODED = ("status", "state", "kind", "error_kind", "origin")
#: A front end may draw the table before its first page has arrived.
_BLANK_PAGE = {"rows": [], "facets": [], "header": "", "empty": "", "offset": 0, "size": 1, "total": 0}


class PagedTable(Acting):
    """Search, filter, sort and page through a source. ``to_frame()`` gives the rows as they are filtered.

    ``actions`` get the ticked rows, else the row in focus, if the ``state`` of each is as it was drawn.
    """

    script = "paged-table.js"
    styles: ClassVar[tuple[str, ...]] = ("paged-table.css",)

    query: Any = traitlets.Dict().tag(sync=True)
    #: The id of the row in focus, of the ticked rows, and of the open ones.
    cursor = traitlets.Unicode().tag(sync=True)
    selected: Any = traitlets.List().tag(sync=True)
    opened: Any = traitlets.List().tag(sync=True)

    columns: Any = traitlets.List().tag(sync=True)
    page: Any = traitlets.Dict(_BLANK_PAGE).tag(sync=True)
    details: Any = traitlets.Dict().tag(sync=True)
    expandable = traitlets.Bool(True).tag(sync=True)
    noun = traitlets.Unicode("row").tag(sync=True)
    placeholder = traitlets.Unicode("Search").tag(sync=True)
    #: Shown above the rows.
    warning = traitlets.Unicode().tag(sync=True)
    #: A front end has shown the first page.
    drawn = traitlets.Bool(False).tag(sync=True)

    def __init__(
        self,
        source: RowSource,
        *,
        header: object = None,
        page_size: int = 25,
        actions: Sequence[Action] = (),
        state: State | None = None,
        **traits: Any,
    ) -> None:
        self.source = source
        self.header = header
        self._page_size = page_size
        # Steps arrive on the event loop's thread while queries arrive on the kernel's.
        self._lock = threading.RLock()
        self._paint_over = threading.Event()
        super().__init__(actions, state, **traits)
        self._paint()
        self.observe(self._on_query, "query")
        self.observe(lambda _: self._send_details(), "opened")
        self.observe(lambda _: self._paint_over.set(), "drawn")

    def to_frame(self) -> pd.DataFrame:
        """Every row that passes the search and the filters, in the order shown."""
        return self.source.frame(self._query())

    def refresh(self) -> None:
        """Read the source and the header again. Any thread may call it."""
        self._paint()
        self.refresh_static_soon()

    def static(self) -> Markup:
        query = self._query()
        rows, total = self._static_rows(query)
        cells, details = [row.cells for row in rows], [row.detail for row in rows]
        body = table(cells, self.source.columns, details=details, total=total, empty=self._empty())
        return join(
            self.header, self.warning and notice(self.warning, tone="warn"), self._narrowing(query, total), body
        )

    def _static_rows(self, query: Query) -> tuple[list[PageRow], int]:
        return self.source.rows(query, 0, STATIC_ROWS)

    def _narrowing(self, query: Query, total: int) -> Markup | None:
        """What the controls show of a live table, in words."""
        parts = [f"{_label(name).lower()}: {_worded(name, value)}" for name, value in query.filters.items()]
        parts += [f"search: “{query.search}”"] if query.search else []
        if not parts and not query.sort:
            return None
        whole = counted(self.source.rows(Query(), 0, 0)[1] if parts else total, self.noun)
        said = f"Filtered to {total:,} of {whole}, by {'; '.join(parts)}." if parts else f"{whole}."
        column = next((column.label for column in self.source.columns if column.key == query.sort), None)
        order = column and f" Sorted by {column.lower()}{', descending' * query.descending}."
        return notice(said, order, tone="neutral")

    def _after_first_paint(self, work: Callable[[], None]) -> threading.Thread:
        """For work that grows with the rows. Begun sooner, it would take a core from the browser as it paints."""

        def wait_and_work() -> None:
            self._paint_over.wait(_PAINT_WAIT_SECONDS)
            self._paint_over.set()
            work()

        thread = threading.Thread(target=wait_and_work, name="workbench-table", daemon=True)
        thread.start()
        return thread

    def _query(self) -> Query:
        filters = {name: value for name, value in self.query.get("filters", {}).items() if value}
        search, sort = self.query.get("search", "").strip(), self.query.get("sort")
        return Query(search, filters, sort, bool(self.query.get("descending")))

    def _offset(self) -> int:
        return int(self.query.get("offset", 0))

    def _empty(self) -> str:
        query = self._query()
        return f"No {self.noun} matches." if query.search or query.filters else f"No {self.noun}s yet."

    def _paint(self) -> None:
        with self._lock:
            query, offset, size = self._query(), self._offset() // self._page_size * self._page_size, self._page_size
            rows, total = self.source.rows(query, offset, size)
            if offset and not rows:
                offset = max(total - 1, 0) // size * size
                rows, total = self.source.rows(query, offset, size)
            rows, about = self._arranged(rows)
            columns = self.source.columns
            self.columns = [asdict(column) for column in columns]
            seen = self.seen(row.id for row in rows) if self.actions else {}
            self.page = {
                "rows": [
                    {"id": row.id, "html": cells(row.cells, columns), "detail": join(row.detail) or None}
                    | {"state": seen.get(row.id), **row.fields}
                    for row in rows
                ],
                "facets": [
                    {"key": name, "label": _label(name), "values": [[each, _worded(name, each)] for each in values]}
                    for name, values in self.source.facets().items()
                ],
                "room": room(columns),
                "header": join(self.header),
                "empty": self._empty(),
                "offset": offset,
                "size": size,
                "total": int(total),
                "roughly": isinstance(total, Roughly),
                **about,
            }
            self.details = self._details({})

    def _arranged(self, rows: list[PageRow]) -> tuple[list[PageRow], dict[str, Any]]:
        """The rows to send for this page of the source, and what else its script needs to know."""
        return rows, {}

    def _details(self, known: dict[str, str]) -> dict[str, str]:
        wanted = [row["id"] for row in self.page["rows"] if row["id"] in self.opened and not row["detail"]]
        return {row_id: known.get(row_id) or join(self.source.detail(row_id)) for row_id in wanted}

    def _send_details(self) -> None:
        with self._lock:
            self.details = self._details(self.details)

    def _on_query(self, change: Any) -> None:
        # An action must not reach rows that no page shows.
        if any((change["old"] or {}).get(part) != change["new"].get(part) for part in ("search", "filters")):
            self.selected = []
        self.refresh()
        self.refresh_static_soon(PROMPTLY)

    def _drawn(self, ids: Sequence[str]) -> Mapping[str, str]:
        drawn = {row["id"]: row["state"] for row in self.page["rows"]}
        return {each: drawn.get(each) or self.seen([each])[each] for each in ids}

    def _redraw(self) -> None:
        self.refresh()
        self.refresh_static_soon(PROMPTLY)


def _label(facet: str) -> str:
    return facet.replace("_", " ").capitalize()


def _worded(facet: str, value: str) -> str:
    return term(value) if facet in _CODED else value
