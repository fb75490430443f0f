"""Why conversations failed this week, by cause, and how that differs from the week before."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from workbench.core.conversation import Conversation
from workbench.core.problem import Occurrence
from workbench.core.rates import clearly_lower, counted, percent
from workbench.problems.problem import Problem
from workbench.reports.audit.parts import Recommendation, Section, Urgency, Week
from workbench.ui import kit
from workbench.ui.kit import Cell, el
from workbench.ui.problems.problem_view import example_line, problem_body, status_badge, title_line

TOP = 5
_OPEN_ROWS = 10
_MOST_ROWS = 30
_MOST_CHANGES = 3


def problems(week: Week) -> Section:
    say, found, title = week.say, week.problems, week.say("Problems", "问题")
    line = say.sentences([found.summary(say), *found.warnings])
    if not found.checked:
        return Section("problems", title, line)
    causes = list(found.causes().items())
    actions = [_action(week, *each) for each in causes[:TOP]]
    shown = [*found, *found.notes][:_MOST_ROWS]
    rows = [
        [
            title_line(each, say),
            status_badge(each, say),
            Cell(say.rate(each.count, found.checked), each.count),
        ]
        for each in shown
    ]
    details = [
        problem_body(each, say, partial(_example, week), 2 * (place < _OPEN_ROWS), week.links.conversations)
        for place, each in enumerate(shown)
    ]
    columns = say.columns("Problem|Status|Conversations", "问题|状态|对话")
    rest = len(found) + len(found.notes) - _OPEN_ROWS
    table = [
        bool(rows) and kit.table(rows[:_OPEN_ROWS], columns, details=details),
        rest > 0
        and kit.fold(
            say(f"{rest:,} more", f"另有 {rest:,} 个"),
            kit.table(rows[_OPEN_ROWS:], columns, details=details[_OPEN_ROWS:], total=rest),
        ),
    ]
    traits = [el("p", each) for each in found.about_traits(say)]
    return Section(
        "problems", title, line, [table, traits, week.source("problems")], actions, changes=list(_changes(week))
    )


def _action(week: Week, problem: Problem, following: list[Problem]) -> Recommendation:
    say = week.say
    examples = {each.conversation: each for each in problem.examples(1)}
    links = [
        week.links.to_conversation(
            each, (examples[each.id].trace_id, examples[each.id].step), say("Example →", "示例 →")
        )
        for each in week.links.conversations(examples)
    ]
    urgent = problem.came_back or _moved(week, problem) > 0 or any(each.came_back for each in following)
    text = say("Back after its fix: ", "修复后复发：") * bool(problem.came_back) + problem.sentence(say)
    urgency = Urgency.NOW if urgent else Urgency.THIS_WEEK
    return Recommendation(urgency, text, is_problem=True, link=kit.join(links), advice=problem.advice_in(say))


def _example(week: Week, conversation: Conversation, at: Occurrence) -> kit.Markup:
    link = week.links.to_conversation(conversation, (at.trace_id, at.step))
    return el("div", link, " ", example_line(conversation, at, week.say))


def _changes(week: Week) -> Iterator[str]:
    say, now, before = week.say, week.problems, week.problems_before
    causes, start = list(now.causes()), week.period.bounds[0]
    if back := [each for each in causes if each.came_back]:
        yield say(f"{counted(len(back), 'fixed problem')} came back.", f"{len(back)} 个已修复的问题再次出现。")
    if not before.checked:
        return
    if new := [each for each in causes if each.first_seen >= start and _shares(week, each)[0][1]]:
        yield say(f"{counted(len(new), 'problem')} appeared for the first time.", f"首次出现 {len(new)} 个问题。")
    gone = [each for each in before.causes() if each.id not in now]
    for each in [each for each in (*causes, *gone) if each not in (*new, *back) and _moved(week, each)][:_MOST_CHANGES]:
        old, own = (percent(count / total) for count, total in _shares(week, each))
        english, chinese = ("Up", "上升") if _moved(week, each) > 0 else ("Down", "下降")
        yield say(
            f"{english} from {old} to {own} of conversations: {each.title}.",
            f"{each.title_in(say)}：占对话的比例由 {old} {chinese}到 {own}。",
        )
    for each in [each for each in before if each.status == "fixed" and each.id not in now][:_MOST_CHANGES]:
        yield say(f"{each.title}. ", f"{each.title_in(say)}。") + each.since_the_fix(say)


def _moved(week: Week, problem: Problem) -> int:
    """1 if its share rose from the week before by more than chance, and -1 if it fell."""
    before, now = _shares(week, problem)
    return clearly_lower(*before, *now) - clearly_lower(*now, *before)


def _shares(week: Week, problem: Problem) -> list[tuple[int, int]]:
    """Its conversations and all those of the agents that have it, in the week before and in this one.

    Counted among everyone's, a problem would seem to come and go with another agent's traffic.
    """
    found = [problem.id in listed and listed[problem.id] for listed in (week.problems_before, week.problems)]
    own = {agent for each in found if each for agent, _ in each.agents}
    return [
        (each.count if each else 0, sum(counts.conversations for (agent, _), counts in agents.items() if agent in own))
        for each, agents in zip(found, (week.agents_before, week.agents), strict=True)
    ]
