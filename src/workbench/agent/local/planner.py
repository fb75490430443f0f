"""From a request to the calls to make: the router chooses, and rules read the arguments."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from workbench.agent.local.filling import fill
from workbench.agent.local.parameters import Parameter
from workbench.core.catalog import Tool
from workbench.core.jsontext import Json
from workbench.routing.router import Route

#: A tool this near the best in score is preferred if the request gives its arguments and not the best one's.
_NEAR = 1.0


@dataclass(frozen=True)
class PlannedCall:
    tool: Tool
    arguments: Json
    missing: list[Parameter]


def planned_call(tool: Tool, request: str, now: datetime) -> PlannedCall:
    return PlannedCall(tool, *fill(tool.input_schema, request, now))


def plan(request: str, route: Route, tools: Sequence[Tool], now: datetime) -> list[PlannedCall]:
    """The calls in the request's order; none when nothing fits."""
    by_name = {tool.name: tool for tool in tools}
    calls = []
    for name, part in zip(route.selected, route.parts, strict=True):
        call = planned_call(by_name[name], part, now)
        if call.missing and part != request:
            whole = planned_call(call.tool, request, now)
            call = call if whole.missing else whole
        calls.append(call)
    if len(calls) == 1 and calls[0].missing:
        near = (
            name
            for name, score in zip(route.ranking[1:3], route.scores[1:], strict=False)
            if score > route.scores[0] - _NEAR
        )
        rivals = (planned_call(by_name[name], request, now) for name in near)
        return [
            next(
                (each for each in rivals if not each.missing and len(each.arguments) > len(calls[0].arguments)),
                calls[0],
            )
        ]
    return calls
