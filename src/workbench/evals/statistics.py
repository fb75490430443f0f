"""Comparing two runs on the same cases."""

from __future__ import annotations

from math import exp, fsum, lgamma, log, sqrt
from statistics import NormalDist

_Z_95 = NormalDist().inv_cdf(0.975)


def mcnemar(broken: int, fixed: int) -> float:
    """The two-sided p-value of the exact McNemar test."""
    changed = broken + fixed
    whole = lgamma(changed + 1) - changed * log(2)
    tail = fsum(exp(whole - lgamma(k + 1) - lgamma(changed - k + 1)) for k in range(min(broken, fixed) + 1))
    return 1.0 if abs(broken - fixed) <= 1 else float(f"{2 * tail:.12g}")


def difference_interval(broken: int, fixed: int, pairs: int) -> tuple[float, float]:
    """Tango's 95% score interval for the change in accuracy, which holds its coverage with few changed cases."""
    if pairs == 0:
        return -1.0, 1.0
    return -_upper_bound(fixed, broken, pairs), _upper_bound(broken, fixed, pairs)


def _upper_bound(broken: int, fixed: int, pairs: int) -> float:
    low, high = (fixed - broken) / pairs, 1.0
    for _ in range(60):
        delta = (low + high) / 2
        # The likeliest share of broken cases, given that accuracy changed by delta.
        slope = (2 * pairs - fixed + broken) * delta - fixed - broken
        share = (sqrt(max(slope**2 + 8 * pairs * broken * delta * (1 - delta), 0)) - slope) / (4 * pairs)
        spread = sqrt(max(pairs * (2 * share + delta * (1 - delta)), 0))
        if pairs * delta - (fixed - broken) < _Z_95 * spread:
            low = delta
        else:
            high = delta
    return high
