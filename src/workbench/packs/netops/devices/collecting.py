"""Reading many devices at once, and holding each reading against the operator's thresholds."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from workbench.core.jsontext import Json
from workbench.packs.netops.devices import readings, traffic, trend
from workbench.packs.netops.failures import DeviceError
from workbench.packs.netops.inventory import Device
from workbench.packs.netops.rules import Rules
from workbench.packs.netops.site import Site

if TYPE_CHECKING:
    from workbench.packs.netops.snmp import Snmp

# Each device in progress may hold a socket, and a process commonly gets 256.
_DEVICES_AT_ONCE = 200


async def collect(site: Site, snmp: Snmp, devices: list[Device], at: float) -> list[Json]:
    room = asyncio.Semaphore(_DEVICES_AT_ONCE)

    async def one(device: Device) -> Json:
        async with room:
            try:
                return readings.identity(device) | await _read(site, snmp, device, at)
            except DeviceError as error:
                problem = _problem(site.rules, error.reason, str(error), {"reason": error.reason})
                return readings.identity(device) | {"state": error.reason, "problems": [problem]}

    return await asyncio.gather(*map(one, devices))


async def _read(site: Site, snmp: Snmp, device: Device, at: float) -> Json:
    system = await readings.read_system(snmp, device)
    load = await readings.read_load(snmp, device, site.vendors[device.vendor].snmp)
    ports = await readings.read_ports(snmp, device, system["interfaces"])
    up = [port for port in ports if port["oper_status"] == "up"]
    links = await traffic.measure(snmp, device, up, site.rules.sample_seconds)
    trend.compare_and_record(site, device, links, at)
    busiest = max(links, key=lambda link: link.get("utilisation_percent") or 0, default={})
    reading = {"state": "up", "uptime_seconds": system["uptime_seconds"], **load}
    return reading | {
        "ports_up": len(up),
        "ports": len(ports),
        "busiest_port": busiest.get("name"),
        "busiest_percent": busiest.get("utilisation_percent"),
        "problems": [
            *_device_problems(site.rules, device.name, reading),
            *(problem for link in links for problem in _link_problems(site.rules, device.name, link)),
        ],
    }


def _device_problems(rules: Rules, name: str, reading: Json) -> list[Json]:
    problems = []
    for kind, key, label in (("cpu_high", "cpu_percent", "CPU"), ("memory_high", "memory_percent", "memory")):
        value, limit = reading[key], getattr(rules.thresholds, key)
        if value is not None and value >= limit:
            sentence = f"{name} is loaded: {label} at {value:g}% (limit {limit:g}%)."
            problems.append(_problem(rules, kind, sentence, {key: value, "limit": limit}))
    if (minutes := reading["uptime_seconds"] // 60) < rules.thresholds.reboot_minutes:
        sentence = f"{name} restarted {minutes} min ago."
        problems.append(_problem(rules, "recent_reboot", sentence, {"uptime_seconds": reading["uptime_seconds"]}))
    return problems


def _link_problems(rules: Rules, name: str, link: Json) -> list[Json]:
    where = f"{name} {link['name']}" + (f" ({link['description']})" if link["description"] else "")
    use, limits = link.get("utilisation_percent"), rules.thresholds
    checks = (
        ("link_busy", use, limits.link_percent, "is at {:g}% of its capacity"),
        ("port_errors", link.get("error_percent"), limits.error_percent, "has errors in {:.2g}% of packets"),
        ("port_discards", link.get("discard_percent"), limits.discard_percent, "discards {:.2g}% of packets"),
    )
    problems = [
        _problem(rules, kind, f"{where} {phrase.format(value)} (limit {limit:g}%).", link | {"limit": limit})
        for kind, value, limit, phrase in checks
        if value and value >= limit
    ]
    if link.get("off_trend"):
        sentence = f"{where} is off trend: {use:g}% of its capacity, against a usual {link['usual_percent']:g}%."
        problems.append(_problem(rules, "off_trend", sentence, link))
    return [problem | {"port": link["name"]} for problem in problems]


def _problem(rules: Rules, kind: str, summary: str, data: Json) -> Json:
    return {"kind": kind, "severity": rules.severity(kind), "summary": summary, "data": data}
