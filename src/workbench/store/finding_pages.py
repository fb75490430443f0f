"""Pages and counts of findings, for a view that never holds them all."""

from collections import Counter
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any

from workbench.core.finding import Finding
from workbench.core.jsontext import dumps
from workbench.store.database import LISTED, Store
from workbench.store.findings import SELECT, finding_from, reported_by, seen_between
from workbench.store.selection import Selection

_STATE = (
    "CASE WHEN disputed = 1 THEN 'disputed' WHEN gone_at IS NOT NULL THEN 'gone' WHEN verdict IS NOT NULL THEN verdict "
    "WHEN needs_review = 1 THEN 'to_review' ELSE 'unreviewed' END"
)
_FACETS = {"state": _STATE, **{name: name for name in ("severity", "kind", "subject", "source", "origin")}}
_SORTS = {**_FACETS, "severity": "rank", "confidence": "confidence", "created_at": "created_at", "summary": "summary"}
_FROM = "FROM findings INDEXED BY findings_by_rank"
#: Every time zone's midnight falls on a quarter of an hour.
_QUARTER = 900
#: The filter's value for a facet that is empty.
NONE = "(none)"


class FindingPages:
    """A filter is a facet, ``day``, the ``server`` or tool that reported it, or a least ``confidence``."""

    def __init__(self, store: Store, zone: tzinfo = UTC) -> None:
        self._store, self._zone = store, zone
        # SQLite walks its index, which orders ties by itself.
        self._ties = ", rowid" * store.shared

    def count(self, selection: Selection) -> int:
        where, values = self._where(selection)
        # With no condition at all, SQLite counts an index's pages and not its entries.
        rows = self._store.query(f"SELECT count(*) {f'{_FROM} WHERE {where}' if values else 'FROM findings'}", values)
        return int(rows[0][0])

    def page(self, selection: Selection, offset: int = 0, limit: int = -1) -> list[Finding]:
        """The gravest first, and then the newest, unless sorted."""
        numbers = [row[0] for row in self._ordered("rowid", selection, offset, limit)]
        select = f"{SELECT.replace('SELECT', 'SELECT rowid,')} WHERE rowid {LISTED}"
        found = {row[0]: finding_from(row[1:]) for row in self._store.query(select, [dumps(numbers)])}
        return [found[number] for number in numbers if number in found]

    def ids(self, selection: Selection) -> list[str]:
        return [row[0] for row in self._ordered("id", selection, 0, -1)]

    def undisputed(self, selection: Selection) -> list[tuple[str, bool]]:
        """The id of each that is still reported and not disputed, and whether it has a verdict, in a page's order."""
        where, values = self._where(selection)
        select = f"SELECT id, verdict {_FROM} WHERE {where} AND gone_at IS NULL AND disputed = 0"
        found = self._store.query(f"{select} ORDER BY rank, created_at DESC{self._ties}", values)
        return [(key, verdict is not None) for key, verdict in found]

    def tally(self, facet: str, selection: Selection, most: int = -1) -> dict[str, int]:
        """A facet's most frequent values. Its own filter is left out, so that the other choices stay in sight."""
        where, values = self._where(selection.without(facet))
        # The index is in order of rank, so severities need no sort.
        groups = f"GROUP BY {_SORTS[facet]}, 1 ORDER BY 2 DESC, 1"
        select = f"SELECT {_FACETS[facet]}, count(*) {_FROM} WHERE {where} {groups} LIMIT ?"
        return {value or NONE: count for value, count in self._store.query(select, [*values, most])}

    def has_samples(self, selection: Selection) -> bool:
        where, values = self._where(selection)
        return bool(self._store.query(f"SELECT 1 {_FROM} WHERE {where} AND origin = 'sample' LIMIT 1", values))

    def days(self, selection: Selection) -> dict[date, Counter[str]]:
        """Each day's findings by severity, in order of day."""
        where, values = self._where(selection.without("day"))
        quarter = f"CAST(created_at / {_QUARTER} AS INTEGER)"
        days: dict[date, Counter[str]] = {}
        select = f"SELECT {quarter}, severity, count(*) {_FROM} WHERE {where} GROUP BY 1, 2"
        for start, severity, count in self._store.query(select, values):
            days.setdefault(datetime.fromtimestamp(start * _QUARTER, self._zone).date(), Counter())[severity] += count
        return days

    def confidences(self, selection: Selection) -> dict[tuple[int, str | None], int]:
        """How many findings there are of each whole percent of confidence and each verdict, whatever their state."""
        where, values = self._where(selection.without("state", "confidence"))
        select = (
            f"SELECT CAST(confidence * 100 + 1e-6 AS INTEGER), verdict, count(*) {_FROM} WHERE {where} GROUP BY 1, 2"
        )
        return {(percent, verdict): count for percent, verdict, count in self._store.query(select, values)}

    def _ordered(self, column: str, selection: Selection, offset: int, limit: int) -> list[Any]:
        where, values = self._where(selection)
        first = f"{_SORTS[selection.sort]}{' DESC' * selection.descending}, " if selection.sort in _SORTS else ""
        select = (
            f"SELECT {column} {_FROM} WHERE {where} ORDER BY {first}rank, created_at DESC{self._ties} LIMIT ? OFFSET ?"
        )
        return self._store.query(select, [*values, limit, offset])

    def _where(self, selection: Selection) -> tuple[str, list[Any]]:
        period, bounds = seen_between(selection.since, selection.until)
        conditions, values = [period], bounds
        for name, value in selection.filters.items():
            if name in _FACETS:
                conditions.append(f"{_FACETS[name]} = ?")
                values.append("" if value == NONE else value)
            elif name == "server":
                condition, names = reported_by(value)
                conditions.append(condition)
                values += names
            elif name == "needs_review":
                conditions.append("needs_review = 1")
            elif name == "confidence":
                conditions.append("confidence >= ?")
                values.append(float(value) - 1e-8)
            elif name == "day":
                start = datetime.combine(date.fromisoformat(value), time(), self._zone)
                conditions.append("created_at >= ? AND created_at < ?")
                values += [start.timestamp(), (start + timedelta(days=1)).timestamp()]
        if selection.search:
            conditions.append("(instr(searched, ?) OR instr(lower(note), ?))")
            values += [selection.search.casefold()] * 2
        return " AND ".join(conditions), values
