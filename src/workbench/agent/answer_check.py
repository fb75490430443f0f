"""Checking an answer as its run ends."""

from __future__ import annotations

import asyncio
from dataclasses import replace

from workbench.agent.runtime import Runtime
from workbench.agent.task import RunEnd
from workbench.core.trace import CALL_KINDS, USAGE_ORIGINS, twin
from workbench.gateway.run import Run
from workbench.store.conversations import Conversations
from workbench.store.findings import Findings


async def check_answer(runtime: Runtime, run: Run, outcome: RunEnd) -> None:
    """What a model wrote from results, and any saved document, has its flagged claims stored as findings."""
    trace = run.trace
    written = any(step.kind == "model" for step in trace.steps) and any(step.kind in CALL_KINDS for step in trace.steps)
    saved = any(isinstance(step.result, dict) and "document" in step.result for step in trace.steps)
    if (
        not (written or saved)
        or outcome.status not in ("completed", "needs_review")
        or trace.origin not in USAGE_ORIGINS
    ):
        return
    from workbench.provenance.checker import check

    store = runtime.gateway.store
    shown = replace(
        twin(trace),
        answer=store.redactor.text(outcome.answer),
        steps=[twin(step) for step in trace.steps],
    )
    conversation = await store.aside(Conversations(store).get, trace.conversation)
    provenance = await asyncio.to_thread(check, shown, conversation)
    trace.detail["provenance"] = provenance.summary
    if findings := provenance.findings(shown):
        await store.aside(Findings(store).add, findings)
