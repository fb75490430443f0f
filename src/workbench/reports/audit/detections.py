"""Findings: what was detected, how well, what waits for review, and claims with no source."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.core.finding import SEVERITIES
from workbench.core.rates import counted
from workbench.provenance import CLAIM_KINDS
from workbench.reports.audit.parts import Recommendation, Section, Urgency, Week
from workbench.ui import kit

if TYPE_CHECKING:
    import pandas as pd

_MOST_LISTED = 8
_MOST_KINDS = 15
_RAISED = ("high", "medium")


def detections(week: Week) -> Section:
    say, title = week.say, week.say("Detections", "检测结果")
    now, before = (each[~each["kind"].isin(CLAIM_KINDS)] for each in (week.findings, week.findings_before))
    if now.empty:
        return Section("detections", title, say("No tool reported a finding.", "没有工具报告发现。"))
    high = now[now["severity"] == "high"]
    line = say(
        f"{counted(len(now), 'finding')} came up, {len(high):,} of high severity; {week.last} had {len(before):,}.",
        f"共有 {len(now):,} 项发现，其中 {len(high):,} 项为高危（{week.last}共 {len(before):,} 项）。",
    )
    counts = before["kind"].value_counts()
    kinds = sorted(now.groupby("kind"), key=lambda pair: -len(pair[1]))
    rows = [
        [
            kit.term(str(kind)),
            *(int((group["severity"] == each).sum()) for each in SEVERITIES),
            len(group),
            counts.get(kind, 0),
            week.links.to(group["trace_id"], 1),
        ]
        for kind, group in kinds[:_MOST_KINDS]
    ]
    columns = say.columns(
        f"Kind|High|Medium|Low|Info|All|{week.last.capitalize()}|Trace", f"类型|高|中|低|提示|合计|{week.last}|轨迹"
    )
    open_high = high[high["verdict"].isna()]
    body = [
        kit.table(rows, columns, total=len(kinds)),
        _quality(week, now, before),
        not open_high.empty
        and [kit.el("h3", say("High, with no verdict", "尚未判定的高危发现")), _listed(week, open_high)],
        week.source("findings", f"kind not in {list(CLAIM_KINDS)}"),
    ]
    text = say(
        f"Review the {counted(len(open_high), 'high-severity finding')} with no verdict, in %findings.",
        f"在 %findings 中复核 {len(open_high):,} 项尚未判定的高危发现。",
    )
    return Section(
        "detections", title, line, body, [Recommendation(Urgency.NOW, text)] * (not open_high.empty), leads=True
    )


def _quality(week: Week, *weeks: pd.DataFrame) -> kit.Markup:
    say = week.say
    if all(each["verdict"].isna().all() for each in weeks):
        unknown = say(
            "No finding has a verdict, so false alarms and misses are unknown.", "没有人工判定，误报率与漏报率未知。"
        )
        return kit.el("p", kit.muted(unknown))
    alarms = [say("False alarms: high or medium findings judged false", "误报率：中高危发现中被判为误报的比例")]
    misses = [say("Misses: confirmed findings graded low or info", "漏报率：已确认的发现中被评为低危或提示的比例")]
    for each in weeks:
        raised = each[each["severity"].isin(_RAISED) & each["verdict"].notna()]
        confirmed = each[each["verdict"] == "confirmed"]
        alarms.append(say.rate(int((raised["verdict"] == "false_positive").sum()), len(raised)))
        misses.append(say.rate(int((~confirmed["severity"].isin(_RAISED)).sum()), len(confirmed)))
    return kit.table(
        [alarms, misses],
        [say("Findings with a verdict", "已判定的发现"), week.this.capitalize(), week.last.capitalize()],
    )


def backlog(week: Week) -> Section:
    say, title, (start, end) = week.say, week.say("Review backlog", "待复核"), week.period.bounds
    waiting, tasks = week.usage.unreviewed(end), week.tasks[-1]
    runs = tasks[tasks["status"] == "needs_review"]
    if waiting.empty and runs.empty:
        return Section("backlog", title, say("Nothing waits for review.", "没有待复核的事项。"))
    old = int((waiting["created_at"] < start).sum())
    parts = [say(counted(len(waiting), "finding"), f"{len(waiting):,} 项发现")] * (not waiting.empty)
    parts += [say(counted(len(runs), "run"), f"{len(runs):,} 个运行")] * (not runs.empty)
    both = say(" and ", "，").join(parts)
    line = say(f"Waiting for review: {both}.", f"待复核：{both}。")
    if old:
        line += say(f" Findings left from before: {old:,}.", f"其中 {old:,} 项发现是此前遗留的。")
    body = [
        not waiting.empty and _listed(week, waiting),
        not runs.empty and kit.el("p", say("The latest runs: ", "最近的运行："), week.links.to(runs["id"], 5)),
    ]
    text = say(f"Work off the review backlog: {both}.", f"清理待复核事项：{both}。")
    return Section("backlog", title, line, body, [Recommendation(Urgency.THIS_WEEK if old else Urgency.LATER, text)])


def claims(week: Week) -> Section:
    say, title = week.say, week.say("Unsourced claims", "无来源的陈述")
    now, before = (each[each["kind"].isin(CLAIM_KINDS)] for each in (week.findings, week.findings_before))
    if now.empty:
        return Section("claims", title, say("None was reported.", "没有报告。"))
    wrong = now[now["kind"] == "contradicted_claim"]
    line = say(
        f"{counted(len(now), 'claim')} had no support ({len(before):,} {week.last}). "
        f"The sources contradict {len(wrong):,} of them.",
        f"{len(now):,} 条陈述缺乏依据，其中 {len(wrong):,} 条与来源矛盾（{week.last} {len(before):,} 条）。",
    )
    open_wrong = int(wrong["verdict"].isna().sum())
    text = say(
        f"Correct {counted(open_wrong, 'claim')} that the sources contradict.",
        f"更正 {open_wrong} 条与来源矛盾的陈述。",
    )
    return Section(
        "claims", title, line, _listed(week, now), [Recommendation(Urgency.THIS_WEEK, text)] * bool(open_wrong)
    )


def _listed(week: Week, findings: pd.DataFrame) -> kit.Markup:
    """The gravest first."""
    say = week.say
    names = dict(zip(SEVERITIES, say.columns("high|medium|low|info", "高|中|低|提示"), strict=True))
    ranked = findings.assign(rank=findings["severity"].map(SEVERITIES.index))
    rows = [
        [
            kit.badge(names[row["severity"]], kit.tone_of(row["severity"])),
            kit.shorten(row["subject"], 120),
            kit.shorten(row["summary"] or kit.term(row["kind"]), 300),
            week.links.to([row["trace_id"]]),
        ]
        for row in ranked.sort_values(["rank", "confidence"], ascending=[True, False])
        .head(_MOST_LISTED)
        .to_dict("records")
    ]
    return kit.table(rows, say.columns("Severity|Subject|Finding|Trace", "级别|对象|发现|轨迹"), total=len(findings))
