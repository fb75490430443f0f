"""A record of writes that outlives the worker that makes them, kept on the scheduler.

Dask runs a task again when its worker dies. A task that finds entries here hands them back instead of running.
"""

from __future__ import annotations

import asyncio
from dataclasses import dataclass
from typing import Any

from workbench.core.errors import CallError
from workbench.core.jsontext import Json, dumps, loads
from workbench.core.trace import Step
from workbench.gateway.gateway import Gateway
from workbench.gateway.run import Run
from workbench.gateway.scope import Scope

_IN_DOUBT = {"error_kind": "cancelled", "error": "The worker ended during this step, so its outcome is unknown."}
_BY_A_PERSON = Scope()


@dataclass(frozen=True)
class Journal:
    """One task's entries, among those of one workspace."""

    client: Any
    space: str
    task: str

    @classmethod
    def all_in(cls, client: Any, space: str) -> list[Journal]:
        tasks = client.get_metadata(["workbench", space], {})
        return [cls(client, space, task) for task, entries in tasks.items() if entries]

    def put(self, key: str, entry: Json) -> None:
        self.client.set_metadata(["workbench", self.space, self.task, key], dumps(entry))

    def entries(self) -> list[Json]:
        return list(map(loads, self.client.get_metadata(["workbench", self.space, self.task], {}).values()))

    def clear(self) -> None:
        self.client.set_metadata(["workbench", self.space, self.task], {})


class JournalledGateway(Gateway):
    """Enters each call that may not be repeated before it is sent, and again with its outcome. Both are redacted."""

    journal: Journal | None = None
    #: The row that each trace is for.
    row_keys: dict[str, str]
    _entered = 0

    async def call(
        self, run: Run, name: str, arguments: Any = None, scope: Scope = _BY_A_PERSON, timeout: float | None = None
    ) -> Step:
        journal, tools = self.journal, self.listing.catalog.matching(name)
        if journal is None or not scope.skill_step or all(self.listing.rules(tool).repeatable for tool in tools):
            return await super().call(run, name, arguments, scope, timeout)
        self._entered += 1
        key, trace = str(self._entered), run.trace
        entry = {
            "row_key": self.row_keys[trace.id],
            "trace": {"id": trace.id, "request": trace.request, "skill": trace.skill, "model": trace.model},
            "tool": name,
            "arguments": self.store.redactor.value(arguments),
            "detail": {"skill_step": scope.skill_step, "by_model": scope.by_model},
        }
        await asyncio.to_thread(journal.put, key, entry | _IN_DOUBT)
        step = await super().call(run, name, arguments, scope, timeout)
        outcome = {each: getattr(step.stored, each) for each in ("result", "error_kind", "error", "detail")}
        await asyncio.to_thread(journal.put, key, entry | outcome)
        return step


def record_lost(gateway: Gateway, entries: list[Json]) -> None:
    """Store what is known of one trace that its worker never handed back."""
    with gateway.open("skill", **entries[0]["trace"]) as run:
        for entry in entries:
            step = run.begin("call_tool", entry["tool"], entry["arguments"], **entry["detail"])
            step.result = entry.get("result")
            run.end(step, CallError(entry["error_kind"], entry["error"]) if entry["error_kind"] else None)
        run.finish("stopped", "The worker ended before it handed this run back. Only its writes are known.")
