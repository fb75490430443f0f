"""Steps as the results that a host gets, in wire form."""

from __future__ import annotations

from typing import Any

from mcp import MCPError, types

from workbench.core.jsontext import Json, dumps
from workbench.core.trace import Step

_RESOURCE_NOT_FOUND = -32002


def text(value: Any, *, failed: bool = False) -> Json:
    return {"content": [{"type": "text", "text": value if isinstance(value, str) else dumps(value)}], "isError": failed}


def of_tool(step: Step) -> Json:
    """What the server said, unredacted. Where it said nothing, why not, in words for the host's model."""
    if (reply := step.reply) is None:
        return text(step.result) if step.ok else text(f"{step.error_kind}: {step.error}", failed=True)
    structured = {} if reply.structured is None else {"structuredContent": reply.structured}
    return {"content": reply.content, "isError": reply.is_error, **structured}


def of_resource(step: Step, *, modern: bool) -> Json:
    blocks = _blocks(step, types.INVALID_PARAMS if modern else _RESOURCE_NOT_FOUND)
    return {"contents": [block["resource"] for block in blocks]}


def of_prompt(step: Step) -> Json:
    return {
        "messages": [
            {"role": block["role"], "content": {key: value for key, value in block.items() if key != "role"}}
            for block in _blocks(step, types.INVALID_PARAMS)
        ]
    }


def _blocks(step: Step, not_found: int) -> list[Json]:
    if step.reply is None:
        codes = {"not_found": not_found, "invalid_arguments": types.INVALID_PARAMS, "denied": types.INVALID_PARAMS}
        raise MCPError(codes.get(step.error_kind or "", types.INTERNAL_ERROR), f"{step.error_kind}: {step.error}")
    return step.reply.content
