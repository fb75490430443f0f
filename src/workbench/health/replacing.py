"""Starting a rollout: its checks, and the dossier that is written before anything changes."""

from __future__ import annotations

import secrets
from collections.abc import Mapping, Sequence
from typing import Any

from workbench.config.health import RollbackRule, RolloutSettings
from workbench.core import clock
from workbench.core.catalog import Tool
from workbench.core.errors import REFUSALS, UsageError, did_you_mean
from workbench.core.jsontext import Json, dumps, loads
from workbench.core.paths import filled_values
from workbench.gateway import guard
from workbench.gateway.maps import Maps
from workbench.health.clinic import DAY, Clinic
from workbench.health.contracts import parameters
from workbench.health.preflight import Preflight
from workbench.health.schedule import DAYS
from workbench.store.rollouts import RETIRED, Outcome, Rollouts
from workbench.store.tool_use import Call, Sample, ToolUse
from workbench.text.structured import validated

MOST_CHECKED = 200
_BASELINE_CALLS = 500


def replace(
    clinic: Clinic,
    olds: Mapping[str, Any],
    new_name: str,
    *,
    key: str | None,
    ignore: Sequence[str],
    rule: Json | None,
    reason: str,
) -> str:
    """``olds`` has the maps of each old tool. Returns the id of the rollout."""
    catalog, use = clinic.catalog(fresh=True), ToolUse(clinic.store)
    new = clinic.tool(new_name)
    named = {clinic.tool(name).name: maps for name, maps in olds.items()}
    maps = {name: validated(Maps, loads(dumps(each or {})), f"The maps of {name}") for name, each in named.items()}
    if not maps or new.name in maps:
        raise UsageError(f"Name at least one old tool, other than {new.name} itself.")
    tools = [catalog[name] for name in maps]
    if not clinic.gateway.listing.rules(new).allowed:
        raise UsageError(f"The [policy] in workbench.toml does not allow {new.name}.")
    for tool in tools if key else ():
        if key not in (takes := parameters(tool)):
            raise UsageError(f'key: {tool.name} takes no "{key}".{did_you_mean(key or "", takes)}')
    _refuse_conflicts(clinic, list(maps), new.name)
    settings = clinic.settings.section("rollouts", RolloutSettings)
    usual = settings.model_dump(include=set(RollbackRule.model_fields))
    trigger = validated(RollbackRule, usual | (rule or {}), "rule")
    kind = "merge" if len(tools) > 1 else "upgrade" if tools[0].bare_name == new.bare_name else "replace"
    calls = clinic.calls(catalog)
    samples = {tool.name: use.samples(calls.get(tool.name, []), MOST_CHECKED) for tool in (*tools, new)}
    checks = [Preflight(clinic, tool, new, maps[tool.name]) for tool in tools]
    for tool, check in zip(tools, checks, strict=True):
        check.run(samples[tool.name], samples[new.name], upgrade=kind == "upgrade")
    if problems := list(dict.fromkeys(problem for check in checks for problem in check.problems)):
        more = [f"And {len(problems) - 5:,} more."] if len(problems) > 5 else []
        raise UsageError(clinic.store.redactor.text("\n".join(["The rollout was not started.", *problems[:5], *more])))
    # A tool that models already choose stays in their view.
    in_use = any(call.origin != "probe" and not call.indirect for call in calls.get(new.name, ()))
    dossier = _dossier(clinic, kind, {name: each.written() for name, each in maps.items()}, reason) | {
        "new": {"tool": new.name, "hidden": kind == "upgrade" or not in_use, **_described(clinic, new)},
        "shadowed": all(tool.effect == "read" for tool in (*tools, new)),
        "checked": [sentence for check in checks for sentence in check.checked],
        "key": key,
        "ignore": [ignore] if isinstance(ignore, str) else list(ignore),
        "rule": trigger.model_dump(),
        "triggers": guard.stated(trigger),
        "observe_days": settings.observe_days,
    }
    before = [outcome for tool in tools for outcome in _baseline(calls.get(tool.name, []), samples[tool.name])]
    return _start(clinic, "shadow", dossier, before, automatic=False)


def retire(clinic: Clinic, name: str, reason: str, *, automatic: bool = False) -> str:
    dossier = _dossier(clinic, "retire", {clinic.tool(name).name: {}}, reason) | {"new": None}
    return _start(clinic, RETIRED, dossier, [], automatic=automatic)


def _start(clinic: Clinic, stage: str, dossier: Json, before: list[Outcome], *, automatic: bool) -> str:
    rollout_id = f"r-{secrets.token_hex(4)}"
    dossier["steps_back"] = [
        f'Run wb.rollout("{rollout_id}").rollback(), or: workbench rollout back {rollout_id}',
        "Every process sends its next call to the old tool, and models see that tool again.",
        "If its server was removed or changed, restore it from the entry and the definition in this dossier.",
    ]
    with clinic.store.transaction():
        _refuse_conflicts(clinic, list(dossier["old"]), dossier["new"] and dossier["new"]["tool"])
        Rollouts(clinic.store).start(rollout_id, stage, dossier, before, automatic=automatic)
    return rollout_id


def _refuse_conflicts(clinic: Clinic, olds: Sequence[str], new: str | None) -> None:
    for other in Rollouts(clinic.store).in_force():
        # A replacement that is done may itself be replaced; nothing else may share a tool.
        taken = [*other.old, *([other.new] if other.under_way else [])]
        if name := next((name for name in (*olds, new) if name and name in taken), None):
            raise UsageError(f"{name} is part of the rollout {other.id} ({other.stage}). Finish it or roll it back.")


def _dossier(clinic: Clinic, kind: str, maps: dict[str, Json], reason: str) -> Json:
    old = {name: {"maps": each, **_described(clinic, clinic.tool(name))} for name, each in maps.items()}
    keep_until = clinic.day(clock.now() + 2 * DAYS["edge"]["review"] * DAY)
    said = clinic.store.redactor.text(reason)
    return {"kind": kind, "reason": said, "old": old, "keep_at_least_until": str(keep_until)}


def _described(clinic: Clinic, tool: Tool) -> Json:
    config = clinic.servers.get(tool.server)
    return {"definition": tool.definition(), "server": config.as_written if config else None}


def _baseline(calls: Sequence[Call], samples: Sequence[Sample]) -> list[Outcome]:
    sizes = {sample.at: filled_values(sample.result) for sample in samples}
    unsent = REFUSALS | {"invalid_arguments", "cancelled"}
    sent = [call for call in calls if call.origin != "probe" and call.error_kind not in unsent][-_BASELINE_CALLS:]
    return [Outcome(call.at, call.error_kind, call.duration_ms, sizes.get(call.at), call.trace_id) for call in sent]
