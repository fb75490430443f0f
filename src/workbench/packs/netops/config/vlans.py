"""Lists of VLANs as sets. Compared as text, ``10 20`` and ``10 30`` would have nothing in common."""

from __future__ import annotations

import re
from collections.abc import Iterable

from workbench.packs.netops.vendors import Cli

ALL = frozenset(range(1, 4095))
# The most that Huawei and H3C take in one command.
_RANGES_A_COMMAND = 10


def parse(written: str) -> frozenset[int] | None:
    """The VLANs of ``10,20-22``, ``10 20 to 22``, ``all`` or ``none``. None for anything else."""
    if written in ("all", "none", ""):
        return ALL if written == "all" else frozenset()
    found: set[int] = set()
    for part in re.split(r"[ ,]+", re.sub(r" ?- ?| to ", "-", written)):
        match = re.fullmatch(r"([0-9]{1,4})(?:-([0-9]{1,4}))?", part)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]) <= 4094:
            return None
        found.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return frozenset(found)


def spelled(vlans: Iterable[int], cli: Cli) -> str:
    return cli.vlan_separator.join(_ranges(vlans, cli.vlan_range)) or "none"


def in_pieces(vlans: Iterable[int], cli: Cli) -> list[str]:
    """The set as lists that are each short enough for one command."""
    ranges = _ranges(vlans, cli.vlan_range)
    return [
        cli.vlan_separator.join(ranges[n : n + _RANGES_A_COMMAND]) for n in range(0, len(ranges), _RANGES_A_COMMAND)
    ]


def in_words(vlans: Iterable[int]) -> str:
    ranges = _ranges(vlans, "-")
    return ", ".join(ranges[:20]) + ", …" * (len(ranges) > 20)


def _ranges(vlans: Iterable[int], dash: str) -> list[str]:
    runs: list[list[int]] = []
    for vlan in sorted(vlans):
        if runs and runs[-1][1] == vlan - 1:
            runs[-1][1] = vlan
        else:
            runs.append([vlan, vlan])
    return [str(first) if first == last else f"{first}{dash}{last}" for first, last in runs]
