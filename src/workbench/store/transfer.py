"""Moving what a worker recorded in its own file into the caller's, row for row, so that its hash chains hold."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from workbench.core.examination import Examination, examination_in
from workbench.core.finding import Finding
from workbench.store.database import Db, Store, slots
from workbench.store.findings import Findings
from workbench.store.rows import STEP_FIELDS, step_from

Tables = dict[str, list[Any]]

_ENDED = "IN (SELECT id FROM traces WHERE owner IS NULL)"
_MOVED = {"steps": f"trace_id {_ENDED}", "traces": f"id {_ENDED}", "rollout_calls": "1"}
_REPORTING = f"""SELECT {", ".join(STEP_FIELDS)} FROM steps WHERE trace_id {_ENDED} AND result LIKE '%"findings"%'"""
_COPIED = ("tool_definitions", "catalogs")
_ROLLOUTS = ("rollouts", "rollout_events")


@dataclass(frozen=True)
class Parcel:
    tables: Tables
    findings: list[Finding]
    #: What its calls examined, which may clear findings that only the other store has.
    examinations: list[Examination]


def take(store: Store) -> Parcel:
    """Remove the traces that have ended, with their findings."""
    with store.transaction() as db:
        copied = {name: store.query(f"SELECT * FROM {name}") for name in _COPIED}
        examinations = (examination_in(step_from(row)) for row in store.query(_REPORTING))
        parcel = Parcel(
            copied, Findings(store).between(), [replace(each, findings=[]) for each in examinations if each]
        )
        db.execute("DELETE FROM findings")
        for name, where in _MOVED.items():
            parcel.tables[name] = store.query(f"SELECT * FROM {name} WHERE {where}")
            db.execute(f"DELETE FROM {name} WHERE {where}")
    return parcel


def give(store: Store, parcel: Parcel) -> None:
    with store.transaction() as db:
        _insert(db, parcel.tables)
        for examination in parcel.examinations:
            Findings(store).mark_gone(examination)
        Findings(store).add(parcel.findings)


def rollouts_of(store: Store) -> Tables:
    with store.transaction(write=False):
        return {name: store.query(f"SELECT * FROM {name}") for name in _ROLLOUTS}


def set_rollouts(store: Store, tables: Tables) -> None:
    with store.transaction() as db:
        for name in _ROLLOUTS:
            db.execute(f"DELETE FROM {name}")
        _insert(db, tables)


def _insert(db: Db, tables: Tables) -> None:
    for name, rows in tables.items():
        if rows:
            db.executemany(f"INSERT INTO {name} VALUES ({slots(rows[0])}) ON CONFLICT DO NOTHING", rows)
