"""A conversation as a dialogue, with each call in its place."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import tzinfo

from workbench.core.conversation import Conversation, Outcome
from workbench.core.display import static_html
from workbench.core.rates import counted
from workbench.core.trace import Step, Trace
from workbench.core.words import Words
from workbench.ui import kit
from workbench.ui.kit import Markup, el, join
from workbench.ui.traces import trace_view

STYLES = (*trace_view.STYLES, "conversation.css")
MOST_LINES = 300
_MOST_CHARACTERS = 6_000
_ENGLISH = Words("en")

#: A trace's id and a step's number.
Place = tuple[str | None, int | None]


@static_html.register
def _conversation_view(conversation: Conversation) -> str:
    return kit.view(conversation_body(conversation), styles=STYLES)


def conversation_body(
    conversation: Conversation, zone: tzinfo | None = None, *, marked: Place | None = None, say: Words = _ENGLISH
) -> Markup:
    """Its header and its dialogue. Its view needs ``STYLES``."""
    return join(conversation_header(conversation, zone, say), dialogue(conversation, zone, marked=marked, say=say))


def conversation_header(conversation: Conversation, zone: tzinfo | None = None, say: Words = _ENGLISH) -> Markup:
    """Who spoke to which agent, how it ended and who says so, and what the model was given."""
    calls, turns = conversation.calls, len(conversation.traces)
    failed = sum(call.status == "failed" for call in calls)
    opening = next((trace.request for trace in conversation.traces if trace.request), say("Conversation", "对话"))
    title = kit.headline(
        kit.shorten(opening, 140),
        agent_name(conversation.agent, conversation.version, say) if conversation.agent else None,
        conversation.environment,
        conversation.user and say(f"user {conversation.user}", f"用户 {conversation.user}"),
        say(counted(turns, "turn"), f"{turns} 轮"),
        say(counted(len(calls), "call"), f"{len(calls)} 次调用")
        + (say(f", {failed} failed", f"，{failed} 次失败") if failed else ""),
        kit.moment(conversation.started_at, zone),
        join(say("conversation ", "对话 "), kit.code(kit.shorten(conversation.id, 40))),
        badges=[outcome_badge(conversation.outcome, say), " ", trace_view.origin_badge(conversation.traces[0].origin)],
    )
    tools = [[tool.get("name"), tool.get("description")] for tool in conversation.tools]
    given = [
        conversation.system and kit.fold(say("System text", "系统提示"), kit.prose(_cut(conversation.system, 20_000))),
        bool(tools)
        and kit.fold(
            say(f"{counted(len(tools), 'tool')} offered", f"可用工具 {len(tools)} 个"),
            kit.table(tools, say.columns("Tool|Description", "工具|描述"), most=50),
        ),
        bool(conversation.metadata)
        and kit.fold(say("Other fields", "其他字段"), kit.json_tree(conversation.metadata, scale=0.5)),
    ]
    opposed = conversation.opinions if conversation.disputed else []
    others = [_outcome_line(each, say) for each in conversation.outcomes[-5:] if each not in opposed]
    return join(title, disagreement(conversation, say), others, given)


def disagreement(conversation: Conversation, say: Words = _ENGLISH, *, advice: bool = True) -> Markup:
    """What each person said, if they disagree."""
    if not conversation.disputed:
        return Markup()
    how = say(
        " The latest counts until someone settles it, in %problems --disputed.",
        "在 %problems --disputed 中裁定之前，以最新的结果为准。",
    )
    lines = [_outcome_line(each, say) for each in conversation.opinions]
    return kit.notice(el("b", say("People disagree.", "评审意见不一致。")), how * advice, lines, tone="warn")


def dialogue(
    conversation: Conversation, zone: tzinfo | None = None, *, marked: Place | None = None, say: Words = _ENGLISH
) -> Markup:
    """``marked`` is the step to point at; the default is the first wrong step that the deciding outcome names.

    The element of each step has ``data-trace`` and ``data-step``.
    """
    if marked is None and (deciding := conversation.deciding):
        marked = deciding.trace_id, deciding.step
    scale = min(0.5, 6 / max(len(conversation.calls), 1))
    lines = [line for trace in conversation.traces for line in _lines(trace, zone, marked, scale, say)]
    if (left := len(lines) - MOST_LINES) > 0:
        gap = say(f"{left:,} lines are left out here. %trace ID shows every step.", f"此处省略 {left:,} 行。")
        lines[MOST_LINES // 2 : -MOST_LINES // 2] = [kit.notice(gap)]
    return el("div", lines, cls="wb-dialogue")


def agent_name(agent: str | None, version: str | None, say: Words = _ENGLISH) -> str:
    name = agent or say("Unnamed agent", "未命名智能体")
    return say(f"{name}, version {version}", f"{name}（版本 {version}）") if version else name


def outcome_badge(outcome: str, say: Words = _ENGLISH) -> Markup:
    if outcome == "unknown":
        return kit.badge(say("outcome unknown", "结果未知"))
    return (
        kit.badge(say("succeeded", "成功"), "good") if outcome == "success" else kit.badge(say("failed", "失败"), "bad")
    )


def _outcome_line(outcome: Outcome, say: Words) -> Markup:
    who = outcome.rater or say("a person", "人工")
    if outcome.source == "imported":
        who = say(f"the imported record ({who})", f"导入的记录（{who}）")
    verdict = say("Succeeded", "成功") if outcome.success else say("Failed", "失败")
    said = say(f"{verdict}, according to {who}.", f"{verdict}，依据：{who}。")
    if outcome.settles:
        said = say(f"{verdict}, as settled by {who}.", f"{verdict}，由 {who} 裁定。")
    return el("div", kit.muted(said), " ", kit.shorten(outcome.note, 600))


def _lines(trace: Trace, zone: tzinfo | None, marked: Place | None, scale: float, say: Words) -> Iterator[Markup]:
    if trace.request and trace.kind != "call":
        yield _said(say("User", "用户"), kit.prose(_cut(trace.request)), cls="wb-user")
    spoken = None
    for step, depth in trace_view.nested(trace.steps):
        here = marked == (step.trace_id, step.step)
        place = {"data_trace": step.trace_id, "data_step": step.step, "cls": "wb-marked" if here else None}
        pointer = here and kit.badge(say("look here", "注意此步"), "warn")
        if step.kind == "model" and not step.error:
            if isinstance(step.result, str) and step.result.strip():
                spoken = step.result
                yield _said(say("Agent", "智能体"), join(pointer, kit.markdown(_cut(spoken))), **place)
        elif step.kind != "note":
            spoken = step.error or spoken
            detail = trace_view.step_detail(step, scale=scale, zone=zone)
            who = say("Model", "模型") if step.kind == "model" else "↳" if depth else say("Call", "调用")
            yield _said(who, kit.fold(join(pointer, " ", _call_line(step)), detail, open=here), **place)
    if trace.answer and trace.answer != spoken:
        ended = trace.status != "completed" and kit.status(trace.status)
        yield _said(say("Agent", "智能体"), join(ended, kit.prose(_cut(trace.answer))))


def _call_line(step: Step) -> Markup:
    return el(
        "span",
        step.status != "ok" and kit.status(step.status),
        " ",
        el("b", step.tool or step.kind),
        " ",
        bool(step.arguments) and kit.code(kit.preview(step.arguments)),
        " ",
        step.error and el("span", kit.shorten(step.error, 200), cls="wb-toned wb-bad"),
        cls="wb-call-line",
    )


def _said(who: str, what: Markup, cls: object = None, **place: object) -> Markup:
    speaker = el("div", el("b", who), cls="wb-speaker")
    return el("div", speaker, el("div", what, cls="wb-speech"), cls=f"wb-said {cls or ''}".strip(), **place)


def _cut(text: str, most: int = _MOST_CHARACTERS) -> str:
    return text if len(text) <= most else f"{text[:most]}… ({len(text) - most:,} more characters)"
