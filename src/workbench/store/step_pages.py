"""Searching, sorting and paging through every stored step, without reading more than one page of them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from workbench.core.errors import StoreError
from workbench.core.trace import Step
from workbench.store import rows
from workbench.store.conversations import Among
from workbench.store.database import Store, between, slots
from workbench.store.recorder import Recorder
from workbench.store.rows import STEP_FIELDS
from workbench.store.selection import Selection

FACETS = ("status", "tool", "origin")
#: Filters on a step's conversation.
LABEL_FACETS = ("agent", "version")
#: A page carries this much of each value's JSON.
EXCERPT = 20_000

#: The filters offer the values of this many of the latest steps.
_MOST_SCANNED = 1_000_000
#: In a shared store, a step may be committed after this many with higher numbers.
_LATE = 100
_JSON_FIELDS = ("arguments", "detail", "result")
_SEARCHED = ("tool", "status", "error_kind", "trace_id", "error", "arguments", "result")


@dataclass(frozen=True)
class StepFilter(Selection):
    """Steps that hold ``search`` and equal every filter; newest first unless sorted by one of their fields."""

    #: For some fields, the values of which a step has one.
    among: Mapping[str, Sequence[str]] = field(default_factory=dict)


class StepPages:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._values: dict[str, set[str]] = {name: set() for name in FACETS}
        self._values["status"] = {"ok", "failed"}
        self._scanned = 0
        with suppress(StoreError):
            Recorder(store).stop_abandoned()

    def page(self, wanted: StepFilter, offset: int, limit: int) -> tuple[list[Step], int]:
        """One page, and how many steps match. A value longer than ``EXCERPT`` comes as the start of its text."""
        where, parameters = _where(wanted)
        fields = ", ".join(f"substr({name}, 1, {EXCERPT})" if name in _JSON_FIELDS else name for name in STEP_FIELDS)
        with self._store.transaction(write=False):
            # Only row numbers are sorted, so large results are not copied through the sorter.
            select = f"SELECT rowid FROM steps {where} ORDER BY {_order(wanted)} LIMIT ? OFFSET ?"
            ids = [row[0] for row in self._store.query(select, [*parameters, limit, offset])]
            total = len(ids) if offset == 0 and len(ids) < limit else self._count(where, parameters)
            found = self._store.query(f"SELECT rowid, {fields} FROM steps WHERE rowid IN ({slots(ids)})", ids)
        steps = {row[0]: _excerpted(row[1:]) for row in found}
        return [steps[rowid] for rowid in ids], total

    def every(self, wanted: StepFilter) -> Iterator[Step]:
        where, parameters = _where(wanted)
        select = f"SELECT {', '.join(STEP_FIELDS)} FROM steps {where} ORDER BY {_order(wanted)}"
        return map(rows.step_from, self._store.stream(select, parameters))

    def step(self, trace_id: str, number: int) -> Step | None:
        select = f"SELECT {', '.join(STEP_FIELDS)} FROM steps WHERE trace_id = ? AND step = ?"
        return next(map(rows.step_from, self._store.query(select, (trace_id, number))), None)

    def facets(self) -> dict[str, list[str]]:
        """The values that the filters can take, as of the last ``scan``."""
        return {name: sorted(values) for name, values in self._values.items()}

    def scan(self) -> None:
        """Take in the values of the steps that were added since the last scan."""
        last = self._store.query("SELECT coalesce(max(rowid), 0) FROM steps")[0][0]
        select = f"SELECT DISTINCT {', '.join(FACETS)} FROM steps WHERE rowid > ? AND rowid <= ?"
        found = self._store.query(select, (max(self._scanned - _LATE, last - _MOST_SCANNED), last))
        self._values = {
            name: self._values[name] | {row[index] for row in found if row[index]} for index, name in enumerate(FACETS)
        }
        self._scanned = last

    def _count(self, where: str, parameters: list[Any]) -> int:
        if not where:
            return self._store.size_of("steps")
        return int(self._store.query(f"SELECT count(*) FROM steps {where}", parameters)[0][0])


def _where(wanted: StepFilter) -> tuple[str, list[Any]]:
    period, bounds = between("started_at", wanted.since, wanted.until)
    filters = {name: value for name, value in wanted.filters.items() if name in STEP_FIELDS}
    conditions = [period] * bool(bounds) + [f"{name} = ?" for name in filters]
    parameters: list[Any] = [*bounds, *filters.values()]
    labelled, labels = Among(None, None, *map(wanted.filters.get, LABEL_FACETS)).holds("steps.trace_id")
    conditions += [labelled] * bool(labels)
    parameters += labels
    for name, values in wanted.among.items():
        conditions.append(f"{name} IN ({slots(values)})")
        parameters += values
    if wanted.search:
        conditions.append("(" + " OR ".join(f"{name} LIKE ? ESCAPE '!'" for name in _SEARCHED) + ")")
        parameters += ["%" + re.sub("[!%_]", r"!\g<0>", wanted.search[:1000]) + "%"] * len(_SEARCHED)
    return "WHERE " + " AND ".join(conditions) if conditions else "", parameters


def _order(wanted: StepFilter) -> str:
    if wanted.sort not in STEP_FIELDS:
        return "started_at DESC, rowid DESC"
    direction = "DESC" if wanted.descending else "ASC"
    return f"{wanted.sort} {direction}{' NULLS LAST' * (wanted.sort != 'started_at')}, rowid {direction}"


def _excerpted(row: tuple[Any, ...]) -> Step:
    fields = dict(zip(STEP_FIELDS, row, strict=True))
    cut = {name: fields[name] for name in _JSON_FIELDS if len(fields[name] or "") >= EXCERPT}
    step = rows.step_from([None if name in cut else value for name, value in fields.items()])
    if "arguments" in cut:
        step.arguments = {"excerpt": cut["arguments"] + "…"}
    if "result" in cut:
        step.result = cut["result"].removeprefix('"') + "…"
    return step
