"""How steps and traces look: the rows and details that the static views and the trace table share."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import tzinfo

from workbench.core import clock
from workbench.core.display import static_html
from workbench.core.jsontext import loads
from workbench.core.rates import counted
from workbench.core.trace import CALL_KINDS, Step, Trace
from workbench.ui import kit
from workbench.ui.kit import Cell, Column, Markup, el, join

STYLES = ("trace.css", "provenance.css")
STATIC_STEPS = 200

#: The columns that follow a step's number or time.
STEP_CELLS = (
    Column("status", "Status", "92px"),
    Column("tool", "Tool", "24%"),
    Column("arguments", "Arguments", sortable=False),
    Column("result", "Result", sortable=False),
    Column("duration_ms", "Duration", "82px", number=True),
)
TRACE_COLUMNS = (Column("step", "#", "54px"), *STEP_CELLS, Column("started_at", "Timeline", "88px"))

_KIND_TAGS = {"read_resource": "read", "get_prompt": "prompt", "model": "model", "skill": "skill", "note": "note"}


@static_html.register
def _step_view(step: Step) -> str:
    title = kit.headline(
        step.tool or kit.term(step.kind), kit.duration(step.duration_ms), badges=kit.status(step.status)
    )
    return kit.view(el("div", title, step_detail(step), cls="wb-card wb-neutral"), styles=STYLES)


@static_html.register
def _trace_view(trace: Trace) -> str:
    return kit.view(trace_body(trace), styles=STYLES)


def trace_body(trace: Trace, zone: tzinfo | None = None, *, answer: bool = True) -> Markup:
    """A redacted trace's outcome and steps. Its view needs ``STYLES``."""
    shown = nested(trace.steps)[:STATIC_STEPS]
    span = time_span(trace)
    scale = min(1.0, 6 / max(len(shown), 1))
    rows = [trace_cells(step, depth, span) for step, depth in shown]
    details = [step_detail(step, scale=scale, zone=zone) for step, _ in shown]
    steps = kit.table(rows, TRACE_COLUMNS, details=details, total=len(trace.steps), empty="No steps yet.")
    return join(trace_header(trace if answer else replace(trace, answer=None, result=None), zone), steps)


def trace_header(trace: Trace, zone: tzinfo | None = None) -> Markup:
    calls = [step for step in trace.steps if step.kind in CALL_KINDS]
    failed = sum(step.status == "failed" for step in calls)
    model = "local (rules, no language model)" if trace.model == "local" else trace.model
    title = kit.headline(
        request_line(trace.request or trace.skill or "Trace", 200),
        counted(len(calls), "call") + (f", {failed} failed" if failed else ""),
        trace.ended_at and kit.duration((trace.ended_at - trace.started_at) * 1000),
        trace.skill and f"skill {trace.skill}",
        model,
        _spending(trace),
        kit.moment(trace.started_at, zone),
        trace.id and join("trace ", kit.code(trace.id[:8])),
        badges=[kit.status(trace.status), " ", origin_badge(trace.origin)],
    )
    # A model writes Markdown; any other answer holds tools' text, whose asterisks mean nothing.
    by_model = trace.model != "local" and (trace.model or any(step.kind == "model" for step in trace.steps))
    written = kit.markdown if by_model or "provenance" in trace.detail else kit.prose
    # A run that ended has not thereby succeeded, so its answer is not green.
    tone = "neutral" if trace.status == "completed" else kit.tone_of(trace.status)
    answer = trace.answer and kit.notice(el("div", written(trace.answer[:50_000]), cls="wb-answer"), tone=tone)
    result = trace.result is not None and kit.fold("Result", kit.value_view(trace.result))
    return join(title, answer, _sources(trace), result)


def request_line(request: str, most: int) -> str:
    """A skill's input is stored as JSON after its name, and reads better without the punctuation."""
    name, _, given = request.partition(" ")
    if given.startswith("{"):
        with suppress(ValueError):
            given = kit.preview(loads(given), most // 2)
            return kit.shorten(f"{name} ({given})" if given else name, most)
    return kit.shorten(request, most)


def _sources(trace: Trace) -> Markup | None:
    if not (trace.answer and "provenance" in trace.detail):
        return None
    from workbench.provenance.checker import check
    from workbench.ui.traces.provenance_view import provenance_body

    provenance = check(trace)
    return kit.fold(f"Sources · {provenance.summary}", provenance_body(provenance), open=not provenance.ok)


def origin_badge(origin: str) -> Markup | None:
    return None if origin == "live" else kit.badge(kit.term(origin))


def nested(steps: Sequence[Step]) -> list[tuple[Step, int]]:
    """Each step with its depth, children straight after their parent."""
    children: dict[int | None, list[Step]] = defaultdict(list)
    numbers = {step.step for step in steps}
    for step in steps:
        # An imported trace may name a parent that is missing, or that is no earlier than its child.
        known = step.parent is not None and step.parent in numbers and step.parent < step.step
        children[step.parent if known else None].append(step)
    ordered, pending = [], [(step, 0) for step in reversed(children[None])]
    while pending:
        step, depth = pending.pop()
        ordered.append((step, depth))
        pending += [(child, depth + 1) for child in reversed(children.pop(step.step, []))]
    return ordered


def elapsed_ms(step: Step) -> float:
    """A step's duration, or its time so far."""
    if step.duration_ms is None and step.status == "running":
        return max(0.0, (clock.now() - step.started_at) * 1000)
    return step.duration_ms or 0.0


def time_span(trace: Trace) -> tuple[float, float]:
    """When the first step began, and the seconds from then until the last ended."""
    start = min((step.started_at for step in trace.steps), default=trace.started_at)
    end = max((step.started_at + elapsed_ms(step) / 1000 for step in trace.steps), default=start)
    return start, max(end - start, 1e-6)


def trace_cells(step: Step, depth: int, span: tuple[float, float]) -> list[object]:
    """A row of ``TRACE_COLUMNS``."""
    start, seconds = span
    # A log with no times has its steps in order, at made-up moments.
    timed = step.duration_ms is not None or step.status in ("running", "waiting")
    bar = duration_bar(step, elapsed_ms(step) / 1000 / seconds, (step.started_at - start) / seconds) if timed else ""
    return [Cell(kit.muted(step.step), step.step), *step_cells(step, depth), Cell(bar, step.started_at)]


def duration_bar(step: Step, share: float, start: float = 0.0) -> Markup:
    usual: kit.Tone = "info" if step.kind in CALL_KINDS else "neutral"
    tone = kit.tone_of(step.status) if step.status in ("failed", "waiting") else usual
    return el("span", kit.bar(share, tone, start=start), cls="wb-running" if step.status == "running" else None)


def step_cells(step: Step, depth: int = 0) -> list[object]:
    """The values of ``STEP_CELLS``."""
    name = el(
        "span",
        depth > 0 and kit.muted("↳ "),
        step.kind in _KIND_TAGS and el("span", _KIND_TAGS[step.kind], cls=f"wb-kind wb-kind-{step.kind}"),
        " ",
        _tool_name(step),
        cls="wb-step-name",
        style=f"padding-left:{min(depth - 1, 6) * 14 + 2}px" if depth else None,
        title=step.tool,
    )
    retries = step.attempts > 1 and el("span", f"{step.attempts} tries · ", cls="wb-toned wb-warn")
    return [
        Cell(kit.status(step.status), step.status),
        Cell(name, step.tool or ""),
        kit.code(kit.preview(step.arguments)),
        join(retries, _outcome(step)),
        Cell("" if step.kind == "note" else kit.duration(step.duration_ms), step.duration_ms),
    ]


def step_detail(step: Step, *, scale: float = 1.0, zone: tzinfo | None = None) -> Markup:
    """All that is known of a redacted step. ``scale`` shrinks the limits on its values."""
    detail = {key: value for key, value in step.detail.items() if key != "progress"}
    attachments = detail.pop("attachments", None)
    media = [block for block in attachments[:20] if isinstance(block, dict)] if isinstance(attachments, list) else []
    asked = [
        step.arguments and _part("Arguments", kit.json_tree(step.arguments, scale=scale)),
        "proposed" in detail and _part("As first proposed", kit.json_tree(detail.pop("proposed"), scale=scale)),
    ]
    given = join(
        step.result not in (None, "") and kit.value_view(step.result, scale=scale),
        (kit.attachment(block, scale=scale) for block in media),
    )
    why = kit.term(step.error_kind or "")
    about = join("trace ", kit.code(step.trace_id[:8]), f" · step {step.step} · {kit.moment(step.started_at, zone)} ")
    return join(
        _decision(step, zone),
        step.error and kit.notice(el("b", why and f"{why.capitalize()}: "), step.error, tone=kit.tone_of(step.status)),
        el(
            "div",
            any(asked) and el("div", filter(None, asked)),
            given and el("div", _part("Text" if step.kind in ("model", "note") else "Result", given), cls="wb-wide"),
            cls="wb-parts",
        ),
        (
            detail
            and kit.fold(
                "More: " + ", ".join(detail).replace("_", " "), kit.json_tree(detail, open_depth=2, scale=scale)
            )
        )
        or None,
        el("div", about, origin_badge(step.origin), cls="wb-about wb-muted"),
    )


def progress_line(step: Step) -> Markup:
    """A running step's progress, if its server reports any."""
    progress = step.detail.get("progress")
    if not isinstance(progress, dict):
        return Markup()
    done, total = progress.get("progress") or 0, progress.get("total")
    bar = el("span", kit.bar(done / total), cls="wb-progress") if total else None
    return join(bar, f"{done:g} of {total:g}" if total else f"{done:g}", " ", kit.muted(progress.get("message")))


def _decision(step: Step, zone: tzinfo | None) -> Markup | None:
    said = step.detail.get("approval")
    if not (isinstance(said, dict) and said.get("by")):
        return None
    when = isinstance(said.get("at"), float) and f", {kit.moment(said['at'], zone)}"
    return el("div", "Approved" if said.get("approved") else "Rejected", " by ", el("b", said["by"]), when)


def _part(label: str, content: Markup) -> Markup:
    return el("div", el("div", label, cls="wb-label"), content, cls="wb-part")


def _tool_name(step: Step) -> Markup:
    server, dot, bare_name = (step.tool or "").partition(".")
    if dot and step.kind in ("call_tool", "get_prompt", "approval"):
        return el("span", kit.muted(server, dot), el("span", bare_name, cls="wb-name"), cls="wb-qualified")
    return el("span", step.tool)


def _outcome(step: Step) -> Markup:
    if step.error:
        tone, why = kit.tone_of(step.status), kit.term(step.error_kind or "")
        return el("span", kit.shorten(step.error), cls=f"wb-toned wb-{tone}", title=why or None)
    if step.status == "running" and (progress := progress_line(step)):
        return progress
    if step.kind == "model" and step.ok and not step.result:
        calls = step.detail.get("calls")
        return kit.muted(f"chose {kit.preview(calls).strip('[]')}" if calls else "no text")
    if step.kind in ("model", "note") and isinstance(step.result, str):
        # While a model writes, its latest words are the news.
        streaming = step.status == "running" and len(step.result) > 40
        return el("i", "…" + step.result[-40:] if streaming else kit.shorten(step.result))
    summary = step.result.get("summary") if isinstance(step.result, dict) else None
    return join(kit.shorten(summary)) if summary and isinstance(summary, str) else kit.code(kit.preview(step.result))


def _spending(trace: Trace) -> str | None:
    usage = trace.detail.get("usage")
    if not isinstance(usage, dict):
        return None
    tokens = sum(count for name, count in usage.items() if name != "cost" and isinstance(count, int))
    cost = usage.get("cost")
    return counted(tokens, "token") + (f", ${cost:.4f}" if isinstance(cost, float) else "") if tokens else None
