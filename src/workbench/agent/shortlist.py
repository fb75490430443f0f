"""Choosing the few tools that a model is shown out of many."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import isfinite, log

from workbench.config.agent import AgentSettings
from workbench.core.catalog import Tool
from workbench.models.tokens import estimate_tokens
from workbench.models.toolset import Toolset

#: The best few are offered whatever their size.
_AT_LEAST = 3
#: Room under ``max_tools`` for ``search_tools`` and ``read_more``.
_RESERVED = 2
#: Unless ``max_tools`` is set, a task that many tools might serve gets up to this many: those that are at most so far
#: behind the best in log-odds. A model chooses worse among more, so a plain request gets no more than ``max_tools``.
_MOST, _BEHIND = 30, 7.0
#: The log-odds that a tool must have over another to be worth e times its tokens.
_THRIFT = 0.5


def shortlist(scored: Sequence[tuple[Tool, float]], settings: AgentSettings, at_least: int = 0) -> list[Tool]:
    """Of tools with their log-odds, the best first, those that are worth most within the limits; in the same order."""
    usual = settings.max_tools - _RESERVED
    most = usual if "max_tools" in settings.model_fields_set else _MOST
    best = max((score for _, score in scored if isfinite(score)), default=0)
    costs = [Toolset([tool]).tokens for tool, _ in scored]
    certain = min(len(scored), max(at_least, min(_AT_LEAST, settings.max_tools)))
    chosen, tokens = list(range(certain)), settings.tool_tokens - sum(costs[:certain])
    for place in sorted(range(certain, len(scored)), key=lambda n: _THRIFT * log(costs[n]) - scored[n][1]):
        if costs[place] <= tokens and len(chosen) < (most if scored[place][1] >= best - _BEHIND else usual):
            chosen.append(place)
            tokens -= costs[place]
    return [scored[place][0] for place in sorted(chosen)]


def tokens_of_all(tools: Iterable[Tool]) -> int:
    """About what offering them all would take. Their schemas are not rewritten, which would take seconds."""
    return estimate_tokens(
        [{"name": t.name, "description": t.description, "input_schema": t.input_schema} for t in tools]
    )
