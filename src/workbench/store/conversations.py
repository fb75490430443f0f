"""Conversations: their traces taken together, and what else is known of them.

Nothing that can be derived from the traces is stored, so a late span or a pruned trace leaves nothing stale.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any

from workbench.core.conversation import LABELS, Conversation, OutcomeName
from workbench.core.errors import UsageError, did_you_mean
from workbench.core.jsontext import content_hash, dumps, loads
from workbench.core.trace import CALL_KINDS, USAGE_ORIGINS, Trace, timestamps
from workbench.store import rows
from workbench.store.database import LISTED, Store, between
from workbench.store.outcomes import DISPUTED, Outcomes, deciding
from workbench.store.rows import STEP_FIELDS, TRACE_FIELDS
from workbench.store.traces import CONVERSATION, TRACES, Traces

if TYPE_CHECKING:
    import pandas as pd

_FACTS = (*LABELS, "system", "tools", "metadata")
_DESCRIBE = (
    f"INSERT INTO conversations (id, {', '.join(_FACTS)}) VALUES (?{', ?' * len(_FACTS)}) "
    "ON CONFLICT (id) DO UPDATE SET "
    + ", ".join(f"{name} = coalesce(excluded.{name}, conversations.{name})" for name in _FACTS)
)
#: Whether the trace ``m`` is of the same conversation as ``t``.
MEMBER = f"(m.conversation = {CONVERSATION} OR m.id = {CONVERSATION} AND m.conversation IS NULL)"
_BEFORE = "(m.started_at, m.id) < (t.started_at, t.id)"
_IS_FIRST = (
    f"NOT EXISTS (SELECT 1 FROM traces m WHERE m.conversation = {CONVERSATION} AND {_BEFORE}) "
    "AND (t.conversation IS NULL OR "
    f"NOT EXISTS (SELECT 1 FROM traces m WHERE m.id = t.conversation AND m.conversation IS NULL AND {_BEFORE}))"
)
_CALLS = f"SELECT count(*) FROM traces m JOIN steps s ON s.trace_id = m.id WHERE {MEMBER} AND s.kind IN {CALL_KINDS!r}"
_OUTCOME = f"CASE {deciding(CONVERSATION)} WHEN 1 THEN 'success' WHEN 0 THEN 'failure' ELSE 'unknown' END"
_COLUMNS = {
    "id": CONVERSATION,
    **{name: f"c.{name}" for name in ("agent", "version", "user")},
    "started_at": "t.started_at",
    "turns": f"(SELECT count(*) FROM traces m WHERE {MEMBER})",
    "calls": f"({_CALLS})",
    "failed_calls": f"({_CALLS} AND s.status = 'failed')",
    "outcome": _OUTCOME,
    "metadata": "coalesce(c.metadata, '{}')",
    "environment": "c.environment",
    "request": "t.request",
    "outcome_by": deciding(CONVERSATION, "rater"),
    "disputed": f"CASE WHEN {CONVERSATION} IN ({DISPUTED}) THEN 1 ELSE 0 END",
}
_AT_ONCE = 200


@dataclass(frozen=True)
class Among:
    """Conversations that began in a period, of one agent or version if that is given. Times are epoch seconds."""

    since: float | None = None
    until: float | None = None
    agent: str | None = None
    version: str | None = None

    def labels(self) -> tuple[str, list[Any]]:
        """The condition on ``c`` alone, and its parameters."""
        given = {name: value for name in ("agent", "version") if (value := getattr(self, name)) is not None}
        return " AND ".join(f"c.{name} = ?" for name in given) or "1", [str(value) for value in given.values()]

    def holds(self, trace_id: str) -> tuple[str, list[Any]]:
        """The condition that the trace whose id is in this column is of that agent and version, and its parameters."""
        labels, values = self.labels()
        return f"EXISTS (SELECT 1 FROM {TRACES} WHERE t.id = {trace_id} AND {labels})" if values else "1", values

    def first_traces(self) -> tuple[str, list[Any]]:
        """The condition under which ``t`` is the first trace of such a conversation, and its parameters."""
        (period, bounds), (labels, values) = between("t.started_at", self.since, self.until), self.labels()
        return f"{period} AND {labels} AND t.origin IN {USAGE_ORIGINS!r} AND {_IS_FIRST}", [*bounds, *values]


class Conversations:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._shared: dict[str, Any] = {}

    def describe(self, conversations: Iterable[Conversation]) -> None:
        """Redact and store their labels, system text, tools and metadata. An empty field keeps what is stored.

        Ids are the stored ones. A trace joins a conversation through its own ``conversation`` field.
        """
        redactor = self._store.redactor
        hashes: dict[str, str] = {}
        shared: list[tuple[str, str]] = []

        @cache
        def label_of(value: object) -> str | None:
            return None if value in (None, "") else rows.stored_text(str(value), redactor)

        def hash_of(value: Any) -> str | None:
            if not value:
                return None
            if (text := dumps(value)) not in hashes:
                kept = rows.stored_value(value, redactor)
                hashes[text] = content_hash(kept)
                shared.append((hashes[text], dumps(kept)))
            return hashes[text]

        new = [
            (
                each.id,
                *(label_of(getattr(each, name)) for name in LABELS),
                hash_of(each.system),
                hash_of(each.tools),
                dumps(rows.stored_value(each.metadata, redactor)) if each.metadata else None,
            )
            for each in conversations
        ]
        with self._store.transaction() as db:
            db.executemany("INSERT INTO shared_values VALUES (?, ?) ON CONFLICT DO NOTHING", shared)
            db.executemany(_DESCRIBE, new)

    def get(self, name: str | None = None) -> Conversation:
        """By its id or a trace's, or the start of either. With none, the latest."""
        found = self.stored_ids([name]).get(name) if name else None
        if name and not found:
            select = "SELECT DISTINCT conversation FROM traces WHERE conversation >= ? AND conversation < ? LIMIT 2"
            starting = self._store.query(select, (name, name + "\U0010ffff"))
            if len(starting) > 1:
                raise UsageError(f'More than one conversation starts with "{name}". Give more of the id.')
            found = starting[0][0] if starting else None
        if not found:
            try:
                found = Traces(self._store).get(name).conversation
            except UsageError:
                missing = f'No one conversation "{name}". wb.conversations() lists them.'
                raise UsageError(missing if name else "There are no conversations yet.") from None
        return next(self.whole([found]))

    def stored_ids(self, names: Iterable[str]) -> dict[str, str]:
        """For each name that is the id of a conversation, as given or as redacted, or of a trace: the conversation."""
        select = (
            "SELECT conversation FROM traces WHERE conversation = ?1 "
            f"UNION ALL SELECT {CONVERSATION} FROM traces t WHERE id = ?1 LIMIT 1"
        )
        found: dict[str, str] = {}
        with self._store.transaction(write=False):
            for name in names:
                row = self._store.query(select, [name]) or self._store.query(select, [self._store.redactor.text(name)])
                found |= {name: row[0][0]} if row else {}
        return found

    def ids(self, among: Among, outcome: OutcomeName | None = None) -> list[str]:
        """Oldest first."""
        found = self._listed(among, [CONVERSATION, _OUTCOME if outcome else "NULL"])
        return [key for key, its_outcome in found if its_outcome == outcome]

    def whole(self, ids: Iterable[str]) -> Iterator[Conversation]:
        """Each with its traces, steps and outcomes, a few hundred in memory at a time. Unknown ids are left out."""
        remaining = iter(ids)
        while some := list(islice(remaining, _AT_ONCE)):
            with self._store.transaction(write=False):
                read = self._read(some)
            yield from read

    def frame(self, among: Among, columns: Sequence[str] = tuple(_COLUMNS)) -> pd.DataFrame:
        """A row a conversation, oldest first."""
        import pandas as pd

        Traces(self._store).settle()
        frame = pd.DataFrame(self._listed(among, [_COLUMNS[name] for name in columns]), columns=list(columns))
        if "started_at" in frame:
            frame["started_at"] = timestamps(frame["started_at"])
        if "disputed" in frame:
            frame["disputed"] = frame["disputed"].astype("bool")
        if "metadata" in frame:
            frame["metadata"] = pd.Series(map(loads, frame["metadata"]), dtype=object)
        return frame.astype({name: "int64" for name in ("turns", "calls", "failed_calls") if name in frame})

    def agents(self, latest: int | None = None) -> list[tuple[str | None, str | None]]:
        """Every pair of an agent and a version: of all conversations, or of so many that were stored last."""
        source = f"(SELECT * FROM conversations ORDER BY rowid DESC LIMIT {latest})" if latest else "conversations"
        found = self._store.query(f"SELECT DISTINCT agent, version FROM {source}")
        return sorted(found, key=lambda pair: (pair[0] or "", pair[1] or ""))

    def known(self, agent: str | None, version: object) -> tuple[str | None, str | None]:
        """The two as they are stored. A filter on a name that no conversation has would show nothing, in silence."""
        if agent is None and version is None:
            return None, None
        pairs, wanted = self.agents(), None if version is None else str(version)
        agents = [name for name, _ in pairs if name]
        if agent is not None and agent not in agents:
            raise UsageError(f'No conversation is of the agent "{agent}".{did_you_mean(agent, agents)}')
        versions = [each for name, each in pairs if each and agent in (None, name)]
        if wanted is not None and wanted not in versions:
            there = f" There are: {', '.join(versions[-10:])}." if versions else ""
            raise UsageError(f'No conversation is of version "{wanted}".{there}')
        return agent, wanted

    def labels_of(self, trace_ids: Iterable[str]) -> dict[str, tuple[str | None, str | None]]:
        """The agent and version of each of these traces."""
        select = f"SELECT t.id, c.agent, c.version FROM {TRACES} WHERE t.id {LISTED}"
        return {key: (agent, version) for key, agent, version in self._store.query(select, [dumps([*trace_ids])])}

    def _listed(self, among: Among, columns: Sequence[str]) -> list[Any]:
        where, values = among.first_traces()
        select = f"SELECT {', '.join(columns)} FROM {TRACES} WHERE {where} ORDER BY t.started_at, t.rowid"
        return self._store.query(select, values)

    def described(self, ids: list[str]) -> dict[str, Conversation]:
        """Each with all that is known of it but its traces."""
        made = {each: Conversation(each) for each in ids}
        select = f"SELECT id, {', '.join(_FACTS)} FROM conversations WHERE id {LISTED}"
        for key, agent, version, environment, user, system, tools, metadata in self._store.query(select, [dumps(ids)]):
            system, tools, metadata = self._value(system), self._value(tools) or [], rows.parsed(metadata) or {}
            made[key] = Conversation(key, agent, version, environment, user, system, tools, metadata)
        for key, outcomes in Outcomes(self._store).of(ids).items():
            made[key].outcomes = outcomes
        return made

    def _read(self, ids: list[str]) -> list[Conversation]:
        query, listed, made = self._store.query, "IN (SELECT value FROM json_each(?1))", self.described(ids)
        traces: dict[str, Trace] = {}
        where = f"conversation {listed} OR id {listed} AND conversation IS NULL"
        select = f"SELECT {', '.join(TRACE_FIELDS)}, conversation FROM traces WHERE {where} ORDER BY started_at, id"
        for row in query(select, [dumps(ids)]):
            trace = traces[row[0]] = rows.trace_from(row)
            made[trace.conversation].traces.append(trace)
        select = f"SELECT {', '.join(STEP_FIELDS)} FROM steps WHERE trace_id {listed} ORDER BY trace_id, step"
        for row in query(select, [dumps(list(traces))]):
            traces[row[0]].steps.append(rows.step_from(row))
        return [each for each in made.values() if each.traces]

    def _value(self, key: str | None) -> Any:
        if key and key not in self._shared:
            if len(self._shared) >= _AT_ONCE:
                self._shared.clear()
            self._shared[key] = loads(self._store.query("SELECT value FROM shared_values WHERE hash = ?", [key])[0][0])
        return key and self._shared[key]
