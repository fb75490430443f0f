"""Scores candidates by meaning."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np

from workbench.routing.encoder import Encoder, Tokens, unit
from workbench.routing.profile import Profile
from workbench.routing.vector_cache import Vectors

# Shares of a tool's vector, beside its description's.
_NAME, _EXAMPLES = 0.7, 1.5
# Log-odds for a unit of each kind of likeness to the request, and of each sign of breadth.
_VOTES, _POOLED, _EXAMPLE = 12.5, 9.5, 2.5
_CENTRAL, _LENGTH, _SPREAD = 12.0, 0.8, 3.5
# How far the directions of mere wording are played down.
_DAMPING = 1.0
# The mean of a few tools says little of what all tools share, so it is shrunk as if this many more were at zero.
_SHRINKAGE = 10
_BLOCK = 16


@dataclass(frozen=True)
class MeaningMatch:
    """A figure a candidate."""

    scores: Vectors
    #: The cosine between the request and the nearest of the candidate's texts, whatever else is in the catalog.
    nearness: Vectors


def texts_of(profile: Profile) -> list[str]:
    """What is embedded for a candidate: its name, description and definition, then its examples."""
    name = profile.name or profile.description
    return [name, profile.description or name, profile.definition, *profile.examples]


class MeaningIndex:
    def __init__(self, profiles: Sequence[Profile], encoder: Encoder, cache: Path | None) -> None:
        texts = [texts_of(profile) for profile in profiles]
        flat = encoder.vectors([text for own in texts for text in own], cache)
        groups = np.split(flat, np.cumsum([len(own) for own in texts])[:-1])
        self.defined = unit(np.array([_NAME * group[0] + group[1] + group[2] for group in groups]))
        examples = [group[3:] for group in groups]
        learned = np.array([unit(own.sum(axis=0)) * _EXAMPLES * len(own) / (len(own) + 2) for own in examples])
        whole = unit(self.defined + learned)
        # What every tool has in common tells none apart.
        self._common = flat.sum(axis=0) / (len(flat) + 3 * _SHRINKAGE)
        self._wording = _Wording(groups)
        self._distinct = unit(self._wording.damped(whole - whole.sum(axis=0) / (len(profiles) + _SHRINKAGE)))
        # Damping a tool twice spares damping each token of each request.
        self._ballots = _in_blocks(unit(self._wording.damped(self._distinct)))
        self._texts = np.vstack([np.vstack([first, own]) for first, own in zip(self.defined, examples, strict=True)])
        self._starts = np.cumsum([0, *(len(own) + 1 for own in examples[:-1])])
        self._prior = _breadth(profiles, self.defined, examples)

    def match(self, tokens: Tokens) -> MeaningMatch:
        # Each token votes, so that the few words that name a topic are not averaged away by a long request.
        votes = np.maximum(tokens.directions @ self._ballots, 0)
        voted = np.sqrt((tokens.weights @ (votes * votes)).ravel()[: len(self._prior)] / tokens.weights.sum())
        request = tokens.pooled()
        pooled = _dots(unit(self._wording.damped(request - self._common)), self._distinct)
        cosines = _dots(request, self._texts)
        nearness = np.maximum.reduceat(cosines, self._starts)
        by_example = nearness - cosines[self._starts]
        return MeaningMatch(_VOTES * voted + _POOLED * pooled + _EXAMPLE * by_example + self._prior, nearness)


class _Wording:
    """The directions in which the texts of one tool differ from each other, as in linear discriminant analysis.

    They tell how a thing is put, not which tool it is for. The fewer the texts, the less they are trusted.
    """

    def __init__(self, groups: Sequence[Vectors]) -> None:
        deviations = np.vstack([group - group.mean(axis=0) for group in groups])
        count, width = deviations.shape
        _, spreads, directions = np.linalg.svd(deviations, full_matrices=False)
        variances = spreads**2 * width / max(float(spreads @ spreads), 1e-6)
        shares = 1 - (1 + _DAMPING * (count / (count + width)) ** 2 * variances) ** -0.5
        cuts = np.ascontiguousarray(directions.T * shares)
        # Many directions cost less as one square matrix, and few as two narrow ones.
        self._factors = [cuts @ directions] if count > width else [directions, cuts]

    def damped(self, vectors: Vectors) -> Vectors:
        return vectors - reduce(_dots, self._factors, vectors)


def _dots(vectors: Vectors, rows: Vectors) -> Vectors:
    """``vectors @ rows.T``. That would wake BLAS's threads, which then spin on the cores that the model needs."""
    products: Vectors = np.vecdot(vectors[..., None, :], rows)
    return products


def _in_blocks(rows: Vectors) -> Vectors:
    """``rows.T`` as a stack of narrow matrices, each of which BLAS multiplies without waking its threads."""
    padded = np.pad(rows, ((0, -len(rows) % _BLOCK), (0, 0)))
    return np.ascontiguousarray(padded.reshape(-1, _BLOCK, rows.shape[1]).transpose(0, 2, 1))


def _breadth(profiles: Sequence[Profile], defined: Vectors, examples: Sequence[Vectors]) -> Vectors:
    """A head start for broad tools, which suit more requests than narrow ones yet resemble each of them less.

    A tool is broad when it resembles other servers' tools, is described at length, or has examples that differ.
    """
    others = np.tile(defined.sum(axis=0), (len(profiles), 1))
    servers = np.array([profile.server for profile in profiles])
    for server in {profile.server for profile in profiles} - {""}:
        others[servers == server] -= defined[servers == server].sum(axis=0)
    central = (defined * others).sum(axis=1) / (len(profiles) + _SHRINKAGE)
    length = np.log([5 + min(len(profile.description.encode()), 400) / 6 for profile in profiles])
    spread = np.zeros(len(profiles))
    if taught := [number for number, own in enumerate(examples) if len(own) >= 5]:
        spread[taught] = [1 - np.linalg.norm(examples[number].mean(axis=0)) for number in taught]
        spread[taught] -= spread[taught].mean()
    prior: Vectors = (_CENTRAL * central + _LENGTH * length + _SPREAD * spread).astype(np.float32)
    prior -= prior.mean()
    return prior
