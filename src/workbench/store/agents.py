"""How each agent and version did, counted in the store."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import astuple, dataclass

from workbench.store.conversations import MEMBER, Among
from workbench.store.database import Store, counted
from workbench.store.outcomes import deciding
from workbench.store.traces import CONVERSATION, TRACES


@dataclass(frozen=True)
class OutcomeCounts:
    conversations: int = 0
    failed: int = 0
    #: Those with no outcome.
    unknown: int = 0
    #: Those whose outcome is only a judge's.
    judged: int = 0
    #: Those whose last run ended in an error, whatever their outcome.
    crashed: int = 0

    @property
    def rated(self) -> int:
        return self.conversations - self.unknown

    @classmethod
    def total(cls, parts: Iterable[OutcomeCounts]) -> OutcomeCounts:
        return cls(*map(sum, zip(*map(astuple, parts), strict=True)))


AgentVersion = tuple[str | None, str | None]


def by_agent(store: Store, among: Among) -> dict[AgentVersion, OutcomeCounts]:
    """In the order in which each was first seen in the period."""
    where, values = among.first_traces()
    last = f"(SELECT m.status FROM traces m WHERE {MEMBER} ORDER BY m.started_at DESC, m.id DESC LIMIT 1)"
    conversations = (
        f"SELECT c.agent, c.version, t.started_at, {deciding(CONVERSATION)} AS success, "
        f"{deciding(CONVERSATION, 'rank')} AS rank, {last} AS ended FROM {TRACES} WHERE {where}"
    )
    counts = counted("success = 0", "success IS NULL", "rank = 0", "ended = 'failed'")
    select = f"SELECT agent, version, {counts} FROM ({conversations}) GROUP BY 1, 2 ORDER BY min(started_at), 1, 2"
    return {(agent, version): OutcomeCounts(*map(int, row)) for agent, version, *row in store.query(select, values)}
