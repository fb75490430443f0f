"""The check of the week's hash chains."""

from __future__ import annotations

from workbench.core.rates import counted
from workbench.reports.audit.parts import Recommendation, Section, Urgency, Week
from workbench.store.chain import verify
from workbench.ui import kit


def integrity(week: Week) -> Section:
    say, outcome = week.say, verify(week.store, *week.period.bounds)
    title = say("Integrity", "完整性")
    if not outcome.traces and outcome.ok:
        return Section("integrity", title, say("There is no trace to check.", "没有可校验的轨迹。"))
    keep = say(
        "Keep this digest elsewhere. The record is not signed, but rewriting these traces would change the digest.",
        "哈希链没有签名。请在别处保存此摘要：这些轨迹若被改写，摘要会随之改变。",
    )
    digest = [kit.facts({say("Digest", "摘要"): kit.code(outcome.digest)}), kit.el("p", kit.muted(keep))]
    if outcome.ok:
        line = say(
            f"The record is intact: {counted(outcome.steps, 'step')} in {counted(outcome.traces, 'trace')}.",
            f"记录完整：{outcome.traces:,} 条轨迹，共 {outcome.steps:,} 个步骤。",
        )
        return Section("integrity", title, line, digest)
    count = len(outcome.problems)
    line = say(
        f"The record was changed: the check found {counted(count, 'problem')}.", f"记录被改动：发现 {count} 处问题。"
    )
    rows = [[kit.code(each.trace_id), each.step, each.what] for each in outcome.problems]
    table = kit.table(rows, say.columns("Trace|Step|Problem", "轨迹|步骤|问题"), most=50)
    action = Recommendation(Urgency.NOW, say("Find out who changed the record.", "查明记录被改动的原因。"))
    return Section("integrity", title, line, [table, digest], [action], leads=True)
