"""Verdicts as a regression set: the checks behind judged findings, run again under today's rules."""

from __future__ import annotations

import asyncio
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from workbench.agent.agent import Agent
from workbench.agent.recorded_pool import RecordedPool
from workbench.agent.runtime import Runtime
from workbench.config.policy import Policy
from workbench.config.settings import Settings
from workbench.core.catalog import Catalog, Tool
from workbench.core.display import Displayable
from workbench.core.errors import UsageError
from workbench.core.finding import Finding, reported_findings
from workbench.core.jsontext import Json, dumps, loads
from workbench.core.rates import counted
from workbench.core.reply import Reply
from workbench.core.trace import Step, Trace, twin
from workbench.gateway.gateway import Gateway
from workbench.planner.planner import planned_call
from workbench.skills.library import Skills
from workbench.store.traces import Traces
from workbench.text.redact import PLACEHOLDER

if TYPE_CHECKING:
    import pandas as pd

_AT_ONCE = 4
#: In the ``_meta`` of a read tool that proposes changes to its server's rules. Such a server takes rules on trial.
_PROPOSES = "workbench/proposes_rules"
#: In the order in which they matter. ``lost`` and ``fixed`` are the flips.
CHANGES = ("lost", "fixed", "regraded", "error", "same")
_COLUMNS = (
    *("finding_id", "subject", "kind", "summary", "verdict", "change", "flipped"),
    *("severity", "severity_now", "confidence", "confidence_now", "remark", "trace_id", "alert", "alert_now"),
)


@dataclass(repr=False)
class Recheck(Displayable):
    """What today's rules make of the findings that have a verdict.

    Of those that are no longer reported, a confirmed one is ``lost`` and a false positive is ``fixed``.
    """

    rows: list[Json]

    def __repr__(self) -> str:
        return f"<Recheck: {self.summary}>"

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(row["change"] for row in self.rows)
        return {change: counts[change] for change in CHANGES}

    @property
    def ok(self) -> bool:
        """Whether every check ran, and every confirmed finding is still reported."""
        return not (self.counts["lost"] or self.counts["error"])

    @property
    def summary(self) -> str:
        counts = self.counts
        parts = {
            "lost": f"{counted(counts['lost'], 'confirmed finding')} lost",
            "fixed": f"{counted(counts['fixed'], 'false positive')} fixed",
            "regraded": f"{counts['regraded']:,} regraded",
            "error": f"{counts['error']:,} could not be checked",
        }
        said = ", ".join(part for change, part in parts.items() if counts[change])
        for now, does in ((False, "would no longer alert"), (True, "would now alert")):
            if changed := sum(row.get("alert_now") is now and row["alert"] is (not now) for row in self.rows):
                said += f", {changed:,} {does}"
        flips = f"{counts['lost'] + counts['fixed']:,} of {counted(len(self.rows), 'verdict')} would flip"
        return f"{flips}{': ' if said else ''}{said}" if self.rows else "No finding has a verdict yet"

    def to_frame(self) -> pd.DataFrame:
        """A row a judged finding, the flips first."""
        import pandas as pd

        return pd.DataFrame(self.rows, columns=list(_COLUMNS))


class _TrialPool(RecordedPool):
    """Asks each server to answer as if its rules had been changed."""

    trial: Json

    async def call_tool(self, server: str, name: str, arguments: Json, **options: Any) -> Reply:
        if self.trial:
            options["meta"] = {**options["meta"], "workbench/trial_rules": self.trial}
        return await super().call_tool(server, name, arguments, **options)


class Rechecker:
    """Reads go to today's servers and no write is sent. The new runs are stored with the origin "eval"."""

    def __init__(self, runtime: Runtime, settings: Settings, skills: Skills, model: str, trial: Json) -> None:
        self._trial = trial
        self._runtime, self._settings, self._skills, self._model = runtime, settings, skills, model
        self._slots = asyncio.Semaphore(_AT_ONCE)

    async def run(self, findings: list[Finding]) -> Recheck:
        await self._runtime.check_model(self._model)
        await self._runtime.gateway.catalog()
        trying = proposers(self._runtime.gateway.listing.catalog)
        if self._trial and (other := next((each for each in findings if each.server not in trying), None)):
            raise UsageError(f'"{other.server}" takes no rules on trial. Leave its findings out with source=.')
        by_step = defaultdict[tuple[str, int], list[Finding]](list)
        for finding in findings:
            by_step[finding.trace_id, finding.steps[-1] if finding.steps else 0].append(finding)
        groups = await asyncio.gather(*(self._rows(*place, judged) for place, judged in by_step.items()))
        return Recheck(sorted((row for rows in groups for row in rows), key=lambda row: CHANGES.index(row["change"])))

    async def _rows(self, trace_id: str, number: int, judged: list[Finding]) -> list[Json]:
        store = self._runtime.gateway.store
        try:
            async with self._slots:
                before = Traces(store).get(trace_id)
                step = next((step for step in before.steps if step.step == number and _reported(step)), None)
                if step is None:
                    raise UsageError("No tool reported it, so there is no check to run again.")
                skill, given = self._entry(before, step)
                after = await self._again(before, step, skill, _without_placeholders(given))
            after = twin(after)
            _require_same_checks(before, after, step.tool, self._runtime.gateway.listing.catalog)
        except UsageError as error:
            return [_row(finding, "error", None, str(error), None) for finding in judged]
        redacted = bool(PLACEHOLDER.search(dumps(given)))
        remarks = ["Redacted values were left out of its input."] if redacted else []
        if skill and self._model == "local" and any(each.kind == "model" for each in before.steps):
            remarks.append("A model judged it then, and none did now.")
        earlier = {(each.subject, each.kind) for old in before.steps for each in _reported(old)}
        found = [each for new in after.steps if new.tool == step.tool for each in _reported(new)]
        rows = [_compared(finding, found, earlier, " ".join(remarks), after.id) for finding in judged]
        # The value that was left out may be all that changed, so only a finding that stands has been checked.
        unchecked = "Could not be checked: its input was redacted, and without that value it comes out differently."
        return [
            _row(finding, "error", None, unchecked, after.id) if redacted and row["change"] != "same" else row
            for finding, row in zip(judged, rows, strict=True)
        ]

    def _entry(self, trace: Trace, step: Step) -> tuple[str | None, Json]:
        """The skill that led to a step and its input; or, for a call by itself, no skill and its arguments."""
        if trace.kind == "skill":
            return trace.skill, trace.detail.get("input") or {}
        if "skill_step" not in step.detail or step.detail.get("by_model"):
            return None, step.arguments or {}
        if outermost := _outermost_skill(trace, step):
            return outermost.tool, outermost.arguments or {}
        planned = [call for each in trace.steps for call in each.detail.get("planned", ())]
        if len(own := [call for call in planned if call["name"] == trace.skill]) == 1:
            return trace.skill, own[0]["arguments"]
        if not planned and trace.model == "local" and trace.skill:
            # The person named the skill, and rules read its input from the request. They read it the same way again.
            asked = datetime.fromtimestamp(trace.started_at, self._runtime.timezone)
            return trace.skill, planned_call(self._skills[trace.skill].as_tool(), trace.request, asked).arguments
        raise UsageError("Its trace does not hold the input of the skill that reported it.")

    async def _again(self, before: Trace, step: Step, skill: str | None, given: Json) -> Trace:
        live = self._runtime.gateway
        pool = _TrialPool(before, live.listing.catalog, self._runtime.workspace, live)
        pool.trial = self._trial
        gateway = Gateway(pool, live.store, Policy(self._settings), rollouts=False)
        if skill:
            agent = Agent(Runtime(gateway, self._runtime.workspace, self._settings))
            return await agent.run_skill(self._skills, skill, given, self._model, {"origin": "eval"})
        async with await gateway.start("call", step.tool or "", origin="eval") as run:
            await gateway.call(run, step.tool or "", given)
            return run.finish("completed")


def proposers(catalog: Catalog) -> dict[str, Tool]:
    """By server, the tool that proposes changes to its rules."""
    return {tool.server: tool for tool in catalog if tool.meta.get(_PROPOSES) and tool.effect == "read"}


def _outermost_skill(trace: Trace, step: Step) -> Step | None:
    by_number, outermost = {each.step: each for each in trace.steps}, None
    while step.parent in by_number and step.parent < step.step:
        step = by_number[step.parent]
        outermost = step if step.kind == "skill" else outermost
    return outermost


def _without_placeholders(given: Json) -> Any:
    """A placeholder is never sent, and the value behind it was never stored."""
    return loads(PLACEHOLDER.sub("(redacted)", dumps(given)))


def _require_same_checks(before: Trace, after: Trace, reporter: str | None, catalog: Catalog) -> None:
    """A finding that is gone because a check broke has not flipped."""
    effects = {tool.name: tool.effect for tool in catalog}
    if effects.get(reporter or "", "read") != "read":
        raise UsageError(f"{reporter} is not a read tool, so it is not called again.")
    failed_then = {step.tool for step in before.steps if step.status == "failed"}
    for step in after.steps:
        if step.status == "failed" and step.tool not in failed_then and effects.get(step.tool or "", "read") == "read":
            raise UsageError(f"{step.tool}: {step.error}")
    if after.status != "completed" and not any(step.ok and step.tool == reporter for step in after.steps):
        raise UsageError(after.answer or f"The run ended as {after.status}.")


def _reported(step: Step) -> list[Finding]:
    result = step.result if step.kind == "call_tool" and step.ok else None
    return reported_findings(result, trace_id=step.trace_id, step=step.step, tool=step.tool or "", at=0, origin="eval")


def _compared(old: Finding, found: list[Finding], earlier: set[tuple[str, str]], remark: str, trace_id: str) -> Json:
    about = [each for each in found if each.subject == old.subject]
    same_kind = [each for each in about if each.kind == old.kind]
    # A rule change may leave the subject flagged for a lesser reason. That is the same finding, graded anew.
    candidates = same_kind or [each for each in about if (each.subject, each.kind) not in earlier]
    new = next((each for each in candidates if each.summary == old.summary), candidates[0] if candidates else None)
    if new is None:
        return _row(old, "lost" if old.verdict == "confirmed" else "fixed", None, remark, trace_id)
    differences = [] if same_kind else [f"Now reported as {new.kind}."]
    if _alerts(new) != _alerts(old):
        differences.append("It would now alert." if _alerts(new) else "It would no longer alert.")
    if new.needs_review != old.needs_review:
        differences.append(f"It would {'now' if new.needs_review else 'no longer'} need review.")
    change = "regraded" if differences or new.severity != old.severity else "same"
    return _row(old, change, new, " ".join([*differences, remark]).strip(), trace_id)


def _alerts(finding: Finding) -> bool:
    return finding.detail.get("alert") is True


def _row(old: Finding, change: str, new: Finding | None, remark: str, trace_id: str | None) -> Json:
    values = (
        *(old.id, old.subject, old.kind, old.summary, old.verdict, change, change in ("lost", "fixed")),
        *(old.severity, new and new.severity, old.confidence, new and new.confidence, remark, trace_id),
        *(_alerts(old), new and _alerts(new)),
    )
    return dict(zip(_COLUMNS, values, strict=True))
