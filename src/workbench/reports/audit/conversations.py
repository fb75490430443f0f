"""Whether the agents got their jobs done: the conversations, by agent and version."""

from __future__ import annotations

from collections.abc import Iterator

from workbench.core.rates import clearly_lower, counted, percent, wilson
from workbench.core.words import Words
from workbench.reports.audit.parts import Recommendation, Section, Urgency, VersionChange, Week
from workbench.store.agents import OutcomeCounts
from workbench.store.conversations import Conversations
from workbench.store.reviews import Reviews
from workbench.ui import kit
from workbench.ui.kit import el
from workbench.ui.traces.agents_table import agents_table
from workbench.ui.traces.conversation_view import agent_name

_MOST_FAILED = 10


def conversations(week: Week) -> Section:
    say, title, total = week.say, week.say("Conversations", "对话"), week.outcomes[-1]
    if not total.conversations:
        return Section("conversations", title, say("No conversations were recorded.", "没有对话记录。"))
    changes = [each for each in week.version_changes.values() if each.better or each.worse]
    latest = list({each.agent: each for each in changes}.values())
    sentences = [*_state(week), *_estimates(week, total)]
    changed = [_changed(each, week) for each in latest[:3]]
    actions = [
        Recommendation(
            Urgency.NOW,
            say(
                f"Find out why version {each.new} of {each.agent or 'the agent'} fails more often than {each.old}.",
                f"排查 {each.agent or '智能体'} 的版本 {each.new} 为何比 {each.old} 更常失败。",
            ),
            is_problem=True,
        )
        for each in latest
        if each.worse
    ]
    if not total.rated and any(agent for agent, _ in week.agents):
        text = say(
            "Record which conversations succeeded: import with --outcome, or use wb.add_outcomes or wb.review.",
            "记录对话是否成功：导入时加 --outcome，或使用 wb.add_outcomes、wb.review。",
        )
        actions.append(Recommendation(Urgency.THIS_WEEK, text))
    body = kit.join([el("p", each) for each in changed], _failed(week), week.source("conversations"))
    return Section("conversations", title, say.sentences(sentences), body, actions, leads=True, changes=changed)


def agents(week: Week) -> kit.Markup | None:
    say, changes = week.say, week.version_changes
    against = {key: _against(change, say) for key, change in changes.items()}
    table = agents_table(week.agents, week.usage.calls_by_agent(*week.period.bounds), say, against)
    note = say(
        f"Versions are compared on their conversations of {week.lately}. Ranges are 95% intervals.",
        f"版本之间按{week.lately}的对话比较。范围为 95% 区间。",
    )
    return kit.join(table, bool(changes) and el("p", kit.muted(note)))


def tile(week: Week) -> kit.Markup:
    say, now, before = week.say, week.outcomes[-1], week.outcomes[-2]
    label = say("Failed conversations", "失败的对话")
    if not now.rated:
        return kit.tile(label, say("unknown", "未知"), say("none has an outcome", "均无结果"))
    moved = _moved(week)
    return kit.tile(
        label,
        percent(now.failed / now.rated),
        week.before(before.rated and percent(before.failed / before.rated), moved),
        tone="bad" if moved > 0 else "good" if moved else "neutral",
        trend=[each.failed / each.rated if each.rated else None for each in week.outcomes],
    )


def _moved(week: Week) -> int:
    """1 if the share that failed rose by more than chance, and -1 if it fell."""
    before, now = ((each.failed, each.rated) for each in week.outcomes[-2:])
    return clearly_lower(*before, *now) - clearly_lower(*now, *before)


def _state(week: Week) -> Iterator[str]:
    say, now, before = week.say, week.outcomes[-1], week.outcomes[-2]
    if not now.rated:
        yield say(
            f"Of {counted(now.conversations, 'conversation')}, none has an outcome, so how many succeeded is unknown.",
            f"{now.conversations:,} 个对话均无结果，因此不知道有多少成功。",
        )
    else:
        low, high = wilson(now.failed, now.rated)
        share, span = percent(now.failed / now.rated), f"{percent(low)[:-1]}–{percent(high)}"
        line = say(
            f"Conversations: {now.failed:,} of {now.rated:,} failed ({share}; 95% interval {span})",
            f"{now.rated:,} 个对话中有 {now.failed:,} 个失败（{share}；95% 区间 {span}）",
        )
        if moved := _moved(week):
            line += say(", ", "，") + week.before(percent(before.failed / before.rated), moved)
        yield line + say(".", "。")
        if now.unknown:
            has = "has" if now.unknown == 1 else "have"
            yield say(f"Another {now.unknown:,} {has} no outcome.", f"另有 {now.unknown:,} 个没有结果。")
        else:
            yield say("Every conversation has an outcome.", "每个对话都有结果。")
    if now.judged:
        yield say(
            f"For {now.judged:,} of them the outcome is a judge model's word alone.",
            f"其中 {now.judged:,} 个的结果仅来自评审模型。",
        )
    if now.crashed:
        yield say(f"{counted(now.crashed, 'conversation')} ended in an error.", f"{now.crashed:,} 个对话以错误结束。")


def _estimates(week: Week, now: OutcomeCounts) -> Iterator[str]:
    rates = week.problems.success_rate.sentences(week.say)
    if now.unknown and (picked := Reviews(week.store).picked(week.among(*week.period.bounds))):
        yield week.say(
            f"{picked:,} of those with an outcome were picked for looking suspicious, so that share is too high.",
            f"有结果的对话中，{picked:,} 个是因可疑而被挑出评审的，因此该比例偏高。",
        )
    yield from rates


def _changed(change: VersionChange, week: Week) -> str:
    say = week.say
    after, before = (say.rate(each.failed, each.rated) for each in (change.after, change.before))
    english, chinese = ("less", "更少") if change.better else ("more", "更常")
    return say(
        f"Version {change.new} of {change.agent or 'the agent'} fails {english} often than {change.old}: "
        f"{after} against {before}, over {week.lately}.",
        f"{change.agent or '智能体'} 的版本 {change.new} 比 {change.old} {chinese}失败："
        f"{week.lately}内为 {after}，此前为 {before}。",
    )


def _against(change: VersionChange, say: Words) -> kit.Markup:
    if change.better:
        return kit.badge(say(f"better than {change.old}", f"优于 {change.old}"), "good")
    if change.worse:
        return kit.badge(say(f"worse than {change.old}", f"差于 {change.old}"), "bad")
    return kit.muted(say(f"no clear change from {change.old}", f"与 {change.old} 无明显差异"))


def _failed(week: Week) -> kit.Markup | None:
    say, stored = week.say, Conversations(week.store)
    ids = stored.ids(week.among(*week.period.bounds), outcome="failure")
    named = len(week.agents) > 1
    rows = [
        [
            *[el("span", agent_name(each.agent, each.version, say), cls="wb-agent")] * named,
            kit.shorten(next((trace.request for trace in each.traces if trace.request), ""), 160),
            len(each.traces),
            sum(call.status == "failed" for call in each.calls),
            week.links.to_conversation(each),
        ]
        for each in week.links.conversations(ids[: -_MOST_FAILED - 1 : -1])
    ]
    columns = say.columns(
        "Agent|What the user asked|Turns|Failed calls|Read it", "智能体|用户的请求|轮数|失败的调用|查看"
    )
    heading = el("h3", say("The latest that failed", "最近失败的对话"))
    return kit.join(heading, kit.table(rows, columns[not named :], total=len(ids))) if rows else None
