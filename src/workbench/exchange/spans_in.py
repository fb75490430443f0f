"""Spans as traces. A trace's spans come in any order, so they are sorted on disk first."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from dataclasses import fields
from itertools import groupby, pairwise
from operator import itemgetter

from workbench.core.errors import StoreError
from workbench.core.jsontext import Json, dumps, loads
from workbench.core.trace import Step
from workbench.exchange import conventions, values
from workbench.exchange.otlp import Span
from workbench.exchange.spans_out import OWN_LINE
from workbench.exchange.step_lines import StepLines
from workbench.store.loader import Loader

_FIELDS = [field.name for field in fields(Span)]


class Spans:
    def __init__(self, loader: Loader, lines: StepLines) -> None:
        self._loader, self._lines = loader, lines
        # With no name, SQLite uses a temporary file that no other process can open.
        self._waiting = sqlite3.connect("")
        self._waiting.execute("CREATE TABLE spans (trace_id TEXT, start REAL, span TEXT)")
        #: Spans that are neither a step nor an agent's run.
        self.ignored = 0

    def take(self, span: Span) -> None:
        if OWN_LINE in span.attributes:
            self._lines.take(_own_line(span))
            return
        if not (conventions.kind_of(span) or conventions.is_agent(span)):
            self.ignored += 1
            span.attributes = {}  # It may still be the root, or stand between two spans of one call.
        try:
            packed = dumps([getattr(span, name) for name in _FIELDS])
            self._waiting.execute("INSERT INTO spans VALUES (?, ?, ?)", (span.trace_id, span.start, packed))
        except sqlite3.OperationalError as error:
            raise _no_room(error) from error

    def finish(self) -> None:
        try:
            ordered = self._waiting.execute("SELECT trace_id, span FROM spans ORDER BY trace_id, start")
            for trace_id, found in groupby(ordered, itemgetter(0)):
                self._add(trace_id, {span.id: span for span in (Span(*loads(packed)) for _, packed in found)})
        except sqlite3.OperationalError as error:
            raise _no_room(error) from error

    def close(self) -> None:
        self._waiting.close()

    def _add(self, trace_id: str, spans: dict[str, Span]) -> None:
        steps = {
            key: conventions.step_of(span, kind) for key, span in spans.items() if (kind := conventions.kind_of(span))
        }
        above = {key: next((up.id for up in _ancestors(spans[key], spans) if up.id in steps), None) for key in steps}
        above |= _twin_turns([spans[key] for key, step in steps.items() if step.kind == "model"])
        # A framework, an MCP client and an MCP server may each have a span for one call. The outermost stands for all.
        inner = {key for key, outer in above.items() if outer and _same_call(steps[outer], steps[key])}
        for key in sorted(inner, key=lambda key: -spans[key].start):
            _complete(steps[above[key] or key], steps[key])
        kept = {key: number for number, key in enumerate((key for key in steps if key not in inner), 1)}
        for key, number in kept.items():
            steps[key].step = number
            steps[key].parent = next((kept[up.id] for up in _ancestors(spans[key], spans) if up.id in kept), None)
            self._loader.add_step(steps[key], key)
        if facts := _facts(spans, [steps[key] for key in kept]):
            self._loader.add_facts(trace_id, facts)


def _facts(spans: dict[str, Span], steps: list[Step]) -> Json:
    agents = [span for span in spans.values() if conventions.is_agent(span)]
    if not steps and not agents:
        return {}
    turns = [step for step in steps if step.kind == "model"]
    root = next((span for span in spans.values() if not span.parent), None)
    asked = next(filter(None, (conventions.said(span, "input") for span in (*agents, *spans.values()))), None)
    facts: Json = {
        "request": asked or (root and root.name),
        "model": turns and turns[-1].tool,
        "answer": agents and conventions.said(agents[0], "output"),
        "detail": values.total_usage([turn.detail["usage"] for turn in turns if turn.detail]),
    }
    if whole := root or next(iter(agents), None):
        facts |= {"started_at": whole.start, "ended_at": whole.start + (whole.duration_ms or 0) / 1000}
        facts |= {"status": "completed"} if whole.error is None else {"status": "failed", "answer": whole.error}
    return {name: value for name, value in facts.items() if value or name == "started_at"}


def _twin_turns(turns: list[Span]) -> dict[str, str | None]:
    """A model's SDK and OpenInference each time one request, side by side. Gives the earlier twin of each later one."""
    return {
        later.id: earlier.id
        for earlier, later in pairwise(turns)
        if later.start < earlier.start + (earlier.duration_ms or 0) / 1000
        and ("openinference.span.kind" in earlier.attributes) != ("openinference.span.kind" in later.attributes)
    }


def _ancestors(span: Span, spans: dict[str, Span]) -> Iterator[Span]:
    seen = {span.id}
    while span.parent in spans and span.parent not in seen:
        span = spans[span.parent]
        seen.add(span.id)
        yield span


def _same_call(outer: Step, inner: Step) -> bool:
    # A host puts the server's name before the tool's.
    return outer.kind == inner.kind and (outer.tool or "").endswith(inner.tool or "")


def _complete(outer: Step, inner: Step) -> None:
    outer.arguments = inner.arguments if outer.arguments is None else outer.arguments
    outer.result = inner.result if outer.result is None else outer.result
    outer.detail = outer.detail or inner.detail
    if outer.ok and not inner.ok and outer.kind != "model":
        outer.status, outer.error, outer.error_kind = inner.status, inner.error, inner.error_kind


def _own_line(span: Span) -> Json:
    """Our own spans carry their line of trace JSONL, less the values that have a conventional attribute."""
    line = values.json_or_text(span.attributes[OWN_LINE])
    if not isinstance(line, dict):
        raise values.BadRecord(f'"{OWN_LINE}" is not a JSON object')
    carried = {"params": "gen_ai.tool.call.arguments", "result": "gen_ai.tool.call.result"}
    return line | {
        name: values.json_or_text(span.attributes[key]) for name, key in carried.items() if key in span.attributes
    }


def _no_room(error: sqlite3.Error) -> StoreError:
    return StoreError(f"Cannot sort the spans in the temporary folder: {error}. Free some space, or set TMPDIR.")
