"""The trace JSONL format: a step a line."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from io import BufferedReader
from itertools import islice
from typing import Any, TypeVar, cast
from zlib import crc32

from workbench.core import classify
from workbench.core.conversation import LABELS, SOURCES, Conversation
from workbench.core.errors import FAULTS, ErrorKind
from workbench.core.jsontext import Json, content_hash, encoded
from workbench.core.trace import CALL_KINDS, Step, StepKind, Trace
from workbench.exchange import json_files, values
from workbench.exchange.events import About, Event, OutcomeEvent, WholeStep, WholeTrace
from workbench.exchange.reader import Source
from workbench.exchange.values import BadRecord
from workbench.store.conversations import Conversations
from workbench.store.database import Store

_Sources = TypeVar("_Sources")
_AT_ONCE = 50
_OWN_KEYS = frozenset(("action", "model_text", "tool", "uri", "trace"))
#: Two equal lines further apart than this are taken for one, if they have no number and the same time.
_REMEMBERED = 200_000
_TRACE_FACTS = (
    *("kind", "request", "status", "answer", "result", "origin", "model", "skill", "started_at", "ended_at"),
    "detail",
)


def lines_of(trace: Trace, sources: Sequence[str | None], conversation: Conversation | None = None) -> Iterator[Json]:
    """The last line also has the trace's own fields, and what is known of its ``conversation`` if that is given."""
    lines = list(map(_line, trace.steps, map(source_of, trace.steps, sources))) or [{"trace_id": trace.id}]
    lines[-1]["trace"] = facts_of(trace)
    if conversation:
        known = {name: getattr(conversation, name) for name in (*LABELS, "system", "tools", "metadata")}
        known["outcomes"] = [asdict(each) for each in conversation.outcomes]
        if known := {name: value for name, value in known.items() if value}:
            lines[-1]["trace"]["about"] = known
    return iter(lines)


def described_lines(store: Store, traces: Iterable[tuple[Trace, Sequence[str | None]]]) -> Iterator[Json]:
    """The lines of many traces. The first of each conversation says what is known of that."""
    for trace, sources, conversation, opens in with_conversations(store, traces):
        yield from lines_of(trace, sources, conversation if opens else None)


def with_conversations(
    store: Store, traces: Iterable[tuple[Trace, _Sources]]
) -> Iterator[tuple[Trace, _Sources, Conversation, bool]]:
    """Each also with its conversation, and whether it is the first here of that."""
    remaining, conversations, done = iter(traces), Conversations(store), set[str]()
    while some := list(islice(remaining, _AT_ONCE)):
        known = conversations.described([trace.conversation for trace, _ in some])
        for trace, sources in some:
            yield trace, sources, known[trace.conversation], trace.conversation not in done
            if trace.conversation != trace.id:
                done.add(trace.conversation)


def source_of(step: Step, stored: str | None = None) -> str:
    """The identity that a step carries in an export. One that was recorded here is known by its number."""
    return stored or f"#{step.step}"


def facts_of(trace: Trace) -> Json:
    facts = {name: value for name in _TRACE_FACTS if (value := getattr(trace, name)) not in (None, {})}
    return facts | ({"conversation": trace.conversation} if trace.conversation != trace.id else {})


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
    def __init__(self, source: Source) -> None:
        self._path, self._zone = source.path, source.zone
        self._time: float | None = None
        self._named: str | None = None
        self._unnamed: str | None = None
        self._last_time: float | None = None
        self._place = self._repeats = self._undated_count = 0
        self._seen: dict[int, int] = {}

    def recognizes(self, record: Any) -> bool:
        return isinstance(record, dict) and not _OWN_KEYS.isdisjoint(record)

    def read(self, line: Json) -> list[Event]:
        given = line.get("trace")
        events: list[Event] = []
        facts = values.trace_facts(given, self._zone) if isinstance(given, dict) else None
        if facts is None or "action" in line:
            step, own = self._step(line), "source" in line and "origin" in line
            timed = line.get("ts") is not None
            self._time = values.seconds(line["ts"], "ts", self._zone) if timed else self._time
            self._place += 1
            trace_id = self._trace_id(line)
            source = values.identifier(line["source"], "source") if own else self._source(line, step, trace_id)
            whole = WholeStep(trace_id, source, step=step, judged=own, at=self._time)
            whole.timed, whole.duration_ms, whole.place = timed, step.duration_ms, self._place
            whole.number = None if step.step < 0 else step.step
            events.append(whole)
        if facts and given:
            events.append(WholeTrace(self._trace_id(line), fields=facts))
            events += _conversation_in(self._trace_id(line), given)
        return events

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
            ok = not (error or get("error_kind"))
        elif ok is not True:
            ok = values.truth(ok, "ok")
        step = Step(
            "",
            -1 if number is None else int(values.amount(number, "step")),
            kind,
            0.0,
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
            step.error = error or classify.message_in(result)
            usual: ErrorKind = "model_error" if kind == "model" else "tool_error"
            named = next((each for each in FAULTS if each == get("error_kind")), None)
            step.error_kind = named or classify.kind_of(step.error, get("error_kind"), usual)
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
        self._unnamed = self._unnamed or (content_hash(line) if line.get("ts") or not self._path else self._file_id())
        return self._unnamed

    def _file_id(self) -> str:
        assert self._path
        with json_files.opened(self._path) as file:
            return hashlib.file_digest(cast(BufferedReader, file), "sha256").hexdigest()[:32]

    def _source(self, line: Json, step: Step, trace_id: str) -> str:
        # Sixteen bits tell parallel calls apart, and give away nothing of a value that is redacted.
        content = crc32(encoded((step.kind, step.tool, step.arguments, line.get("model_text")), sort=True))
        when = "" if line.get("ts") is None else round((self._time or 0) * 1000)
        identity = f"{step.step} {when} {content & 0xFFFF:x}"
        if step.step >= 0:
            return identity
        # With no number, a line that repeats is another call.
        if when == "":
            self._undated_count += 1
            return f"{identity} {self._undated_count}"
        if self._last_time != self._time:
            self._last_time, self._repeats = self._time, 0
        self._repeats += 1
        identity = f"{identity} {self._repeats}"
        # Lines of other times may stand between the two.
        if len(self._seen) >= _REMEMBERED:
            self._seen = dict(list(self._seen.items())[_REMEMBERED // 2 :])
        key = hash((trace_id, identity))
        before = self._seen[key] = self._seen.get(key, -1) + 1
        return f"{identity} {before}" if before else identity


def _conversation_in(trace_id: str, given: Json) -> list[Event]:
    about = given.get("about") or {}
    try:
        if not (about or given.get("conversation")):
            return []
        known = {name: about[name] for name in (*LABELS, "system", "tools", "metadata") if name in about}
        if not (isinstance(known.get("tools", []), list) and isinstance(known.get("metadata", {}), dict)):
            raise TypeError
        # Weak, so that an export read into its own store changes nothing.
        events: list[Event] = [About(trace_id, "export", conversation=given.get("conversation"), weak=True, **known)]
        for each in about.get("outcomes", ()):
            rating = OutcomeEvent(
                trace_id, success=values.truth(each["success"], "success"), rater=values.text(each["rater"])
            )
            rating.source, rating.note = SOURCES[SOURCES.index(each["source"])], values.text(each.get("note") or "")
            rating.at, rating.settles = float(each["at"]), each.get("settles") is True
            if each.get("trace_id"):
                rating.wrong_trace, rating.wrong_step = str(each["trace_id"]), each.get("step") and int(each["step"])
            events.append(rating)
    except (AttributeError, LookupError, TypeError, ValueError):
        raise BadRecord('the trace\'s "about" is not as an export writes it') from None
    return events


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
