"""Traces as OTLP spans under the GenAI and MCP conventions, in a file or sent to a collector."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from urllib.parse import urlsplit

from workbench.core.errors import WorkbenchError
from workbench.core.jsontext import Json, dumps, loads
from workbench.core.trace import Step, Trace
from workbench.core.version import VERSION
from workbench.exchange import otlp
from workbench.exchange.conventions import ATTRIBUTES, MCP_METHODS
from workbench.exchange.step_lines import facts_of, lines_of

#: What the conventions have no place for, so that an export can be imported whole.
OWN_LINE = "workbench.line"
#: Collectors take 4 MB or more by default.
_REQUEST_CHARACTERS = 1_000_000
_METHODS = {kind: method for method, kind in MCP_METHODS.items()}
_RESOURCE = dumps({"attributes": otlp.attributes({"service.name": "mcp-analyst-workbench"})})
_SCOPE = dumps({"name": "workbench", "version": VERSION})
OPENING = f'{{"resourceSpans":[{{"resource":{_RESOURCE},"scopeSpans":[{{"scope":{_SCOPE},"spans":['
CLOSING = "]}]}]}"


def spans_of(trace: Trace, sources: Sequence[str]) -> Iterator[str]:
    """As JSON text: a span for each step, then the root."""
    trace_id = trace.id if re.fullmatch("[0-9a-f]{32}", trace.id) else _hashed(trace.id)[:32]
    root = _hashed(trace.id)[-16:]
    for step, line in zip(trace.steps, lines_of(trace, sources), strict=False):
        line.pop("trace", None)
        name, given = _described(step, line)
        # A step's span id is the one that its server was sent in ``traceparent``.
        ids = {"traceId": trace_id, "spanId": f"{step.step:016x}"}
        ids["parentSpanId"] = f"{step.parent:016x}" if step.parent else root
        kind = otlp.KIND_CLIENT if step.kind in _METHODS or step.kind == "model" else otlp.KIND_INTERNAL
        failure = (step.error or "") if step.status == "failed" else None
        given |= {"error.type": step.error_kind if failure is not None else None, OWN_LINE: line}
        yield _span(ids | {"name": name, "kind": kind}, step.started_at, (step.duration_ms or 0) / 1000, given, failure)
    given = {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.agent.name": trace.skill,
        "gen_ai.request.model": trace.model,
        "gen_ai.input.messages": _message("user", trace.request),
        "gen_ai.output.messages": _message("assistant", trace.answer),
        OWN_LINE: {"trace_id": trace.id, "trace": facts_of(trace)},
    }
    head = {"traceId": trace_id, "spanId": root, "name": f"invoke_agent {trace.skill or ''}".strip()}
    seconds = (trace.ended_at or trace.started_at) - trace.started_at
    failure = (trace.answer or "") if trace.status == "failed" else None
    yield _span(head | {"kind": otlp.KIND_INTERNAL}, trace.started_at, seconds, given, failure)


def requests(spans: Iterable[str]) -> Iterator[tuple[str, int]]:
    """Export requests of a size that collectors take, each with its number of spans."""
    held: list[str] = []
    size = 0
    for span in chain(spans, [None]):
        if held and (span is None or size + len(span) > _REQUEST_CHARACTERS):
            yield OPENING + ",".join(held) + CLOSING, len(held)
            held, size = [], 0
        if span is not None:
            held.append(span)
            size += len(span)


def send(spans: Iterable[str], url: str, headers: Mapping[str, str]) -> None:
    """Over OTLP/HTTP. A URL with no path gets the standard one."""
    import httpx2

    parts, sent = urlsplit(url), 0
    url = parts._replace(path="/v1/traces").geturl() if parts.path in ("", "/") else url

    def failure(why: str) -> WorkbenchError:
        return WorkbenchError(f"The collector at {parts.hostname} {why}. It had taken {sent:,} spans before that.")

    with httpx2.Client(timeout=30, headers={**headers, "Content-Type": "application/json"}) as client:
        for body, count in requests(spans):
            try:
                response = client.post(url, content=body.encode())
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                raise failure(f"could not be reached ({type(error).__name__})") from error
            if not response.is_success:
                hint = "; it must accept OTLP as JSON" if response.status_code == 415 else ""
                raise failure(f"answered HTTP {response.status_code}{hint}")
            if rejected := _rejected(response.content):
                raise failure(f"rejected {rejected:,} of {count:,} spans")
            sent += count


def _rejected(body: bytes) -> int:
    try:
        return int(loads(body)["partialSuccess"]["rejectedSpans"])
    except (ValueError, LookupError, TypeError):
        return 0


def _described(step: Step, line: Json) -> tuple[str, Json]:
    """The span's name and attributes. Values that they take are removed from ``line``."""
    if step.kind == "model":
        usage = step.detail["usage"] if isinstance(step.detail.get("usage"), dict) else {}
        return f"chat {step.tool or ''}".strip(), {
            "gen_ai.operation.name": "chat",
            "gen_ai.request.model": step.tool,
            "gen_ai.output.messages": _message("assistant", line.get("model_text")),
            **{ATTRIBUTES[name][0]: usage.get(name) for name in ("input_tokens", "output_tokens")},
        }
    if step.kind not in _METHODS:
        return f"{step.kind} {step.tool or ''}".strip(), {}
    method = _METHODS[step.kind]
    given: Json = {"mcp.method.name": method, ATTRIBUTES[step.kind][0]: step.tool}
    if step.kind == "call_tool":
        given["gen_ai.operation.name"] = "execute_tool"
        for name, key in (("params", "arguments"), ("result", "result")):
            given[ATTRIBUTES[key][0]] = dumps(line.pop(name)) if name in line else None
    return method if step.kind == "read_resource" else f"{method} {step.tool}", given


def _span(head: Json, start: float, seconds: float, given: Json, failure: str | None) -> str:
    times = {"startTimeUnixNano": start, "endTimeUnixNano": start + seconds}
    return dumps(
        head
        | {name: str(round(moment * 1e6) * 1000) for name, moment in times.items()}
        | {"attributes": otlp.attributes(given)}
        | ({} if failure is None else {"status": {"code": otlp.STATUS_ERROR, "message": failure}})
    )


def _message(role: str, text: str | None) -> list[Json] | None:
    ending = {"finish_reason": "stop"} if role == "assistant" else {}
    return [{"role": role, "parts": [{"type": "text", "content": text}], **ending}] if text else None


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
