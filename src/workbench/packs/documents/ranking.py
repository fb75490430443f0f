"""Keyword ranking (BM25) of passages, tickets and commits."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from math import log
from typing import TypeVar

from workbench.text.tokenize import STOP_WORDS, has_chinese, search_terms, words

T = TypeVar("T")

_SATURATION, _LENGTH = 1.2, 0.6
#: A hit far below the best shares only some common word with the query.
_SHARE_OF_BEST = 0.3


def ranked(query: str, items: Sequence[T], terms_of: Callable[[T], Counter[str]]) -> list[T]:
    """The items that match ``query``, best first; all of them, in order, for an empty query."""
    if not query.strip():
        return list(items)
    wanted = _query_terms(query)
    bags = [terms_of(item) for item in items]
    spread = {term: sum(term in bag for bag in bags) for term in wanted}
    rarity = {term: log(1 + (len(bags) - count + 0.5) / (count + 0.5)) for term, count in spread.items() if count}
    if not rarity:
        return []
    usual = sum(bag.total() for bag in bags) / len(bags)

    def score(bag: Counter[str]) -> float:
        damping = _SATURATION * (1 - _LENGTH + _LENGTH * bag.total() / usual)
        return sum(weight * bag[term] / (bag[term] + damping) for term, weight in rarity.items())

    scored = sorted(zip(map(score, bags), items, strict=True), key=lambda pair: -pair[0])
    return [item for value, item in scored if value >= scored[0][0] * _SHARE_OF_BEST]


def _query_terms(query: str) -> set[str]:
    # A lone character of a longer Chinese word matches too much: 量子 is not about 数量.
    alone = {word for word in words(query) if len(word) == 1 and word not in STOP_WORDS}
    terms = set(search_terms(query))
    return {term for term in terms - STOP_WORDS if len(term) > 1 or not has_chinese(term) or term in alone}
