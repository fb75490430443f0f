"""One problem: its figures, what to try, and its examples as dialogues."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from workbench.core.conversation import Conversation
from workbench.core.display import static_html
from workbench.core.problem import Occurrence
from workbench.core.words import Words
from workbench.problems.facts import facts_of, history_of
from workbench.problems.problem import ENGLISH, Problem
from workbench.store.conversations import Conversations
from workbench.ui import kit
from workbench.ui.kit import Markup, el, join
from workbench.ui.traces import conversation_view
from workbench.ui.traces.conversation_view import dialogue, outcome_badge

STYLES = (*conversation_view.STYLES, "problems.css")

#: How an example is shown.
Example = Callable[[Conversation, Occurrence], Markup]


@static_html.register
def _problem_view(problem: Problem) -> str:
    title = kit.headline(problem.title, kit.code(problem.id), badges=status_badge(problem))
    return kit.view(title, problem_body(problem), styles=STYLES)


def status_badge(problem: Problem, say: Words = ENGLISH) -> Markup:
    if problem.is_note and problem.status == "open":
        return kit.badge(say("note", "提示"))
    tone = "warn" if problem.status == "open" else kit.tone_of(problem.status)
    return kit.badge(kit.term(problem.status, say.language), tone)


def title_line(problem: Problem, say: Words = ENGLISH) -> Markup:
    under = problem.follows and kit.muted("↳ ")
    return el("span", under, problem.title_in(say), " ", kit.muted(problem.id), cls="wb-problem-title")


def trend_line(problem: Problem, say: Words = ENGLISH) -> Markup:
    # Two points make a line that rises or falls, whatever the figures.
    if sum(total > 0 for _, total in problem.shares) < 3:
        return kit.muted("–")
    shares = [own / total if total else None for own, total in problem.shares]
    arrow = {"rising": say("↑ rising", "↑ 上升"), "falling": say("↓ falling", "↓ 下降")}.get(problem.trend)
    return join(kit.sparkline(shares, "bad" if problem.trend == "rising" else "info", width=40), " ", arrow)


def problem_body(
    problem: Problem,
    say: Words = ENGLISH,
    example: Example | None = None,
    most: int = 3,
    read: Callable[[Collection[str]], Iterable[Conversation]] | None = None,
) -> Markup:
    """By default each example opens to its turn of the dialogue. Its view needs ``STYLES``."""
    held = problem.since_the_fix(say)
    examples = {each.conversation: each for each in problem.examples(most)}
    conversations = (read or Conversations(problem.scope.store).whole)(examples)

    def opening(conversation: Conversation, at: Occurrence) -> Markup:
        turn = replace(conversation, traces=[trace for trace in conversation.traces if trace.id == at.trace_id])
        whole = kit.muted("All of it: ", kit.code(f"wb.conversation({conversation.id!r})"))
        shown = dialogue(turn, problem.scope.zone, marked=(at.trace_id, at.step))
        return kit.fold(example_line(conversation, at, say), shown, whole)

    shown = [(example or opening)(each, examples[each.id]) for each in conversations]
    history = history_of(problem)
    return el(
        "div",
        held and kit.notice(held, tone="bad" if problem.status == "regressed" else "info"),
        kit.facts({**facts_of(problem, say), say("What to try", "建议"): problem.advice_in(say)}),
        bool(shown) and el("div", say("Examples", "示例"), cls="wb-label"),
        shown,
        bool(history) and [el("div", say("History", "记录"), cls="wb-label"), [el("div", line) for line in history]],
        cls="wb-problem",
    )


def example_line(conversation: Conversation, at: Occurrence, say: Words = ENGLISH) -> Markup:
    request = next((trace.request for trace in conversation.traces if trace.id == at.trace_id), "")
    known = conversation.outcome != "unknown" and outcome_badge(conversation.outcome, say)
    after = say(" · after the user said ", " · 此前用户说") + f"“{kit.shorten(request, 70)}”"
    asked = request and at.detail != request[: len(at.detail) or 1] and kit.muted(after)
    return el("span", known, " ", kit.shorten(at.detail, 160), asked, cls="wb-example")
