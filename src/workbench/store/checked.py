"""Which conversations the checks have seen, and a summary of each."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from workbench.core.jsontext import dumps, loads
from workbench.core.trace import USAGE_ORIGINS
from workbench.store.conversations import Among
from workbench.store.database import LISTED, Store, between
from workbench.store.spending import Spent
from workbench.store.traces import CONVERSATION

_NEWEST = "(SELECT coalesce(max(rowid), 0) FROM traces), (SELECT coalesce(max(number), 0) FROM outcomes)"


class Summary(NamedTuple):
    id: str
    started_at: float
    agent: str | None
    version: str | None
    success: bool | None
    lot: int
    first_trace: str
    steps: int
    tokens: int
    tools: str
    usage: str | None


class Rated(NamedTuple):
    """A conversation that has an outcome."""

    id: str
    success: bool
    agent: str | None
    version: str | None
    tools: list[str]
    request: str


def where(among: Among) -> tuple[str, list[Any]]:
    """The condition on ``checked c``, and its parameters."""
    (period, bounds), (labels, values) = between("c.started_at", among.since, among.until), among.labels()
    return f"{period} AND {labels}", [*bounds, *values]


class Checked:
    def __init__(self, store: Store) -> None:
        self._store = store

    def waiting(self, fingerprint: str) -> list[tuple[int, str]]:
        """The conversations that checks with this fingerprint have yet to see, each after its number in the queue."""
        state = f"SELECT fingerprint, traces, outcomes, {_NEWEST} FROM check_state"
        last = "SELECT max(number) FROM unchecked"
        known, *cursors = self._store.query(state)[0]
        if known == fingerprint and cursors[:2] == cursors[2:] and self._store.query(last)[0][0] is None:
            return []
        with self._store.transaction() as db:
            known, traces, outcomes, *newest = db.execute(state).fetchone()
            arrived = f"FROM traces t WHERE t.rowid > ? AND t.origin IN {USAGE_ORIGINS!r}"
            after = [traces if known == fingerprint else 0]
            into = "INSERT INTO unchecked (conversation)"
            db.execute(f"{into} SELECT DISTINCT {CONVERSATION} {arrived}", after)
            # A trace that was a conversation by itself may have joined another.
            joined = "t.conversation IS NOT NULL AND t.id IN (SELECT id FROM checked)"
            db.execute(f"{into} SELECT t.id {arrived} AND {joined}", after)
            rated = "FROM outcomes WHERE number > ? AND conversation IN (SELECT id FROM checked)"
            db.execute(f"{into} SELECT conversation {rated}", [outcomes])
            db.execute("UPDATE check_state SET fingerprint = ?, traces = ?, outcomes = ?", [fingerprint, *newest])
            # Only here is it certain that no other writer has yet to commit a lower number.
            through = db.execute(last).fetchone()
        return self._store.query(
            "SELECT number, conversation FROM unchecked WHERE number <= ? ORDER BY number", through
        )

    def replace(self, ids: Sequence[str], summaries: Sequence[Summary], through: int) -> None:
        """Put these summaries in place of those of ``ids``, and clear the queue up to that number."""
        with self._store.transaction() as db:
            db.execute(f"DELETE FROM checked WHERE id {LISTED}", [dumps(ids)])
            self._store.load("checked", Summary._fields, summaries)
            db.execute("DELETE FROM unchecked WHERE number <= ?", [through])

    def counts(self, among: Among, tool: str | None = None) -> tuple[int, int, int]:
        """How many there are, how many of them failed, and how many succeeded. With a tool, of those that called it."""
        condition, values = where(among)
        if tool:
            condition, values = f"{condition} AND instr(c.tools, ?)", [*values, dumps(tool)]
        select = f"SELECT count(*), count(success), coalesce(sum(success), 0) FROM checked c WHERE {condition}"
        total, rated, good = self._store.query(select, values)[0]
        return total, rated - good, good

    def span(self, among: Among) -> tuple[float, float] | None:
        """When the first and the last of them began."""
        condition, values = where(among)
        select = f"SELECT started_at FROM checked c WHERE {condition} ORDER BY started_at"
        first, last = (self._store.query(f"{select} {order} LIMIT 1", values) for order in ("ASC", "DESC"))
        return (first[0][0], last[0][0]) if first and last else None

    def sizes(self, agent: str | None, most: int) -> list[tuple[int, int]]:
        """The steps and tokens of an agent's latest conversations."""
        select = "SELECT steps, tokens FROM checked WHERE agent IS ? ORDER BY started_at DESC LIMIT ?"
        return self._store.query(select, [agent, most])

    def spent(self, ids: Sequence[str]) -> list[Spent]:
        """What these conversations used, by model."""
        value = "CAST(json_extract(used.value, '$[{}]') AS REAL)".format
        select = (
            f"SELECT used.key, {value(6)}, min(started_at), {', '.join(f'sum({value(n)})' for n in range(6))} "
            f"FROM checked c, json_each(c.usage) used WHERE c.id {LISTED} GROUP BY 1, 2, {value(1)} IS NULL"
        )
        found = self._store.query(select, [dumps(ids)])
        return [
            Spent._make([model, None, None, bool(imported), at, int(turns), cost, tuple(map(int, tokens))])
            for model, imported, at, turns, cost, *tokens in found
        ]

    def rated(self, among: Among, most: int) -> list[Rated]:
        """Those with an outcome; of more than ``most``, a random sample."""
        condition, values = where(among)
        sample = f"SELECT rowid FROM checked c WHERE {condition} AND success IS NOT NULL ORDER BY lot LIMIT ?"
        select = (
            "SELECT c.id, success, agent, version, tools, substr(t.request, 1, 400) "
            f"FROM checked c JOIN traces t ON t.id = first_trace WHERE c.rowid IN ({sample}) ORDER BY lot"
        )
        found = self._store.query(select, [*values, most])
        return [
            Rated(key, bool(good), agent, version, loads(tools), said)
            for key, good, agent, version, tools, said in found
        ]

    def in_random_order(self, among: Among, most: int | None = None) -> list[str]:
        """The order is fixed by their ids, so any start of it is a random sample, and always the same one."""
        condition, values = where(among)
        select = f"SELECT id FROM checked c WHERE {condition} ORDER BY lot, id LIMIT ?"
        return [key for (key,) in self._store.query(select, [*values, -1 if most is None else most])]
