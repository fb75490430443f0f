"""A problem's figures in words, the same in the notebook, the terminal, the bug report and the MCP server."""

from __future__ import annotations

from datetime import datetime

from workbench.core.rates import counted, dollars
from workbench.core.words import Words
from workbench.problems.problem import ENGLISH, Problem
from workbench.problems.wording import fault_text

_MOST_AGENTS = 6


def facts_of(problem: Problem, say: Words = ENGLISH) -> dict[str, str]:
    """By their names. What is not known is left out."""
    count, rated, (tokens, cost) = problem.count, problem.failed + problem.succeeded, problem.spending
    first, last = (
        f"{datetime.fromtimestamp(at, problem.scope.zone):%Y-%m-%d %H:%M}"
        for at in (problem.first_seen, problem.last_seen)
    )
    agents = [f"{' '.join(filter(None, pair))} ({n:,})" for pair, n in problem.agents.items() if any(pair)]
    trends = {"rising": "上升", "falling": "下降", "no clear change": "无明显变化"}
    priced = "" if cost is None else say(f", costing {dollars(cost)}", f"，费用 {dollars(cost)}")
    facts = {
        say("Conversations", "对话"): say.rate(count, problem.scope.counts[0])
        + say(f", {counted(problem.occurrences, 'time')} in all", f"，共 {problem.occurrences:,} 次")
        * (problem.occurrences > count),
        say("Of those, failed", "其中失败"): rated and say.rate(problem.failed, rated) + _others(problem, say),
        say("Agent recovered", "随后恢复"): problem.recovered is not None
        and say(f"in {problem.recovered:,} of {count:,}", f"{problem.recovered:,}/{count:,}"),
        say("Whose fault", "责任方"): fault_text(problem.fault, say),
        say("Seen", "出现时间"): count and (first if first == last else f"{first} – {last}"),
        say("Trend", "趋势"): bool(problem.shares) and say(problem.trend, trends[problem.trend]),
        say("Agents", "智能体"): say.listed(agents[:_MOST_AGENTS]) + " …" * (len(agents) > _MOST_AGENTS),
        say("They used", "这些对话的用量"): tokens and say(counted(tokens, "token"), f"{tokens:,} token") + priced,
        say("Merged into it", "已并入"): say.listed(problem.merged),
    }
    return {name: str(value) for name, value in facts.items() if value}


def _others(problem: Problem, say: Words) -> str:
    _, failed, succeeded = problem.scope.counts
    failed, succeeded = failed - problem.failed, succeeded - problem.succeeded
    rate = say.rate(failed, failed + succeeded)
    return say(f", against {rate} of the others", f"，其余对话为 {rate}") if failed + succeeded else ""


def history_of(problem: Problem) -> list[str]:
    """What was done to it, oldest first."""
    lines = []
    for mark in problem.history:
        did = {
            "title": f'named it "{mark.value}"' if mark.value else "gave it its own title again",
            "note": f"noted: {mark.value}",
            "merge": f"merged it into {mark.value}" if mark.value else "set it apart again",
        }.get(mark.action, f"marked it {mark.action}" + f": {mark.value}" * bool(mark.value))
        lines.append(
            f"{datetime.fromtimestamp(mark.at, problem.scope.zone):%Y-%m-%d %H:%M} {mark.by or 'Someone'} {did}"
        )
    return lines
