"""What is usual for each link, from the earlier inspections of its device."""

from __future__ import annotations

from statistics import median

from workbench.core.jsontext import Json, dumps, loads
from workbench.packs.netops.inventory import Device
from workbench.packs.netops.site import Site, replace_file

_HOUR, _DAY = 3600, 86400
_KEPT_DAYS = 28
_FEWEST = 5
#: Makes a median absolute deviation comparable with a standard deviation.
_MAD_SCALE = 1.4826


def compare_and_record(site: Site, device: Device, ports: list[Json], at: float) -> None:
    """Give each port with enough history its ``usual_percent`` and ``off_trend``, then add this reading."""
    path = site.kept("state/traffic", device)
    history = [(when, use) for when, use in (loads(path.read_text("utf-8")) if path.exists() else [])]
    earlier = [(when, use) for when, use in history if at - _KEPT_DAYS * _DAY <= when < at]
    # Traffic follows the working day, so readings from the same time of day are the fairer comparison.
    alike = [(when, use) for when, use in earlier if (at - when + 2 * _HOUR) % _DAY <= 4 * _HOUR]
    limits = site.rules.thresholds
    current = {
        port["name"]: port["utilisation_percent"] for port in ports if port.get("utilisation_percent") is not None
    }
    for port in ports:
        past = [use[port["name"]] for _, use in (alike if len(alike) >= _FEWEST else earlier) if port["name"] in use]
        if len(past) >= _FEWEST and port["name"] in current:
            usual = median(past)
            spread = _MAD_SCALE * median(abs(value - usual) for value in past)
            allowed = max(limits.trend_points, limits.trend_deviations * spread)
            port.update(usual_percent=round(usual, 1), off_trend=abs(current[port["name"]] - usual) > allowed)
    # One reading an hour, so that looking at a fault again and again does not make it usual.
    if current and all(abs(at - when) >= _HOUR for when, _ in history):
        kept = [(when, use) for when, use in history if when >= at - _KEPT_DAYS * _DAY]
        replace_file(path, dumps([*kept, (at, current)]))
