"""A table that other people change too. While a person is in it, its rows change where they are, and none moves."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.core.jsontext import Json
from workbench.ui.widgets.paged import PagedTable
from workbench.ui.widgets.paging import PageRow, RowSource


class SharedTable(PagedTable):
    """The browser says which rows it holds: those shown, while the pointer or the focus is in it (``hold.js``)."""

    def __init__(self, source: RowSource, **options: Any) -> None:
        self._held: list[str] = []
        #: While an action runs, its rows with their state before it.
        self._acted: dict[str, str] = {}
        self._unasked = False
        #: The browser may still show the page before this one.
        self._sent: tuple[dict[str, PageRow], ...] = ({}, {})
        super().__init__(source, **options)
        self.on_msg(lambda _, message, buffers: self._on_message(message))

    def hold(self, ids: Sequence[str]) -> None:
        """Keep these rows in their places; with none, let the rows move again."""
        with self._lock:
            self._held = list(ids)
            if self._held != [row["id"] for row in self.page["rows"]] and (ids or self.page["behind"]):
                self.refresh_in_place()

    def refresh_in_place(self) -> None:
        """As ``refresh``, for a change that this person did not ask for."""
        with self._lock:
            self._unasked = True
            try:
                self._paint()
            finally:
                self._unasked = False
        self.refresh_static_soon()

    def let_rows_move(self) -> None:
        """For an action that asks for the list as it is now."""
        self._acted = {}

    def _on_message(self, message: Json) -> None:
        if "held" in message:
            self.hold(message["held"])
        elif "reorder" in message:
            self.refresh()

    def _rows_again(self, ids: Sequence[str]) -> list[PageRow]:
        """These rows as they are now, although they have left the page. One that is missing is shown as it was."""
        return []

    def _take(self, message: Json) -> threading.Thread | None:
        with suppress(LookupError, WorkbenchError):
            self._acted = self.seen(key for key in message["seen"] if key in self._held)
        try:
            return super()._take(message)
        finally:
            self._acted = {}

    def _arranged(self, rows: list[PageRow]) -> tuple[list[PageRow], Json]:
        fresh = {row.id: row for row in rows}
        kept = self._held if self._unasked else self._still_wanted(fresh)
        again = self._rows_again([key for key in kept if key not in fresh]) if kept else []
        known = self._sent[0] | self._sent[1] | {row.id: row for row in again} | fresh
        shown = {key: known[key] for key in [*kept, *fresh] if key in known}
        rows = list(shown.values())[: self._page_size]
        ids = [row.id for row in rows]
        self._sent = self._sent[1], dict(zip(ids, rows, strict=True))
        self._held = self._held and ids
        return rows, {"unasked": self._unasked, "behind": ids != list(fresh)}

    def _still_wanted(self, fresh: dict[str, PageRow]) -> list[str]:
        """After an action, the rows below it stay: the next key may have been pressed for one of them already."""
        changed = {key for key, state in self.seen(self._acted).items() if state != self._acted[key]}
        if self._acted and not changed:
            return self._held
        first = next((place for place, key in enumerate(self._held) if key in changed), len(self._held))
        kept = [key for at, key in enumerate(self._held) if key in fresh or (at > first and key not in changed)]
        return [] if fresh.keys() >= set(kept) else kept
