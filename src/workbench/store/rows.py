"""Steps and traces as the store holds them: redacted, bounded, and flattened to rows."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from operator import attrgetter
from typing import Any

from workbench.config.person import current_person
from workbench.core.jsontext import Json, dumps, loads, well_formed
from workbench.core.trace import RedactedStep, RedactedTrace, Step, Trace, twin
from workbench.text.redact import Redactor

#: The hash chain covers these columns in this order, so neither list may change.
STEP_FIELDS = (
    *("trace_id", "step", "kind", "started_at", "tool", "status", "error_kind", "duration_ms", "origin"),
    *("attempts", "parent", "error", "arguments", "detail", "result"),
)
TRACE_FIELDS = (
    *("id", "kind", "started_at", "request", "status", "answer", "result", "origin", "model", "skill"),
    *("catalog_hash", "ended_at", "detail"),
)

#: A value with more characters of JSON than this is stored as a marked excerpt.
MAX_VALUE = 8_000_000
EXCERPT = 100_000
MAX_ERROR = 10_000

_plain_fields = attrgetter(*STEP_FIELDS[:-3])

Row = tuple[Any, ...]


def redacted_step(step: Step, redactor: Redactor) -> RedactedStep:
    redacted = Step(
        trace_id=step.trace_id,
        step=step.step,
        kind=step.kind,
        started_at=float(step.started_at),
        tool=step.tool and stored_text(step.tool, redactor),
        arguments=stored_value(step.arguments, redactor),
        result=stored_value(step.result, redactor),
        status=step.status,
        error=step.error and stored_text(step.error, redactor, MAX_ERROR),
        error_kind=step.error_kind,
        duration_ms=None if step.duration_ms is None else float(step.duration_ms),
        origin=step.origin,
        attempts=step.attempts,
        parent=step.parent,
        detail=_kept_detail(step.detail, redactor),
    )
    return RedactedStep(redacted)


def redacted_trace(trace: Trace, redactor: Redactor) -> RedactedTrace:
    """The trace's own fields, redacted, with no steps."""
    redacted = Trace(
        id=trace.id,
        kind=trace.kind,
        started_at=float(trace.started_at),
        request=stored_text(trace.request, redactor),
        status=trace.status,
        answer=trace.answer and stored_text(trace.answer, redactor),
        result=stored_value(trace.result, redactor),
        origin=trace.origin,
        model=trace.model and stored_text(trace.model, redactor),
        skill=trace.skill and stored_text(trace.skill, redactor),
        catalog_hash=trace.catalog_hash,
        ended_at=None if trace.ended_at is None else float(trace.ended_at),
        detail=_kept_detail(trace.detail, redactor),
        conversation=trace.conversation,
    )
    return RedactedTrace(redacted)


def redacted_facts(facts: Json, redactor: Redactor) -> Json:
    """The same for only some of a trace's fields."""
    trace = redacted_trace(replace(Trace("", "import", 0.0), **facts), redactor)
    return {name: getattr(trace, name) for name in facts}


def step_row(step: RedactedStep) -> Row:
    """The values of ``STEP_FIELDS``."""
    return (
        *_plain_fields(step),
        None if step.arguments is None else dumps(step.arguments),
        dumps(step.detail) if step.detail else None,
        None if step.result is None else dumps(step.result),
    )


def trace_row(trace: RedactedTrace) -> Row:
    """The values of ``TRACE_FIELDS``."""
    return (
        *(trace.id, trace.kind, trace.started_at, trace.request, trace.status, trace.answer, _json(trace.result)),
        *(trace.origin, trace.model, trace.skill, trace.catalog_hash, trace.ended_at, _json(trace.detail or None)),
    )


def conversation_column(trace: Trace) -> str | None:
    return None if trace.conversation == trace.id else trace.conversation


def step_from(row: Sequence[Any]) -> RedactedStep:
    fields = dict(zip(STEP_FIELDS, row, strict=False))
    fields |= {name: parsed(fields[name]) for name in ("arguments", "result")}
    fields["detail"] = parsed(fields["detail"]) or {}
    return RedactedStep(Step(**fields))


def trace_from(row: Sequence[Any]) -> RedactedTrace:
    """From the values of ``TRACE_FIELDS``, and then perhaps the conversation."""
    fields = dict(zip((*TRACE_FIELDS, "conversation"), row, strict=False))
    fields |= {"result": parsed(fields["result"]), "detail": parsed(fields["detail"]) or {}}
    return RedactedTrace(Trace(**fields))


def give_twins(trace: RedactedTrace) -> None:
    """Make a trace that was read back fit to run again: from now on it may take real values, and its twins do not."""
    for step in trace.steps:
        step.stored = RedactedStep(replace(step))
    trace.stored = RedactedTrace(replace(trace, detail=dict(trace.detail), steps=[twin(step) for step in trace.steps]))


def parsed(text: str | None) -> Any:
    return None if text is None else loads(text)


def _json(value: Any) -> str | None:
    return None if value is None else dumps(value)


def _kept_detail(detail: Json, redactor: Redactor) -> Json:
    kept = {key: stored_value(value, redactor) for key, value in detail.items()}
    if isinstance(said := detail.get("approval"), dict) and isinstance(said.get("by"), str):
        kept["approval"]["by"] = stored_name(said["by"], redactor)
    return kept


def stored_name(name: str, redactor: Redactor) -> str:
    """One's own name is kept as it is, even an e-mail address: colleagues must see who did what."""
    return name if name == current_person() else stored_text(name, redactor)


def stored_value(value: Any, redactor: Redactor) -> Any:
    """A value redacted, and cut to an excerpt when it is too large."""
    if value is None or isinstance(value, int | float):
        return value
    try:
        text = value if isinstance(value, str) else dumps(value)
    except (RecursionError, ValueError, TypeError):
        # Too deep or circular; the redactor cuts it at its depth limit.
        return redactor.value(value)
    if len(text) <= MAX_VALUE:
        # Most values are plain JSON with nothing to hide, and parsing copies those quicker than the redactor does.
        with suppress(ValueError, TypeError):
            if text is not value and redactor.clears(text) and (copy := loads(text)) == value:
                return copy
        return redactor.value(value)
    return {"truncated": True, "characters": len(text), "excerpt": stored_text(text, redactor, EXCERPT)}


def stored_text(text: str, redactor: Redactor, limit: int = MAX_VALUE) -> str:
    if len(text) > limit:
        # Redact past the cut, so that a secret which straddles it is still recognised.
        text = redactor.text(text[: limit + 10_000])[:limit] + "… (cut)"
    # SQLite refuses lone surrogates, which JSON can carry.
    return well_formed(redactor.text(text))
