"""Interface names, which people and devices abbreviate."""

from __future__ import annotations

import re

_NAME = re.compile(r"(\d*[a-z][a-z-]*) ?(\d[\d/.:]*)")
#: In the description of a port that leads toward the core.
UPLINK = re.compile(r"uplink|core|dist|agg|上联|上行", re.IGNORECASE)
_SHORT = {"ge": "gigabitethernet", "xge": "xgigabitethernet", "bagg": "bridge-aggregation"}


def same_port(one: str, other: str) -> bool:
    """Whether two names, such as ``Gi1/0/1`` and ``GigabitEthernet1/0/1``, mean one interface."""
    first, second = (_NAME.fullmatch(name.strip().casefold()) for name in (one, other))
    if not first or not second:
        return one.casefold() == other.casefold()
    short, long = sorted((_SHORT.get(match[1], match[1]) for match in (first, second)), key=len)
    return first[2] == second[2] and long.startswith(short)
