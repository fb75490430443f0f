"""The problems as a table that people work in."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.core.errors import UsageError
from workbench.core.rates import counted
from workbench.evals.case import NEEDS_LABEL
from workbench.problems.listing import Problems
from workbench.problems.marks import Marks
from workbench.problems.problem import Problem
from workbench.store.problems import ProblemRecords
from workbench.ui.kit import Markup, el, join
from workbench.ui.problems.problem_view import STYLES, problem_body
from workbench.ui.problems.problems_view import COLUMNS, conclusion, problem_table, row_of
from workbench.ui.widgets.actions import Action, Buttons, Click
from workbench.ui.widgets.follower import Follower
from workbench.ui.widgets.live import Panel
from workbench.ui.widgets.paging import PageRow, Query
from workbench.ui.widgets.shared_table import SharedTable

if TYPE_CHECKING:
    import pandas as pd


class _Source:
    columns = COLUMNS

    def __init__(self, problems: Problems) -> None:
        self.problems = problems

    def facets(self) -> Mapping[str, Sequence[str]]:
        return {name: sorted({getattr(each, name) for each in self.matching(Query())}) for name in ("status", "kind")}

    def rows(self, query: Query, offset: int, limit: int) -> tuple[list[PageRow], int]:
        matching = self.matching(query)
        return [PageRow(each.id, row_of(each)) for each in matching[offset : offset + limit]], len(matching)

    def detail(self, row_id: str) -> object:
        return problem_body(self.problems[row_id]) if self.among([row_id]) else "This problem is no longer listed."

    def among(self, ids: Sequence[str]) -> list[Problem]:
        return [each for each in (*self.problems, *self.problems.notes) if each.id in ids]

    def frame(self, query: Query) -> pd.DataFrame:
        order = {each.id: place for place, each in enumerate(self.matching(query))}
        frame = self.problems.to_frame()
        return frame[frame["id"].isin(order)].sort_values("id", key=lambda ids: ids.map(order), ignore_index=True)

    def matching(self, query: Query) -> list[Problem]:
        found = [
            each
            for each in (*self.problems, *self.problems.notes)
            if query.search.casefold() in f"{each.id} {each.title} {each.tool or ''}".casefold()
            and all(getattr(each, name) == value for name, value in query.filters.items())
        ]
        if column := query.sort:
            found.sort(key=lambda each: getattr(each, column), reverse=query.descending)
        return found


class _Table(SharedTable):
    styles = (*SharedTable.styles, *STYLES)
    source: _Source

    def _rows_again(self, ids: Sequence[str]) -> list[PageRow]:
        return [PageRow(each.id, row_of(each)) for each in self.source.among(ids)]

    def static(self) -> Markup:
        query = self._query()
        shown, filters = self.source.matching(query), [query.search, *query.filters.values()]
        only = any(filters) and el("p", f"Only those that match: {', '.join(filter(None, filters))}.")
        return join(self.header, only, problem_table(self.source.problems, shown))


class ProblemExplorer(Follower, Panel):
    """Read, mark, merge, rename and annotate problems, and turn one into cases or a bug report in ``folder``."""

    def __init__(self, read: Callable[[], Problems], person: str, folder: Path) -> None:
        self._read, self._person, self._folder = read, person, folder
        self._source, self._reading = _Source(read()), threading.Lock()
        actions = [
            Action("Fixed", partial(self._mark, "fixed"), key="f", tone="good"),
            Action("Ignore", partial(self._mark, "ignored"), key="i"),
            Action("Reopen", partial(self._mark, "open"), key="o"),
            Action("Merge", self._merge),
            Action("Make cases", self._cases),
            Action("Bug report", self._report),
            Action("Refresh", self._refresh, checked=False),
        ]
        self.table = _Table(self._source, header=conclusion(self.problems), actions=actions, state=self._state)
        self.table.add_class("wb-problems")
        writing = [
            Action("Add note", partial(self._write, Marks.annotate)),
            Action("Rename", partial(self._write, Marks.rename)),
        ]
        field = "A note, or a new title, for the problem in focus"
        self.buttons = Buttons(writing, self._state, field=field, redraw=self._follow)
        self.table.observe(self._follow, "cursor")
        super().__init__(self.table, *[self.buttons] * bool(self._source.matching(Query())))

    @property
    def problems(self) -> Problems:
        """All of them, as ``wb.problems()`` gives them."""
        return self._source.problems

    def to_frame(self) -> pd.DataFrame:
        """A row for each problem that passes the search and the filters."""
        return self.table.to_frame()

    def __repr__(self) -> str:
        return repr(self.problems)

    def catch_up(self) -> None:
        self._reload()
        self.table.refresh_in_place()
        self.children = (self.table, *[self.buttons] * bool(self._source.matching(Query())))

    def say_behind(self, why: str) -> None:
        self.table.warning = why

    def _state(self, key: str) -> object:
        return ProblemRecords(self.problems.scope.store).latest_mark(key)

    def _follow(self, _: Any = None) -> None:
        self.buttons.show(self.table.cursor or None)

    def _refresh(self, _: Click) -> None:
        self.table.let_rows_move()
        self._reload()

    def _reload(self) -> None:
        # One at a time, or an older reading could be shown last.
        with self._reading:
            self._source.problems = self._read()
            self.table.header = conclusion(self.problems)
            self._follow()

    def _chosen(self, click: Click) -> list[Problem]:
        if not click.ids:
            raise UsageError("Click a problem first.")
        return [self.problems[key] for key in click.ids]

    def _mark(self, status: str, click: Click) -> str:
        marks = Marks(self.problems.scope.store)
        chosen = self._chosen(click)
        for each in chosen:
            marks.set_status(each.id, status, "", None, self._person)
        self._reload()
        return f"Marked {status}: {chosen[0].title if len(chosen) == 1 else counted(len(chosen), 'problem')}."

    def _merge(self, click: Click) -> str:
        first, *others = sorted(self._chosen(click), key=lambda each: -each.harm)
        if not others:
            raise UsageError("Tick two or more problems to merge.")
        click.confirm(f"Count {counted(len(others), 'other problem')} under “{first.title}”?", "Merge")
        marks = Marks(self.problems.scope.store)
        for each in others:
            marks.merge(each.id, first.id, self._person)
        self.table.selected, self.table.cursor = [], first.id
        self._reload()
        return f'Merged. wb.merge_problems("{others[0].id}", None) sets one apart again.'

    def _write(self, change: Callable[[Marks, str, str, str], str], click: Click) -> str:
        key = self._chosen(click)[0].id
        if not click.text.strip():
            raise UsageError("Type the note or the title first.")
        change(Marks(self.problems.scope.store), key, click.text, self._person)
        self._reload()
        self.table.refresh()
        return f"Saved for {key}."

    def _cases(self, click: Click) -> str:
        said = []
        for each in self._chosen(click):
            cases = each.to_cases(path := self._folder / f"{each.id}-cases.jsonl")
            guesses = sum(NEEDS_LABEL in tags for tags in cases["tags"])
            check = f" Correct the {guesses:,} tagged {NEEDS_LABEL}." * bool(guesses)
            said.append(f"{counted(len(cases), 'case')} in {path.relative_to(self._folder.parent)}.{check}")
        return " ".join(said)

    def _report(self, click: Click) -> str:
        paths = {each: self._folder / f"{each.id}.md" for each in self._chosen(click)}
        if there := [path.name for path in paths.values() if path.exists()]:
            click.confirm(f"Replace {', '.join(there)}?", "Replace")
        for each, path in paths.items():
            each.bug_report(path)
        return f"Wrote {', '.join(str(path.relative_to(self._folder.parent)) for path in paths.values())}."
