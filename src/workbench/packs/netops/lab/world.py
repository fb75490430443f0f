"""The lab's state: its faults, configurations and log. It lives in the data folder, where every lab process sees it."""

from __future__ import annotations

import random
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel

from workbench.core.errors import UsageError
from workbench.packs.netops.config.history import History
from workbench.packs.netops.config.tree import Configuration, Where, value_of
from workbench.packs.netops.inventory import Device
from workbench.packs.netops.lab.campus import CONTROLLER, GUESTS, WIRELESS, Campus, Point, Port
from workbench.packs.netops.lab.configs import first_configuration, printed
from workbench.packs.netops.masking import Masker
from workbench.packs.netops.site import Site, replace_file
from workbench.tables.write import write_table

_DAY = 86400
_WITH_A_PAST = ("core-sw", "sw-f2", "sw-f4")


class Fault(BaseModel):
    kind: str
    target: str
    #: How bad it is, in the unit of its kind.
    size: float = 0
    channel: int = 0


class State(BaseModel):
    floors: int = 4
    #: Decides the healthy readings and the size of each fault.
    seed: int = 0
    faults: list[Fault] = []
    #: The configurations that differ from their first, with when and by whom they were changed.
    configs: dict[str, list[tuple[Where, list[str]]]] = {}
    changed: dict[str, tuple[float, str]] = {}
    log: list[tuple[float, str, str]] = []
    #: When the latest fault was injected.
    injected: float = 0


class World:
    def __init__(self, site: Site, state: State) -> None:
        self.site, self.state = site, state
        self._configurations: dict[str, Configuration] = {}

    @cached_property
    def campus(self) -> Campus:
        return Campus(self.state.floors)

    def chance(self, *about: object) -> random.Random:
        return random.Random(repr((self.state.seed, *about)))

    def fault(self, kind: str, target: str) -> Fault | None:
        return next((fault for fault in self.state.faults if (fault.kind, fault.target) == (kind, target)), None)

    def first(self, name: str) -> Configuration:
        cli = self.site.vendors[self.campus.nodes[name].vendor].cli
        assert cli is not None
        return first_configuration(self.campus, self.campus.nodes[name], cli)

    def configuration(self, name: str) -> Configuration:
        if name not in self._configurations:
            first, kept = self.first(name), self.state.configs.get(name)
            self._configurations[name] = Configuration(first.cli, dict(kept)) if kept else first
        return self._configurations[name]

    def running(self, name: str) -> str:
        return printed(self.campus.nodes[name], self.configuration(name), self.state.changed.get(name))

    def keep(self, name: str, at: float, user: str) -> None:
        """Make what was done to ``configuration(name)`` last."""
        self.state.configs[name] = list(self.configuration(name).sections.items())
        self.state.changed[name] = max((at, user), self.state.changed.get(name, (0, "")))

    def say(self, at: float, host: str, message: str) -> None:
        self.state.log.append((at, host, message))

    def enabled(self, name: str, port: Port) -> bool:
        return "shutdown" not in self.configuration(name).sections.get((f"interface {port.name}",), [])

    def linked(self, name: str, port: Port) -> bool:
        dead = self.fault("ap_down", port.neighbour) or self.fault("device_down", port.neighbour)
        return bool(port.load) and self.enabled(name, port) and not dead

    def joined(self, point: Point) -> bool:
        """Whether the access point reaches its controller."""
        switch, uplink = self.configuration(point.switch), self.campus.nodes[point.switch].uplink
        carried = switch.carried(point.port.name) & switch.carried(uplink.name) & switch.vlans
        return WIRELESS in carried and not (
            self.fault("ap_down", point.name) or self.fault("device_down", point.switch)
        )

    def channel(self, point: Point, radio: int) -> int:
        lines = self.configuration(CONTROLLER).sections.get((f"ap {point.name}",), [])
        written = value_of(lines, f"dot11 {('24', '5')[radio]}ghz channel") or ""
        return int(written) if written.isdigit() else point.channels[radio]

    def devices(self, ports: dict[str, tuple[int, int]]) -> list[Device]:
        return [
            Device(
                n.name,
                n.ip,
                n.vendor,
                n.role,
                n.location,
                "127.0.0.1",
                *ports.get(n.name, (0, 0)),
                n.snmp_version,
                "",
                "lab",
            )
            for n in self.campus.nodes.values()
        ]

    def restart_history(self, at: float) -> None:
        """Leave what a nightly backup would have: each device's first configuration, read a day before ``at``.

        Three switches also have one from before the guests' VLAN, to compare it with.
        """
        shutil.rmtree(self.site.folder / "configs", ignore_errors=True)
        mask = Masker(self.site.folder)
        for device in self.devices({}):
            node, first = self.campus.nodes[device.name], self.first(device.name)
            history = History(self.site, device, mask)
            if device.name in _WITH_A_PAST:
                sections = {where: lines for where, lines in first.sections.items() if where != (f"vlan {GUESTS}",)}
                for days, configuration in ((401, Configuration(first.cli, sections)), (400, first)):
                    history.record(printed(node, configuration, None), at - days * _DAY)
            history.record(printed(node, first, None), at - _DAY)


class Lab:
    """The lab's files in a data folder."""

    def __init__(self, folder: Path) -> None:
        self.site = Site(folder)
        self.folder = folder / "lab"
        self._path = self.folder / "state.json"

    @property
    def world(self) -> World:
        return self.site.cached([self._path], self._read)

    def create(self, at: float, floors: int = 4) -> None:
        """Lay the campus out, unless it is there."""
        folder = self.site.folder
        if not self.folder.exists() and (
            own := self.site.table("inventory")
            or self.site.table("access_points")
            or next(folder.glob("configs"), None)
        ):
            raise UsageError(
                f"{folder} holds your own {own.name}, which the lab would replace. Give it an empty folder."
            )
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "state.lock"):
            if not self._path.exists():
                world = World(self.site, State(floors=floors))
                points = world.campus.points.values()
                rows = [
                    {"name": p.name, "location": p.location, "switch": p.switch, "port": p.port.name} for p in points
                ]
                write_table(rows, folder / "access_points.csv")
                world.restart_history(at)
                self._save(world.state)
                self.publish({})

    def publish(self, ports: dict[str, tuple[int, int]]) -> None:
        """Write the inventory. A device that is not listening gets port 0, lest something else be asked."""
        write_table([vars(device) for device in self.world.devices(ports)], self.site.folder / "inventory.csv")

    @contextmanager
    def changing(self) -> Iterator[World]:
        with FileLock(self.folder / "state.lock"):
            world = self._read()
            yield world
            self._save(world.state)

    def _read(self) -> World:
        return World(self.site, State.model_validate_json(self._path.read_bytes()))

    def _save(self, state: State) -> None:
        lines = (
            f"{datetime.fromtimestamp(at, UTC):%FT%T}+00:00 {host} {said}\n" for at, host, said in sorted(state.log)
        )
        replace_file(self.site.folder / "alarms" / "lab.log", "".join(lines))
        replace_file(self._path, state.model_dump_json())
