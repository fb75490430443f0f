"""Seeded troubles with a known cause, for measuring the triage."""

from __future__ import annotations

import random
from dataclasses import dataclass

from workbench.packs.netops.lab.faults import Kind

#: Each fault, to the cause that a triage should name.
_CAUSES: dict[Kind, str] = {
    "channel_change": "channel_change",
    "interference": "interference",
    "ap_down": "ap_down",
    "port_change": "port_change",
    "ap_overload": "ap_overload",
    "overload": "device_overload",
    "port_errors": "port_errors",
    "link_busy": "link_busy",
    "device_down": "device_down",
}
_OF_SWITCHES = ("overload", "port_errors", "link_busy", "device_down")
_WORDINGS = ("floor {}", "{}楼", "Building A, level {}", "A栋{}层", "{}F")


@dataclass(frozen=True)
class Scenario:
    area: str
    #: The kind, the target, and how many minutes ago.
    faults: list[tuple[Kind, str, int]]
    cause: str | None
    subject: str | None


def scenario(seed: int, healthy: bool = False) -> Scenario:
    """One fault on a floor, or none; with harmless events on that floor and a real fault on another."""
    chance, kinds = random.Random(seed), list(_CAUSES)
    floor, elsewhere = chance.sample(range(1, 5), 2)
    first, second, third = (f"AP-{floor}F-{n:02}" for n in chance.sample(range(1, 4), 3))
    faults: list[tuple[Kind, str, int]] = []
    if chance.random() < 0.6:
        faults.append(("harmless_channel_change", second, chance.randint(5, 50)))
    if chance.random() < 0.4:
        faults.append(("ap_restart", third, chance.randint(5, 50)))
    if chance.random() < 0.7:
        other = chance.choice(kinds)
        faults.append((other, f"sw-f{elsewhere}" if other in _OF_SWITCHES else f"AP-{elsewhere}F-01", 15))
    area = chance.choice(_WORDINGS).format(floor)
    if healthy:
        return Scenario(area, faults, None, None)
    kind, minutes = kinds[seed % len(kinds)], chance.randint(3, 120)
    target = f"sw-f{floor}" if kind in _OF_SWITCHES else first
    if kind == "interference" and chance.random() < 0.5:
        # The same access point was moved, but hours before the fault.
        faults.append(("harmless_channel_change", target, minutes + 180))
    return Scenario(area, [*faults, (kind, target, minutes)], _CAUSES[kind], target)
