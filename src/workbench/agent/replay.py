"""A stored trace run again, and how the two runs differ."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from workbench.agent.agent import Agent, Question
from workbench.agent.recorded_pool import RecordedPool
from workbench.agent.runtime import Runtime
from workbench.config.policy import Policy
from workbench.config.settings import Settings
from workbench.core.catalog import Catalog
from workbench.core.errors import UsageError
from workbench.core.jsontext import Json, differences, dumps
from workbench.core.trace import CALL_KINDS, Step, Trace
from workbench.gateway.approval import ApprovalRequest, Decision
from workbench.gateway.gateway import Gateway
from workbench.gateway.run import Run
from workbench.skills.library import Library
from workbench.text.redact import PLACEHOLDER
from workbench.text.validate import IS_REDACTED

if TYPE_CHECKING:
    import pandas as pd

UNCHECKED = "could not be checked"
_COLUMNS = ("change", "tool", "step_before", "step_after", "differences", "before", "after")


@dataclass(slots=True, repr=False)
class Replay(Trace):
    """The new run, as a trace. ``diff()`` lines its calls up with the original's."""

    original: Trace | None = None
    changes: list[Json] = field(default_factory=list)

    @classmethod
    def of(cls, again: Trace, original: Trace) -> Replay:
        again = again.stored or again
        own = {each.name: getattr(again, each.name) for each in fields(Trace)}
        return cls(**own, original=original, changes=_changes(original, again))

    @property
    def same(self) -> bool:
        """Whether it made the same calls and got the same results."""
        return all(change["change"] == "same" for change in self.changes)

    def diff(self) -> pd.DataFrame:
        """A row a call. ``change`` is same, result, arguments, added, removed, or "could not be checked"."""
        import pandas as pd

        return pd.DataFrame(self.changes, columns=list(_COLUMNS), dtype=object)


async def rerun(
    runtime: Runtime, settings: Settings, trace: Trace, catalog: Catalog, *, live: bool, model: str | None
) -> Replay:
    """Against live read tools, another model, or both. The new run is stored with the origin "eval"."""
    if live:
        await runtime.gateway.catalog()
    pool = RecordedPool(trace, catalog, runtime.workspace, runtime.gateway if live else None)
    gateway = Gateway(pool, runtime.gateway.store, Policy(settings), rollouts=False)
    if model:
        if trace.kind not in ("ask", "import") or not trace.request:
            raise UsageError(f"Trace {trace.id[:8]} did not begin with a request in words, so no model can take it.")
        agent = Agent(Runtime(gateway, runtime.workspace, settings))
        if live:
            agent.library = Library(runtime.workspace.skills_folder, runtime.gateway.pool)
        return Replay.of(await agent.ask(Question(trace.request, model, origin="eval"), _approving), trace)
    async with await gateway.start(trace.kind, trace.request, origin="eval", detail={"replay_of": trace.id}) as run:
        _approving(run)
        for step in _calls(trace):
            if _cannot_be_sent(step):
                _copy(run, step)
            elif step.kind == "call_tool":
                await gateway.call(run, step.tool or "", step.arguments)
            else:
                await gateway.read(run, step.tool or "")
        return Replay.of(run.finish("completed"), trace)


def _approving(run: Run) -> None:
    async def approve(_: ApprovalRequest) -> Decision:
        return Decision(True, "A replay sends no write.", "replay", by="")

    run.approvals.approver = approve


def _cannot_be_sent(step: Step) -> bool:
    return step.kind == "get_prompt" or bool(PLACEHOLDER.search(dumps([step.tool, step.arguments])))


def _copy(run: Run, step: Step) -> None:
    copy = run.begin(step.kind, step.tool, step.arguments, recorded="Not sent again: it is a prompt, or was redacted.")
    copy.result, copy.error, copy.error_kind = step.result, step.error, step.error_kind
    run.end(copy, status=step.status)


def _calls(trace: Trace) -> list[Step]:
    return [step for step in trace.steps if step.kind in CALL_KINDS]


def _changes(before: Trace, after: Trace) -> list[Json]:
    old, new = _calls(before), _calls(after)
    pairs: list[tuple[Step | None, Step | None]] = []
    matcher = SequenceMatcher(None, [step.tool for step in old], [step.tool for step in new], autojunk=False)
    for tag, first, last, start, end in matcher.get_opcodes():
        if tag == "equal":
            pairs += zip(old[first:last], new[start:end], strict=True)
        else:
            pairs += [*zip_longest(old[first:last], ()), *zip_longest((), new[start:end])]
    return [dict(zip(_COLUMNS, _change(*pair), strict=True)) for pair in pairs]


def _change(old: Step | None, new: Step | None) -> tuple[Any, ...]:
    found: list[str] = []
    change = "added" if old is None else "removed" if new is None else "same"
    if old and new:
        if found := differences(old.arguments or {}, new.arguments or {}):
            change = "arguments"
        # Only the gateway knows the user's own labels, under which a placeholder may look like "[case#20260301]".
        elif _cannot_be_sent(old) or (new.error or "").endswith(IS_REDACTED):
            change = UNCHECKED
            found = ["A prompt is not fetched again." if old.kind == "get_prompt" else "An argument was redacted."]
        elif found := differences(_outcome(old), _outcome(new), ignore=("trace_id",)):
            change = "result"
    tool = next(step.tool for step in (new, old) if step)
    return change, tool, old and old.step, new and new.step, found, old and _outcome(old), new and _outcome(new)


def _outcome(step: Step) -> Any:
    return {"error_kind": step.error_kind} if step.error_kind else step.result
