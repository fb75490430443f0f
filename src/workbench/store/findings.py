"""Findings, and the verdicts that people give them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import fields
from typing import TYPE_CHECKING

from workbench.core import clock
from workbench.core.errors import UsageError
from workbench.core.finding import Finding, Verdict
from workbench.core.jsontext import dumps, loads
from workbench.core.trace import timestamps
from workbench.store.database import Store, between, slots

if TYPE_CHECKING:
    import pandas as pd

_FIELDS = [field.name for field in fields(Finding)]
_JSON_FIELDS = ("evidence", "steps", "detail")
_TEXT_FIELDS = ("subject", "summary", "source", "note")


class Findings:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, findings: Iterable[Finding]) -> None:
        """Store them, redacted. One whose id is already there is left as it is."""
        redact = self._store.redactor.value
        rows = []
        for finding in findings:
            row = {name: getattr(finding, name) for name in _FIELDS}
            row |= {name: redact(row[name]) for name in _TEXT_FIELDS}
            row |= {name: dumps(redact(row[name])) for name in _JSON_FIELDS}
            rows.append(list(row.values()))
        with self._store.transaction() as db:
            db.executemany(f"INSERT OR IGNORE INTO findings ({', '.join(_FIELDS)}) VALUES ({slots(_FIELDS)})", rows)

    def frame(self, since: float | None = None, until: float | None = None) -> pd.DataFrame:
        """A row a finding, oldest first."""
        import pandas as pd

        period, bounds = between("created_at", since, until)
        select = f"SELECT {', '.join(_FIELDS)} FROM findings WHERE {period} ORDER BY created_at, rowid"
        frame = pd.DataFrame(self._store.query(select, bounds), columns=_FIELDS)
        for name in _JSON_FIELDS:
            frame[name] = frame[name].map(loads)
        frame["created_at"] = timestamps(frame["created_at"])
        return frame.astype({"needs_review": "bool", "confidence": "float64"})

    def label(self, finding_id: str, verdict: Verdict | None, note: str = "") -> None:
        note = self._store.redactor.text(note)
        with self._store.transaction() as db:
            update = "UPDATE findings SET verdict = ?, note = ? WHERE id = ?"
            if not db.execute(update, (verdict, note, finding_id)).rowcount:
                raise UsageError(f'No finding "{finding_id}". wb.findings() lists them.')
            db.execute("INSERT INTO verdicts VALUES (?, ?, ?, ?)", (finding_id, verdict, note, clock.now()))
