"""What a span means under the GenAI, MCP and OpenInference conventions."""

from __future__ import annotations

import re
from typing import Any

from workbench.core.jsontext import Json
from workbench.core.trace import Step, StepKind
from workbench.exchange import values
from workbench.exchange.otlp import Span

MCP_METHODS: dict[str, StepKind] = {
    "tools/call": "call_tool",
    "resources/read": "read_resource",
    "prompts/get": "get_prompt",
}
_OPERATIONS: dict[str, StepKind] = {
    "execute_tool": "call_tool",
    **dict.fromkeys(("chat", "text_completion", "generate_content"), "model"),
}
_OPENINFERENCE_KINDS: dict[str, StepKind] = {"TOOL": "call_tool", "LLM": "model"}
#: For each thing that is read, the attributes that may hold it, best first.
ATTRIBUTES = {
    "call_tool": ("gen_ai.tool.name", "tool.name"),
    "read_resource": ("mcp.resource.uri",),
    "get_prompt": ("gen_ai.prompt.name",),
    "model": ("gen_ai.response.model", "gen_ai.request.model", "llm.model_name"),
    "arguments": ("gen_ai.tool.call.arguments", "input.value"),
    "result": ("gen_ai.tool.call.result", "output.value"),
    "input_tokens": ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"),
    "output_tokens": ("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"),
}
_FLATTENED = re.compile(
    r"llm\.(input|output)_messages\.(\d{1,6})\.message\.(role|content|contents\.\d+\.message_content\.text)"
)


def kind_of(span: Span) -> StepKind | None:
    """None for a span that is no step, such as an agent's, an HTTP request's or a listing's."""
    given = span.attributes
    if "mcp.method.name" in given:
        return MCP_METHODS.get(str(given["mcp.method.name"]))
    openinference = _OPENINFERENCE_KINDS.get(str(given.get("openinference.span.kind")).upper())
    unlabelled = "gen_ai.tool.name" in given and "gen_ai.operation.name" not in given
    return (
        _OPERATIONS.get(str(given.get("gen_ai.operation.name")))
        or openinference
        or ("call_tool" if unlabelled else None)
    )


def is_agent(span: Span) -> bool:
    operation, kind = span.attributes.get("gen_ai.operation.name"), span.attributes.get("openinference.span.kind")
    return operation in ("invoke_agent", "invoke_workflow") or kind in ("AGENT", "CHAIN")


def step_of(span: Span, kind: StepKind) -> Step:
    # By convention a span's name ends with its operation, a space, and its target.
    operation = span.attributes.get("mcp.method.name") or span.attributes.get("gen_ai.operation.name")
    name = _first(span, kind) or span.name.partition(f"{operation} ")[2] or span.name
    step = Step(span.trace_id, -1, kind, span.start, str(name), status="ok", origin="imported")
    step.duration_ms = span.duration_ms
    if kind == "model":
        step.result = said(span, "output")
        counts = {key: count for key in ("input_tokens", "output_tokens") if type(count := _first(span, key)) is int}
        step.detail = {"usage": counts} if counts else {}
    else:
        step.arguments = values.arguments(_first(span, "arguments"))
        step.result = values.json_or_text(_first(span, "result"))
    if span.error is not None or values.reports_error(step.result):
        error_type = span.attributes.get("error.type")
        step.status, step.error = "failed", span.error or values.text(step.result or error_type or "It failed.")
        step.error_kind = values.error_kind(error_type, step.error, "model_error" if kind == "model" else "tool_error")
    return step


def said(span: Span, side: str) -> str | None:
    """The user's last words in a span's ``input``, or the words in its ``output``."""
    given = span.attributes
    messages = values.json_or_text(given.get(f"gen_ai.{side}.messages")) or _flattened(given, side)
    for message in reversed(messages if isinstance(messages, list) else []):
        if isinstance(message, dict) and (side == "output" or message.get("role") == "user"):
            parts = message["parts"] if isinstance(message.get("parts"), list) else []
            texts = [
                str(part.get("content")) for part in parts if isinstance(part, dict) and part.get("type") == "text"
            ]
            if texts:
                return "\n".join(texts)
    plain = given.get(f"{side}.value")
    return values.text(plain) if plain and is_agent(span) else None


def _flattened(given: Json, side: str) -> list[Json]:
    """OpenInference's numbered attributes, as GenAI messages."""
    messages: dict[int, Json] = {}
    for key, value in given.items():
        if (found := _FLATTENED.fullmatch(key)) and found[1] == side:
            message = messages.setdefault(int(found[2]), {"parts": []})
            if found[3] == "role":
                message["role"] = value
            else:
                message["parts"].append({"type": "text", "content": value})
    # A tool's result travels in a user's message.
    return [
        message
        for number, message in sorted(messages.items())
        if f"llm.{side}_messages.{number}.message.tool_call_id" not in given
    ]


def _first(span: Span, what: str) -> Any:
    return next((span.attributes[key] for key in ATTRIBUTES[what] if key in span.attributes), None)
