"""Storing findings, and reading them back."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from workbench.core.examination import Examination
from workbench.core.finding import SEVERITIES, Finding
from workbench.core.jsontext import Json, dumps, loads
from workbench.core.trace import timestamps
from workbench.store.database import LISTED, Db, Store, between, slots

if TYPE_CHECKING:
    import pandas as pd

_FIELDS = [field.name for field in fields(Finding)]
_PUBLIC = [name for name in _FIELDS if not name.endswith("_hash")]
_JSON_FIELDS = ("evidence", "steps", "detail")
_TEXT_FIELDS = ("subject", "kind", "summary", "source", "note", "item")
_COLUMNS = [*_FIELDS, "rank", "searched"]
_PEOPLES = ("verdict", "note", "verdict_by", "disputed")
_UPDATED = [name for name in _COLUMNS if name not in ("id", "created_at", "times_seen", "gone_at", *_PEOPLES)]
# An import may bring an earlier sighting after a later one.
_IF_LATEST = "CASE WHEN excluded.last_seen >= findings.last_seen THEN excluded.{0} ELSE findings.{0} END"
_ADD = (
    f"INSERT INTO findings ({', '.join(_COLUMNS)}) VALUES ({slots(_COLUMNS)}) ON CONFLICT (id) DO UPDATE SET "
    + "".join(f"{name} = {_IF_LATEST.format(name)}, " for name in _UPDATED)
    + "created_at = min(findings.created_at, excluded.created_at), "
    "times_seen = findings.times_seen + iif(excluded.trace_id != findings.trace_id, excluded.times_seen, 0), "
    "gone_at = CASE WHEN excluded.last_seen >= coalesce(findings.gone_at, findings.last_seen) "
    "THEN excluded.gone_at ELSE findings.gone_at END"
)
#: Findings with no key that agree in these are one, unless a result has several of them.
_ALIKE = ("item", "call_hash", "tool", "origin", "subject", "kind", "source")
_SEARCHED = 4000
SELECT = f"SELECT {', '.join(_FIELDS)} FROM findings"
#: A condition on a JSON list of ids, which may be longer than SQLite lets a list of parameters be.
AMONG = f"id {LISTED}"


class Findings:
    def __init__(self, store: Store) -> None:
        self._store = store

    def record(self, examination: Examination) -> None:
        """Store what a call found. What it examined and did not report again is no longer reported."""
        with self._store.transaction():
            self.mark_gone(examination)
            self.add(examination.findings)

    def mark_gone(self, examination: Examination) -> None:
        """Every earlier finding in what was examined is gone, until ``add`` is given it again."""
        at, redact = examination.at, self._store.redactor.text
        update = (
            "UPDATE findings SET gone_at = ? WHERE item = ? AND call_hash = ? AND ? IN ('', subject) "
            "AND tool = ? AND origin = ? AND last_seen <= ? AND gone_at IS NULL"
        )
        named = ((redact(each.item), each.call_hash, redact(each.subject)) for each in examination.examined)
        rows = [(at, *map(_storable, each), examination.tool, examination.origin, at) for each in named]
        with self._store.transaction() as db:
            db.executemany(update, rows)

    def add(self, findings: Iterable[Finding]) -> None:
        """Store them, redacted. One that is already there keeps its id, first date, verdict and note."""
        rows = list(map(self._row, findings))
        with self._store.transaction() as db:
            _take_known_ids(db, [row for row in rows if row["content_hash"]])
            db.executemany(_ADD, [list(row.values()) for row in rows])

    def among(self, ids: Sequence[str]) -> list[Finding]:
        """Those of these that exist, in this order."""
        found = {row[0]: finding_from(row) for row in self._store.query(f"{SELECT} WHERE {AMONG}", [dumps(ids)])}
        return [found[each] for each in ids if each in found]

    def between(
        self, since: float | None = None, until: float | None = None, *, judged: bool = False, source: str | None = None
    ) -> list[Finding]:
        """Oldest first; with ``judged``, only those that have a verdict. ``source`` may also name a server or tool."""
        where, values = seen_between(since, until)
        if source:
            tools, names = reported_by(source)
            where, values = f"{where} AND (source = ? OR {tools})", [*values, source, *names]
        select = f"{SELECT} WHERE {where}{' AND verdict IS NOT NULL' * judged} ORDER BY created_at, rowid"
        return list(map(finding_from, self._store.stream(select, values)))

    def any_reported_by(self, name: str) -> bool:
        """Whether this is the name of a server or a tool that has findings."""
        where, values = reported_by(name)
        return bool(self._store.query(f"SELECT 1 FROM findings WHERE {where} LIMIT 1", values))

    def _row(self, finding: Finding) -> Json:
        redact = self._store.redactor.value
        row = {name: getattr(finding, name) for name in _FIELDS}
        row |= {name: redact(row[name]) for name in (*_TEXT_FIELDS, *_JSON_FIELDS)}
        words = [row[name] for name in ("id", "subject", "kind", "source", "summary")]
        words += [*row["detail"].values(), *(piece.get("text") for piece in row["evidence"])]
        searched = "\n".join(word for word in words if isinstance(word, str))[:_SEARCHED].casefold()
        row |= {name: dumps(row[name]) for name in _JSON_FIELDS}
        row |= {"rank": SEVERITIES.index(finding.severity), "searched": searched, "disputed": int(finding.disputed)}
        row["last_seen"] = finding.last_seen or finding.created_at
        return {name: _storable(value) for name, value in row.items()}


def seen_between(since: float | None, until: float | None) -> tuple[str, list[Any]]:
    """A condition for findings whose time from first to last sighting reaches into the period."""
    (last, start), (first, end) = between("last_seen", since, None), between("created_at", None, until)
    return f"{last} AND {first}", [*start, *end]


def reported_by(name: str) -> tuple[str, list[Any]]:
    """A condition for the findings of a tool, or of every tool of a server."""
    return "substr(tool || '.', 1, ?) = ?", [len(name) + 1, f"{name}."]


def finding_from(row: Sequence[Any]) -> Finding:
    finding = Finding(*row)
    for name in _JSON_FIELDS:
        setattr(finding, name, loads(getattr(finding, name)))
    finding.needs_review, finding.disputed = bool(finding.needs_review), bool(finding.disputed)
    return finding


def findings_frame(findings: Iterable[Finding]) -> pd.DataFrame:
    """The public DataFrame: a row a finding."""
    import pandas as pd

    columns = [*_PUBLIC, "status"]
    frame = pd.DataFrame([[getattr(each, name) for name in columns] for each in findings], columns=columns)
    frame = frame.assign(**{name: timestamps(frame[name]) for name in ("created_at", "last_seen", "gone_at")})
    frame.insert(columns.index("last_seen"), "first_seen", frame["created_at"])
    return frame.astype({"needs_review": "bool", "disputed": "bool", "confidence": "float64", "verdict": "str"})


def _take_known_ids(db: Db, rows: list[Json]) -> None:
    """Give each finding that has no key the id under which it was seen before."""
    same_words = "SELECT id FROM findings WHERE content_hash = ? AND content_hash != '' ORDER BY last_seen DESC, rowid"
    alike = (
        f"SELECT id, last_seen FROM findings WHERE {' AND '.join(f'{name} = ?' for name in _ALIKE)} "
        "AND content_hash != '' ORDER BY last_seen DESC LIMIT 2"
    )
    groups = [tuple(row[name] for name in _ALIKE) for row in rows]
    sizes = Counter(groups)
    known = {each: iter(db.execute(same_words, (each,)).fetchall()) for each in {row["content_hash"] for row in rows}}
    taken, reworded = set[str](), []
    for row, group in zip(rows, groups, strict=True):
        if same := next(known[row["content_hash"]], None):
            row["id"] = same[0]
            taken.add(same[0])
        elif sizes[group] == 1:
            reworded.append((row, group))
    for row, group in reworded:
        # Where there were several alike, a verdict on one must not pass to another.
        found = db.execute(alike, group).fetchall()
        if found and found[0][0] not in taken and (len(found) == 1 or found[0][1] > found[1][1]):
            row["id"] = found[0][0]


def _storable(value: Any) -> Any:
    # Half of a surrogate pair is valid in JSON, but SQLite cannot take it.
    return value.encode(errors="replace").decode() if isinstance(value, str) and not value.isascii() else value
