"""A rollout: where it stands, how the new tool is doing, and the way back."""

from __future__ import annotations

from datetime import datetime

from workbench.core.display import static_html
from workbench.core.jsontext import Json
from workbench.core.rates import rate
from workbench.rollouts.steering.evidence import RolloutEvidence
from workbench.rollouts.steering.rollout import Rollout
from workbench.rollouts.traffic.maps import Maps
from workbench.store.rollouts import RETIRED, ROLLED_BACK, SHARES
from workbench.ui import kit
from workbench.ui.kit import Markup, el, join

_ARMS = {"old": "Old tool", "shadow": "New tool, as a shadow", "new": "New tool, answering"}
_TITLES = {
    "shadow": "{new} is shadowing {old}",
    "observing": "{new} has replaced {old}, and is being observed",
    "done": "{new} has replaced {old}",
    RETIRED: "{old} is retired",
    ROLLED_BACK: "{old} is back in place",
}
_TONES: dict[str, kit.Tone] = {ROLLED_BACK: "bad", "done": "good", RETIRED: "neutral", "rehearsed": "neutral"}


@static_html.register
def _rollout_view(rollout: Rollout) -> str:
    return kit.view(rollout_body(rollout), styles=["checkup.css"])


def stage_badge(stage: str) -> Markup:
    return kit.badge(kit.term(stage), _TONES.get(stage, "info"))


def rollout_body(rollout: Rollout) -> Markup:
    dossier, evidence = rollout.dossier, rollout.evidence()
    stage, new = dossier["stage"], dossier["new"] and dossier["new"]["tool"]
    title = _TITLES.get(stage, "{new} answers {stage} of the calls to {old}")
    if stage == "shadow" and not dossier["shadowed"]:
        title = "{new} is ready to replace {old}"
    history = [
        (datetime.fromisoformat(each["at"]), stage_badge(each["stage"]), each["by"], each["reason"])
        for each in dossier["history"]
    ]
    return join(
        kit.headline(
            title.format(new=new, old=", ".join(dossier["old"]), stage=stage),
            f"rollout {rollout.id}",
            dossier["reason"],
            badges=stage_badge(stage),
        ),
        _stages(dossier) if new else None,
        _verdict(dossier, evidence),
        _arms(evidence) if new else None,
        kit.fold("Where the shadows differed", kit.table(evidence.differences), open=stage == "shadow")
        if evidence.differences
        else None,
        kit.fold("History", kit.table(history, ["When", "Stage", "By", "Why"])),
        kit.fold("Dossier", _dossier(dossier)),
    )


def _stages(dossier: Json) -> Markup:
    reached = {each["stage"] for each in dossier["history"]}
    marks = {name: "wb-now" if name == dossier["stage"] else "wb-past" if name in reached else None for name in SHARES}
    steps = (el("li", name, cls=mark, aria_current=mark == "wb-now" and "step") for name, mark in marks.items())
    return el("ol", steps, cls="wb-stages")


def _verdict(dossier: Json, evidence: RolloutEvidence) -> Markup | None:
    if dossier["stage"] == ROLLED_BACK:
        event = next(each for each in dossier["history"] if each["stage"] == ROLLED_BACK)
        automatic = event["by"] == "rule"
        return kit.notice("It rolled itself back. " * automatic, event["reason"], tone="bad" if automatic else "info")
    if evidence.concerns:
        return kit.notice([el("div", concern) for concern in evidence.concerns], tone="warn")
    if dossier["stage"] in (RETIRED, "done"):
        return None
    return kit.notice("Nothing speaks against the next stage.", tone="good")


def _arms(evidence: RolloutEvidence) -> Markup:
    rows = [
        (
            label,
            rate(arm["ok"], arm["calls"]),
            rate(evidence.agreed, arm["calls"]) if name == "shadow" else "",
            kit.duration(arm["median_ms"]),
            arm["size"],
            f"{arm['rated_good']} good, {arm['rated_bad']} bad" if arm["rated_good"] + arm["rated_bad"] else "",
        )
        for name, label in _ARMS.items()
        if (arm := evidence.arms[name])["calls"]
    ]
    columns = ["", "Success", "Same result", "Median time", "Values in a result"]
    columns += ["Ratings"] * any(row[-1] for row in rows)
    chosen = evidence.selection
    return join(
        kit.table([row[: len(columns)] for row in rows], columns, empty="No calls yet."),
        chosen and el("p", "Labelled requests routed right: {before} of {cases} before, {now} now.".format(**chosen)),
    )


def _dossier(dossier: Json) -> Markup:
    rules = [
        el("div", f"{name}, {part}: ", kit.code(str(rule)))
        for name, old in dossier["old"].items()
        for part in ("arguments", "result")
        for rule in getattr(Maps.model_validate(old["maps"]), part)
    ]
    return kit.facts(
        {
            "Maps": join(rules),
            "Checked": " ".join(dossier.get("checked", ())),
            "Triggers": dossier.get("triggers"),
            "Steps back": join(el("div", step) for step in dossier["steps_back"]),
            "Kept": f"at least until {dossier['keep_at_least_until']}",
            "Definitions": kit.json_tree({"old": dossier["old"], "new": dossier["new"]}, open_depth=1),
        }
    )
