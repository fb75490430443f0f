"""Joins the evidence of terms and of meaning into a score and a confidence for each tool."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np

from workbench.routing import semantic
from workbench.routing.encoder import Encoder, Tokens
from workbench.routing.lexical import TermIndex
from workbench.routing.profile import Profile
from workbench.routing.vector_cache import Vectors
from workbench.text.tokenize import has_chinese

EVIDENCE = ("terms", "coverage", "uses", *semantic.EVIDENCE)
#: Log-odds for a unit of each kind of evidence, as benchmarks/routing_weights.py fits them.
_BY_EXAMPLES = {"uses": 0.24, "example": 2.41, "spread": 2.84}
_BY_BREADTH = {"central": 5.16, "length": 0.49}
_ENGLISH = {"terms": 5.12, "coverage": 1.56, "votes": 10.29, "server": 4.34, "neighbours": 4.79, "share": 0.62}
# Character pairs tell Chinese descriptions apart better than a small multilingual model does.
_CHINESE = {"terms": 38.2, "pooled": 8.42}
_WEIGHTS = [
    np.array([(own | _BY_EXAMPLES).get(name, 0) for name in EVIDENCE], np.float32)
    for own in (_ENGLISH | _BY_BREADTH, _CHINESE)
]
_TERMS_ALONE = 20.0
#: The log-odds of confidence: a constant, and the weights of nearness, term score, coverage and shared words.
_CONFIDENCE = {"hybrid": (-3.0, 8.0, 4.0, 0.0, 1.6), "lexical": (-1.5, 0.0, 8.0, 4.0, 0.0)}


@dataclass(frozen=True)
class ToolScores:
    """A figure a tool. Scores are log-odds among the tools; confidence is that the tool suits the request at all."""

    scores: Vectors
    confidence: Vectors
    #: What the scores were summed from: a row for each of ``EVIDENCE``. None without a model.
    evidence: Vectors | None


class Scorer:
    """What a tool is not for, and requests known to need no tool, compete with the tools as decoys."""

    def __init__(
        self, tools: Sequence[Profile], no_tool: Sequence[str], encoder: Encoder | None, cache: Path | None
    ) -> None:
        self._size = len(tools)
        self._excluded = [number for number, tool in enumerate(tools) for _ in tool.exclusions]
        candidates = [*tools, *decoys(tools, no_tool)]
        self._terms = TermIndex(candidates)
        self._uses = np.log1p([each.uses for each in candidates], dtype=np.float32)
        self.encoder = encoder
        self._meaning = semantic.MeaningIndex(candidates, encoder, cache) if encoder else None

    def read(self, parts: Sequence[str]) -> list[Tokens]:
        """What the model makes of a request, for ``weigh``; nothing without a model."""
        if self.encoder is None:
            return []
        whole, shares = self.encoder.parts(parts)
        return [whole, *shares]

    def weigh(self, parts: Sequence[str], tokens: Sequence[Tokens]) -> list[ToolScores]:
        """The evidence for a request as a whole, then for each of its parts if it has several."""
        texts = [" ".join(parts), *(parts if len(parts) > 1 else ())]
        return [self._weigh(*pair) for pair in zip_longest(texts, tokens)]

    def _weigh(self, text: str, tokens: Tokens | None) -> ToolScores:
        terms = self._terms.match(text)
        scores, nearness, method = _TERMS_ALONE * terms.scores, np.zeros_like(terms.scores), "lexical"
        evidence = None
        if self._meaning and tokens:
            chinese = mostly_chinese(text)
            meaning = self._meaning.match(tokens, pool=chinese)
            evidence = np.vstack([terms.scores, terms.coverage, self._uses, meaning.evidence])
            weights = _WEIGHTS[chinese]
            scores, nearness, method = np.vecdot(evidence.T, weights), meaning.nearness, "hybrid"
        base, by_meaning, by_terms, by_coverage, by_shared = _CONFIDENCE[method]
        odds = base + by_meaning * nearness + by_terms * np.minimum(terms.scores, 0.6) + by_coverage * terms.coverage
        odds += by_shared * np.log1p(terms.shared)
        own, rivals = scores[: self._size], scores[self._size :]
        outscored = np.zeros_like(own)
        if len(rivals):
            excluded = len(self._excluded)
            np.maximum.at(outscored, self._excluded, rivals[:excluded] - own[self._excluded])
            own = own - outscored
            outscored = np.maximum(outscored, rivals[excluded:].max(initial=-np.inf) - own)
        return ToolScores(own, 1 / (1 + np.exp(np.minimum(2 * outscored - odds[: self._size], 50))), evidence)


def decoys(tools: Sequence[Profile], no_tool: Sequence[str]) -> list[Profile]:
    return [Profile(description=text) for text in (*(text for tool in tools for text in tool.exclusions), *no_tool)]


def mostly_chinese(text: str) -> bool:
    """Whether Chinese carries the text, and is not just a name inside an English sentence."""
    return has_chinese(text) and sum(map(has_chinese, text)) > sum(word.isascii() for word in text.split())
