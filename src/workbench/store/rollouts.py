"""Rollouts, their history, and the calls that were made under them. Nothing here is ever deleted."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from workbench.core import clock
from workbench.core.jsontext import Json, dumps, loads
from workbench.store.database import Statements, Store

#: The stages in order, each with the share of calls that the new tool answers.
SHARES = {"shadow": 0.0, "5%": 0.05, "20%": 0.2, "50%": 0.5, "100%": 1.0, "observing": 1.0, "done": 1.0}
RETIRED, ROLLED_BACK = "retired", "rolled_back"
Arm = Literal["old", "new", "shadow"]
_SELECT = "SELECT id, stage, started_at, stage_since, dossier FROM rollouts"


@dataclass(frozen=True)
class StoredRollout:
    id: str
    stage: str
    started_at: float
    stage_since: float
    dossier: Json

    @property
    def old(self) -> list[str]:
        return list(self.dossier["old"])

    @property
    def new(self) -> str | None:
        return self.dossier["new"] and str(self.dossier["new"]["tool"])

    @property
    def under_way(self) -> bool:
        return self.stage in SHARES and self.stage != "done"

    @property
    def old_is_withdrawn(self) -> bool:
        """Whether models no longer see the old tools. An upgrade keeps its name for good."""
        return self.stage in (RETIRED, "observing", "done") and self.dossier["kind"] != "upgrade"


class RolloutEvent(NamedTuple):
    rollout: str
    at: float
    stage: str
    reason: str
    automatic: bool


class RolloutCall(NamedTuple):
    """One call. ``size`` counts the filled values of its result; ``differences`` is a shadow's JSON list of them."""

    at: float
    error_kind: str | None
    duration_ms: float | None
    size: int | None
    trace_id: str
    differences: str | None = None


class Rollouts:
    def __init__(self, store: Store) -> None:
        self._store = store

    def version(self) -> int:
        return int(self._store.watched("SELECT max(id) FROM rollout_events") or 0)

    def all(self) -> list[StoredRollout]:
        found = self._store.query(f"{_SELECT} ORDER BY started_at, rowid")
        return [StoredRollout(*row[:4], loads(row[4])) for row in found]  # type: ignore[call-arg]

    def in_force(self) -> list[StoredRollout]:
        return [rollout for rollout in self.all() if rollout.stage != ROLLED_BACK]

    def get(self, rollout_id: str) -> StoredRollout:
        name, stage, started, since, dossier = self._store.query(f"{_SELECT} WHERE id = ?", [rollout_id])[0]
        return StoredRollout(name, stage, started, since, loads(dossier))

    def start(
        self, rollout_id: str, stage: str, dossier: Json, before: Iterable[RolloutCall], *, automatic: bool
    ) -> None:
        """``before`` are the old tools' latest calls, which the new tool is first measured against."""
        now, document = clock.now(), self._store.redactor.secrets_only(dumps(dossier))
        with self._store.transaction() as db:
            db.execute("INSERT INTO rollouts VALUES (?, ?, ?, ?, ?)", (rollout_id, stage, now, now, document))
            for outcome in before:
                self.add_call(rollout_id, "old", outcome)
            self.note(rollout_id, stage, dossier["reason"] or "Started.", automatic=automatic)

    def move(self, rollout: StoredRollout, stage: str, reason: str, *, automatic: bool = False) -> bool:
        """False when another process moved it first."""
        with self._store.transaction() as db:
            update = "UPDATE rollouts SET stage = ?, stage_since = ? WHERE id = ? AND stage = ?"
            if moved := db.execute(update, (stage, clock.now(), rollout.id, rollout.stage)).rowcount:
                self.note(rollout.id, stage, reason, automatic=automatic)
        return bool(moved)

    def note(self, rollout_id: str, stage: str, reason: str, *, automatic: bool = False) -> None:
        row = (rollout_id, clock.now(), stage, self._store.redactor.text(reason), automatic)
        with self._store.transaction() as db:
            db.execute(f"INSERT INTO rollout_events ({', '.join(RolloutEvent._fields)}) VALUES (?, ?, ?, ?, ?)", row)
        self._store.changed_watched()

    def events(self, rollout_id: str | None = None) -> list[RolloutEvent]:
        select = "SELECT rollout, at, stage, reason, automatic FROM rollout_events WHERE rollout = coalesce(?, rollout)"
        return [RolloutEvent(*row) for row in self._store.query(f"{select} ORDER BY id", [rollout_id])]

    def add_call(self, rollout_id: str, arm: Arm, outcome: RolloutCall) -> None:
        row = (rollout_id, arm, *outcome)
        self._store.write(Statements([("INSERT INTO rollout_calls VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)]))

    def calls(self, rollout_id: str, arm: Arm, since: float = 0, most: int = -1) -> list[RolloutCall]:
        """The latest ``most`` calls from ``since`` on, oldest first."""
        select = f"SELECT {', '.join(RolloutCall._fields)} FROM rollout_calls WHERE rollout = ? AND arm = ? AND at >= ?"
        found = self._store.query(f"{select} ORDER BY at DESC, rowid DESC LIMIT ?", (rollout_id, arm, since, most))
        return [RolloutCall(*row) for row in reversed(found)]

    def last_call_before(self, rollout_id: str, arm: Arm, moment: float) -> float | None:
        select = "SELECT max(at) FROM rollout_calls WHERE rollout = ? AND arm = ? AND at <= ?"
        at: float | None = self._store.query(select, (rollout_id, arm, moment))[0][0]
        return at
