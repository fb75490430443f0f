"""The state of the tools: their grades, changes to their definitions, and replacements."""

from __future__ import annotations

from datetime import datetime

from workbench.core.rates import counted
from workbench.health import history
from workbench.health.checkup import Card
from workbench.health.symptom import Symptom
from workbench.reports.audit.parts import Recommendation, Section, Urgency, Week
from workbench.reports.audit.problems import TOP
from workbench.ui import kit

_MOST_ACTIONS = 3
_WHY = ("reasons", "advice")


def checkup(week: Week) -> Section:
    say, (start, end) = week.say, week.period.bounds
    title, latest = say("Tool checkup", "工具体检"), history.latest_checkup(week.store, end)
    due = Recommendation(
        Urgency.LATER,
        say("Grade the tools, with the command workbench checkup.", "给工具评级：运行 workbench checkup。"),
    )
    if latest is None:
        wanted = week.has_servers and not week.calls.empty
        return Section("checkup", title, say("No checkup has run.", "尚未运行体检。"), actions=[due] * wanted)
    if not latest.cards:
        return Section("checkup", title, say("No server's tools were there to check.", "没有可供体检的服务器工具。"))
    frame = latest.to_frame(language=say.language)
    previous = history.latest_checkup(week.store, min(start, latest.made_at))
    was = previous.to_frame().set_index("tool")["grade"].to_dict() if previous else {}
    names = {grade: kit.term(grade, say.language) for grade in ("red", "yellow", "green", "unknown")}
    graded = {grade: frame[frame["grade"] == grade].to_dict("records") for grade in names}
    ailing = graded["red"] + graded["yellow"]
    red, yellow = len(graded["red"]), len(graded["yellow"])
    nouns = "tools" if frame["tool"].str.contains(".", regex=False).all() else "tools and skills"
    checked = counted(len(frame), "tool", nouns)
    if ailing:
        line = say(
            f"{len(ailing)} of {checked} need{'s' * (len(ailing) == 1)} attention: {red} red, {yellow} yellow.",
            f"{len(frame)} 个工具中有 {len(ailing)} 个需要关注：红 {red} 个，黄 {yellow} 个。",
        )
    elif not graded["unknown"]:
        line = say(f"None of {checked} needs attention.", f"{len(frame)} 个工具均无需关注。")
    else:
        line = say(
            f"The checkup passed {len(graded['green'])} of {checked}.",
            f"{len(frame)} 个工具中有 {len(graded['green'])} 个通过。",
        )
    if unknown := len(graded["unknown"]):
        line += say(
            f" It could not grade {unknown}, for lack of probes and calls.", f"{unknown} 个没有探针和调用，状况未知。"
        )
    known = {name for card in latest.cards for name in (card.tool, card.tool.partition(".")[2])}
    if outside := len(set(week.calls["tool"]) - known):
        line += say(
            f" It does not cover {counted(outside, 'tool')} that no server here offers.",
            f"另有 {outside} 个被调用的工具不在这里的服务器上，未纳入体检。",
        )

    def badge(grade: str | None) -> kit.Markup | None:
        return kit.badge(names[grade], kit.tone_of(grade)) if grade else None

    rows = [
        [row["tool"], badge(row["grade"]), badge(was.get(row["tool"])), *(kit.prose(row[key]) for key in _WHY)]
        for row in ailing
    ]
    columns = say.columns("Tool|Grade|Before|Why|What to do", "工具|等级|此前|原因|建议")
    if previous is None:
        columns, rows = columns[:2] + columns[3:], [row[:2] + row[3:] for row in rows]
    counts = {grade: len(graded[grade]) for grade in names if graded[grade]}
    body = [
        kit.el(
            "p",
            [[kit.badge(f"{count} {names[grade]}", kit.tone_of(grade)), " "] for grade, count in counts.items()],
            kit.muted(say("as of ", "截至 "), kit.moment(latest.made_at, week.period.zone)[:16]),
        ),
        bool(rows) and kit.table(rows, columns, most=50),
    ]
    actions = _ailments(week, latest.attention) + [due] * (latest.made_at < start)
    return Section("checkup", title, line, body, actions, leads=True)


def _ailments(week: Week, cards: list[Card]) -> list[Recommendation]:
    """A tool whose failed calls page one lists as a problem is not listed again for failing."""
    say = week.say
    listed = {each.tool for each in list(week.problems.causes())[:TOP] if each.kind == "failed_call"}
    left = [(card, [s for s in card.problems if card.tool not in listed or not _is_failing(card, s)]) for card in cards]
    worst = [(card.tool, symptoms[0]) for card, symptoms in left if symptoms]
    red = [(tool, symptom) for tool, symptom in worst if symptom.level == "red"][:_MOST_ACTIONS]
    actions = [
        Recommendation(
            Urgency.NOW,
            tool + say(": ", "：") + say.sentences([symptom.reason(say.language), symptom.advice(say.language)]),
            is_problem=True,
        )
        for tool, symptom in red
    ]
    if rest := [each[0] for each in worst if each not in red]:
        named = ", ".join(rest[:3]) + "…" * (len(rest) > 3) + say(".", "。") * (len(rest) <= 3)
        text = say(
            f"Follow the checkup's advice for {counted(len(rest), 'tool')}: ", f"按体检建议处理 {len(rest)} 个工具："
        )
        actions.append(Recommendation(Urgency.THIS_WEEK, text + named, is_problem=True))
    return actions


def _is_failing(card: Card, symptom: Symptom) -> bool:
    if symptom.kind == "probes_failing":
        return all(fault["say"] == "call_failed" for probe in card.probes for fault in probe["faults"])
    return symptom.kind in ("success_low", "success_fell", "retries_rose")


def catalog(week: Week) -> Section:
    say, changes = week.say, history.catalog_changes(week.store, *week.period.bounds, week.say.language)
    title = say("Catalog changes", "工具目录变更")
    if changes.empty:
        return Section("catalog", title, say("No change to a tool's definition was seen.", "未发现工具定义变更。"))
    breaking = changes[changes["breaking"].astype(bool)]
    line = say(
        f"{counted(len(changes), 'change')} to tool definitions, {len(breaking)} breaking.",
        f"工具定义有 {len(changes)} 处变更，其中 {len(breaking)} 处不兼容。",
    )
    classes = kit.badge(say("compatible", "兼容")), kit.badge(say("breaking", "不兼容"), "bad")
    rows = [
        [_when(week, row["at"]), row["tool"], row["change"], classes[bool(row["breaking"])]]
        for row in changes.sort_values("breaking", ascending=False, kind="stable").to_dict("records")
    ]
    table = kit.table(rows, say.columns("When|Tool|Change|Effect on callers", "时间|工具|变更|对调用方的影响"), most=30)
    listed = ", ".join(breaking["tool"].unique()[:3])
    text = say(f"Review the breaking changes to {listed}.", f"复查 {listed} 的不兼容变更。")
    actions = [Recommendation(Urgency.NOW, text)] * (not breaking.empty)
    return Section("catalog", title, line, table, actions, changes=[line])


def rollouts(week: Week) -> Section:
    say, events = week.say, history.rollout_events(week.store, *week.period.bounds)
    title = say("Rollouts", "工具替换")
    if events.empty:
        return Section("rollouts", title, say("No replacement began, advanced or ended.", "没有替换开始、推进或结束。"))
    undone = events[events["rolled_back"].astype(bool)]
    count = events["old"].nunique()
    line = say(
        f"{counted(count, 'replacement')} moved, with {counted(len(undone), 'rollback')}.",
        f"{count} 项替换有进展，回滚 {len(undone)} 次。",
    )
    rows = [
        [_when(week, row["at"]), row["old"], row["new"], kit.term(row["stage"], say.language), row["reason"]]
        for row in events.to_dict("records")
    ]
    table = kit.table(rows, say.columns("When|Old tool|New tool|Stage|Why", "时间|旧工具|新工具|阶段|原因"), most=30)
    actions = [
        Recommendation(
            Urgency.THIS_WEEK, say(f"The replacement of {old} was rolled back: {why}", f"{old} 的替换已回滚：{why}")
        )
        for old, why in undone.sort_values("at", ascending=False)[["old", "reason"]].head(_MOST_ACTIONS).to_numpy()
    ]
    return Section("rollouts", title, line, table, actions, leads=bool(actions))


def _when(week: Week, at: datetime) -> kit.Markup:
    return kit.el("span", kit.moment(at.timestamp(), week.period.zone)[:16], style="white-space:nowrap")
