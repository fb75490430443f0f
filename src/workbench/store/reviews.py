"""Who rated which conversations, and how each came before a person: drawn at random, or picked."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from workbench.core.conversation import SOURCES, Outcome, OutcomeSource
from workbench.core.jsontext import dumps
from workbench.store.checked import where
from workbench.store.conversations import Among
from workbench.store.database import LISTED, Store
from workbench.store.outcomes import DISPUTED, Outcomes

#: A rater's rank and name.
Rater = tuple[OutcomeSource, str]
_COLUMNS = "conversation, drawn, skipped, newest, person"


class Reviewed(NamedTuple):
    conversation: str
    drawn: bool
    skipped: bool
    #: When the newest conversation that could have been drawn began.
    newest: float
    person: str = ""


class Reviews:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, reviewed: Reviewed, outcome: Outcome | None) -> None:
        with self._store.transaction() as db:
            row = reviewed.conversation, int(reviewed.drawn), int(reviewed.skipped), reviewed.newest, reviewed.person
            db.execute(f"INSERT INTO reviews ({_COLUMNS}) VALUES (?, ?, ?, ?, ?)", row)
            Outcomes(self._store).add([outcome] if outcome else [])

    def all(self, conversations: Sequence[str] | None = None) -> list[Reviewed]:
        """Oldest first: every one, or those of these conversations."""
        only = "" if conversations is None else f"WHERE conversation {LISTED}"
        found = self._store.query(
            f"SELECT {_COLUMNS} FROM reviews {only} ORDER BY number", [dumps(conversations)] if only else []
        )
        return [Reviewed(key, bool(drawn), bool(skipped), *rest) for key, drawn, skipped, *rest in found]

    def latest_work(self) -> tuple[object, ...]:
        """It changes when someone gives a verdict, rates in a review or marks a problem. Three index lookups."""
        latest = (("action", "verdicts"), ("number", "reviews"), ("number", "problem_marks"))
        select = ", ".join(f"(SELECT max({column}) FROM {table})" for column, table in latest)
        return tuple(self._store.query(f"SELECT {select}")[0])

    def picked(self, among: Among) -> int:
        """How many of these conversations were rated only because they had been picked."""
        condition, values = where(among)
        rated = "SELECT conversation FROM reviews WHERE skipped = 0 GROUP BY 1 HAVING max(drawn) = 0"
        return int(
            self._store.query(f"SELECT count(*) FROM checked c WHERE id IN ({rated}) AND {condition}", values)[0][0]
        )

    def disputed(self, among: Among) -> list[str]:
        """Those on which people disagree, oldest first."""
        condition, values = where(among)
        select = f"SELECT id FROM checked c WHERE id IN ({DISPUTED}) AND {condition} ORDER BY started_at, id"
        return [row[0] for row in self._store.query(select, values)]

    def settled(self, among: Among) -> dict[str, bool]:
        """Whether each succeeded, of those that someone has settled."""
        condition, values = where(among)
        settled = "SELECT conversation FROM outcomes WHERE settles = 1"
        select = f"SELECT id, success FROM checked c WHERE id IN ({settled}) AND {condition}"
        return {key: bool(success) for key, success in self._store.query(select, values)}

    def compared(self, among: Among) -> dict[Rater, dict[str, bool]]:
        """Each rater's latest word on each conversation that has a judge's outcome, or more than one.

        Settling is no rating of its own: it is done with the others' in sight.
        """
        condition, values = where(among)
        several = "SELECT conversation FROM outcomes GROUP BY 1 HAVING count(*) > 1 OR min(rank) = 0"
        select = (
            "SELECT rank, rater, conversation, o.success FROM outcomes o JOIN checked c ON c.id = o.conversation "
            f"WHERE conversation IN ({several}) AND o.settles = 0 AND {condition} ORDER BY number"
        )
        found: dict[Rater, dict[str, bool]] = {}
        for rank, name, conversation, success in self._store.stream(select, values):
            found.setdefault((SOURCES[rank], name), {})[conversation] = bool(success)
        return found
