"""The trace JSONL format: a step a line."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from datetime import tzinfo
from typing import Any
from zlib import crc32

from workbench.core.jsontext import Json, content_hash, encoded
from workbench.core.trace import CALL_KINDS, Step, StepKind, Trace
from workbench.exchange import values
from workbench.exchange.values import BadRecord
from workbench.store.loader import Loader

_TRACE_FACTS = (
    *("kind", "request", "status", "answer", "result", "origin", "model", "skill", "started_at", "ended_at"),
    "detail",
)


def lines_of(trace: Trace, sources: Sequence[str]) -> Iterator[Json]:
    """The last line also has the trace's own fields."""
    lines = [_line(step, source) for step, source in zip(trace.steps, sources, strict=True)] or [{"trace_id": trace.id}]
    lines[-1]["trace"] = facts_of(trace)
    return iter(lines)


def facts_of(trace: Trace) -> Json:
    return {name: value for name in _TRACE_FACTS if (value := getattr(trace, name)) not in (None, {})}


def _line(step: Step, source: str) -> Json:
    detail = dict(step.detail)
    said = step.kind == "model" and isinstance(step.result, str)
    line = {
        "trace_id": step.trace_id,
        "step": step.step,
        "action": step.kind,
        "uri" if step.kind == "read_resource" else "tool": step.tool,
        "params": step.arguments,
        "model_text": step.result if said else detail.pop("model_text", None),
        "ts": step.started_at,
        "result": None if said else step.result,
        "ok": step.ok,
        **{name: getattr(step, name) for name in ("duration_ms", "status", "error_kind", "error", "origin", "parent")},
        "attempts": step.attempts if step.attempts != 1 else None,
        "detail": detail or None,
        "source": source,
    }
    return {name: value for name, value in line.items() if value is not None}


class StepLines:
    """``file_id`` names the trace of lines that have neither a trace id nor a time. ``undated`` is their time."""

    def __init__(self, loader: Loader, zone: tzinfo, file_id: Callable[[], str], undated: float) -> None:
        self._loader, self._zone, self._file_id = loader, zone, file_id
        self._time = undated
        self._named: str | None = None
        self._unnamed: str | None = None
        self._last_time, self._repeats = 0.0, 0
        self._undated_count = 0

    def take(self, line: Json) -> None:
        facts = values.trace_facts(line["trace"], self._zone) if isinstance(line.get("trace"), dict) else None
        if facts is None or "action" in line:
            step = self._step(line)
            step.trace_id = self._trace_id(line)
            self._loader.add_step(step, self._source(line, step))
        if facts:
            self._loader.add_facts(self._trace_id(line), facts)

    def _step(self, line: Json) -> Step:
        get = line.get
        kind, tool, said, result = _kind(line), get("tool") or get("uri"), get("model_text"), get("result")
        if kind == "read_resource":
            tool = get("uri") or tool
        if tool is None and kind in CALL_KINDS:
            raise BadRecord(f'{kind} has no "{"uri" if kind == "read_resource" else "tool"}"')
        if tool is not None and not isinstance(tool, str):
            raise BadRecord('"tool" is not text')
        number, params, detail, duration = get("step"), get("params"), get("detail"), get("duration_ms")
        error = values.text(line["error"]) if get("error") else None
        if (ok := get("ok")) is None:
            ok = not (error or get("error_kind") or values.reports_error(result))
        elif ok is not True:
            ok = values.truth(ok, "ok")
        step = Step(
            "",
            -1 if number is None else int(values.amount(number, "step")),
            kind,
            self._time if get("ts") is None else values.seconds(line["ts"], "ts", self._zone),
            tool,
            params if type(params) is dict else values.arguments(params),
            said if kind == "model" and result is None else result,
            values.status(get("status"), ok=ok),
            duration_ms=None if duration is None else values.amount(duration, "duration_ms"),
            origin=values.origin(get("origin")),
            attempts=1 if get("attempts") is None else int(values.amount(line["attempts"], "attempts")),
            parent=None if get("parent") is None else int(values.amount(line["parent"], "parent")),
            detail=detail if type(detail) is dict else {},
        )
        if said and kind != "model":
            step.detail["model_text"] = said
        if not ok and step.status != "skipped":
            step.error = error or _message_in(result)
            step.error_kind = values.error_kind(
                get("error_kind"), step.error, "model_error" if kind == "model" else "tool_error"
            )
        self._time = step.started_at
        return step

    def _trace_id(self, line: Json) -> str:
        given = line.get("trace_id")
        if self._named and given == self._named:
            return self._named
        if given not in (None, ""):
            self._named = values.identifier(given, "trace_id")
        if self._named and (given not in (None, "") or not (line.get("action") or self._unnamed)):
            return self._named
        # From the first line where that can tell this file from others, so that a log may grow between imports.
        self._unnamed = self._unnamed or (content_hash(line) if line.get("ts") else self._file_id())
        return self._unnamed

    def _source(self, line: Json, step: Step) -> str:
        if "source" in line and "origin" in line:
            return values.identifier(line["source"], "source").encode(errors="replace").decode()
        # Sixteen bits tell parallel calls apart, and give away nothing of a value that is redacted.
        content = crc32(encoded((step.kind, step.tool, step.arguments, line.get("model_text")), sort=True))
        when = "" if line.get("ts") is None else round(step.started_at * 1000)
        identity = f"{step.step} {when} {content & 0xFFFF:x}"
        if step.step >= 0:
            return identity
        # With no number, a line that repeats is another call.
        if when == "":
            self._undated_count += 1
            return f"{identity} {self._undated_count}"
        if self._last_time != step.started_at:
            self._last_time, self._repeats = step.started_at, 0
        self._repeats += 1
        return f"{identity} {self._repeats}"


def _kind(line: Json) -> StepKind:
    action = line.get("action")
    if action == "call_tool":
        return "call_tool"
    if not action:
        if line.get("tool") or line.get("uri"):
            return "call_tool" if line.get("tool") else "read_resource"
        if line.get("model_text") is not None:
            return "model"
        raise BadRecord('it has no "action", "tool", "uri" or "model_text"')
    kind: Any = str(action).strip().lower()
    if kind in values.STEP_KINDS:
        known: StepKind = kind
        return known
    if line.get("model_text") and not (line.get("tool") or line.get("uri")):
        return "model"
    raise BadRecord('"action" is not call_tool, read_resource or get_prompt')


def _message_in(result: Any) -> str:
    said = (result.get("error") or result.get("message") or result) if isinstance(result, dict) else result
    return values.text(said) if said else "It failed, and the file gives no message."
