"""Usage and reliability."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from workbench.core.period import Period
from workbench.core.rates import clearly_lower, counted, percent
from workbench.core.trace import CALL_KINDS, USAGE_ORIGINS
from workbench.core.words import Words
from workbench.reports.audit.parts import Recommendation, Section, Urgency, Week
from workbench.ui import kit
from workbench.ui.kit import Cell, el

if TYPE_CHECKING:
    import pandas as pd

_OPEN_TOOLS = 15
_MOST_TOOLS = 200
_MOST_FAILURES = 10
_MOST_ACTIONS = 3
#: Under this many calls, a tool's latency says too little to act on.
_ENOUGH_CALLS = 5


def figures(week: Week) -> list[kit.Markup]:
    """The tiles of page one."""
    if week.calls.empty:
        return []
    say = week.say
    totals = [week.usage.call_totals(*period.bounds) for period in week.trend]
    (calls, ok, timeouts), (calls_before, ok_before, timeouts_before) = totals[-1], totals[-2]
    times = [float(tasks["duration_ms"].mean()) for tasks in week.tasks]

    before = week.before
    fell = clearly_lower(ok, calls, ok_before, calls_before)
    tiles = [
        kit.tile(
            say("Calls", "调用"),
            f"{calls:,}",
            before(calls_before and f"{calls_before:,}"),
            trend=[n or None for n, *_ in totals],
        ),
        kit.tile(
            say("Calls that worked", "调用成功率"),
            percent(ok / calls),
            before(calls_before and percent(ok_before / calls_before), -fell),
            tone="bad" if fell else "neutral",
            trend=[good / n if n else None for n, good, _ in totals],
        ),
        kit.tile(
            say("Calls that timed out", "超时率"),
            percent(timeouts / calls),
            before(calls_before and percent(timeouts_before / calls_before)),
            trend=[late / n if n else None for n, _, late in totals],
        ),
        kit.tile(
            say("Mean time to answer", "平均回答耗时"),
            kit.duration(times[-1]) or "–",
            before(kit.duration(times[-2])),
            trend=times,
        ),
    ]
    # Many logs hold no times, and then neither figure is known.
    return tiles if week.calls["duration_ms"].notna().any() else tiles[:2]


def usage(week: Week) -> Section:
    say, calls, earlier = week.say, week.calls, week.calls_before
    title = say("Usage and reliability", "用量与可靠性")
    if calls.empty:
        line = say(f"No calls were recorded {week.this}.", f"{week.this}没有调用记录。")
        if week.period.unit == "week" and (at := week.usage.last_call_at(week.period.bounds[0])):
            last = Period.around(at, "week", week.period.zone).label
            line += say(
                f" The last calls before it were in {last}: to see those, add --week {last}.",
                f"此前最近的调用在 {last}：加上 --week {last} 即可查看。",
            )
        silent = say(
            f"Check that recording works: {week.last} had {counted(len(earlier), 'call')}, and this one has none.",
            f"{week.last}有 {len(earlier):,} 次调用，{week.this}没有：请检查记录是否正常。",
        )
        actions = [Recommendation(Urgency.THIS_WEEK, silent)] if len(earlier) and week.period.over else []
        return Section("usage", title, line, actions=actions, leads=True)

    now, before = _by_tool(calls), _by_tool(earlier)
    ok, ok_before = int(calls["ok"].sum()), int(earlier["ok"].sum())
    failed = int(calls["failed"].sum())
    line = say(
        f"{counted(len(calls), 'call')} went to {counted(len(now), 'tool')}: {failed:,} failed, "
        f"and {say.rate(ok, len(calls))} worked",
        f"{len(now):,} 个工具共被调用 {len(calls):,} 次：失败 {failed:,} 次，成功率 {say.rate(ok, len(calls))}",
    )
    if clearly_lower(ok, len(calls), ok_before, len(earlier)):
        line += say(", ", "，") + week.before(percent(ok_before / len(earlier)), -1)
    failures = _failures(week)
    timeouts, tasks = int((calls["error_kind"] == "timeout").sum()), week.tasks[-1]
    body = kit.join(
        _daily(week),
        kit.facts(
            {
                say("Timed out", "超时"): say.rate(timeouts, len(calls)),
                say("Retried", "重试"): say.rate(int(calls["retried"].sum()), len(calls)),
                say("Agent and skill runs that did not end in an error", "未以错误结束的智能体和技能运行"): say.rate(
                    int((tasks["status"] != "failed").sum()), len(tasks)
                ),
            }
        ),
        failures and [el("h3", say("The commonest failures", "最常见的失败")), failures],
        el("h3", say("By tool", "按工具")),
        bool(len(before)) and el("p", kit.muted(say(f"Compared with {week.last}.", f"与{week.last}相比。"))),
        _tool_table(week, now[:_OPEN_TOOLS], before),
        bool(rest := len(now[_OPEN_TOOLS:]))
        and kit.fold(
            say(f"{counted(rest, 'less used tool')}", f"其余 {rest:,} 个工具"),
            _tool_table(week, now[_OPEN_TOOLS:], before),
        ),
        week.source("steps", f"kind in {list(CALL_KINDS)} and origin in {list(USAGE_ORIGINS)}"),
    )
    actions = list(_slowdowns(week, now, before))[:_MOST_ACTIONS]
    return Section("usage", title, line + say(".", "。"), body, actions, leads=True)


def _by_tool(calls: pd.DataFrame) -> pd.DataFrame:
    tools = calls.groupby("tool")
    table = tools.agg(calls=("ok", "size"), ok=("ok", "sum"), median=("duration_ms", "median"))
    table["p95"] = tools["duration_ms"].quantile(0.95)
    table["latest"] = tools["trace_id"].last()
    return table.sort_values("calls", ascending=False, kind="stable")


def _daily(week: Week) -> kit.Markup:
    import pandas as pd
    import plotly.graph_objects as go

    calls, say = week.calls, week.say
    dates = pd.to_datetime(calls["started_at"], unit="s", utc=True).dt.tz_convert(week.period.zone).dt.day_of_week
    names = say.columns("Mon|Tue|Wed|Thu|Fri|Sat|Sun", "周一|周二|周三|周四|周五|周六|周日")
    days = {day.weekday(): f"{names[day.weekday()]} {day.day}" for day in week.period.days}
    bars = [
        go.Bar(
            name=name, x=[*days.values()], y=[int((chosen & (dates == day)).sum()) for day in days], marker_color=colour
        )
        for name, chosen, colour in (
            (say("Succeeded", "成功"), calls["ok"], kit.COLORS["info"]),
            (say("Failed or refused", "失败或被拒"), ~calls["ok"], kit.COLORS["bad"]),
        )
    ]
    return kit.chart(kit.figure(*bars, barmode="stack", height=220), say("Calls by day", "每日调用"))


def _tool_table(week: Week, now: pd.DataFrame, before: pd.DataFrame) -> kit.Markup:
    say, old = week.say, before.to_dict("index")
    timed = bool(week.calls["duration_ms"].notna().any())
    rows = []
    for tool, row in now.head(_MOST_TOOLS).to_dict("index").items():
        was = old.get(tool)
        fell = bool(was and clearly_lower(row["ok"], row["calls"], was["ok"], was["calls"]))
        success = el("span", "↓ " * fell, say.rate(row["ok"], row["calls"]), cls="wb-toned wb-bad" if fell else None)
        rows.append(
            [
                _tool_name(str(tool)),
                _beside(f"{row['calls']:,}", was and f"{was['calls']:,}", row["calls"], say),
                _beside(success, was and percent(was["ok"] / was["calls"]), row["ok"] / row["calls"], say),
                *(
                    _beside(kit.duration(row[name]), was and kit.duration(was[name]), row[name], say)
                    for name in ("median", "p95") * timed
                ),
                week.links.to([row["latest"]]),
            ]
        )
    columns = say.columns(
        "Tool|Calls|Worked|Median time|95% within|Latest trace", "工具|调用|成功率|中位耗时|P95 耗时|最近轨迹"
    )
    return kit.table(rows, columns if timed else [*columns[:3], columns[-1]], total=len(now))


def _tool_name(name: str) -> kit.Markup:
    return el("div", name, cls="wb-tool-name", style=f"--letters:{len(name)}")


def _beside(figure: object, earlier: object, sort: float, say: Words) -> Cell:
    grey = earlier and el("span", say("was ", "此前 "), earlier, cls="wb-muted wb-before")
    return Cell(kit.join(figure, " ", grey), sort if sort == sort else -1)


def _failures(week: Week) -> kit.Markup | None:
    calls, earlier = (each[~each["ok"] & each["error_kind"].notna()] for each in (week.calls, week.calls_before))
    if calls.empty:
        return None
    keys = ["tool", "error_kind"]
    groups, before = calls.groupby(keys), earlier.groupby(keys).size().to_dict()
    rows = []
    for key, count in groups.size().nlargest(_MOST_FAILURES).items():
        group = groups.get_group(key)
        message = group["error"].fillna("").value_counts().index[0]
        example = group[group["error"].fillna("") == message]
        rows.append(
            [
                _tool_name(group["tool"].iloc[0]),
                kit.term(group["error_kind"].iloc[0], week.say.language),
                _beside(f"{count:,}", f"{before.get(key, 0):,}" if len(week.calls_before) else None, count, week.say),
                kit.shorten(str(message), 240),
                week.links.to(example["trace_id"]),
            ]
        )
    return kit.table(
        rows,
        week.say.columns("Tool|Kind|Times|Commonest message|Traces", "工具|类型|次数|最常见的消息|轨迹"),
    )


def _slowdowns(week: Week, now: pd.DataFrame, before: pd.DataFrame) -> Iterator[Recommendation]:
    say, old = week.say, before.to_dict("index")
    for name, figures_now in now.to_dict("index").items():
        was = old.get(name)
        enough = was and min(was["calls"], figures_now["calls"]) >= _ENOUGH_CALLS
        if was and enough and figures_now["median"] > max(2 * was["p95"], was["median"] + week.slower_ms):
            slow, quick = kit.duration(figures_now["median"]), kit.duration(was["median"])
            yield Recommendation(
                Urgency.THIS_WEEK,
                say(
                    f"Find out why {name} slowed from {quick} to {slow}.", f"排查 {name} 变慢的原因：{quick} → {slow}。"
                ),
                is_problem=True,
            )
