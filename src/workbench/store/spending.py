"""The tokens of models' turns, summed."""

from __future__ import annotations

from typing import NamedTuple

from workbench.core.trace import USAGE_ORIGINS
from workbench.store.conversations import Among
from workbench.store.database import Store, between
from workbench.store.traces import CONVERSATION

_TOKENS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
#: Providers raise their prices at prompt sizes that are multiples of this.
_SIZE_STEP = 8_000


class Spent(NamedTuple):
    """Turns of one model, agent and day, whose prompts are of about the same size."""

    model: str | None
    agent: str | None
    version: str | None
    imported: bool
    at: float
    turns: int
    #: The sum of the costs that were stored with the turns; None when they had none.
    cost: float | None
    #: Input, output, read from the cache and written to it.
    tokens: tuple[int, int, int, int]


def spent(store: Store, among: Among) -> list[Spent]:
    """Of the turns that began in the period."""
    (period, bounds), (labels, values) = between("s.started_at", among.since, among.until), among.labels()
    used = "CAST(json_extract(s.detail, '$.usage.{}') AS REAL)".format
    counts = ", ".join(f"coalesce({used(name)}, 0) AS {name}" for name in _TOKENS)
    turns = (
        "SELECT coalesce(s.tool, t.model) AS model, c.agent, c.version, s.origin = 'imported' AS imported, "
        f"s.started_at AS at, {used('cost')} AS cost, {counts} "
        f"FROM steps s CROSS JOIN traces t ON t.id = s.trace_id LEFT JOIN conversations c ON c.id = {CONVERSATION} "
        f"WHERE {period} AND s.kind = 'model' AND s.origin IN {USAGE_ORIGINS!r} "
        f"AND s.detail LIKE '%\"usage\"%' AND {labels}"
    )
    size = f"CAST((input_tokens + cache_read_tokens + cache_write_tokens - 1) / {_SIZE_STEP} AS INTEGER)"
    sums = ", ".join(f"sum({name})" for name in _TOKENS)
    select = (
        f"SELECT model, agent, version, imported, min(at), count(*), sum(cost), {sums} "
        f"FROM ({turns}) GROUP BY 1, 2, 3, 4, cost IS NULL, CAST(at / 86400 AS INTEGER), {size}"
    )
    return [Spent._make([*row[:7], tuple(map(int, row[7:]))]) for row in store.query(select, [*bounds, *values])]
