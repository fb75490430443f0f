"""Static tables. They read well as they are, and sort, filter and open their rows where scripts run."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any
from unicodedata import east_asian_width

from markupsafe import Markup

from workbench.core.jsontext import dumps
from workbench.ui.kit.formats import shorten
from workbench.ui.kit.markup import el, join

if TYPE_CHECKING:
    import pandas as pd

MAX_CELL_CHARS = 400
#: With more room than this, a table that is still too wide scrolls; one with set widths cuts its cells short.
_MOST_ROOM, _MOST_FIXED_ROOM = 880, 700
_TAG = re.compile(r"<[^>]*>")


@dataclass(frozen=True)
class Column:
    key: str
    label: str
    #: A CSS width. Once any column has one, every row keeps to one line.
    width: str | None = None
    number: bool = False
    sortable: bool = True
    #: The pixels that it needs, where ``width`` gives none.
    least: int = 130


@dataclass(frozen=True)
class Cell:
    """What a cell shows, with the value that it sorts by. A cell that sorts by a number is right-aligned."""

    content: object
    sort: float | str | None = None


def table(
    rows: pd.DataFrame | Iterable[Sequence[object] | Mapping[str, object]],
    columns: Sequence[str | Column] | None = None,
    *,
    details: Sequence[object] | None = None,
    most: int = 500,
    total: int | None = None,
    empty: str = "Nothing to show.",
) -> Markup:
    """A table of a DataFrame, of dicts, or of lists in the order of ``columns``.

    ``details`` holds, for each row, what it opens to. ``total`` is the number of rows, when not all are given.
    """
    count, specs, body = _normalised(rows, columns, most)
    if not body:
        return el("p", empty, cls="wb-muted")
    total = total or count
    lines = []
    for row, detail in zip(body, [*(details or ()), *[None] * len(body)], strict=False):
        lines.append(el("tr", cells(row, specs)))
        if detail:
            opened = el("details", el("summary", "Details", cls="wb-muted"), detail)
            lines.append(el("tr", el("td", opened, colspan=len(specs)), cls="wb-detail"))
    head = (
        el("th", spec.label, cls="wb-number" if spec.number else None, style=spec.width and f"width:{spec.width}")
        for spec in specs
    )
    fixed = any(spec.width for spec in specs)
    whole = el("table", el("thead", el("tr", head)), el("tbody", lines), cls="wb-table" + " wb-fixed" * fixed)
    footer = el("div", f"The first {len(body):,} of {total:,} rows", cls="wb-footer") if total > len(body) else None
    return el("div", el("div", whole, cls="wb-scroll", style=room(specs, body)), footer, cls="wb-frame")


def cells(row: Sequence[object], columns: Sequence[Column]) -> Markup:
    fixed = any(column.width for column in columns)
    return join(
        el(
            "td",
            cell.content,
            cls="wb-number" if column.number else "wb-rest" if fixed and not column.width else None,
            data_sort=cell.sort,
            data_label=column.label or None,
        )
        for cell, column in zip(map(_cell, row), columns, strict=True)
    )


def room(columns: Sequence[Column], body: Sequence[Sequence[Cell]] = ()) -> str:
    """The style that tells the sheet how wide a table must be. With less room, its rows become blocks.

    A container query cannot read a variable, but it can read ``em``: the width needed is 20 of them.
    """
    if any(column.width for column in columns):
        needed = sum(int(c.width[:-2]) if c.width and c.width.endswith("px") else c.least for c in columns)
        needed = min(needed, _MOST_FIXED_ROOM)
    else:
        texts = ([_TAG.sub("", str(row[index].content)) for row in body[:30]] for index in range(len(columns)))
        needed = sum(_column_width(column.label, each) for column, each in zip(columns, texts, strict=True))
    return f"font-size:{max(min(needed, _MOST_ROOM), 120 * min(len(columns) - 1, 2), 120) / 20:g}px"


def _column_width(label: str, texts: Sequence[str]) -> int:
    """In pixels: its heading, its longest word, and enough of its longest text to be read."""

    def width(text: str) -> int:
        return sum(13 if east_asian_width(character) in "WF" else 7 for character in text)

    words = (word for text in texts for word in re.findall("[!-~]+", text[:200]))
    return 20 + max(
        width(label), min(max(map(width, words), default=0), 220), *(min(width(t[:24]), 140) for t in texts)
    )


def _normalised(
    rows: Any, columns: Sequence[str | Column] | None, most: int
) -> tuple[int, list[Column], list[list[Cell]]]:
    given: Any = rows if hasattr(rows, "itertuples") else list(rows)
    if hasattr(given, "itertuples"):
        names = [str(name) for name in given.columns]
        shown: list[Any] = [dict(zip(names, row, strict=True)) for row in islice(given.itertuples(index=False), most)]
    else:
        shown = given[:most]
    if columns is None:
        columns = list(dict.fromkeys(key for row in shown for key in row))
    keys = [column.key if isinstance(column, Column) else column for column in columns]
    body = [[_cell(value) for value in (map(row.get, keys) if isinstance(row, Mapping) else row)] for row in shown]
    specs = [
        column if isinstance(column, Column) else Column(column, column, number=_numeric(row[index] for row in body))
        for index, column in enumerate(columns)
    ]
    return len(given), specs, body


def _numeric(column: Iterable[Cell]) -> bool:
    filled = [cell for cell in column if cell.content != ""]
    return bool(filled) and all(isinstance(cell.sort, Real) for cell in filled)


def _cell(value: Any) -> Cell:
    if isinstance(value, Cell):
        return value
    if isinstance(value, Markup):
        return Cell(value)
    if isinstance(value, dict | list | tuple):
        return Cell(el("code", shorten(dumps(value), MAX_CELL_CHARS)))
    # Told by name, so that this module needs neither pandas nor numpy.
    kind = type(value).__name__
    if kind in ("NoneType", "NAType", "NaTType") or (isinstance(value, Real) and value != value):
        return Cell("")
    if kind == "bool":
        return Cell("yes" if value else "no")
    if isinstance(value, Integral):
        return Cell(f"{int(value):,}" if abs(int(value)) >= 10_000 else str(value), int(value))
    if isinstance(value, Real):
        number = float(value)
        return Cell(f"{number:,.2f}".rstrip("0").rstrip(".") if abs(number) >= 1 else f"{number:.3g}", number)
    if isinstance(value, datetime):
        return Cell(value.strftime("%Y-%m-%d %H:%M"), value.isoformat())
    return Cell(shorten(str(value), MAX_CELL_CHARS))
