"""Whether operators could still reach a device, judged from its configuration."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from ipaddress import IPv4Address, IPv4Interface, IPv4Network

from workbench.packs.netops.config import acls
from workbench.packs.netops.config.tree import Configuration, value_of
from workbench.packs.netops.portnames import UPLINK

_ADDRESS = re.compile(r"ip address ([\d.]+) ([\d.]+)")
_ROUTE = re.compile(r"ip route(?:-static)? ([\d.]+) ([\d.]+) (.+)|ip default-gateway (.+)")
_VLAN_INTERFACE = re.compile(r"vlan\D*(\d+)", re.IGNORECASE)
_DYNAMIC = ("router ", "ospf", "bgp ", "isis", "rip")
_VRF = ("vrf forwarding", "ip vrf forwarding", "ip binding vpn-instance")


@dataclass(frozen=True)
class Obstacle:
    #: True if it certainly cuts access, False if it may.
    certain: bool
    sentence: str


@dataclass
class Management:
    """How a device is reached in ``before``, against which later configurations are held."""

    before: Configuration
    address: str
    sources: list[IPv4Network]
    #: Ports whose neighbours are nearer the core.
    upward: list[str]
    user: str = ""

    @cached_property
    def interface(self) -> str | None:
        return next((name for name, lines in self.before.interfaces.items() if self._addressed(lines)), None)

    @cached_property
    def vlan(self) -> int | None:
        match = _VLAN_INTERFACE.fullmatch(self.interface or "")
        return int(match[1]) if match else None

    @cached_property
    def uplinks(self) -> list[str]:
        """The ports by which management traffic comes: those known to lead upward, else all that could."""
        ports = self.before.interfaces
        if self.vlan is None:
            return [name for name in self.upward if name in ports]
        carrying = [name for name in ports if self.vlan in self.before.carried(name)]
        described = [name for name in carrying if UPLINK.search(value_of(ports[name], "description") or "")]
        trunks = [name for name in carrying if any(map(self.before.cli.trunk.match, ports[name]))]
        return [name for name in carrying if name in self.upward] or described or trunks or carrying

    @cached_property
    def _standing(self) -> set[Obstacle]:
        return set(self._all(self.before))

    def obstacles(self, after: Configuration) -> list[Obstacle]:
        """What stands in the way in ``after``, and did not before."""
        return [each for each in dict.fromkeys(self._all(after)) if each not in self._standing]

    def _all(self, after: Configuration) -> Iterator[Obstacle]:
        for check in (self._own_interface, self._path, self._routes, self._filters, self._logins):
            yield from check(after)

    def _addressed(self, lines: list[str]) -> bool:
        return any(match[1] == self.address for match in map(_ADDRESS.match, lines) if match)

    def _own_interface(self, after: Configuration) -> Iterator[Obstacle]:
        if self.interface is None:
            return
        lines, earlier = after.interfaces.get(self.interface, []), self.before.interfaces[self.interface]
        if not self._addressed(lines):
            yield Obstacle(True, f"{self.interface} loses the management address {self.address}")
        elif "shutdown" in lines:
            yield Obstacle(True, f"{self.interface}, which has the management address, is shut down")
        elif any(value_of(lines, key) != value_of(earlier, key) for key in _VRF):
            yield Obstacle(True, f"{self.interface} moves to another VRF, which takes its address away")
        elif value_of(lines, f"ip address {self.address}") != value_of(earlier, f"ip address {self.address}"):
            yield Obstacle(False, f"the mask of the management address on {self.interface} changes")

    def _path(self, after: Configuration) -> Iterator[Obstacle]:
        if self.vlan is None:
            lost = [name for name in self.uplinks if "shutdown" in after.interfaces.get(name, ["shutdown"])]
            what = "is shut down"
        else:
            if self.vlan in self.before.vlans - after.vlans:
                yield Obstacle(True, f"the management VLAN {self.vlan} is deleted")
            elif {"shutdown", "state suspend"} & set(after.sections.get((f"vlan {self.vlan}",), [])):
                yield Obstacle(True, f"the management VLAN {self.vlan} is shut down")
            lost = [name for name in self.uplinks if self.vlan not in after.carried(name)]
            what = f"no longer carries the management VLAN {self.vlan}"
        if lost:
            every = len(lost) == len(self.uplinks)
            yield Obstacle(every, f"{'the uplink' if every else 'one way in,'} {', '.join(lost[:8])} {what}")

    def _routes(self, after: Configuration) -> Iterator[Obstacle]:
        dynamic = [where for where in self.before.sections if where and where[0].startswith(_DYNAMIC)]
        if any(set(self.before.sections[where]) - set(after.sections.get(where, [])) for where in dynamic):
            yield Obstacle(False, "a routing protocol loses settings, and may carry the way back to the operators")
        for source in self.sources:
            old, new = _ways_to(self.before, source), _ways_to(after, source)
            if old and not new:
                yield Obstacle(not dynamic, f"no static route leads back to {source}")
            elif old and old != new:
                yield Obstacle(False, f"the route back to {source} changes to {', '.join(sorted(new))}")

    def _filters(self, after: Configuration) -> Iterator[Obstacle]:
        lists, earlier = acls.lists_of(after), acls.lists_of(self.before)
        on_the_way = {(f"interface {name}",) for name in [self.interface, *self.uplinks]}
        for where, lines in after.sections.items():
            for kind in after.cli.filters:
                if kind.guards == "interface" and where not in on_the_way:
                    continue
                for match in filter(None, map(kind.match.match, lines)):
                    rules, place = lists.get(match[1], []), f" on {where[0]}" if where else ""
                    for source in self.sources if ":" not in self.address else ():
                        protocol, port, service = ("udp", 161, "SNMP") if kind.guards == "snmp" else ("tcp", 22, "SSH")
                        packet = acls.Packet(source, IPv4Network(self.address), protocol, port)
                        verdict = acls.verdict(rules, packet, kind.unmatched)
                        touched = rules != earlier.get(match[1], []) or match.string not in self.before.sections.get(
                            where, []
                        )
                        if verdict == "deny":
                            yield Obstacle(True, f"ACL {match[1]}{place} denies {service} from {source}")
                        elif verdict == "unknown" and touched:
                            yield Obstacle(False, f"ACL {match[1]}{place} has a rule that the check cannot evaluate")

    def _logins(self, after: Configuration) -> Iterator[Obstacle]:
        account = re.compile(rf"(username|local-user) {re.escape(self.user)}( |$)")
        old, new = (_matching(each, account) for each in (self.before, after))
        if self.user and old != new:
            yield Obstacle(not new, f"the account that this server logs in with is {'changed' if new else 'deleted'}")
        login = re.compile(
            r"aaa (authentication|authorization|new-model)|authentication-mode|login|ip ssh|ssh server port"
        )
        if _matching(self.before, login) != _matching(after, login):
            yield Obstacle(False, "the way in which logins are checked changes")
        polling = re.compile(r"snmp-(server|agent) (community|user|usm-user|group) ")
        if _matching(self.before, polling) - _matching(after, polling):
            yield Obstacle(False, "an SNMP community, user or group is removed")


def routes_of(configuration: Configuration) -> list[str]:
    return [line for line in configuration.sections[()] if re.match(r"ip(v6)? (route|default-gateway)", line)]


def _matching(configuration: Configuration, pattern: re.Pattern[str]) -> set[tuple[str, ...]]:
    every = ((*where, line) for where, lines in configuration.sections.items() for line in [*lines, ""])
    return {path for path in every if any(map(pattern.match, path))}


def _ways_to(configuration: Configuration, source: IPv4Network) -> set[str]:
    """The next hops of the longest static routes to ``source``, of those whose next hop is on a live subnet."""
    subnets = []
    for lines in configuration.interfaces.values():
        for match in filter(None, map(_ADDRESS.match, [] if "shutdown" in lines else lines)):
            with suppress(ValueError):
                subnets.append(IPv4Interface(f"{match[1]}/{match[2]}").network)
    if any(source.subnet_of(subnet) for subnet in subnets):
        return {"a connected subnet"}
    hops: dict[int, set[str]] = {}
    for match in filter(None, map(_ROUTE.fullmatch, configuration.sections[()])):
        hop = (match[3] or match[4]).split()[0]
        with suppress(ValueError):
            network = IPv4Network(f"{match[1]}/{match[2]}" if match[1] else "0.0.0.0/0")
            alive = not re.fullmatch(r"[\d.]+", hop) or any(IPv4Address(hop) in subnet for subnet in subnets)
            if alive and source.overlaps(network):
                hops.setdefault(network.prefixlen, set()).add(hop)
    return {hop for hop in hops[max(hops)] if not hop.lower().startswith("null")} if hops else set()
