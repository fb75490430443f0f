"""How each agent and version did, as the audit and the dashboard show it."""

from __future__ import annotations

from collections.abc import Mapping

from workbench.core.words import Words
from workbench.store.agents import AgentVersion, OutcomeCounts
from workbench.ui import kit

_MOST_AGENTS = 12


def agents_table(
    agents: Mapping[AgentVersion, OutcomeCounts],
    calls: Mapping[AgentVersion, tuple[int, int]],
    say: Words,
    against: Mapping[AgentVersion, kit.Markup] | None = None,
) -> kit.Markup | None:
    """A row for each of the busiest, without the columns that would be empty. None where no conversation names either.

    ``calls`` holds how many were made and how many failed; ``against``, how a version compares with the one before.
    """
    if not any(map(any, agents)):
        return None
    busiest = set(sorted(agents, key=lambda key: -agents[key].conversations)[:_MOST_AGENTS])
    shown = sorted((key for key in agents if key in busiest), key=lambda key: (key[0] is None, key[0] or ""))
    counts, made = [agents[key] for key in shown], [calls.get(key, (0, 0)) for key in shown]
    unnamed, unknown = kit.muted(say("No agent named", "未命名")), kit.Cell(kit.muted(say("unknown", "未知")), -1)
    columns: dict[str, list[object]] = {
        say("Agent", "智能体"): [kit.el("span", agent or unnamed, cls="wb-agent") for agent, _ in shown],
        say("Version", "版本"): [version for _, version in shown],
        say("Conversations", "对话"): [each.conversations for each in counts],
        say("Failed", "失败"): [
            kit.Cell(say.rate(each.failed, each.rated), each.failed / each.rated) if each.rated else unknown
            for each in counts
        ],
        say("Change", "与上一版本相比"): [(against or {}).get(key) for key in shown],
        say("No outcome", "无结果"): [each.unknown for each in counts],
        say("Ended in an error", "以错误结束"): [each.crashed for each in counts],
        say("Calls", "调用"): [total for total, _ in made],
        say("Failed calls", "失败的调用"): [failed for _, failed in made],
    }
    filled = {label: cells for label, cells in columns.items() if any(cells)}
    return kit.table(zip(*filled.values(), strict=True), list(filled), total=len(agents))
