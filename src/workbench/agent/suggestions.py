"""Verdicts as a teacher: which change of rules would remove the most false alarms and lose no confirmed finding."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import yaml

from workbench.agent.recheck import Recheck, Rechecker, proposers
from workbench.core.catalog import Tool
from workbench.core.display import Displayable
from workbench.core.errors import UsageError
from workbench.core.finding import Finding
from workbench.core.jsontext import Json
from workbench.core.rates import counted
from workbench.gateway.gateway import Gateway

if TYPE_CHECKING:
    import pandas as pd

#: Each is proved by running every judged check again.
MOST_TRIED = 8
_MOST_SHOWN_TO_A_SERVER = 2000
_COLUMNS = ("server", "change", "rules", "fixed", "lost", "safe", "remark")


@dataclass(frozen=True)
class Suggestion:
    """One change that was tried.

    Attributes:
        server: Whose findings it is about.
        change: What to do, in words.
        rules: The YAML to add to that server's rules. Empty for a threshold that you apply yourself.
        proof: The recheck of the judged findings with the change in force.
    """

    server: str
    change: str
    rules: str
    proof: Recheck

    @property
    def fixed(self) -> int:
        """The false positives that it removes."""
        return self.proof.counts["fixed"]

    @property
    def objection(self) -> str:
        """Why it should not be made; empty if it is safe."""
        confirmed = [row for row in self.proof.rows if row["verdict"] == "confirmed"]
        harms = {
            "would be lost": sum(row["change"] == "lost" for row in confirmed),
            "would no longer alert": sum(bool(row["alert"]) and row["alert_now"] is False for row in confirmed),
            "could not be checked": sum(row["change"] == "error" for row in confirmed),
        }
        return ", ".join(f"{counted(count, 'confirmed finding')} {harm}" for harm, count in harms.items() if count)


@dataclass(repr=False)
class Suggestions(Displayable):
    """The changes that remove a false positive, the safe ones first.

    Attributes:
        tried: Each with its proof.
        today: The recheck with no change. Only what it reports as before, or regraded, takes part in the proofs.
    """

    tried: list[Suggestion]
    today: Recheck

    def __repr__(self) -> str:
        return f"<Suggestions: {self.summary}>"

    @property
    def best(self) -> Suggestion | None:
        """The change that removes the most false positives and harms no confirmed finding."""
        return next((each for each in self.tried if not each.objection), None)

    @property
    def summary(self) -> str:
        if best := self.best:
            verdicts = [row["verdict"] for row in best.proof.rows]
            removed = f"{best.fixed:,} of {counted(verdicts.count('false_positive'), 'false positive')}"
            kept = verdicts.count("confirmed")
            keeps = f"loses none of {counted(kept, 'confirmed finding')}" if kept else "no finding is confirmed yet"
            return f"{best.change}: this removes {removed}, and {keeps}"
        if any(row["verdict"] == "false_positive" and row["change"] != "fixed" for row in self.today.rows):
            return "No change was found that removes a false positive and loses no confirmed finding"
        return "No finding that is still reported is marked as a false positive"

    @property
    def left_out(self) -> str:
        """The judged findings that no proof covers, in words."""
        counts = self.today.counts
        reasons = {"no longer reported": counts["lost"] + counts["fixed"], "not checked": counts["error"]}
        said = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items() if count)
        return said and f"Judged findings left out of the proofs: {said}. wb.recheck() lists them."

    def to_frame(self) -> pd.DataFrame:
        """A row a change."""
        import pandas as pd

        rows = [
            (each.server, each.change, each.rules, each.fixed, each.proof.counts["lost"], not objection, objection)
            for each in self.tried
            for objection in [each.objection]
        ]
        return pd.DataFrame(rows, columns=list(_COLUMNS))


async def suggest(gateway: Gateway, rechecker: Callable[[Json], Rechecker], judged: list[Finding]) -> Suggestions:
    """``rechecker`` gives one that runs under a change of rules."""
    today, tried = await rechecker({}).run(judged), list[Suggestion]()
    rows = {row["finding_id"]: row for row in today.rows if row["change"] in ("same", "regraded")}
    proposing = proposers(gateway.listing.catalog)
    for server in dict.fromkeys(each.server for each in judged):
        own = [each for each in judged if each.server == server and each.id in rows]
        own = [replace(each, confidence=rows[each.id]["confidence_now"]) for each in own]
        if not any(each.verdict == "false_positive" for each in own):
            continue
        if server not in proposing:
            tried += _threshold(server, [rows[each.id] for each in own])
            continue
        for proposal in await _proposals(gateway, proposing[server], own):
            rules = yaml.safe_dump(proposal["rules"], allow_unicode=True, default_flow_style=None)
            tried.append(
                Suggestion(server, str(proposal.get("change")), rules, await rechecker(proposal["rules"]).run(own))
            )
    useful = (each for each in tried if each.fixed)
    return Suggestions(sorted(useful, key=lambda each: (bool(each.objection), -each.fixed)), today)


async def _proposals(gateway: Gateway, tool: Tool, judged: list[Finding]) -> list[Json]:
    shown = [
        {name: getattr(each, name) for name in ("subject", "kind", "confidence", "verdict")}
        | {"detail": each.detail, "evidence": [piece for piece in each.evidence if "text" in piece]}
        for each in judged[-_MOST_SHOWN_TO_A_SERVER:]
    ]
    async with await gateway.start("call", tool.name, origin="eval") as run:
        step = await gateway.call(run, tool.name, {"findings": shown})
        run.finish("completed" if step.ok else "failed")
    proposals = step.result.get("proposals") if step.ok and isinstance(step.result, dict) else None
    if not isinstance(proposals, list):
        raise UsageError(f"{tool.name} gave no list of proposals. {step.error or ''}".strip())
    return [each for each in proposals if isinstance(each, dict) and isinstance(each.get("rules"), dict)][:MOST_TRIED]


def _threshold(server: str, rows: list[Json]) -> Iterator[Suggestion]:
    """For a server that takes no rules on trial: the confidences of today's recheck are the proof."""
    confirmed = [row["confidence_now"] for row in rows if row["verdict"] == "confirmed"]
    if confirmed:
        least = min(confirmed)
        gone = {"change": "fixed", "flipped": True, "severity_now": None, "alert_now": None}
        proof = Recheck([row | gone if row["confidence_now"] < least else row for row in rows])
        yield Suggestion(server, f"Ignore the findings of {server} with a confidence under {least:g}", "", proof)
