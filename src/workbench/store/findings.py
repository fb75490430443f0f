"""Storing findings, and reading them back."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from workbench.core.finding import SEVERITIES, Finding
from workbench.core.jsontext import dumps, loads
from workbench.core.trace import timestamps
from workbench.store.database import Store, between, slots

if TYPE_CHECKING:
    import pandas as pd

_FIELDS = [field.name for field in fields(Finding)]
_JSON_FIELDS = ("evidence", "steps", "detail")
_TEXT_FIELDS = ("subject", "kind", "summary", "source", "note")
_COLUMNS = [*_FIELDS, "rank", "searched"]
_UPDATED = [name for name in _COLUMNS if name not in ("id", "created_at", "verdict", "note")]
_ADD = (
    f"INSERT INTO findings ({', '.join(_COLUMNS)}) VALUES ({slots(_COLUMNS)}) "
    f"ON CONFLICT (id) DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in _UPDATED)}"
)
_SEARCHED = 4000
SELECT = f"SELECT {', '.join(_FIELDS)} FROM findings"
#: A condition on a JSON list of ids, which may be longer than SQLite lets a list of parameters be.
AMONG = "id IN (SELECT value FROM json_each(?))"


class Findings:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, findings: Iterable[Finding]) -> None:
        """Store them, redacted. One that is already there keeps its date, verdict and note, and takes the rest."""
        redact = self._store.redactor.value
        rows = []
        for finding in findings:
            row = {name: getattr(finding, name) for name in _FIELDS}
            row |= {name: redact(row[name]) for name in (*_TEXT_FIELDS, *_JSON_FIELDS)}
            words = [row[name] for name in ("id", "subject", "kind", "source", "summary")]
            words += [*row["detail"].values(), *(piece.get("text") for piece in row["evidence"])]
            searched = "\n".join(word for word in words if isinstance(word, str))[:_SEARCHED].casefold()
            row |= {name: dumps(row[name]) for name in _JSON_FIELDS}
            rows.append([*map(_storable, row.values()), SEVERITIES.index(finding.severity), _storable(searched)])
        with self._store.transaction() as db:
            db.executemany(_ADD, rows)

    def among(self, ids: Sequence[str]) -> list[Finding]:
        """Those of these that exist, in this order."""
        found = {row[0]: finding_from(row) for row in self._store.query(f"{SELECT} WHERE {AMONG}", [dumps(ids)])}
        return [found[each] for each in ids if each in found]

    def between(self, since: float | None = None, until: float | None = None, *, judged: bool = False) -> list[Finding]:
        """Oldest first; with ``judged``, only those that have a verdict."""
        where, bounds = between("created_at", since, until)
        select = f"{SELECT} WHERE {where}{' AND verdict IS NOT NULL' * judged} ORDER BY created_at, rowid"
        return list(map(finding_from, self._store.stream(select, bounds)))

    def frame(self, since: float | None = None, until: float | None = None) -> pd.DataFrame:
        return findings_frame(self.between(since, until))


def finding_from(row: Sequence[Any]) -> Finding:
    finding = Finding(*row)
    for name in _JSON_FIELDS:
        setattr(finding, name, loads(getattr(finding, name)))
    finding.needs_review = bool(finding.needs_review)
    return finding


def findings_frame(findings: Iterable[Finding]) -> pd.DataFrame:
    """The public DataFrame: a row a finding."""
    import pandas as pd

    frame = pd.DataFrame([[getattr(each, name) for name in _FIELDS] for each in findings], columns=_FIELDS)
    frame["created_at"] = timestamps(frame["created_at"])
    return frame.astype({"needs_review": "bool", "confidence": "float64", "verdict": "str"})


def _storable(value: Any) -> Any:
    # Half of a surrogate pair is valid in JSON, but SQLite cannot take it.
    return value.encode(errors="replace").decode() if isinstance(value, str) and not value.isascii() else value
