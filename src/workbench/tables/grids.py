"""Delimited text and workbooks as numbered rows of cells."""

from __future__ import annotations

import csv
import re
import warnings
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from workbench.core.errors import UsageError
from workbench.tables.headers import HEAD_ROWS, Columns
from workbench.tables.row import BadRow
from workbench.text.archives import unpacked_size
from workbench.text.decode import MAX_BYTES

MAX_EXPANDED_BYTES = 512 * 2**20
MAX_SHEET_ROWS = 1_048_576
MAX_COLUMNS = 2_000

#: The rows that hold anything, with their numbers.
Grid = Iterator[tuple[int, list[Any]] | BadRow]

_GUARDED_FORMULA = re.compile(r"'+\s*[=+\-@＝＋－＠]")
_LINE = re.compile(r".*\n|.+")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
#: Excel's own limit. It may end each line with that many separators.
_WIDEST = 16_384
_TEXT_FORMULA = re.compile(r'="([^"]*)"')


def delimited(text: str, source: str, columns: Columns) -> tuple[Callable[[], Grid], str]:
    """What gives the rows from the header on, and the separator under which the header reads best."""
    if "\0" in text[:4096]:
        raise UsageError(f"{source} is not a table in text. Save it as CSV (UTF-8) or xlsx.")
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    lines = _LINE.findall(text)
    separators = "\t,;|" if source.lower().endswith(".tsv") else ",\t;|"
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\n?', lines[0], re.IGNORECASE)):
        separators, lines[0] = declared[1], "\n"
    if lines and '"' not in lines[0] and (width := max(map(lines[0].count, separators)) + 1) > _WIDEST + 1:
        raise UsageError(f"{source} has {width:,} columns; the limit is {MAX_COLUMNS:,}.")
    heads = {mark: list(islice(_split(lines[: HEAD_ROWS * 40], mark, source), HEAD_ROWS)) for mark in separators}
    fits = {mark: _fit(iter(head), columns) for mark, head in heads.items()}
    separator = max(fits, key=lambda mark: (*fits[mark][0][:2], _is_regular(heads[mark]), fits[mark][0][2]))
    return lambda: _from_row(_split(lines, separator, source), fits[separator][1]), separator


def _is_regular(head: list[tuple[int, list[Any]] | BadRow]) -> bool:
    """Whether every row has the same number of cells, as when a program wrote them with this separator."""
    widths = {0 if isinstance(entry, BadRow) else len(entry[1]) for entry in head}
    return len(widths) == 1 and min(widths) > 1


def workbook(path: Path, columns: Columns) -> Grid:
    """The rows, from the header on, of the first visible sheet that fits best."""
    import openpyxl

    try:
        if (expanded := unpacked_size(path, MAX_EXPANDED_BYTES)) > MAX_EXPANDED_BYTES:
            limit = MAX_EXPANDED_BYTES // 2**20
            raise UsageError(f"{path.name} expands to {expanded / 2**20:,.0f} MB; the limit is {limit} MB.")
        with path.open("rb") as file:
            with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which are not read.
                book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            fits = [(sheet, *_fit(_sheet_rows(sheet, path.name), columns)) for sheet in sheets]
            sheet, _, header = max(fits, key=lambda entry: (*entry[1][:2], entry[1][2] > HEAD_ROWS, entry[1][2] > 0))
            yield from _unmerged(_from_row(_sheet_rows(sheet, path.name), header), _merges(sheet))
    except UsageError:
        raise
    except Exception as error:  # A damaged workbook fails in whichever of zipfile, XML and openpyxl meets it first.
        raise UsageError(f"{path.name} is not a readable xlsx workbook ({error}). Save it again.") from error


def _sheet_rows(sheet: Any, source: str) -> Grid:
    sheet.reset_dimensions()  # Some programs write a wrong size, and rows past it would be lost.
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        if number > MAX_SHEET_ROWS:
            raise UsageError(f"{source} has more than {MAX_SHEET_ROWS:,} rows.")
        values = [(cell.strip() or None) if isinstance(cell, str) else cell for cell in row]
        if any(cell is not None for cell in values):
            yield number, values


def _merges(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By its first row, the position and last row of each merged cell. openpyxl leaves them out when it streams."""
    from openpyxl.utils import column_index_from_string

    merges: dict[int, list[tuple[int, int]]] = {}
    with sheet._get_source() as source:
        text = b""
        while chunk := source.read(2**20):
            text = text[-50:] + chunk
            for column, first, last in _MERGED.findall(text):
                merges.setdefault(int(first), []).append((column_index_from_string(column.decode()) - 1, int(last)))
    return merges


def _unmerged(grid: Grid, merges: dict[int, list[tuple[int, int]]]) -> Grid:
    """A cell that is merged down over several rows is the value of each."""
    yield from islice(grid, 1)
    spanning: dict[int, tuple[int, Any]] = {}
    for entry in grid:
        if merges and not isinstance(entry, BadRow):
            number, values = entry
            spanning |= {at: (last, values[at]) for at, last in merges.get(number, ()) if at < len(values)}
            for at, (last, value) in spanning.items():
                if number <= last:
                    values += [None] * (at + 1 - len(values))
                    values[at] = value
        yield entry


def _split(lines: list[str], separator: str, source: str) -> Grid:
    start = number = 0
    while start < len(lines):
        rest = (lines[n] for n in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        done = 0
        try:
            for record in reader:
                number, done = number + 1, reader.line_num
                values = [_unguarded(cell.strip()) for cell in record]
                if any(values):
                    yield number, values
            return
        except csv.Error:
            number += 1
            yield _misquoted(lines[start + done], separator, source, number)
            start += done + 1


def _misquoted(line: str, separator: str, source: str, number: int) -> tuple[int, list[Any]] | BadRow:
    if line.count('"') % 2:
        return BadRow(source, number, "a quotation mark is not closed")
    record = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return number, [_unguarded(cell.strip()) for cell in record]


def _unguarded(cell: str) -> str | None:
    """Undo the two ways in which a file keeps a spreadsheet from computing a cell."""
    if cell[:1] == "'" and _GUARDED_FORMULA.match(cell):
        return cell[1:]
    if cell[:1] == "=" and (quoted := _TEXT_FORMULA.fullmatch(cell)):
        return quoted[1] or None
    return cell or None


def _fit(grid: Grid, columns: Columns) -> tuple[tuple[int, int, int], int]:
    head = [entry for entry in islice(grid, HEAD_ROWS) if not isinstance(entry, BadRow)]
    fit, position = columns.find_header([values[:MAX_COLUMNS] for _, values in head])
    return fit, head[position][0] if head else 0


def _from_row(grid: Grid, number: int) -> Grid:
    for entry in grid:
        if not isinstance(entry, BadRow) and entry[0] >= number:
            return chain([entry], grid)
    return iter(())
