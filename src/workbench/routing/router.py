"""Ranks tools for a request, and selects the calls to make."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from workbench.config.routing import RoutingSettings
from workbench.core.catalog import Tool
from workbench.core.errors import WorkbenchError
from workbench.text.tokenize import search_terms, split_identifier

Method = Literal["lexical", "hybrid"]
Example = tuple[str, Sequence[str]]


class ModelUnavailableError(WorkbenchError):
    """The embedding model cannot be had."""


@dataclass(frozen=True)
class Route:
    ranking: list[str]
    scores: list[float]
    selected: list[str]
    confidence: float


class Router:
    def __init__(
        self,
        tools: Iterable[Tool],
        method: Method = "hybrid",
        *,
        examples: Iterable[Example] = (),
        settings: RoutingSettings | None = None,
        cache: Path | None = None,
        fallback: bool = False,
    ) -> None:
        self.tools = list(tools)
        self.method = method
        self.notice: str | None = None
        self.identity = method
        said = list(examples)
        self._texts = [
            " ".join([split_identifier(tool.bare_name), tool.description])
            + " ".join(text for text, names in said if tool.name in names or tool.bare_name in names)
            for tool in self.tools
        ]

    def route(self, requests: Sequence[str], top: int = 20) -> list[Route]:
        routes = []
        for row in _cosines(requests, self._texts):
            order = np.argsort(-row, kind="stable")[:top]
            names = [self.tools[index].name for index in order]
            best = float(row.max(initial=0))
            routes.append(Route(names, row[order].tolist(), names[:1] if best > 0.1 else [], best))
        return routes

    def similarity(self, texts: Sequence[str] | None = None) -> NDArray[np.float32]:
        texts = self._texts if texts is None else texts
        return _cosines(texts, texts)


def route_each(
    requests: Sequence[str],
    tool_lists: Sequence[Sequence[Tool]],
    method: Method = "hybrid",
    *,
    examples: Iterable[Example] = (),
    settings: RoutingSettings | None = None,
    cache: Path | None = None,
    top: int = 20,
) -> list[Route]:
    said = list(examples)
    return [
        Router(tools, method, examples=said, settings=settings, cache=cache).route([request], top)[0]
        for request, tools in zip(requests, tool_lists, strict=True)
    ]


def _cosines(left: Sequence[str], right: Sequence[str]) -> NDArray[np.float32]:
    def unit(text: str) -> dict[str, float]:
        counts = Counter(search_terms(text))
        norm = sum(count**2 for count in counts.values()) ** 0.5
        return {term: count / norm for term, count in counts.items()}

    others = [unit(text) for text in right]
    rows = [[sum(w * other.get(t, 0) for t, w in one.items()) for other in others] for one in map(unit, left)]
    return np.array(rows, dtype=np.float32).reshape(len(left), len(right))
