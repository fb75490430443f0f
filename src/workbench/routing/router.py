"""Ranks tools for a request, and selects the calls to make."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Literal

import numpy as np

from workbench.config.routing import RoutingSettings
from workbench.core.catalog import Tool
from workbench.core.errors import UsageError
from workbench.core.jsontext import content_hash
from workbench.routing.encoder import Encoder, in_batches, load_encoder, on_all_cores
from workbench.routing.gist import gist
from workbench.routing.model_files import ENGLISH_MODEL, MULTILINGUAL_MODEL, has_multilingual_extra
from workbench.routing.model_files import ModelUnavailableError as ModelUnavailableError
from workbench.routing.profile import MAX_EXAMPLES_A_TOOL, MAX_TEXT, profiles
from workbench.routing.profile import Example as Example
from workbench.routing.request_parts import split_request
from workbench.routing.scoring import Scorer, ToolScores, mostly_chinese
from workbench.routing.similarity import similarities
from workbench.routing.vector_cache import Vectors

Method = Literal["lexical", "hybrid"]

# Raised whenever the same inputs would be routed differently, so that cached selections are not reused.
_REVISION = 3
_LEAST_CONFIDENCE = 0.2
# A part of a request earns a call of its own only when its tool is both likely and clearly better than the others'.
_PART_CONFIDENCE = 0.75
_PART_GAIN = 2.5
_TWIN_PENALTY = 3.0


@dataclass(frozen=True)
class Route:
    #: Full names, the best first, and their scores.
    ranking: list[str]
    scores: list[float]
    #: The tools to call, in the request's order. Empty when the router abstains.
    selected: list[str]
    #: From 0 to 1: that the best tool suits the request at all.
    confidence: float
    #: The stretch of the request that each selected tool answers.
    parts: list[str] = field(default_factory=list)
    #: The model that read the request.
    encoder: Encoder | None = field(default=None, compare=False, repr=False)


class Router:
    """Routes requests among a fixed set of tools. A request's route does not depend on the others in its batch.

    With ``fallback``, a missing embedding model makes it route lexically and say so in ``notice``, not raise.
    """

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
        if method not in ("lexical", "hybrid"):
            raise UsageError(f'No selector "{method}". Use "lexical" or "hybrid".')
        self.tools = list(tools)
        self.method: Method = method
        self.notice: str | None = None
        self._settings = settings or RoutingSettings()
        self._cache = cache
        self._fallback = fallback
        said = list(examples)
        self._profiles = profiles(self.tools, said)
        self._no_tool = [request[:MAX_TEXT] for request, names in said if not names][-5 * MAX_EXAMPLES_A_TOOL :]
        self._names = [tool.name for tool in self.tools]
        self._scorers: dict[Encoder | None, Scorer] = {}
        self._lock = Lock()
        self._encoder(chinese=False)

    @property
    def identity(self) -> str:
        """Equal for routers that would route alike, given the same tools and examples."""
        models = [self._model(False), self._model(True)] if self.method == "hybrid" else []
        return f"{self.method}-{content_hash([_REVISION, models, self._settings.min_confidence])}"

    def route(self, requests: Sequence[str], top: int = 20) -> list[Route]:
        """A route a request, each ranking the best ``top`` tools."""
        if not self.tools:
            return [Route([], [], [], 0.0) for _ in requests]
        if self.method == "lexical":
            return [route for request in requests for route in self._route_all([request], top)]
        return in_batches(lambda batch: self._route_all(batch, top), requests)

    def similarity(self, texts: Sequence[str] | None = None) -> Vectors:
        """How alike each two tools are, or each two ``texts``, from 0 to 1."""
        texts = [f"{tool.name}: {tool.description}" for tool in self._profiles] if texts is None else texts
        return similarities(texts, self._encoder(any(map(mostly_chinese, texts))), self._cache)

    def weighed(self, request: str) -> ToolScores:
        """Each tool's score for the request as a whole, with the evidence that it was summed from."""
        scorer, gists = self._scorer(request), [gist(part) for part in _parts(request)]
        return scorer.weigh(gists, scorer.read(gists))[0]

    def _route_all(self, requests: Sequence[str], top: int) -> list[Route]:
        # Stage by stage: taking turns, the model and the scoring would push each other out of the processor's cache.
        parts = [_parts(request) for request in requests]
        jobs = [
            (self._scorer(request), [gist(part) for part in own]) for request, own in zip(requests, parts, strict=True)
        ]
        read = [scorer.read(gists) for scorer, gists in jobs]
        evidence = [scorer.weigh(gists, tokens) for (scorer, gists), tokens in zip(jobs, read, strict=True)]
        encoders = [scorer.encoder for scorer, _ in jobs]
        return [self._route(*each, top) for each in zip(requests, parts, evidence, encoders, strict=True)]

    def _route(
        self, request: str, parts: list[str], evidence: Sequence[ToolScores], encoder: Encoder | None, top: int
    ) -> Route:
        whole, *each = evidence
        best = int(whole.scores.argmax())
        least = _LEAST_CONFIDENCE if self._settings.min_confidence is None else self._settings.min_confidence
        chosen = _by_part(parts, each, max(least, _PART_CONFIDENCE))
        if len(chosen) < 2:
            chosen = {best: request} if whole.confidence[best] >= least else {}
        scores = whole.scores.copy()
        # Whatever a part asks for belongs at the head of the ranking, though another part outweighs it.
        scores[list(chosen)] += (scores[best] - scores[list(chosen)]) * 0.99
        order = self._order(scores, top)
        return Route(
            ranking=[self._names[number] for number in order],
            scores=np.round(scores[order].astype(float), 3).tolist(),
            selected=[self._names[number] for number in chosen],
            confidence=round(float(whole.confidence[best]), 4),
            parts=list(chosen.values()),
            encoder=encoder,
        )

    def _order(self, scores: Vectors, top: int) -> list[int]:
        # A second tool of the same name adds little to a shortlist.
        for twins in self._twins:
            scores[twins[np.argsort(-scores[twins], kind="stable")[1:]]] -= _TWIN_PENALTY
        order: list[int] = np.argsort(-scores, kind="stable")[:top].tolist()
        return order

    @cached_property
    def _twins(self) -> list[np.ndarray]:
        named: dict[str, list[int]] = {}
        for number, tool in enumerate(self.tools):
            named.setdefault(tool.bare_name, []).append(number)
        return [np.array(numbers) for numbers in named.values() if len(numbers) > 1]

    def _scorer(self, request: str) -> Scorer:
        with self._lock:
            chinese = mostly_chinese(request[:MAX_TEXT])
            encoder = self._encoder(self._chinese_catalog or chinese)
            if encoder and chinese and not encoder.reads_chinese:
                encoder = None
            if encoder not in self._scorers:
                self._scorers[encoder] = Scorer(self._profiles, self._no_tool, encoder, self._cache)
            return self._scorers[encoder]

    @cached_property
    def _chinese_catalog(self) -> bool:
        return sum(mostly_chinese(tool.description) for tool in self._profiles) * 2 > len(self._profiles)

    def _model(self, chinese: bool) -> str:
        return self._settings.model or (MULTILINGUAL_MODEL if chinese and has_multilingual_extra() else ENGLISH_MODEL)

    def _encoder(self, chinese: bool) -> Encoder | None:
        if self.method == "lexical":
            return None
        try:
            return load_encoder(self._model(chinese))
        except ModelUnavailableError as error:
            if not self._fallback:
                raise
            self.method, self.notice = "lexical", f"{error.cause} Requests are routed by their words alone."
            return None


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
    """Routes each request among its own tools."""
    said = list(examples)

    def route(number: int) -> Route:
        router = Router(tool_lists[number], method, examples=said, settings=settings, cache=cache)
        return router.route([requests[number]], top)[0]

    return on_all_cores(route, range(len(requests)))


def _parts(request: str) -> list[str]:
    return split_request(request) if len(request) <= MAX_TEXT else [request]


def _by_part(parts: Sequence[str], each: Sequence[ToolScores], least: float) -> dict[int, str]:
    """The tools that the parts ask for, with their text. A part that asks for none joins its neighbour."""
    chosen: dict[int, str] = {}
    clearest = sorted(range(len(each)), key=lambda part: -each[part].scores.max())
    owners: dict[int, int] = {}
    for part in clearest:
        scores = each[part].scores
        best = int(scores.argmax())
        served = max(owners.values(), key=lambda tool: scores[tool], default=None)
        if served is not None and scores[best] - scores[served] < _PART_GAIN:
            if served == best:
                owners[part] = best
        elif each[part].confidence[best] >= least:
            owners[part] = best
    if owners:
        owner = owners[min(owners)]
        for part, text in enumerate(parts):
            owner = owners.get(part, owner)
            chosen[owner] = f"{chosen[owner]}, {text}" if owner in chosen else text
    return chosen
