"""What checkups keep: their outcomes, each tool's latest examinations, and the history of its definition."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from workbench.core import clock
from workbench.core.jsontext import Json, dumps, loads
from workbench.store.database import Store, upsert
from workbench.store.rows import parsed

Part = Literal["probes", "review"]


class CheckupRecord(NamedTuple):
    at: float
    state: str
    outcome: Any


class Snapshot(NamedTuple):
    server: str
    seen: Json | None
    reviewed: Json | None
    #: When a person last accepted the tool as it is. Results from before then are no longer its norm.
    reviewed_at: float | None = None


class HealthRecords:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add_checkup(self, made_at: float, document: Json) -> None:
        self._write("INSERT INTO checkups VALUES (?, ?)", made_at, dumps(document))

    def checkup_before(self, moment: float) -> Json | None:
        select = "SELECT document FROM checkups WHERE made_at < ? ORDER BY made_at DESC, rowid DESC LIMIT 1"
        return next((loads(document) for (document,) in self._store.query(select, [moment])), None)

    def examinations(self, part: Part) -> dict[str, CheckupRecord]:
        found = self._store.query("SELECT tool, at, state, outcome FROM examinations WHERE part = ?", [part])
        return {tool: CheckupRecord(at, state, loads(outcome)) for tool, at, state, outcome in found}

    def put_examination(self, tool: str, part: Part, state: str, outcome: Any) -> None:
        insert = upsert("examinations", "tool, part", "at, state, outcome")
        self._write(insert, tool, part, clock.now(), state, dumps(outcome))

    def snapshots(self) -> dict[str, Snapshot]:
        found = self._store.query("SELECT tool, server, seen, reviewed, reviewed_at FROM tool_snapshots")
        return {tool: Snapshot(server, parsed(seen), parsed(kept), at) for tool, server, seen, kept, at in found}

    def put_snapshot(self, tool: str, snapshot: Snapshot) -> None:
        seen, reviewed = (each and dumps(each) for each in (snapshot.seen, snapshot.reviewed))
        insert = upsert("tool_snapshots", "tool", "server, seen, reviewed, reviewed_at")
        self._write(insert, tool, snapshot.server, seen, reviewed, snapshot.reviewed_at)

    def accept_results(self, tool: str) -> None:
        """Results from before now are no longer the norm of this tool or skill."""
        insert = "INSERT INTO tool_snapshots VALUES (?1, '', NULL, NULL, ?2)"
        self._write(f"{insert} ON CONFLICT (tool) DO UPDATE SET reviewed_at = ?2", tool, clock.now())

    def add_change(self, tool: str, change: Json, *, breaking: bool) -> None:
        self._write("INSERT INTO catalog_changes VALUES (?, ?, ?, ?)", clock.now(), tool, dumps(change), breaking)

    def changes(self, since: float, until: float) -> list[tuple[float, str, Json, bool]]:
        select = "SELECT at, tool, change, breaking FROM catalog_changes WHERE at >= ? AND at < ? ORDER BY at, rowid"
        found = self._store.query(select, (since, until))
        return [(at, tool, loads(change), bool(breaking)) for at, tool, change, breaking in found]

    def _write(self, sql: str, *parameters: Any) -> None:
        with self._store.transaction() as db:
            db.execute(sql, parameters)
