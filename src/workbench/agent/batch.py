"""A skill over many rows, able to pick up after an interruption without repeating a write."""

from __future__ import annotations

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import asdict

from workbench.agent.batch_rows import Item, skill_input
from workbench.agent.skills.outcome import Done
from workbench.agent.skills.skill import Skill
from workbench.core.jsontext import Json
from workbench.core.trace import Step, Trace
from workbench.gateway.gateway import Gateway
from workbench.store.batches import BatchRows
from workbench.store.traces import Traces

#: Runs the skill on an input, from a memo of what is already done, as the trace with the given id.
RunRow = Callable[[Json, Json, str], Awaitable[Trace]]

#: After these, nobody knows whether the write happened.
_UNKNOWN = ("cancelled", "timeout", "connection", "protocol", "invalid_result")


class Batch:
    def __init__(self, gateway: Gateway, skill: Skill, run_row: RunRow, *, fresh: bool = False) -> None:
        self._gateway = gateway
        self._skill = skill
        self._run_row = run_row
        self._fresh = fresh
        self._rows = BatchRows(gateway.store, secrets.token_hex(8))
        #: Set from any thread to let the rows under way end, and begin no more.
        self.stopping = False

    async def run(self, items: list[Item], concurrency: int, on_row: Callable[[], object]) -> None:
        """Give each item its outcome."""
        queue = iter(items)
        workers = [self._work(queue, on_row) for _ in range(concurrency)]
        for outcome in await asyncio.gather(*workers, return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome
        if not self.stopping:
            self._rows.finish()

    async def _work(self, queue: Iterator[Item], on_row: Callable[[], object]) -> None:
        while not self.stopping and (item := next(queue, None)):
            if item.status is None:
                try:
                    trace = await self._trace_for(item)
                except BaseException:
                    self.stopping = True
                    raise
                item.status, item.answer, item.result, item.trace_id = (
                    trace.status,
                    trace.answer,
                    trace.result,
                    trace.id,
                )
            on_row()
            # Rows that are only looked up never await, and would hold the loop.
            await asyncio.sleep(0)

    async def _trace_for(self, item: Item) -> Trace:
        if self._fresh:
            self._rows.forget(item.key)
        known = self._rows.earlier(item.key)
        earlier = [Traces(self._gateway.store).get(trace_id) for trace_id, _ in known]
        if earlier:
            status, interrupted = earlier[-1].status, known[-1][1]
            if status in ("running", "awaiting_approval") or (interrupted and status not in ("stopped", "failed")):
                item.resumed = True
                return earlier[-1]
        memo: Json = {}
        for step in (step for trace in earlier for step in trace.steps if self._may_have_written(step)):
            memo[step.detail["skill_step"]] = _remembered(step)
        item.resumed = bool(memo)
        trace_id = secrets.token_hex(16)
        self._rows.begin(item.key, trace_id)
        return await self._run_row(skill_input(item, self._skill), memo, trace_id)

    def _may_have_written(self, step: Step) -> bool:
        if step.kind != "call_tool" or "skill_step" not in step.detail or not (step.ok or step.error_kind in _UNKNOWN):
            return False
        listing = self._gateway.listing
        tools = listing.catalog.matching(step.tool or "")
        return not step.detail.get("not_sent") and not any(listing.rules(tool).repeatable for tool in tools)


def _remembered(step: Step) -> Json:
    where = f"trace {step.trace_id[:8]}, step {step.step}"
    # A write that a model chose cannot stand in for the model's whole step.
    if step.ok and not step.detail.get("by_model"):
        return {**asdict(Done("ok", step.result)), "note": f"Not repeated: this write was already made in {where}."}
    doubt = f"Not repeated: {step.tool} may already have written in {where}. Check, then run the row with fresh=True."
    return {**asdict(Done("failed", None, [{"error": doubt, "error_kind": "cancelled"}])), "note": doubt}
