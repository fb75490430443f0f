"""Telling a change of unit from a change of value."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise

#: Ratios between common units: metric prefixes, bits and bytes, time, length and weight.
_FACTORS = (10, 100, 1000, 10_000, 1e6, 1e9, 8, 1024, 1024**2, 60, 3600, 24, 1.609344, 2.54, 3.28084, 2.20462)
#: Results are rounded, so a converted one is this near to the exact product.
_ROUNDING = 0.01


def unit_factor(expected: float, got: float, slack: float = 0) -> str | None:
    """The conversion between units that would explain the difference."""
    if expected and got:
        within = min(max(slack / abs(expected), 0.002), 0.1)
        for factor in _FACTORS:
            for sign, scale in (("×", factor), ("÷", 1 / factor)):
                if math.isclose(got, expected * scale, rel_tol=within):
                    return f"{sign} {factor:,.7g}"
    near = max(slack, 0.06)
    if abs(got - (expected * 1.8 + 32)) <= near * 1.8:
        return "°C → °F"
    return "°F → °C" if abs(got - (expected - 32) / 1.8) <= near else None


def conversion(readings: Sequence[tuple[str, float]]) -> tuple[int, str] | None:
    """Where calls that had each kept their value all changed it by one conversion, and by which.

    A reading is a call's arguments and the number that it gave, oldest first. One call that changes so may be chance;
    two with different values, in the same stretch of time, are not.
    """
    by_call: dict[str, list[tuple[int, float]]] = {}
    for place, (call, value) in enumerate(readings):
        by_call.setdefault(call, []).append((place, value))
    steps = [
        (before, after)
        for own in by_call.values()
        for before, after in pairwise(own)
        if not math.isclose(before[1], after[1], rel_tol=_ROUNDING)
    ]
    factors = {unit_factor(was, now, abs(was) * _ROUNDING) for (_, was), (_, now) in steps}
    if len({was for (_, was), _ in steps}) < 2 or len(factors) != 1 or not (factor := factors.pop()):
        return None
    last_old, first_new = max(before[0] for before, _ in steps), min(after[0] for _, after in steps)
    changed = {readings[after[0]][0] for _, after in steps}
    unmoved = (own for call, own in by_call.items() if call not in changed and own[0][1])
    if last_old > first_new or any(own[0][0] <= last_old and own[-1][0] >= first_new for own in unmoved):
        return None
    return first_new, factor
