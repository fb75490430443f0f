"""Conversations in the form of Anthropic's Messages API. Each request of the user begins a trace."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Any

from workbench.core.jsontext import Json, content_hash
from workbench.core.trace import Step
from workbench.exchange import values
from workbench.exchange.values import BadRecord
from workbench.store.loader import Loader

_TIME_KEYS = ("timestamp", "created_at", "ts")
_TOKENS = {
    "input_tokens": "input_tokens",
    "output_tokens": "output_tokens",
    "cache_read_input_tokens": "cache_read_tokens",
    "cache_creation_input_tokens": "cache_write_tokens",
}
#: The other lines of a Claude Code session log. They hold no message.
_BOOKKEEPING = ("sessionId", "leafUuid", "messageId")


def is_transcript(record: Json) -> bool:
    wrapped = "type" in record and any(key in record for key in _BOOKKEEPING)
    return "role" in record or "messages" in record or isinstance(record.get("message"), dict) or wrapped


@dataclass
class _Task:
    request: str
    started_at: float
    id: str = ""
    model: str | None = None
    steps: list[Step] = field(default_factory=list)
    #: Calls by their id, until their results come.
    open_calls: dict[str, Step] = field(default_factory=dict)
    #: By the reply's id, since a log may repeat a reply's counts for each of its blocks.
    usage: dict[str, Json] = field(default_factory=dict)


class Transcripts:
    """Takes whole conversations, or their messages one by one. ``undated`` is the time of those that give none."""

    def __init__(self, loader: Loader, zone: tzinfo, undated: float) -> None:
        self._loader, self._zone = loader, zone
        self._time = self._undated = undated
        self._dated = False
        self._task: _Task | None = None
        self._history = ""

    def take(self, record: Json) -> None:
        if "messages" not in record:
            if isinstance(message := record.get("message", record), dict) and "role" in message:
                self._message(message, record)
            elif not any(key in record for key in _BOOKKEEPING):
                raise BadRecord('its "message" has no "role"')
            return
        if not isinstance(record["messages"], list):
            raise BadRecord('"messages" is not a list')
        self.finish()
        self._history, self._time = "", self._stamp(record) or self._undated
        try:
            for message in [*record["messages"], *filter(None, [record.get("response")])]:
                self._message(message, message, record.get("model"))
        except BadRecord:
            self._task = None
            raise
        self.finish()

    def finish(self) -> None:
        task, self._task = self._task, None
        if task is None or not task.steps:
            return
        for call in task.open_calls.values():
            call.status, call.error_kind, call.error = "failed", "cancelled", "The transcript has no result for it."
        for step in task.steps:
            self._loader.add_step(step, f"#{step.step}")
        facts: Json = {"model": task.model, "started_at": task.started_at} if self._dated else {"model": task.model}
        facts |= {"detail": values.total_usage(list(task.usage.values()))}
        facts |= {"request": task.request} if task.request else {}
        self._loader.add_facts(task.id, facts | ({"status": "stopped"} if task.open_calls else {}))

    def _message(self, message: Any, envelope: Any, model: Any = None) -> None:
        role = message.get("role") if isinstance(message, dict) else None
        if role not in ("user", "assistant", "system") or message.get("tool_calls"):
            raise BadRecord("a message is not in the form of Anthropic's Messages API")
        content = message.get("content")
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        if not isinstance(blocks, list) or not all(isinstance(block, dict) for block in blocks):
            raise BadRecord('a message\'s "content" is not text or a list of blocks')
        stamp = self._stamp(envelope)
        self._time, self._dated = stamp or self._time, stamp is not None
        self._history = content_hash([self._history, role, blocks, stamp])
        answers = [block for block in blocks if "tool_use_id" in block]
        if role == "user" and not answers and not envelope.get("isMeta"):
            self.finish()
            self._task = _Task(_text_in(blocks), self._time)
        task = self._task = self._task or _Task("", self._time)
        if role == "assistant":
            self._reply(task, message, blocks, message.get("model") or model)
        for block in answers:
            if call := task.open_calls.pop(str(block["tool_use_id"]), None):
                _answer(call, block)
                if stamp and role == "user":
                    call.duration_ms = round(max(stamp - call.started_at, 0) * 1000, 3)

    def _reply(self, task: _Task, message: Json, blocks: list[Json], model: Any) -> None:
        # The conversation up to the first reply names the trace, so that a longer copy of it adds only what is new.
        task.id = task.id or self._history
        task.model = values.text(model) if model else task.model
        if isinstance(usage := message.get("usage"), dict):
            counts = {ours: int(values.amount(usage.get(theirs) or 0, theirs)) for theirs, ours in _TOKENS.items()}
            task.usage[str(message.get("id") or self._history)] = counts

        def add(step: Step) -> Step:
            step.step, step.status, step.origin = len(task.steps) + 1, "ok", "imported"
            task.steps.append(step)
            return step

        if said := _text_in(blocks):
            add(Step(task.id, 0, "model", self._time, task.model, result=said))
        for block in blocks:
            if str(block.get("type")).endswith("tool_use"):
                call = Step(
                    task.id, 0, "call_tool", self._time, _tool_name(block), values.arguments(block.get("input"))
                )
                task.open_calls[str(block.get("id"))] = add(call)

    def _stamp(self, record: Json) -> float | None:
        return next((values.seconds(record[key], key, self._zone) for key in _TIME_KEYS if record.get(key)), None)


def _text_in(blocks: list[Any]) -> str:
    return "\n".join(str(each.get("text") or "") for each in blocks if _is_text(each)).strip()


def _is_text(block: Any) -> bool:
    return isinstance(block, dict) and block.get("type") == "text"


def _tool_name(block: Json) -> str:
    """Hosts spell ``server.tool`` as ``server__tool`` or ``mcp__server__tool``."""
    name = block.get("name")
    if not name or not isinstance(name, str):
        raise BadRecord('a tool_use block has no "name"')
    server = block.get("server_name")
    return f"{server}.{name}" if server else name.removeprefix("mcp__").replace("__", ".", 1)


def _answer(call: Step, block: Json) -> None:
    content = block.get("content")
    if isinstance(content, list) and all(map(_is_text, content)):
        content = _text_in(content)
    call.result = values.json_or_text(content)
    if block.get("is_error") or values.reports_error(call.result):
        call.status, call.error = "failed", values.text(content or "It failed, and gave no message.")
        call.error_kind = values.error_kind(None, call.error)
