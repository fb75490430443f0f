"""Two tools in place of a catalog too large for a model's context."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING

from workbench.core.catalog import Catalog, Tool
from workbench.core.jsontext import Json

if TYPE_CHECKING:
    from workbench.routing.router import Router

RouterFor = Callable[[Sequence[Tool]], Awaitable["Router"]]
_USUAL_LIMIT = 5

SEARCH_TOOLS: Json = {
    "name": "search_tools",
    "description": (
        "Find tools for a task. Describe one thing that you need done, in any language. Returns the best matches "
        "with their input schemas, best first; use call_tool to call one."
    ),
    "inputSchema": {
        "type": "object",
        "properties": {
            "query": {"type": "string", "minLength": 1, "maxLength": 10_000, "description": "What you need done."},
            "limit": {"type": "integer", "minimum": 1, "maximum": 50, "default": _USUAL_LIMIT},
        },
        "required": ["query"],
    },
    "annotations": {"readOnlyHint": True},
}
CALL_TOOL: Json = {
    "name": "call_tool",
    "description": "Call a tool that search_tools found.",
    "inputSchema": {
        "type": "object",
        "properties": {
            "name": {"type": "string", "description": "The tool's name, exactly as search_tools gave it."},
            "arguments": {"type": "object", "description": "Arguments that fit the tool's input schema."},
        },
        "required": ["name"],
    },
}
PAIR = {tool["name"]: tool for tool in (SEARCH_TOOLS, CALL_TOOL)}


async def best_tools(router_for: RouterFor, offered: Catalog, arguments: Json) -> list[Tool]:
    if not offered:
        return []
    router, limit = await router_for(list(offered)), int(arguments.get("limit", _USUAL_LIMIT))
    (route,) = await asyncio.to_thread(router.route, [arguments["query"]], limit)
    return [offered[name] for name in route.ranking[:limit]]
