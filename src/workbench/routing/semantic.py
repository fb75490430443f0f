"""Scores candidates by meaning."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np

from workbench.routing.encoder import Encoder, Tokens, unit
from workbench.routing.profile import Profile
from workbench.routing.vector_cache import Vectors
from workbench.text.tokenize import HAN

# Shares of a tool's vector, beside its description's.
_NAME, _EXAMPLES = 0.7, 1.5
# How sharply a token prefers the candidate that it is most like, and a candidate its nearest neighbours.
_TOKEN_SHARPNESS, _NEIGHBOUR_SHARPNESS = 20, 10
# How far the directions of mere wording are played down.
_DAMPING = 1.0
# The mean of a few tools says little of what all tools share, so it is shrunk as if this many more were at zero.
_SHRINKAGE = 10
_BLOCK = 16
_CHINESE = re.compile(f"[{HAN}\u3000-\u303f\uff00-\uffef]+")

EVIDENCE = ("votes", "server", "neighbours", "share", "pooled", "example", "central", "length", "spread")


@dataclass(frozen=True)
class MeaningMatch:
    """A figure a candidate."""

    #: A row for each of ``EVIDENCE``.
    evidence: Vectors
    #: The cosine between the request and the nearest of the candidate's texts, whatever else is in the catalog.
    nearness: Vectors


def texts_of(profile: Profile, reads_chinese: bool) -> list[str]:
    """What is embedded for a candidate: its name, description and definition, then its examples."""
    texts = [profile.name, profile.description, profile.definition, *profile.examples]
    if not reads_chinese:
        # To an English model all Chinese looks alike, and it would drown the English name.
        texts = [_CHINESE.sub(" ", text).strip() for text in texts]
    name, description, definition, *examples = texts
    return [name or description, description or name, definition, *filter(None, examples)]


class MeaningIndex:
    def __init__(self, profiles: Sequence[Profile], encoder: Encoder, cache: Path | None) -> None:
        texts = [texts_of(profile, encoder.reads_chinese) for profile in profiles]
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
        own = unit(self._wording.damped(self._distinct))
        servers, self._server_of = _servers(profiles, own)
        self._ballots = _in_blocks(np.vstack([own, _neighbours(self.defined, own), servers]))
        self._texts = np.vstack([np.vstack([first, own]) for first, own in zip(self.defined, examples, strict=True)])
        self._starts = np.cumsum([0, *(len(own) + 1 for own in examples[:-1])])
        self._breadth = _breadth(profiles, self.defined, examples)

    def match(self, tokens: Tokens, *, pool: bool) -> MeaningMatch:
        """Without ``pool``, the evidence "pooled" is left at zero, which saves time."""
        # Each token votes, so that the few words that name a topic are not averaged away by a long request.
        size, weights = len(self._distinct), tokens.weights / tokens.weights.sum()
        likeness = (tokens.directions @ self._ballots).transpose(1, 0, 2).reshape(len(weights), -1)
        votes = np.sqrt(weights @ np.maximum(likeness, 0) ** 2)
        # A token that suits one candidate alone gives it all of its share, so each topic of a request is heard.
        shares = np.exp(_TOKEN_SHARPNESS * likeness[:, :size])
        share = np.log((weights / shares.sum(axis=1)) @ shares + 1e-4)
        request = tokens.pooled()
        pooled = _dots(unit(self._wording.damped(request - self._common)), self._distinct) if pool else np.zeros(size)
        cosines = _dots(request, self._texts)
        nearness = np.maximum.reduceat(cosines, self._starts)
        by_example = nearness - cosines[self._starts]
        by_server = votes[2 * size :]
        behind = np.append(by_server - by_server.max(initial=0), 0)[self._server_of]
        rows = [votes[:size], behind, votes[size : 2 * size], share, pooled, by_example, *self._breadth]
        return MeaningMatch(np.array(rows, np.float32), nearness)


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


def _servers(profiles: Sequence[Profile], own: Vectors) -> tuple[Vectors, list[int]]:
    """A ballot a server, and the number of each candidate's. -1 is for no server, which costs a candidate nothing."""
    members: dict[str, list[int]] = {}
    for number, profile in enumerate(profiles):
        members.setdefault(profile.server, []).append(number)
    groups = [group for server, group in members.items() if server]
    places = {number: place for place, group in enumerate(groups) for number in group}
    sums = np.array([own[group].sum(axis=0) for group in groups]).reshape(len(groups), own.shape[1])
    return unit(sums), [places.get(number, -1) for number in range(len(own))]


def _neighbours(defined: Vectors, own: Vectors) -> Vectors:
    """For each candidate, a blend of the others that are most like it. They say in other words what it is about."""
    blends = []
    for start in range(0, len(own), 256):
        closeness = np.exp(_NEIGHBOUR_SHARPNESS * defined[start : start + 256] @ defined.T)
        np.fill_diagonal(closeness[:, start:], 0)
        blends.append(unit(closeness @ own))
    return np.vstack(blends)


def _breadth(profiles: Sequence[Profile], defined: Vectors, examples: Sequence[Vectors]) -> Vectors:
    """Signs of broad tools, which suit more requests than narrow ones yet resemble each of them less.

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
    signs: Vectors = np.array([central, length, spread], np.float32)
    signs -= signs.mean(axis=1, keepdims=True)
    return signs
