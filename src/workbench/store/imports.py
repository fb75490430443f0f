"""Storing traces that were recorded elsewhere, many to a transaction, with the events that they were assembled from."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from workbench.core.conversation import LABELS, Outcome
from workbench.core.examination import examination_in
from workbench.core.jsontext import Json, dumps, loads
from workbench.core.trace import RedactedTrace, Trace
from workbench.store import rows
from workbench.store.chain import linked, problems_in
from workbench.store.database import LISTED, Db, Store, slots
from workbench.store.findings import Findings
from workbench.store.outcomes import Outcomes
from workbench.store.rows import STEP_FIELDS, TRACE_FIELDS

#: The columns of a conversation. ``system`` and ``tools`` are hashes of shared values, and ``metadata`` is JSON text.
ABOUT = (*LABELS, "system", "tools", "metadata")
#: A step's row here has the values of ``STEP_FIELDS``, then these.
LINK, HASH, SOURCE = range(len(STEP_FIELDS), len(STEP_FIELDS) + 3)

_RESULT = STEP_FIELDS.index("result")
_TRACE = f"{', '.join(TRACE_FIELDS)}, links, head, seal, conversation"
_STEP = f"{', '.join(STEP_FIELDS)}, link, hash, source"
_EVENT = ("trace_id", "at", "waiting", "conversation", "about", "events")
_DESCRIBE = (
    f"INSERT INTO conversations (id, {', '.join(ABOUT)}) VALUES (?, {slots(ABOUT)}) ON CONFLICT (id) DO UPDATE SET "
    + ", ".join(f"{name} = coalesce(excluded.{name}, conversations.{name})" for name in ABOUT)
)


@dataclass(slots=True)
class Stored:
    """What the store has under one trace's id."""

    #: The values of ``TRACE_FIELDS``, then links, head, seal and conversation.
    row: rows.Row | None = None
    #: In order. They are not read for a trace that is too long.
    steps: list[rows.Row] = field(default_factory=list)
    events: str | None = None
    waiting: bool = False

    @property
    def trace(self) -> Trace | None:
        return rows.trace_from((*self.row[:-4], self.row[-1] or "")) if self.row else None

    @property
    def links(self) -> int:
        return self.row[-4] if self.row else 0

    @property
    def is_intact(self) -> bool:
        """Whether its chain holds, as far as it was read. Sealing it again must not bless an edit."""
        if self.row is None:
            return True
        if self.links and not self.steps:
            return bool(self.row[-2] == linked(self.row[-3], self.row[:-4]))
        return not any(problems_in(self.row[:-1], [step[:SOURCE] for step in self.steps]))


class Imports:
    """One transaction's changes. Read with ``stored``, describe the changes, then ``write``."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._traces: list[rows.Row] = []
        self._steps: list[list[Any]] = []
        self._events: list[rows.Row] = []
        self._cut: list[tuple[str, int]] = []
        self._joined: list[tuple[str, str]] = []
        self._described: set[str] = set()
        self._known: dict[str, Json] = {}
        self._outcomes: list[Outcome] = []

    def stored(self, ids: Sequence[str], most_steps: int) -> dict[str, Stored]:
        """For those of these ids under which anything is stored."""
        query, listed = self._store.query, [dumps(ids)]
        found = {row[0]: Stored(row) for row in query(f"SELECT {_TRACE} FROM traces WHERE id {LISTED}", listed)}
        short = [key for key, each in found.items() if 0 < each.links <= most_steps]
        for row in query(f"SELECT {_STEP} FROM steps WHERE trace_id {LISTED} ORDER BY trace_id, step", [dumps(short)]):
            found[row[0]].steps.append(row)
        select = f"SELECT trace_id, events, waiting FROM trace_events WHERE trace_id {LISTED}"
        for key, events, waiting in query(select, listed):
            each = found.setdefault(key, Stored())
            each.events, each.waiting = events, bool(waiting)
        return found

    def waiting(self) -> list[str]:
        """The traces that have ended, and have events which came while they ran."""
        select = "SELECT id FROM trace_events JOIN traces ON id = trace_id WHERE waiting AND owner IS NULL"
        return [key for (key,) in self._store.query(select)]

    def sources(self, trace_id: str, since: float | None, until: float | None) -> set[str]:
        """The identities of a long trace's steps: of all, or of those that began between two times."""
        if since is None:
            found = self._store.stream("SELECT source FROM steps WHERE trace_id = ?", [trace_id])
        else:
            select = "SELECT source FROM steps WHERE started_at BETWEEN ? AND ? AND +trace_id = ?"
            found = self._store.stream(select, (since, until, trace_id))
        return {source for (source,) in found}

    def put(self, trace: Trace, steps: Iterable[tuple[list[Any], str]], was: Stored, *, append: bool = False) -> None:
        """Chain and seal a redacted trace. Its steps, each a row and its identity, replace or follow those stored.

        A trace that changes gets a rowid above all others', which is how later readers find it.
        """
        links, head = (was.links, was.row[-3]) if append and was.row else (0, "")
        same = links
        for row, source in steps:
            head, links = linked(head, row), links + 1
            if same == links - 1 < len(was.steps) and was.steps[same][HASH:] == (head, source):
                same = links
            else:
                row += (links, head, source)
                self._steps.append(row)
        if same < was.links:
            self._cut.append((trace.id, same))
        fields = rows.trace_row(RedactedTrace(trace))
        new = (*fields, links, head, linked(head, fields), rows.conversation_column(trace))
        if new != was.row:
            self._traces.append(new)
        if was.row and was.row[-1] is None and new[-1]:
            self.join(trace.id, trace.conversation)

    def join(self, trace_id: str, conversation: str) -> None:
        """A trace that was a conversation of its own becomes part of another, and takes its outcomes along."""
        self._joined.append((conversation, trace_id))

    def keep(self, trace_id: str, at: float, events: str, *, waiting: bool = False) -> None:
        """Events that are not part of a trace yet."""
        self._events.append((trace_id, at, int(waiting), None, None, events))

    def keep_with(self, trace: Trace, events: str, about: Json) -> None:
        """A trace's events, and what they say of its conversation."""
        conversation = trace.conversation if about else rows.conversation_column(trace)
        self._events.append((trace.id, trace.started_at, 0, conversation, conversation and dumps(about), events))
        if conversation:
            self._described.add(conversation)

    def describe(self, conversation: str, about: Json) -> None:
        """What is known of a conversation whose trace has no events here."""
        self._known[conversation] = about | self._known.get(conversation, {})

    def rate(self, outcome: Outcome) -> None:
        self._outcomes.append(outcome)

    def write(self, shared: Mapping[str, str]) -> int:
        """``shared`` has the JSON text for the hashes of system texts and tools. Counts the new conversations."""
        with self._store.transaction() as db:
            db.executemany("DELETE FROM steps WHERE trace_id = ? AND step > ?", self._cut)
            self._store.load("traces", _TRACE.split(", "), self._traces, replace=True)
            self._store.load("steps", _STEP.split(", "), self._steps)
            self._store.load("trace_events", _EVENT, self._events, replace=True)
            db.executemany("UPDATE traces SET conversation = ? WHERE id = ? AND conversation IS NULL", self._joined)
            db.executemany("UPDATE outcomes SET conversation = ? WHERE conversation = ?", self._joined)
            db.executemany("DELETE FROM conversations WHERE id = ?", [pair[1:] for pair in self._joined])
            db.executemany("INSERT INTO shared_values VALUES (?, ?) ON CONFLICT DO NOTHING", shared.items())
            new = self._describe(db)
            reporting = (rows.step_from(row) for row in self._steps if '"findings"' in (row[_RESULT] or ""))
            for examination in filter(None, map(examination_in, sorted(reporting, key=attrgetter("started_at")))):
                Findings(self._store).record(examination)
            Outcomes(self._store).add(each for each in self._outcomes if not _is_there(db, each))
        return new

    def _describe(self, db: Db) -> int:
        """For each field, the earliest trace that gives it decides, whichever arrived first."""
        select = f"SELECT conversation, about FROM trace_events WHERE conversation {LISTED} ORDER BY at, trace_id"
        known = self._known
        for key, about in db.execute(select, [dumps(list(self._described))]):
            known[key] = loads(about) | known.get(key, {})
        (there,) = db.execute(f"SELECT count(*) FROM conversations WHERE id {LISTED}", [dumps(list(known))]).fetchone()
        db.executemany(_DESCRIBE, [(key, *map(about.get, ABOUT)) for key, about in known.items()])
        return len(known) - int(there)


def _is_there(db: Db, outcome: Outcome) -> bool:
    """An export has the outcomes that later ones outrank too, and these must not become the latest again."""
    select = "SELECT 1 FROM outcomes WHERE conversation = ? AND rater = ? AND at = ? AND success = ?"
    return bool(db.execute(select, (outcome.conversation, outcome.rater, outcome.at, outcome.success)).fetchone())
