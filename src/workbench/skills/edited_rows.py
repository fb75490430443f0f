"""Telling that a new row may be a finished one in which a cell that only reads use has been edited.

Its write is then the very one that was made. But so it is for another order that leads to the same write, and nothing
in a table tells the two apart. So the write is neither sent nor counted as made: a person is asked.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping

from workbench.core.jsontext import Json, dumps
from workbench.skills.expressions import mentioned_inputs
from workbench.skills.row_identity import identity
from workbench.skills.skill import Skill
from workbench.store.database import Store
from workbench.store.ledger import LedgerRecords
from workbench.store.traces import Traces

_STEP_OF_PLACE = re.compile(r"\w*")


class EditedRows:
    """``table`` has the input of each row, by its key."""

    def __init__(self, store: Store, skill: Skill, table: Mapping[str, Json]) -> None:
        self._store, self._skill, self._table = store, skill, table
        #: For each call, the rows that have made it and are not in the table, with the trace of each.
        self._gone: dict[str | None, dict[str, str]] = defaultdict(dict)
        self._by_cells: dict[str, dict[str, str]] = {}
        writers, run_before = set(), False
        for row_key, trace_id, call, place in LedgerRecords(store).calls_of(skill.name) if skill.steps[1:] else ():
            writers.update(_STEP_OF_PLACE.findall(place)[:1])
            if row_key in table:
                run_before = True
            else:
                self._gone[call][row_key] = trace_id
        # In a table that is all new, a cell that reaches a write through a read is likelier another order's id.
        self._cells = _cells_used(skill, writers, through_reads=not run_before)
        if self._cells is None or self._cells == skill.inputs_read:
            self._gone.clear()

    def former(self, row_key: str, call: str) -> str | None:
        """The key of a row that has made this call, and that this row may once have been."""
        if call not in self._gone or row_key not in self._table:
            return None
        if call not in self._by_cells:
            traces = Traces(self._store)
            stored = {key: traces.get(trace_id) for key, trace_id in self._gone[call].items() if traces.brief(trace_id)}
            self._by_cells[call] = {self._written(each.detail.get("input") or {}): key for key, each in stored.items()}
        return self._by_cells[call].get(self._written(self._store.redactor.value(self._table[row_key])))

    def _written(self, redacted: Json) -> str:
        cells = identity(self._skill, redacted)
        return dumps([cells.get(name) for name in sorted(self._cells or ())])


def _cells_used(skill: Skill, step_ids: set[str], *, through_reads: bool) -> set[str] | None:
    """The inputs that these steps use; None when they may use any."""
    wanted = set(step_ids)
    for step in reversed(skill.steps) if through_reads else ():
        wanted.update(step.waits_for if step.id in wanted else ())
    return mentioned_inputs([step.templates for step in skill.steps if step.id in wanted])
