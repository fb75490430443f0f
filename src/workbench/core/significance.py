"""Exact one-sided tests, which stay honest on small counts."""

from __future__ import annotations

from math import exp, fsum, lgamma, log, log1p


def fisher(hits: int, total: int, other_hits: int, other_total: int) -> float:
    """The chance of at least ``hits`` of ``total``, were both groups' rates the same."""
    both, everything = hits + other_hits, total + other_total
    whole = _log_choose(everything, both)
    counts = range(hits, min(total, both) + 1)
    return min(1.0, fsum(exp(_log_choose(total, k) + _log_choose(other_total, both - k) - whole) for k in counts))


def binomial(hits: int, total: int, chance: float) -> float:
    """The chance of at least ``hits`` of ``total``, where each has this ``chance``, above 0."""
    if chance >= 1 or hits <= 0:
        return 1.0
    terms = (_log_choose(total, k) + k * log(chance) + (total - k) * log1p(-chance) for k in range(hits, total + 1))
    return min(1.0, fsum(map(exp, terms)))


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
