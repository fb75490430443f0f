"""The dashboard's figures and lists, as static HTML."""

from __future__ import annotations

from datetime import datetime, tzinfo
from typing import TYPE_CHECKING, Any

from workbench.core.rates import counted, percent, wilson
from workbench.core.words import Words
from workbench.store.activity import Activity, Listed
from workbench.store.agents import OutcomeCounts
from workbench.ui import kit
from workbench.ui.kit import Markup, el
from workbench.ui.traces.agents_table import agents_table
from workbench.ui.traces.trace_view import request_line

if TYPE_CHECKING:
    import pandas as pd

_BARS = 48
_TOOLS = 6


def summary(activity: Activity, period: str, bounds: tuple[float, float], zone: tzinfo) -> Markup:
    """``period`` is in words. An element with ``data-trace`` or ``data-tool`` can be clicked in the widget."""
    calls = activity.calls
    failed = int((~calls["ok"]).sum())
    title = f"{counted(len(calls), 'call')}, {f'{failed:,}' if failed else 'none'} failed" if len(calls) else "No calls"
    outcomes = OutcomeCounts.total(activity.agents.values())
    if outcomes.rated:
        title = (
            f"{outcomes.failed:,} of {counted(outcomes.rated, 'conversation')} failed; {title[0].lower()}{title[1:]}"
        )
    if waiting := activity.waiting.count:
        title += f"; {counted(waiting, 'run awaits', 'runs await')} approval"
    sample = kit.badge("sample data") if calls["sample"].any() else None
    lists = [
        _list("Awaiting approval", activity.waiting, zone, "warn"),
        _list("In progress", activity.running, zone, "info"),
        _list("Latest runs", activity.latest, zone, "neutral"),
        _list("Open findings", activity.findings, zone, "neutral"),
    ]
    return kit.join(
        kit.headline(title, period, f"as of {kit.moment(bounds[1], zone)}", badges=sample),
        _tiles(activity, failed),
        agents_table(activity.agents, activity.agents_calls, Words("en")),
        el("div", _timeline(calls, bounds, zone), _by_tool(calls), cls="wb-halves") if len(calls) else None,
        kit.grid(*lists) if any(lists) else None,
    )


def _tiles(activity: Activity, failed: int) -> Markup:
    calls = activity.calls
    low, high = wilson(failed, len(calls))
    share = f"{percent(failed / len(calls))} ({percent(low)[:-1]}–{percent(high)})" if len(calls) else None
    median, slow = (kit.duration(value) for value in calls["duration_ms"].quantile([0.5, 0.95]))
    waiting, timed = activity.waiting.count, int(calls["duration_ms"].count())
    few = f"; only {timed:,} calls have a time" * (timed < len(calls) / 2)
    return kit.tiles(
        kit.tile("Calls", f"{len(calls):,}", counted(calls["tool"].nunique(), "tool")),
        kit.tile("Failed calls", f"{failed:,}", share, tone="bad" if failed else "neutral"),
        kit.tile("Median latency", median or "–", slow and f"95% within {slow}" + few),
        kit.tile("Runs in progress", f"{activity.running.count:,}"),
        kit.tile("Pending approvals", f"{waiting:,}", "needs a decision" if waiting else None, tone="warn"),
        kit.tile("Open findings", f"{activity.findings.count:,}", "with no verdict"),
    )


def _timeline(calls: pd.DataFrame, bounds: tuple[float, float], zone: tzinfo) -> Markup:
    width = max(bounds[1] - bounds[0], 1) / _BARS
    bars = ((calls["started_at"] - bounds[0]) // width).clip(0, _BARS - 1).astype(int)
    totals, failures = bars.value_counts(), bars[~calls["ok"]].value_counts()
    most = int(totals.max())

    def bar(index: int) -> Markup:
        total, failed = int(totals.get(index, 0)), int(failures.get(index, 0))
        parts = [
            el("i", cls=cls, style=f"height:{count / most:.1%}")
            for cls, count in (("wb-failed", failed), (None, total - failed))
            if count
        ]
        return el("span", parts, title=f"{_time(bounds[0] + index * width, zone)}: {total:,} calls, {failed:,} failed")

    key = el("span", el("i"), " succeeded ", el("i", cls="wb-failed"), " failed", cls="wb-key wb-muted")
    return kit.card(
        "Calls over time",
        el("div", map(bar, range(_BARS)), cls="wb-timeline", role="img", aria_label=f"At most {most:,} calls in a bar"),
        el("div", [el("span", _time(each, zone)) for each in bounds], cls="wb-ends wb-muted"),
        el("div", key, kit.muted(f"tallest bar: {counted(most, 'call')}"), cls="wb-ends"),
    )


def _by_tool(calls: pd.DataFrame) -> Markup:
    grouped = calls.assign(failed=~calls["ok"]).groupby("tool")
    tools = grouped.agg(calls=("ok", "size"), failed=("failed", "sum"), median=("duration_ms", "median"))
    first: dict[Any, Any] = tools.sort_values(["failed", "calls"], ascending=False).head(_TOOLS).to_dict("index")
    rows = [
        el(
            "tr",
            el("td", el("button", name, cls="wb-link", data_tool=name, title=name)),
            el("td", f"{row['calls']:,}"),
            el("td", f"{row['failed']:,}", cls="wb-toned wb-bad" if row["failed"] else "wb-muted"),
            el("td", kit.duration(row["median"]) or "–"),
        )
        for name, row in first.items()
    ]
    head = el("tr", [el("th", label) for label in ("Tool", "Calls", "Failed", "Median")])
    return kit.card("Tools, most failures first", el("table", head, rows, cls="wb-by-tool"))


def _list(title: str, listed: Listed, zone: tzinfo, tone: kit.Tone) -> Markup | None:
    if not listed.count:
        return None
    rows = [
        el(
            "div",
            el("button", request_line(about, 160) or trace_id[:8], cls="wb-link", data_trace=trace_id),
            kit.muted(_time(at, zone)),
            cls="wb-ends",
        )
        for trace_id, about, at in listed.first
    ]
    more = listed.count - len(rows)
    return kit.card(title, rows, kit.muted(f"and {more:,} more") if more else None, tone=tone)


def _time(seconds: float, zone: tzinfo) -> str:
    return datetime.fromtimestamp(seconds, zone).strftime("%b %d %H:%M")
