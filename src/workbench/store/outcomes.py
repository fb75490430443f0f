"""The outcomes of conversations. All are kept, also those that a later one outranks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from workbench.core.conversation import SOURCES, Outcome
from workbench.core.errors import UsageError
from workbench.core.jsontext import dumps
from workbench.store.database import LISTED, Store
from workbench.store.rows import stored_name, stored_text

MAX_NOTE = 10_000

_COLUMNS = "conversation, success, rank, rater, at, note, trace_id, step, settles"
#: The conversations on which people disagree: ``Conversation.disputed``, in SQL.
DISPUTED = (
    "SELECT o.conversation FROM outcomes o WHERE o.rank = 2 AND o.rater != '' AND NOT EXISTS ("
    "SELECT 1 FROM outcomes n WHERE n.conversation = o.conversation AND n.rank = 2 AND n.number > o.number "
    "AND (n.rater = o.rater OR n.settles = 1)) GROUP BY o.conversation HAVING min(o.success) < max(o.success)"
)


def deciding(conversation: str, column: str = "success") -> str:
    """SQL for a column of the outcome that counts, for the conversation whose id this expression gives."""
    where = f"outcomes.conversation = {conversation}"
    return f"(SELECT {column} FROM outcomes WHERE {where} ORDER BY rank DESC, number DESC LIMIT 1)"


class Outcomes:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, outcomes: Iterable[Outcome]) -> int:
        """Redact and store them, all or none. Each names its conversation by the stored id. Gives how many are new."""
        given, new = [self._redacted(each) for each in outcomes], []
        if not given:
            return 0
        with self._store.transaction() as db:
            known = self.of(list({each.conversation for each in given})).values()
            last = {_whose(each): _word(each) for each in chain.from_iterable(known)}
            for each in given:
                # A rater who says again what they said last adds nothing, so a file can be read twice.
                if each.settles or last.get(_whose(each)) != _word(each):
                    last[_whose(each)] = _word(each)
                    new.append(_row(each))
            db.executemany(f"INSERT INTO outcomes ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", new)
        return len(new)

    def of(self, conversations: Sequence[str]) -> dict[str, list[Outcome]]:
        """For each of these that has any, its outcomes, oldest first."""
        where = f"conversation {LISTED}"
        found: dict[str, list[Outcome]] = {}
        select = f"SELECT {_COLUMNS} FROM outcomes WHERE {where} ORDER BY number"
        for row in self._store.query(select, [dumps(conversations)]):
            found.setdefault(row[0], []).append(_outcome(row))
        return found

    def all(self) -> list[Outcome]:
        """Oldest first."""
        return [_outcome(row) for row in self._store.query(f"SELECT {_COLUMNS} FROM outcomes ORDER BY number")]

    def _redacted(self, outcome: Outcome) -> Outcome:
        if len(outcome.note) > MAX_NOTE:
            raise UsageError(f"An outcome's note may have at most {MAX_NOTE:,} characters, not {len(outcome.note):,}.")
        redactor = self._store.redactor
        rater = (stored_name if outcome.source == "person" else stored_text)(outcome.rater, redactor)
        note = outcome.note and stored_text(outcome.note, redactor)
        return outcome if (rater, note) == (outcome.rater, outcome.note) else replace(outcome, rater=rater, note=note)


def _whose(outcome: Outcome) -> tuple[str, str, str]:
    return outcome.conversation, outcome.source, outcome.rater


def _word(outcome: Outcome) -> tuple[Any, ...]:
    return outcome.success, outcome.note, outcome.trace_id, outcome.step


def _row(each: Outcome) -> tuple[Any, ...]:
    rank, settles = SOURCES.index(each.source), int(each.settles)
    return each.conversation, int(each.success), rank, each.rater, each.at, each.note, each.trace_id, each.step, settles


def _outcome(row: Sequence[Any]) -> Outcome:
    return Outcome(row[0], bool(row[1]), SOURCES[row[2]], row[3], row[4], row[5], row[6], row[7], bool(row[8]))
