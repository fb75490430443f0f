"""What people and policy allowed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.core.errors import REFUSALS
from workbench.core.rates import counted
from workbench.reports.audit.parts import Recommendation, Section, Urgency, Week
from workbench.ui import kit

if TYPE_CHECKING:
    import pandas as pd


def approvals(week: Week) -> Section:
    say, title = week.say, week.say("Approvals and refusals", "审批与拒绝")
    decided, decided_before = (week.usage.decisions(*each.bounds) for each in (week.period, week.period.earlier()))
    by_policy = REFUSALS - {"rejected", "awaiting_approval"}
    refused, refused_before = (each[each["error_kind"].isin(by_policy)] for each in (week.calls, week.calls_before))
    waiting = week.usage.waiting(week.period.bounds[1])
    if decided.empty and refused.empty and waiting.empty:
        return Section(
            "approvals", title, say("No call needed approval, and none was refused.", "没有调用需要审批或被拒绝。")
        )

    approved, earlier = int(decided["approved"].sum()), int(decided_before["approved"].sum())
    line = say(
        f"People approved {counted(approved, 'call')} and rejected {len(decided) - approved}; policy refused "
        f"{len(refused)}.",
        f"人工批准 {approved} 次，驳回 {len(decided) - approved} 次；策略拒绝 {len(refused)} 次。",
    )
    if len(decided_before) or len(refused_before):
        rejected = len(decided_before) - earlier
        line += say(
            f" {week.last.capitalize()}, {earlier} approved, {rejected} rejected and {len(refused_before)} refused.",
            f"{week.last}批准 {earlier} 次，驳回 {rejected} 次，拒绝 {len(refused_before)} 次。",
        )
    outcomes = {
        say("approved", "已批准"): decided[decided["approved"]],
        say("rejected", "已驳回"): decided[~decided["approved"]],
        say("denied by policy", "策略禁止"): refused[refused["error_kind"] == "denied"],
        kit.term("breaker_open", say.language): refused[refused["error_kind"] == "breaker_open"],
    }
    rows = [
        [tool, outcome, say.listed(_people(group)), len(group), week.links.to(group["trace_id"])]
        for outcome, calls in outcomes.items()
        for tool, group in calls.groupby("tool")
    ]
    held = [
        [kit.moment(run["started_at"], week.period.zone)[:16], run["request"], week.links.to([run["id"]])]
        for run in waiting.head(10).to_dict("records")
    ]
    body = [
        bool(rows)
        and kit.table(rows, say.columns("Tool|Outcome|By|Calls|Traces", "工具|结果|审批人|次数|轨迹"), most=50),
        bool(held) and kit.el("h3", say("Still waiting", "仍在等待")),
        bool(held) and kit.table(held, say.columns("Since|Request|Trace", "开始于|请求|轨迹"), total=len(waiting)),
    ]
    text = say(
        f"Approve or reject the {counted(len(waiting), 'run')} waiting for a person.",
        f"处理 {len(waiting)} 个等待审批的运行。",
    )
    return Section("approvals", title, line, body, [Recommendation(Urgency.THIS_WEEK, text)] if held else [])


def _people(calls: pd.DataFrame) -> list[str]:
    return sorted(filter(None, set(calls["person"].dropna()))) if "person" in calls else []
