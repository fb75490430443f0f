"""The invented campus: a core switch, a wireless controller, and on each floor a switch with three access points.

Its addresses are those reserved for documentation. They are only names: every connection goes to loopback.
"""

from __future__ import annotations

from dataclasses import dataclass

CORE, CONTROLLER = "core-sw", "wlc"
STAFF, GUESTS, WIRELESS, MANAGEMENT = 10, 20, 30, 99
GATEWAY, OPERATORS = "192.0.2.254", "198.51.100.0/24"

_MAKES = ("cisco_ios", "huawei_vrp", "h3c_comware")
_CHANNELS = ((6, 36), (1, 44), (11, 149))


@dataclass(frozen=True)
class Port:
    index: int
    name: str
    description: str
    #: None for a trunk.
    vlan: int | None
    #: The share of its capacity that it usually carries; 0 if nothing is plugged in.
    load: float
    neighbour: str = ""
    neighbour_port: str = ""


@dataclass(frozen=True)
class Node:
    name: str
    ip: str
    vendor: str
    role: str
    location: str
    snmp_version: str
    ports: tuple[Port, ...]

    @property
    def uplink(self) -> Port:
        return self.ports[-1]


@dataclass(frozen=True)
class Point:
    name: str
    location: str
    switch: str
    port: Port
    mac: tuple[int, ...]
    #: At 2.4 and 5 GHz.
    channels: tuple[int, int]


class Campus:
    def __init__(self, floors: int) -> None:
        self.points: dict[str, Point] = {}
        switches = [self._switch(floor) for floor in range(1, floors + 1)]
        to_core = Port(1, "GigabitEthernet1/0/1", f"Uplink to {CORE}", None, 0.2, CORE, _port_name("", floors + 1))
        controller = Node(CONTROLLER, "192.0.2.2", "cisco_ios_wlc", "controller", "Data centre", "2c", (to_core,))
        down = [
            Port(n, _port_name("", n), f"To {node.name}", None, node.uplink.load, node.name, node.uplink.name)
            for n, node in enumerate([*switches, controller], 1)
        ]
        border = Port(floors + 2, _port_name("", floors + 2), "Uplink to the border router", None, 0.35)
        core = Node(CORE, "192.0.2.1", "cisco_ios", "core", "Data centre", "3", (*down, border))
        self.nodes = {node.name: node for node in (core, controller, *switches)}

    def _switch(self, floor: int) -> Node:
        name, vendor, place = f"sw-f{floor}", _MAKES[(floor - 1) % 3], f"Building A, floor {floor}"
        ports = []
        for n, channels in enumerate(_CHANNELS, 1):
            point = f"AP-{floor}F-{n:02}"
            ports.append(Port(n, _port_name(vendor, n), point, WIRELESS, 0.03 + n / 100, point, "GigabitEthernet0"))
            self.points[point] = Point(point, place, name, ports[-1], (2, 0, 0, 0, floor, n), channels)
        ports += [
            Port(4, _port_name(vendor, 4), "Desks", STAFF, 0.08),
            Port(5, _port_name(vendor, 5), "Spare", STAFF, 0),
            Port(
                24,
                _port_name(vendor, 24),
                f"Uplink to {CORE}",
                None,
                0.18 + floor % 4 / 50,
                CORE,
                _port_name("", floor),
            ),
        ]
        return Node(
            name, f"192.0.2.{10 + floor}", vendor, "access", place, "3" if floor % 4 == 3 else "2c", tuple(ports)
        )


def _port_name(vendor: str, number: int) -> str:
    return f"GigabitEthernet{int(vendor != 'huawei_vrp')}/0/{number}"
