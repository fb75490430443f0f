"""What people thought of a run. A trace has one rating from each person: their latest."""

from __future__ import annotations

from dataclasses import astuple, dataclass

from workbench.config.person import current_person
from workbench.core import clock
from workbench.core.conversation import Outcome
from workbench.core.errors import UsageError
from workbench.core.trace import USAGE_ORIGINS
from workbench.store.database import Store
from workbench.store.outcomes import MAX_NOTE, Outcomes
from workbench.store.traces import Traces

RATINGS = ("good", "bad")
_COLUMNS = "r.trace_id, r.rating, r.note, r.at, r.person"


@dataclass(frozen=True)
class Rating:
    trace_id: str
    rating: str
    note: str
    at: float
    person: str = ""


class Ratings:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, trace_id: str, rating: str, note: str = "") -> Rating:
        """Rate the trace with this id, or the only one whose id starts so. It is its conversation's outcome too."""
        word = str(rating).strip().lower()
        if word not in RATINGS:
            raise UsageError(f'A rating is "good" or "bad", not "{rating}".')
        if len(note) > MAX_NOTE:
            raise UsageError(f"A rating's note may have at most {MAX_NOTE:,} characters, not {len(note):,}.")
        trace = Traces(self._store).get(trace_id)
        made = Rating(trace.id, word, self._store.redactor.text(note), clock.now(), current_person())
        with self._store.transaction() as db:
            # One with no name was given before names were kept.
            db.execute("DELETE FROM run_ratings WHERE trace_id = ? AND person IN ('', ?)", (trace.id, made.person))
            db.execute("INSERT INTO run_ratings VALUES (?, ?, ?, ?, ?)", astuple(made))
            said = Outcome(trace.conversation, word == "good", "person", made.person, made.at, note)
            Outcomes(self._store).add([said])
        return made

    def of(self, trace_id: str) -> list[Rating]:
        """Each person's, oldest first."""
        select = f"SELECT {_COLUMNS} FROM run_ratings r WHERE r.trace_id = ? ORDER BY r.at"
        return [Rating(*row) for row in self._store.query(select, (trace_id,))]

    def by_tool(self, since: float, until: float) -> dict[str, list[Rating]]:
        """The latest rating of each run, if given in the period, oldest first, under each tool and skill it used."""
        latest = "NOT EXISTS (SELECT 1 FROM run_ratings n WHERE n.trace_id = r.trace_id AND n.at > r.at)"
        where = f"origin IN {USAGE_ORIGINS!r} AND r.at >= ? AND r.at < ? AND {latest}"
        select = (
            f"SELECT s.tool, {_COLUMNS} FROM run_ratings r JOIN steps s ON s.trace_id = r.trace_id "
            f"WHERE s.kind IN ('call_tool', 'skill') AND {where} "
            f"UNION SELECT t.skill, {_COLUMNS} FROM run_ratings r JOIN traces t ON t.id = r.trace_id "
            f"WHERE t.skill IS NOT NULL AND {where} ORDER BY 5"
        )
        found: dict[str, list[Rating]] = {}
        for tool, *row in self._store.query(select, (since, until) * 2):
            found.setdefault(tool, []).append(Rating(*row))
        return found
