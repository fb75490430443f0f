"""Choosing the few tools that a model is shown out of many."""

from __future__ import annotations

from collections.abc import Iterable

from workbench.config.agent import AgentSettings
from workbench.core.catalog import Tool
from workbench.models.tokens import estimate_tokens
from workbench.models.toolset import Toolset

#: The best few are offered whatever their size.
_AT_LEAST = 3
#: Room under ``max_tools`` for ``search_tools`` and ``read_more``.
_RESERVED = 2


def shortlist(ranked: Iterable[Tool], settings: AgentSettings, at_least: int = 0) -> list[Tool]:
    """The best of ``ranked`` that fit the limits on tools and tokens. One too big gives its place to the next."""
    chosen: list[Tool] = []
    tokens = settings.tool_tokens
    for tool in ranked:
        cost = Toolset([tool]).tokens
        if len(chosen) < max(at_least, min(_AT_LEAST, settings.max_tools)) or (
            cost <= tokens and len(chosen) < settings.max_tools - _RESERVED
        ):
            chosen.append(tool)
            tokens -= cost
    return chosen


def tokens_of_all(tools: Iterable[Tool]) -> int:
    """About what offering them all would take. Their schemas are not rewritten, which would take seconds."""
    return estimate_tokens(
        [{"name": t.name, "description": t.description, "input_schema": t.input_schema} for t in tools]
    )
