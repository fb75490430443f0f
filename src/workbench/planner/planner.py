"""From a request to the calls to make: the router chooses, and rules read the arguments."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import compress

from workbench.core.catalog import Tool
from workbench.core.jsontext import Json
from workbench.planner.arguments import fill
from workbench.planner.intent import asks_for, changes_something, is_polite_order
from workbench.planner.parameters import Parameter, parameters_of
from workbench.routing.router import Route
from workbench.text.tokenize import keywords, split_identifier, stem

#: A tool this near the best in score is preferred if the request gives its arguments and not the best one's.
_NEAR = 1.0
#: The confidence that a call needs: when the request gives its required values, and when it does not. A request for
#: something else seldom has them. benchmarks/planner_thresholds.py chooses them.
_SURE = {"hybrid": (0.5, 0.95), "lexical": (0.35, 0.7)}
#: The same for asking a person about the tools that are ``_PLAUSIBLE``: this near the best in score.
_WORTH_ASKING = {"hybrid": (0.2, 0.6), "lexical": (0.2, 0.5)}
_PLAUSIBLE = 2.5
#: A write that takes the whole request as its text fits any remark, so it takes more.
_SURE_OF_A_WRITE = 0.75


@dataclass(frozen=True)
class PlannedCall:
    tool: Tool
    arguments: Json
    missing: list[Parameter]


def planned_call(tool: Tool, request: str, now: datetime) -> PlannedCall:
    return PlannedCall(tool, *fill(tool.input_schema, request, now))


def plan(request: str, route: Route, tools: Sequence[Tool], now: datetime) -> list[PlannedCall]:
    """The calls in the request's order; none when nothing fits, or it is not sure."""
    calls = likeliest(request, route, tools, now)
    return [] if len(calls) == 1 and not is_sure(route, lacking=bool(calls[0].missing)) else calls


def is_sure(route: Route, *, lacking: bool = False) -> bool:
    return route.confidence >= _SURE["hybrid" if route.encoder else "lexical"][lacking]


def likeliest(request: str, route: Route, tools: Sequence[Tool], now: datetime) -> list[PlannedCall]:
    """The same, however unsure."""
    by_name = {tool.name: tool for tool in tools}
    calls = []
    for name, part in zip(route.selected, route.parts, strict=True):
        call = planned_call(by_name[name], part, now)
        if call.missing and part != request:
            whole = planned_call(call.tool, request, now)
            call = call if whole.missing else whole
        if asks_for(part, call.tool, has_values=_has_values(call), encoder=route.encoder):
            calls.append(call)
    if len(calls) == 1 and route.confidence < _SURE_OF_A_WRITE and _files_a_remark(request, calls[0]):
        return []
    if len(route.selected) == len(calls) == 1 and calls[0].missing:
        near = (
            name
            for name, score in zip(route.ranking[1:3], route.scores[1:], strict=False)
            if score > route.scores[0] - _NEAR
        )
        for rival in (planned_call(by_name[name], request, now) for name in near):
            fuller = not rival.missing and len(rival.arguments) > len(calls[0].arguments)
            if fuller and asks_for(request, rival.tool, has_values=_has_values(rival), encoder=route.encoder):
                return [rival]
    return calls


def worth_asking(request: str, route: Route, tools: Sequence[Tool], now: datetime) -> list[PlannedCall]:
    """When there is no plan: the calls that might be meant, for a person to choose among."""
    by_name = {tool.name: tool for tool in tools}
    calls = [
        planned_call(by_name[name], request, now)
        for name, score in zip(route.ranking[:3], route.scores, strict=False)
        if score > route.scores[0] - _PLAUSIBLE
    ]
    asked = [
        asks_for(request, call.tool, has_values=_has_values(call), encoder=route.encoder, wary=False) for call in calls
    ]
    least = _WORTH_ASKING["hybrid" if route.encoder else "lexical"]
    likely = (call for call in compress(calls, asked) if route.confidence >= least[bool(call.missing)])
    # A ban on the best tool is no reason to offer the next.
    return list(likely) if asked and asked[0] else []


def _has_values(call: PlannedCall) -> bool:
    """Free text and a bare name would fit any tool, so they do not count."""
    telling = (each for each in parameters_of(call.tool.input_schema) if each.kind or not each.is_text or each.is_place)
    return any(each.is_in(call.arguments) for each in telling)


def _files_a_remark(request: str, call: PlannedCall) -> bool:
    """Whether a write would store the request as it stands, though nothing in it asks for that."""
    if request.strip() not in call.arguments.values() or not changes_something(call.tool):
        return False
    name = map(stem, keywords(split_identifier(call.tool.bare_name)))
    return set(map(stem, keywords(request))).isdisjoint(name) and not is_polite_order(request)
