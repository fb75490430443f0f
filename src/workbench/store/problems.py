"""Problems, where they occurred, and what people did about them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from workbench.core.errors import UsageError
from workbench.core.jsontext import dumps
from workbench.core.problem import Mark, Occurrence
from workbench.store.checked import where
from workbench.store.conversations import Among
from workbench.store.database import LISTED, Store, upsert
from workbench.store.rows import stored_name, stored_text

MAX_TEXT = 10_000
_OCCURRENCE = ("problem", "conversation", "trace_id", "step", "at", "recovered", "fault", "detail")


class Cause(NamedTuple):
    """What makes a problem that one."""

    id: str
    kind: str
    tool: str | None
    cause: str
    #: What a user's check says of itself.
    about: str


class Hit(NamedTuple):
    """A problem in one conversation."""

    problem: str
    conversation: str
    started_at: float
    agent: str | None
    version: str | None
    success: int | None
    times: int
    last_at: float
    #: 1 if the agent got past it every time; None when the check cannot tell.
    recovered: int | None
    fault: str | None
    #: A JSON list.
    traces: str


class ProblemRecords:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, causes: Iterable[Cause], occurrences: Iterable[Occurrence]) -> None:
        """Their texts must have been redacted."""
        with self._store.transaction() as db:
            db.executemany(upsert("problems", "id", "kind, tool, cause, about"), causes)
            self._store.load("occurrences", _OCCURRENCE, list(occurrences))

    def forget(self, conversations: Sequence[str], kinds: Sequence[str] | None = None) -> None:
        """Drop the occurrences in these conversations: all, or those of some kinds."""
        delete, values = f"DELETE FROM occurrences WHERE conversation {LISTED}", [dumps(conversations)]
        if kinds is not None:
            delete += f" AND (SELECT kind FROM problems WHERE id = problem) {LISTED}"
            values.append(dumps(kinds))
        with self._store.transaction() as db:
            db.execute(delete, values)

    def drop_unused(self) -> None:
        """Drop the problems that have no occurrence left, and no mark."""
        unused = "NOT EXISTS (SELECT 1 FROM occurrences WHERE problem = problems.id)"
        marked = "SELECT problem FROM problem_marks UNION SELECT value FROM problem_marks WHERE action = 'merge'"
        with self._store.transaction() as db:
            db.execute(f"DELETE FROM problems WHERE {unused} AND id NOT IN ({marked})")

    def causes(self) -> dict[str, Cause]:
        return {
            row[0]: Cause._make(row) for row in self._store.query(f"SELECT {', '.join(Cause._fields)} FROM problems")
        }

    def seen(self) -> dict[str, tuple[float, float]]:
        """When each problem first and last occurred, in any period."""
        first, last = (f"(SELECT {end}(at) FROM occurrences WHERE problem = problems.id)" for end in ("min", "max"))
        found = self._store.query(f"SELECT id, {first}, {last} FROM problems")
        return {key: (start, end) for key, start, end in found if start is not None}

    def hits(self, among: Among, problems: Sequence[str] | None = None) -> list[Hit]:
        condition, values = where(among)
        if problems is not None:
            condition, values = f"{condition} AND problem {LISTED}", [*values, dumps(problems)]
        # A short period is quickest through its conversations, and all time through the occurrences.
        tables = "occurrences o CROSS JOIN checked c" if among.since is None else "checked c CROSS JOIN occurrences o"
        select = (
            "SELECT problem, conversation, min(started_at), min(agent), min(version), min(success), count(*), max(at), "
            f"min(recovered), min(fault), json_group_array(DISTINCT trace_id) FROM {tables} ON c.id = o.conversation "
            f"WHERE {condition} GROUP BY conversation, problem ORDER BY conversation, problem"
        )
        return list(map(Hit._make, self._store.query(select, values)))

    def occurrences(self, problems: Sequence[str], conversations: Sequence[str]) -> list[Occurrence]:
        """Oldest first."""
        wanted = f"conversation {LISTED} AND +problem {LISTED}"
        select = f"SELECT {', '.join(_OCCURRENCE)} FROM occurrences WHERE {wanted} ORDER BY at, rowid"
        found = map(Occurrence._make, self._store.query(select, [dumps(conversations), dumps(problems)]))
        return [each if each.recovered is None else each._replace(recovered=bool(each.recovered)) for each in found]

    def mark(self, marks: Sequence[Mark]) -> None:
        """Redact and store them, all or none."""
        if long := next((each for each in marks if len(each.value) > MAX_TEXT), None):
            raise UsageError(f"A {long.action} may have at most {MAX_TEXT:,} characters, not {len(long.value):,}.")
        redactor = self._store.redactor
        rows = [
            each._replace(
                value=each.value if each.action in ("merge", "alerted") else stored_text(each.value, redactor),
                by=stored_name(each.by, redactor),
            )
            for each in marks
        ]
        with self._store.transaction() as db:
            db.executemany(
                "INSERT INTO problem_marks (problem, action, value, at, person) VALUES (?, ?, ?, ?, ?)", rows
            )

    def marks(self) -> list[Mark]:
        """In the order in which they were made."""
        select = "SELECT problem, action, value, at, person FROM problem_marks ORDER BY number"
        return list(map(Mark._make, self._store.query(select)))

    def latest_mark(self, problem: str) -> int | None:
        """A number that changes whenever someone does something to the problem."""
        select = "SELECT max(number) FROM problem_marks WHERE problem = ? AND action != 'alerted'"
        number: int | None = self._store.query(select, [problem])[0][0]
        return number
