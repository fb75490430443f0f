"""Selection accuracy, and its regressions."""

from __future__ import annotations

from workbench.core.rates import counted, percent
from workbench.core.words import Words
from workbench.evals.comparison import Comparison
from workbench.evals.history import History
from workbench.evals.records import Header
from workbench.reports.audit.parts import Recommendation, Section, Urgency, Week
from workbench.ui import kit
from workbench.ui.evals.history_view import history_chart

_HISTORY_WEEKS = 13
_MOST_BROKEN = 20


def accuracy(week: Week) -> Section:
    say, (start, end) = week.say, week.period.bounds
    title = say("Tool selection", "工具选择")
    history = History(week.store, week.period.earlier(_HISTORY_WEEKS).bounds[0], end, zone=week.period.zone)
    latest = {label: runs[-1] for label, runs in history.series.items() if runs[-1].created_at >= start}
    chart = history_chart(history, say("Accuracy, with 95% interval", "准确率及 95% 区间"))
    if not latest:
        line = say(f"No evaluation ran {week.this}.", f"{week.this}没有运行评测。")
        return Section("accuracy", title, line, chart or None)

    changes = history.changes_since(start)
    worse = {label: change for label, change in changes.items() if change.regressed}
    latest = dict(sorted(latest.items(), key=lambda item: (not item[1].is_agents_own, -item[1].created_at)))
    rates = {label: _rate(run, say) for label, run in latest.items()}
    line = _lead(next(iter(latest.values())), say)
    if worse:
        line += say(f" {counted(len(worse), 'evaluation')} regressed.", f"{len(worse)} 项评测出现退步。")
    rows = [
        [
            label,
            say(run.whose(), run.whose("zh")),
            rates[label],
            run.metrics["errors"],
            _change(changes.get(label), say),
            kit.el("code", run.id, style="white-space:nowrap"),
        ]
        for label, run in latest.items()
    ]
    columns = say.columns(
        "Cases and selector|What was measured|Accuracy|Errors|Change|Run",
        "用例与选择器|评测对象|准确率|出错|与此前相比|运行",
    )
    body = [kit.table(rows, columns), chart, [_broken(*pair, say) for pair in worse.items()]]
    actions = []
    for label, change in worse.items():
        broken, fixed = len(change.broken), len(change.fixed)
        text = say(
            f"Selection got worse on {label}: {counted(broken, 'case')} broke and {fixed} were fixed. Review them.",
            f"{label} 的工具选择退步：{broken} 个用例变错，{fixed} 个修复。请复查。",
        )
        actions.append(Recommendation(Urgency.NOW, text))
    return Section("accuracy", title, line, body, actions, leads=True)


def _rate(run: Header, say: Words) -> str:
    figures = run.metrics
    return say.rate(figures["correct"], figures["scored"], (figures["accuracy_low"], figures["accuracy_high"]))


def _lead(run: Header, say: Words) -> str:
    figure = _rate(run, say)
    line = say(
        f"Selection accuracy on {run.name} is {figure} for {run.whose()}.",
        f"{run.name} 的选择准确率为 {figure}，评测对象是{run.whose('zh')}。",
    )
    if run.kind == "recorded" and "argument_accuracy" in run.metrics:
        exact = percent(run.metrics["exact_accuracy"])
        line += say(f" With the arguments it is {exact}.", f"计入参数后为 {exact}。")
    return line


def _change(change: Comparison | None, say: Words) -> object:
    if change is None:
        return say("First run", "首次运行")
    badge = {
        "regressed": kit.badge(say("regressed", "退步"), "bad"),
        "likely regressed": kit.badge(say("likely regressed", "可能退步"), "warn"),
        "likely improved": kit.badge(say("likely improved", "可能提升"), "info"),
        "improved": kit.badge(say("improved", "提升"), "good"),
        "unchanged": kit.badge(say("no clear change", "无明显变化")),
        "inconclusive": kit.badge(say("too few scored", "有效用例不足"), "warn"),
    }[change.outcome]
    points = f"{100 * change.delta:+.1f} {say('points', '个百分点')}"
    return kit.join(badge, " ", kit.muted(f"{points}, p = {change.p_value:.2g}"))


def _broken(label: str, change: Comparison, say: Words) -> kit.Markup:
    cases = change.to_frame().query("change == 'broken'")[["request", "expected", "after"]]
    columns = say.columns("Request|Expected|Now chosen", "请求|应选|现选")
    heading = kit.el("h3", say(f"Newly wrong on {label}", f"{label} 中新出错的用例"))
    return kit.join(heading, kit.table(cases.set_axis(columns, axis=1), most=_MOST_BROKEN))
