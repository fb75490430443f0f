"""Joins the evidence of terms and of meaning into a score and a confidence for each tool."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np

from workbench.routing.encoder import Encoder, Tokens
from workbench.routing.lexical import TermIndex
from workbench.routing.profile import Profile
from workbench.routing.semantic import MeaningIndex
from workbench.routing.vector_cache import Vectors
from workbench.text.tokenize import has_chinese

# Weights that turn each kind of evidence into log-odds. benchmarks/routing.py measures the effect of a change.
_TERMS, _COVERAGE = 6.5, 2.0
# Character pairs tell Chinese descriptions apart better than a small multilingual model does.
_CHINESE_TERMS = 33.0
_TERMS_ALONE = 20.0
_MEANING_OF_UNREAD = 0.25
#: The log-odds of confidence: a constant, and the weights of nearness, term score, coverage and shared words.
_CONFIDENCE = {"hybrid": (-3.0, 8.0, 4.0, 0.0, 1.6), "lexical": (-1.5, 0.0, 8.0, 4.0, 0.0)}


@dataclass(frozen=True)
class ToolScores:
    """A figure a tool. Scores are log-odds among the tools; confidence is that the tool suits the request at all."""

    scores: Vectors
    confidence: Vectors


class Scorer:
    """What a tool is not for, and requests known to need no tool, compete with the tools as decoys."""

    def __init__(
        self, tools: Sequence[Profile], no_tool: Sequence[str], encoder: Encoder | None, cache: Path | None
    ) -> None:
        self._size = len(tools)
        self._excluded = [number for number, tool in enumerate(tools) for _ in tool.exclusions]
        candidates = [*tools, *decoys(tools, no_tool)]
        self._terms = TermIndex(candidates)
        self.encoder = encoder
        self._meaning = MeaningIndex(candidates, encoder, cache) if encoder else None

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
        if self.encoder and self._meaning and tokens:
            meaning = self._meaning.match(tokens)
            chinese = mostly_chinese(text)
            if self.encoder.reads_chinese or not chinese:
                wording = (_CHINESE_TERMS if chinese else _TERMS) * terms.scores + _COVERAGE * terms.coverage
                scores, nearness, method = wording + meaning.scores, meaning.nearness, "hybrid"
            else:
                scores = scores + _MEANING_OF_UNREAD * meaning.scores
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
        return ToolScores(own, 1 / (1 + np.exp(np.minimum(2 * outscored - odds[: self._size], 50))))


def decoys(tools: Sequence[Profile], no_tool: Sequence[str]) -> list[Profile]:
    return [Profile(description=text) for text in (*(text for tool in tools for text in tool.exclusions), *no_tool)]


def mostly_chinese(text: str) -> bool:
    """Whether Chinese carries the text, and is not just a name inside an English sentence."""
    return has_chinese(text) and sum(map(has_chinese, text)) > sum(word.isascii() for word in text.split())
