"""The hash chain over each trace's steps, and its check.

The chain is not signed. It shows an edit made without recomputing it; to catch one made with, keep a digest elsewhere.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import Any

import orjson

from workbench.core.jsontext import dumps
from workbench.store.database import LISTED, Store, between
from workbench.store.rows import STEP_FIELDS, TRACE_FIELDS, Row

_STEPS_AT_ONCE = 500


def linked(previous: str, row: Sequence[Any]) -> str:
    """The hash of ``previous`` and a row's values, as the JSON text ``["previous",[value,...]]``."""
    return hashlib.sha256(orjson.dumps((previous, row), repr)).hexdigest()


@dataclass(frozen=True)
class ChainFault:
    trace_id: str
    step: int | None
    what: str

    def __str__(self) -> str:
        return f"trace {self.trace_id}{'' if self.step is None else f', step {self.step}'}: {self.what}"


@dataclass
class Verification:
    """The check of the hash chains: ``ok``, the ``problems``, and how many ``traces`` and ``steps`` were checked."""

    traces: int = 0
    steps: int = 0
    problems: list[ChainFault] = field(default_factory=list)
    #: A hash over the seals of all ended traces that were checked.
    digest: str = ""

    @property
    def ok(self) -> bool:
        return not self.problems


def verify(store: Store, since: float | None = None, until: float | None = None) -> Verification:
    """Check every trace that started in the period."""
    store.refuse_if_emptied()
    outcome, digest = Verification(), hashlib.sha256()
    period, bounds = between("started_at", since, until)
    traces = f"SELECT {', '.join(TRACE_FIELDS)}, links, head, seal FROM traces WHERE {period} ORDER BY started_at, id"
    alone = "NOT EXISTS (SELECT 1 FROM traces WHERE id = trace_id)"
    orphans = f"SELECT DISTINCT trace_id FROM steps WHERE {period} AND {alone}"
    with store.transaction(write=False):
        for trace, rows in with_steps(store, store.stream(traces, bounds), "link, hash"):
            outcome.problems += problems_in(trace, rows)
            outcome.traces += 1
            outcome.steps += len(rows)
            digest.update(str(trace[-1] or "").encode())
        for (trace_id,) in store.query(orphans, bounds):
            outcome.problems.append(ChainFault(trace_id, None, "its steps are there, but the trace is missing"))
    outcome.digest = digest.hexdigest()
    return outcome


def with_steps(store: Store, traces: Iterable[Row], more: str) -> Iterator[tuple[Row, list[Row]]]:
    """Each row, which begins with ``TRACE_FIELDS`` and ``links``, with its steps' ``STEP_FIELDS`` and ``more``."""
    select = f"SELECT {', '.join(STEP_FIELDS)}, {more} FROM steps WHERE trace_id {LISTED} ORDER BY trace_id, step"
    remaining = iter(traces)
    while True:
        some, size = [], 0
        while size < _STEPS_AT_ONCE and (trace := next(remaining, None)):
            some.append(trace)
            size += 1 + (links if isinstance(links := trace[len(TRACE_FIELDS)], int) else 0)
        if not some:
            return
        found = store.query(select, [dumps([trace[0] for trace in some])])
        steps = {key: list(own) for key, own in groupby(found, itemgetter(0))}
        yield from ((trace, steps.get(trace[0], [])) for trace in some)


def problems_in(trace: Sequence[Any], steps: Sequence[Sequence[Any]]) -> Iterator[ChainFault]:
    """What is wrong with one trace: its fields then links, head and seal; and each step's fields then link and hash."""
    *fields, links, head, seal = trace
    trace_id, running = fields[0], fields[TRACE_FIELDS.index("status")] == "running"
    numbers = {step[1] for step in steps}
    hashes = {0: ""} | {step[-2]: step[-1] for step in steps if isinstance(step[-2], int)}
    expected = max(links, *numbers, 0) if running else links
    missing = [number for number in range(1, min(expected, len(steps) + 100_000) + 1) if number not in numbers]
    yield from (ChainFault(trace_id, number, "missing") for number in missing)
    for *row, link, stored_hash in sorted(steps, key=lambda step: step[1]):
        if not isinstance(link, int):
            if not running or row[STEP_FIELDS.index("status")] != "running":
                yield ChainFault(trace_id, row[1], "edited: it is not part of the chain")
        elif link > links:
            yield ChainFault(trace_id, row[1], "added after the trace was recorded")
        elif link - 1 in hashes and linked(str(hashes[link - 1]), row) != stored_hash:
            yield ChainFault(trace_id, row[1], "edited")
        elif link == links and stored_hash != head:
            yield ChainFault(trace_id, row[1], "edited, and its hash rewritten")
    if not missing and any(link not in hashes for link in range(min(links, len(steps) + 1) + 1)):
        yield ChainFault(trace_id, None, "a step is missing from its chain")
    if seal != (None if running else linked(head, fields)):
        yield ChainFault(trace_id, None, "its request, answer or status was edited")
