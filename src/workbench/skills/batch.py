"""A skill over many rows. Any number of batches may run a row, one after another, and its writes happen once."""

from __future__ import annotations

import asyncio
import secrets
import time
from collections import Counter, deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from workbench.core.errors import CallError
from workbench.core.jsontext import Json, dumps, loads
from workbench.core.trace import Trace
from workbench.gateway.gateway import Gateway
from workbench.gateway.writes import EARLIER, UNKNOWN, OutcomeNotStored
from workbench.skills import holders
from workbench.skills.batch_rows import Item, skill_input
from workbench.skills.ledger import Ledger, write_id
from workbench.skills.released_batches import ReleasedRow, ReleasedRows, may_have_written
from workbench.skills.row_identity import identity
from workbench.skills.skill import Skill
from workbench.store.ledger import Entry, RowRun
from workbench.store.traces import Traces

#: Runs the skill on an input, as the trace with the given id.
RunRow = Callable[[Json, str], Awaitable[Trace]]

#: Long enough to cover running a cell again; short enough that a daily job starts afresh.
REMEMBERED_SECONDS = 12 * 3600
#: How long a batch waits for rows that another batch has, while none of them ends.
PATIENCE_SECONDS = 30.0
PAUSE_SECONDS = 0.05


@dataclass(frozen=True)
class RowEnd:
    status: str
    answer: str | None
    result: Any
    trace_id: str
    #: Whether any of it comes from an earlier run.
    resumed: bool

    @classmethod
    def of(cls, trace: Trace, *, earlier: bool = False) -> RowEnd:
        resumed = earlier or any(EARLIER in step.detail for step in trace.steps)
        return cls(trace.status, trace.answer, trace.result, trace.id, resumed)


@dataclass(frozen=True)
class RowTurn:
    """A row that this batch has, and the id of the trace to run it as."""

    key: str
    trace_id: str
    input: Json


class Batch:
    """Hands out the rows that need running. ``holder`` is from ``holders.holding``."""

    def __init__(
        self, gateway: Gateway, ledger: Ledger, skill: Skill, holder: str, on_row: Callable[[], object]
    ) -> None:
        self.skill, self.ledger = skill, ledger
        self._gateway, self.holder, self._on_row = gateway, holder, on_row
        self._store, self._records, self._traces = gateway.store, ledger.records, Traces(gateway.store)
        self._items: dict[str, Item] = {}
        self._released: dict[str, ReleasedRow] = {}
        #: The keys of the rows that are neither under way here nor ended.
        self.left: deque[str] = deque()
        self._refusals, self._last_progress = 0, time.monotonic()
        #: Set from any thread to let the rows under way end, and begin no more.
        self.stopping = False

    def add(self, items: list[Item], *, fresh: bool) -> None:
        """Take the table's rows. ``fresh`` forgets what they did before, unless another batch is running them."""
        seen = Counter[str]()
        for item in items:
            if item.status is None:
                seen[key := self._likeness(skill_input(item, self.skill))] += 1
                self._items[f"{key}-{seen[key]}"] = item
            else:
                self._on_row()
        self.left.extend(self._items)
        self._traces.settle()
        self._records.expire(time.time() - REMEMBERED_SECONDS)
        if released := ReleasedRows(self._records, self.skill.name):
            redact = self._store.redactor.value
            rows = {key: (item.key, redact(skill_input(item, self.skill))) for key, item in self._items.items()}
            self._released = released.paired(rows, self._likeness)
        if fresh:
            self._forget()
        else:
            inputs = {key: skill_input(item, self.skill) for key, item in self._items.items()}
            self.ledger.expect_corrections(self.skill, inputs)
        self._last_progress = time.monotonic()

    async def run(self, run_row: RunRow, concurrency: int) -> None:
        """Give each row its outcome, in this process."""
        ends = await asyncio.gather(*(self._work(run_row) for _ in range(concurrency)), return_exceptions=True)
        # When the disk fills, all the rows fail. The one whose write is in doubt is the one to tell of.
        if errors := sorted(filter(None, ends), key=lambda error: not isinstance(error, OutcomeNotStored)):
            raise errors[0]
        if not self.stopping:
            await self._store.aside(self.finish)

    def next_turn(self) -> RowTurn | None:
        """Look at the next row. None when an earlier run's outcome stands, or another batch has it for now."""
        key = self.left.popleft()
        return self._turn_of(key, self._take(key))

    def _turn_of(self, key: str, found: RowTurn | RowEnd) -> RowTurn | None:
        if isinstance(found, RowEnd) and found.status == "running" and not self._out_of_patience():
            self.left.append(key)
            self._refusals += 1
            return None
        self._refusals = 0
        if isinstance(found, RowEnd):
            self.ended(key, found)
            return None
        self._last_progress = time.monotonic()
        return found

    def must_wait(self) -> bool:
        """Whether each row that is left has just been found to be another batch's. Asking starts a new round."""
        if waits := self._refusals >= len(self.left) > 0:
            self._refusals = 0
            self._traces.settle()
        return waits

    def ended(self, key: str, end: RowEnd) -> None:
        for name, value in vars(end).items():
            setattr(self._items[key], name, value)
        if end.status != "running":
            self._last_progress = time.monotonic()
        self._on_row()

    def give_back(self, turn: RowTurn) -> None:
        """The row's run was lost with its worker, so it is to be run again."""
        with self._store.transaction():
            if row := self._records.row_of(turn.trace_id):
                self._records.put_row(row._replace(holder=None))
        self.left.appendleft(turn.key)

    def finish(self) -> None:
        ended = (key for key, item in self._items.items() if item.status != "running")
        self._records.finish(ended, time.time())

    async def _work(self, run_row: RunRow) -> None:
        while self.left and not self.stopping:
            try:
                key = self.left.popleft()
                if turn := self._turn_of(key, await self._store.aside(self._take, key)):
                    self.ended(turn.key, RowEnd.of(await run_row(turn.input, turn.trace_id)))
            except BaseException:
                self.stopping = True
                raise
            # Rows that are only looked up never await, and would hold the loop.
            await asyncio.sleep(PAUSE_SECONDS if self.must_wait() else 0)

    def _likeness(self, given: Json) -> str:
        return self.ledger.hashed([self.skill.name, identity(self.skill, given)])

    def _out_of_patience(self) -> bool:
        return time.monotonic() - self._last_progress > PATIENCE_SECONDS

    def _forget(self) -> None:
        with self._store.transaction():
            for key in self._items:
                if released := self._released.pop(key, None):
                    self._records.drop_format_1(released.key)
                if (row := self._records.row(key)) and not self.ledger.is_held(row):
                    self._records.forget(key)

    def _take(self, key: str) -> RowTurn | RowEnd:
        with self._store.transaction():
            return self._taken(key)

    def _taken(self, key: str) -> RowTurn | RowEnd:
        item = self._items[key]
        if row := self._from_format_1(key) or self._records.row(key):
            # Taking a row from a run that lives after all is safe: it can claim no more writes.
            if self.ledger.is_held(row) and not (
                row.holder and holders.is_elsewhere(self._store, row.holder) and self._out_of_patience()
            ):
                return RowEnd("running", "Another batch is running this row.", None, row.trace_id, True)
            if (brief := self._traces.brief(row.trace_id)) is None:
                self._record_lost(row, item)
            elif brief.status == "awaiting_approval":
                return RowEnd.of(self._traces.get(row.trace_id), earlier=True)
            elif (
                row.finished_at is None
                and row.cells == item.key
                and brief.status not in ("stopped", "failed", "running")
            ):
                trace = self._traces.get(row.trace_id)
                if trace.status == "completed" or not any(step.status == "failed" for step in trace.steps):
                    return RowEnd.of(trace, earlier=True)
        trace_id = secrets.token_hex(16)
        self._records.put_row(RowRun(key, self.skill.name, item.key, trace_id, self.holder))
        return RowTurn(key, trace_id, skill_input(item, self.skill))

    def _from_format_1(self, key: str) -> RowRun | None:
        """Move the row into the ledger, once its last run can write no more."""
        if (released := self._released.get(key)) is None:
            return None
        row = RowRun(key, self.skill.name, released.key, released.traces[-1], None, released.finished_at)
        if (last := self._traces.brief(row.trace_id)) and last.status in ("running", "awaiting_approval"):
            return row
        if not self._records.drop_format_1(released.key):
            return None
        listing = self._gateway.listing
        for trace in map(self._traces.get, released.traces):
            for step in filter(may_have_written, trace.steps):
                if not any(listing.rules(tool).repeatable for tool in listing.catalog.matching(step.tool or "")):
                    what = write_id(trace.id, step.step), None, step.detail["skill_step"], step.tool or ""
                    when = trace.id, step.step, step.started_at
                    result = self.ledger.sealed(step.result) if step.ok else None
                    self._records.add(
                        Entry(key, *what, *when, step.ok, trace.id, dumps(step.arguments), result, row.finished_at)
                    )
        if self._records.row(key) is None:
            self._records.put_row(row)
        return None

    def _record_lost(self, row: RowRun, item: Item) -> None:
        """Store what the ledger knows of a run that its worker never handed back."""
        if not (entries := [each for each in self._records.of_row(row.key) if each.trace_id == row.trace_id]):
            return
        name, detail = self.skill.name, {"input": skill_input(item, self.skill)}
        with self._gateway.open("skill", name, id=row.trace_id, skill=name, detail=detail) as run:
            for entry in entries:
                step = run.begin("call_tool", entry.tool, loads(entry.arguments), skill_step=entry.place)
                step.result = self.ledger.result_of(entry)
                step.detail |= {} if entry.made else {UNKNOWN: True}
                run.end(step, None if entry.made else CallError("cancelled", "The worker ended during this step."))
                self._records.renumber(entry.id, step.step)
            run.finish("stopped", "The worker ended before it handed this run back. Only its writes are known.")
