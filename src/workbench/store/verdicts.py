"""The verdicts that people give findings, and their history. Each person has a verdict of their own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from workbench.config.person import current_person
from workbench.core import clock
from workbench.core.errors import UsageError
from workbench.core.finding import Verdict
from workbench.core.jsontext import dumps, well_formed
from workbench.core.opinions import Change, Deed, Opinions
from workbench.core.rates import counted
from workbench.core.trace import timestamps
from workbench.store.database import Store, slots
from workbench.store.findings import AMONG, seen_between

if TYPE_CHECKING:
    import pandas as pd

MAX_NOTE = 4000
_COLUMNS = ", ".join(Change._fields)
_ORDER = "ORDER BY action, place, finding_id"


class Verdicts:
    """Each change is one action, whose number ``undo`` takes."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def label(self, ids: Sequence[str], verdict: Verdict | None, note: str | None = None) -> int:
        """Give this person's verdict, or with None take it back. With no ``note``, each keeps its own."""
        return self._change(ids, "verdict", verdict, note)

    def settle(self, ids: Sequence[str], verdict: Verdict | None, note: str | None = None) -> int:
        """Give the verdict that overrules all before it."""
        return self._change(ids, "settle", verdict, note)

    def annotate(self, ids: Sequence[str], note: str) -> int:
        return self._change(ids, "note", None, note)

    def undo(self, action: int) -> list[str]:
        """Take back an action of this person's. Returns the findings on which that made a difference."""
        person = current_person()
        select = f"SELECT finding_id FROM verdicts WHERE action = ? AND person = ? AND deed != 'undo' {_ORDER}"
        with self._store.transaction():
            ids = [row[0] for row in self._store.query(select, (action, person))]
            # A finding with no verdict may have been pruned.
            there = self._current(ids)
            histories, number, at = self.history(ids), self._next_action(), clock.now()
            changes = []
            for key in filter(there.__contains__, ids):
                before = Opinions.of(histories[key])
                undo = Change(number, key, None, "", at, person, *there[key], "undo", action)
                if (after := Opinions.of([*histories[key], undo])) != before:
                    changes.append(undo._replace(verdict=after.standing.get(person), note=after.note))
            self._add(changes, histories)
        return [change.finding_id for change in changes]

    def history(self, ids: Sequence[str]) -> dict[str, list[Change]]:
        """For each finding that has any, its changes, oldest first."""
        return self._histories(f"finding_{AMONG}", [dumps(ids)])

    def opinions(self, ids: Sequence[str]) -> dict[str, Opinions]:
        histories = self.history(ids)
        return {key: Opinions.of(histories.get(key, ())) for key in ids}

    def caveat(self, ids: Sequence[str], verdict: Verdict | None) -> str:
        """After ``label``: where the findings did not take this person's verdict, and why."""
        select = f"SELECT verdict, disputed FROM findings WHERE {AMONG}"
        others = sum(bool(each != verdict or disputed) for each, disputed in self._store.query(select, [dumps(ids)]))
        if not others:
            return ""
        if verdict is None:
            return f"Only your own verdict is taken back: a colleague's stays on {counted(others, 'finding')}."
        return f"A colleague disagrees on {counted(others, 'finding')}, now disputed."

    def compared(self, since: float | None, until: float | None) -> dict[str, dict[str, bool]]:
        """Whether each person confirmed each finding of the period that more than one has dealt with."""
        period, bounds = seen_between(since, until)
        several = "SELECT finding_id FROM verdicts GROUP BY finding_id HAVING count(DISTINCT person) > 1"
        where = f"finding_id IN (SELECT id FROM findings WHERE id IN ({several}) AND {period})"
        found: dict[str, dict[str, bool]] = {}
        for key, history in self._histories(where, bounds).items():
            for person, verdict in Opinions.of(history).own.items():
                found.setdefault(person, {})[key] = verdict == "confirmed"
        return found

    def disputed(self, since: float | None, until: float | None) -> list[str]:
        """The findings of the period on which people disagree, the gravest first."""
        period, bounds = seen_between(since, until)
        select = f"SELECT id FROM findings WHERE disputed = 1 AND {period} ORDER BY rank, created_at DESC, id"
        return [row[0] for row in self._store.query(select, bounds)]

    def frame(self) -> pd.DataFrame:
        import pandas as pd

        changes = map(Change._make, self._store.query(f"SELECT {_COLUMNS} FROM verdicts {_ORDER}"))
        rows = [(each.finding_id, each.verdict, each.note, each.at, each.person, _deed(each)) for each in changes]
        frame = pd.DataFrame(rows, columns=["finding_id", "verdict", "note", "at", "person", "change"])
        return frame.assign(at=timestamps(frame["at"]))

    def _histories(self, where: str, values: Sequence[Any]) -> dict[str, list[Change]]:
        found: dict[str, list[Change]] = {}
        for row in self._store.query(f"SELECT {_COLUMNS} FROM verdicts WHERE {where} {_ORDER}", values):
            found.setdefault(row[1], []).append(Change._make(row))
        return found

    def _current(self, ids: Sequence[str]) -> dict[str, tuple[Verdict | None, str]]:
        rows = self._store.query(f"SELECT id, verdict, note FROM findings WHERE {AMONG}", [dumps(ids)])
        return {key: (verdict, note) for key, verdict, note in rows}

    def _next_action(self) -> int:
        return int(self._store.query("SELECT coalesce(max(action), 0) + 1 FROM verdicts")[0][0])

    def _change(self, ids: Sequence[str], deed: Deed, verdict: Verdict | None, note: str | None) -> int:
        if note is not None:
            if len(note) > MAX_NOTE:
                raise UsageError(f"A note may have at most {MAX_NOTE:,} characters, not {len(note):,}.")
            note = self._store.redactor.text(well_formed(note.strip()))
        person = current_person()
        with self._store.transaction():
            there = self._current(ids)
            if missing := [each for each in ids if each not in there]:
                raise UsageError(f'No finding "{missing[0]}", so nothing was changed. wb.findings() lists them.')
            histories, number, at = self.history(ids), self._next_action(), clock.now()
            changes = []
            for key in dict.fromkeys(ids):
                own = Opinions.of(histories.get(key, ())).standing.get(person) if deed == "note" else verdict
                text = there[key][1] if note is None else note
                changes.append(Change(number, key, own, text, at, person, *there[key], deed))
            self._add(changes, histories)
        return number

    def _add(self, changes: Sequence[Change], histories: dict[str, list[Change]]) -> None:
        after = ((Opinions.of([*histories.get(each.finding_id, ()), each]), each.finding_id) for each in changes)
        with self._store.transaction() as db:
            db.executemany(
                "UPDATE findings SET verdict = ?, note = ?, verdict_by = ?, disputed = ? WHERE id = ?",
                [(each.verdict, each.note, each.people, int(each.disputed), key) for each, key in after],
            )
            db.executemany(
                f"INSERT INTO verdicts ({_COLUMNS}, place) VALUES ({slots(Change._fields)}, ?)",
                [(*each, place) for place, each in enumerate(changes)],
            )


def _deed(change: Change) -> str:
    return change.deed or ("note" if change.verdict == change.verdict_before else "verdict")
