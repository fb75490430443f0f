"""The lab's SNMP agents: a socket for each device, in front of pysnmp's own responders."""

from __future__ import annotations

import socket
from bisect import bisect_right
from contextlib import suppress
from typing import Any

from pysnmp.carrier.asyncio.dgram import udp
from pysnmp.entity import config
from pysnmp.entity.engine import SnmpEngine
from pysnmp.entity.rfc3413 import cmdrsp
from pysnmp.proto.rfc1905 import endOfMibView, noSuchInstance

from workbench.packs.netops import PACK
from workbench.packs.netops.lab.objects import Meter, Objects, objects_of
from workbench.packs.netops.lab.world import Lab, World
from workbench.packs.netops.snmp import Oid


class _Asked(udp.UdpAsyncioTransport):  # type: ignore[misc]
    """The device being asked. To pysnmp it is the transport, the context and the instrumentation."""

    link: socket.socket
    objects: Objects
    order: list[Oid]
    ticks: int

    def send_message(self, message: bytes, address: Any) -> None:
        with suppress(OSError):
            self.link.sendto(message, tuple(address))

    def get_mib_instrum(self, _name: Any) -> _Asked:
        return self

    def read_variables(self, *wanted: Any, **_: Any) -> list[tuple[Any, Any]]:
        return [(name, self._value(tuple(name))) for name, _ in wanted]

    def read_next_variables(self, *wanted: Any, **_: Any) -> list[tuple[Any, Any]]:
        found = ((name, bisect_right(self.order, tuple(name))) for name, _ in wanted)
        return [
            (self.order[n], self._value(self.order[n])) if n < len(self.order) else (name, endOfMibView)
            for name, n in found
        ]

    def _value(self, name: Oid) -> Any:
        value = self.objects.get(name, noSuchInstance)
        return value(self.ticks) if callable(value) else value


class Agents:
    """It belongs to one event loop."""

    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._engines: dict[str, tuple[Any, _Asked]] = {"": _engine("")}
        self._meters: dict[str, Meter] = {}
        self._objects: dict[str, tuple[World, Objects, list[Oid]]] = {}

    def answer(self, name: str, link: socket.socket) -> None:
        try:
            request, address = link.recvfrom(65535)
        except OSError:
            return
        world = self._lab.world
        if world.fault("device_down", name):
            return
        # A device with wrong credentials is one whose keys were changed without telling the operator.
        suffix = "-changed" if world.fault("wrong_credentials", name) else ""
        if suffix not in self._engines:
            self._engines[suffix] = _engine(suffix, self._engines[""][0].snmpEngineID)
        meter = self._meters.setdefault(name, Meter())
        if name not in self._objects or self._objects[name][0] is not world:
            objects = objects_of(world, world.campus.nodes[name], meter)
            self._objects[name] = (world, objects, sorted(objects))
        engine, asked = self._engines[suffix]
        asked.link, asked.ticks = link, meter.ticks()
        _, asked.objects, asked.order = self._objects[name]
        engine.message_dispatcher.receive_message(engine, udp.DOMAIN_NAME, asked.normalize_address(address), request)


def _engine(suffix: str, identity: Any = None) -> tuple[Any, _Asked]:
    secret = {key.removeprefix("NETOPS_LAB_SNMP_"): value for key, value in PACK.demo_env.items()}
    engine, asked = SnmpEngine(identity), _Asked()
    asked.contextEngineId = engine.snmpEngineID
    config.add_transport(engine, udp.DOMAIN_NAME, asked)
    config.add_v1_system(engine, "community", secret["COMMUNITY"] + suffix)
    keys = (config.USM_AUTH_HMAC96_SHA, secret["AUTH_KEY"] + suffix, config.USM_PRIV_CFB128_AES, secret["PRIV_KEY"])
    config.add_v3_user(engine, secret["USER"], *keys)
    for responder in (cmdrsp.GetCommandResponder, cmdrsp.NextCommandResponder, cmdrsp.BulkCommandResponder):
        responder(engine, asked)
    return engine, asked
