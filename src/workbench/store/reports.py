"""Which reports were made, and the tool results that they draw on."""

from __future__ import annotations

from dataclasses import astuple, dataclass, fields
from pathlib import Path

from workbench.core.jsontext import Json, dumps, loads
from workbench.store.database import Store, upsert


@dataclass(frozen=True)
class ReportRun:
    #: The HTML file, which a failed run did not write.
    path: str
    ok: bool
    name: str
    period: str
    language: str
    complete: bool
    at: float
    #: What it concluded, or why it failed.
    summary: str


class ReportRuns:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, run: ReportRun) -> None:
        """A failure stands beside the last good run, until a good run replaces both."""
        with self._store.transaction() as db:
            db.execute("DELETE FROM reports WHERE path = ? AND ok <= ?", (run.path, run.ok))
            db.execute("INSERT INTO reports VALUES (?, ?, ?, ?, ?, ?, ?, ?)", astuple(run))

    def in_folder(self, folder: Path) -> list[ReportRun]:
        """Newest period first."""
        select = f"SELECT {', '.join(each.name for each in fields(ReportRun))} FROM reports"
        runs = (ReportRun(*row) for row in self._store.query(f"{select} ORDER BY period DESC, at DESC"))
        return [run for run in runs if Path(run.path).parent == folder]

    def done(self, name: str, period: str, language: str, *, whole: bool) -> bool:
        """Whether this report was made; with ``whole``, after its period was over."""
        select = "SELECT 1 FROM reports WHERE ok AND complete >= ? AND name = ? AND period = ? AND language = ?"
        return bool(self._store.query(select, (whole, name, period, language)))


class Snapshots:
    def __init__(self, store: Store) -> None:
        self._store = store

    def put(self, period: str, tool: str, titles: Json, trace_id: str, *, replace: bool) -> None:
        with self._store.transaction() as db:
            insert = upsert("snapshots", "period, tool", "titles, trace_id")
            db.execute(f"{insert} WHERE {replace}", (period, tool, dumps(titles), trace_id))

    def of(self, period: str) -> list[tuple[str, Json, str]]:
        """The tool, titles and trace id of each snapshot whose trace is still there."""
        select = (
            "SELECT tool, titles, trace_id FROM snapshots JOIN traces ON id = trace_id WHERE period = ? ORDER BY tool"
        )
        return [(tool, loads(titles), trace_id) for tool, titles, trace_id in self._store.query(select, (period,))]
