"""How alike texts are, for finding tools that overlap."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from workbench.routing.encoder import Encoder
from workbench.routing.scoring import mostly_chinese
from workbench.routing.vector_cache import Vectors
from workbench.text.tokenize import search_terms

_MEANING_SHARE = 0.7


def similarities(texts: Sequence[str], encoder: Encoder | None, cache: Path | None) -> Vectors:
    """A symmetric matrix from 0 to 1: the cosine of the texts' terms, mixed with that of their meanings."""
    alike = _term_cosines(texts)
    if encoder is not None:
        vectors = encoder.vectors(texts, cache)
        # To an English model all Chinese looks alike.
        read = np.array([encoder.reads_chinese or not mostly_chinese(text) for text in texts], np.float32)
        alike += _MEANING_SHARE * np.outer(read, read) * (vectors @ vectors.T - alike)
    return np.clip(alike, 0, 1)


def _term_cosines(texts: Sequence[str]) -> Vectors:
    holders: dict[str, dict[int, float]] = {}
    for number, text in enumerate(texts):
        for term, count in Counter(search_terms(text)).items():
            holders.setdefault(term, {})[number] = 1 + math.log(count)
    products = np.zeros((len(texts), len(texts)), np.float32)
    for held in holders.values():
        weights = np.array(list(held.values())) * (1 + math.log((len(texts) + 1) / (len(held) + 1)))
        products[np.ix_(list(held), list(held))] += np.outer(weights, weights)
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-9))
    cosines: Vectors = products / np.outer(lengths, lengths)
    return cosines
