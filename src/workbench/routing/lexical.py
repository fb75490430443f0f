"""Scores candidates by the terms that they share with a request."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from workbench.routing.profile import Profile
from workbench.routing.vector_cache import Vectors
from workbench.text.tokenize import search_terms

_SATURATION = 1.2
_LENGTH_DISCOUNT = 0.75


@dataclass(frozen=True)
class TermMatch:
    """A figure a candidate."""

    scores: Vectors
    #: The share of the request's terms that the candidate has.
    coverage: Vectors
    #: About how many words they have in common.
    shared: Vectors


class TermIndex:
    """BM25, scaled so that a score means much the same whatever the length of the request or of the catalog."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        self._size = len(profiles)
        counted = [_counts(profile) for profile in profiles]
        usual = max(1.0, sum(counts.total() for counts in counted) / max(1, self._size))
        self._postings: dict[str, tuple[list[int], list[float]]] = {}
        for number, counts in enumerate(counted):
            damping = _SATURATION * (1 - _LENGTH_DISCOUNT + _LENGTH_DISCOUNT * counts.total() / usual)
            for term, count in counts.items():
                holders, weights = self._postings.setdefault(term, ([], []))
                holders.append(number)
                weights.append(count * (_SATURATION + 1) / (count + damping))
        self._scale = usual**-0.5

    def match(self, text: str) -> TermMatch:
        counts = Counter(search_terms(text))
        where: list[int] = []
        gains: list[float] = []
        words: list[float] = []
        squares = 0.0
        for term, count in counts.items():
            holders, weights = self._postings.get(term, ((), ()))
            weight = (1 + math.log(count)) * (1 + math.log((self._size + 1) / (len(holders) + 1)))
            squares += weight**2
            where += holders
            gains += [weight * each for each in weights]
            # A Chinese word of two characters is three terms, and lone characters meet by chance.
            words += [1.0 if term.isascii() else 0.1 if len(term) == 1 else 0.6] * len(holders)
        places = np.array(where, np.intp)
        sums = [np.bincount(places, amounts, self._size) for amounts in (gains, None, words)]
        scores, coverage, shared = np.array(sums, np.float32)
        coverage /= len(counts) or 1
        return TermMatch(scores * (self._scale / math.sqrt(squares or 1)), coverage, shared)


@lru_cache(maxsize=4096)
def _counts(profile: Profile) -> Counter[str]:
    return Counter(search_terms(" ".join([profile.server, profile.name, profile.definition, *profile.examples])))
