"""Four weeks on the lab's invented campus. The faults of the last one are there whenever the demo starts."""

from __future__ import annotations

import time
from collections.abc import Iterator
from pathlib import Path

from workbench.packs import DemoAction
from workbench.packs.netops.devices import trend
from workbench.packs.netops.lab.faults import Kind, inject
from workbench.packs.netops.lab.world import Lab

_FAULTS: dict[int, list[tuple[Kind, str]]] = {
    3: [],
    2: [("ap_down", "AP-2F-01")],
    1: [("overload", "sw-f2")],
    0: [("channel_change", "AP-3F-02"), ("overload", "sw-f2"), ("port_errors", "sw-f1"), ("link_busy", "core-sw")],
}
_TRUNK_TRAP = ["interface Gi1/0/24", "switchport trunk allowed vlan 40"]


def prepare(data: Path) -> None:
    lab, now = Lab(data), time.time()
    lab.create(now)
    with lab.changing() as world:
        for kind, target in _FAULTS[0]:
            inject(world, kind, target, now, 20)
    # Two weeks of invented readings, against which a link can be off trend.
    for device in world.devices({}):
        for days in range(14, 0, -1):
            ports = [
                {"name": port.name, "utilisation_percent": round(port.load * world.chance(days).uniform(85, 115), 1)}
                for port in world.campus.nodes[device.name].ports
            ]
            trend.compare_and_record(lab.site, device, ports, now - days * 86400)


def scenario(data: Path, weeks_ago: int) -> Iterator[DemoAction]:
    actions = [DemoAction("call", "reset_lab")]
    for kind, target in _FAULTS.get(weeks_ago, []):
        actions.append(DemoAction("call", "inject_lab_fault", {"fault": kind, "target": target}))
    for address in ("192.0.2.1", "192.0.2.12", "192.0.2.13"):
        actions += [
            DemoAction("call", tool, {"device_ip": address}) for tool in ("check_device_status", "get_cpu_memory")
        ]
    actions.append(DemoAction("call", "network_port_status_query", {"device_ip": "192.0.2.11", "port_index": 24}))
    actions.append(DemoAction("run", "inspection"))
    if weeks_ago == 2:
        actions.append(DemoAction("ask", "二楼的无线网络为什么总是掉线？"))
    if weeks_ago == 0:
        actions.append(DemoAction("run", "change-precheck", {"device_ip": "sw-f1", "commands": _TRUNK_TRAP}))
        actions.append(DemoAction("ask", "Why does Wi-Fi drop on floor 3?"))
    # Close together, so that each fault is recent when it is looked into.
    end = 0.999 if weeks_ago == 0 else 0.35
    for position, action in enumerate(actions, 1 - len(actions)):
        yield DemoAction(action.kind, action.target, action.arguments, end + position / 20_000)
