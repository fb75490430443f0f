"""A rate with its count and interval, spelled the same in every view."""

from __future__ import annotations

from math import sqrt

_Z_95 = 1.959963984540054


def wilson(hits: float, total: float) -> tuple[float, float]:
    """The 95% Wilson score interval. With no trials it is the whole range."""
    if total == 0:
        return 0.0, 1.0
    centre = hits + _Z_95**2 / 2
    spread = _Z_95 * sqrt(hits * (total - hits) / total + _Z_95**2 / 4)
    scale = total + _Z_95**2
    return 0.0 if hits == 0 else (centre - spread) / scale, 1.0 if hits == total else (centre + spread) / scale


def rate(hits: int, total: int, interval: tuple[float, float] | None = None) -> str:
    """For example ``90% (45 of 50; 79–96%)``. Give the ``interval`` where the trials are not independent."""
    if total == 0:
        return "no data"
    low, high = interval or wilson(hits, total)
    return f"{percent(hits / total)} ({hits:,} of {total:,}; {percent(low)[:-1]}–{percent(high)})"


def percent(share: float) -> str:
    """Whole percent, but never rounded to all or nothing when it is neither."""
    if 0.995 <= share < 1 or 0 < share <= 0.005:
        return f"{min(max(share, 0.001), 0.999):.1%}"
    return f"{share:.0%}"


def dollars(amount: float) -> str:
    """``$1.25``, ``$0.0031``."""
    return f"${amount:,.{2 if amount >= 0.01 else 4}f}"


class Roughly(int):
    """A count that is an estimate, and says so when it is written."""

    def __format__(self, spec: str) -> str:
        return f"about {int(self):{spec}}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """``1 tool``, ``2,000 tools``."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def clearly_lower(hits: int, total: int, earlier_hits: int, earlier_total: int) -> bool:
    """Whether a rate fell by more than chance: Newcombe's 95% interval for the difference is below zero."""
    if not total or not earlier_total:
        return False
    now, before = hits / total, earlier_hits / earlier_total
    margin = sqrt((wilson(hits, total)[1] - now) ** 2 + (before - wilson(earlier_hits, earlier_total)[0]) ** 2)
    return now - before + margin < 0
