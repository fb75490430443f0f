"""The lab devices' first configurations, and how each make prints its own."""

from __future__ import annotations

from datetime import UTC, datetime

from workbench.packs.netops.config import vlans
from workbench.packs.netops.config.tree import Configuration, Where
from workbench.packs.netops.lab.campus import CONTROLLER, GATEWAY, GUESTS, MANAGEMENT, STAFF, WIRELESS, Campus, Node
from workbench.packs.netops.vendors import Cli

_VLANS = {STAFF: "staff", GUESTS: "guests", WIRELESS: "wireless", MANAGEMENT: "management"}


def first_configuration(campus: Campus, node: Node, cli: Cli) -> Configuration:
    cisco, huawei = node.vendor.startswith("cisco"), node.vendor == "huawei_vrp"
    sections = _cisco(node) if cisco else _vrp(node, huawei)
    sections |= {(f"vlan {vlan}",): [f"name {name}"] for vlan, name in _VLANS.items()}
    for port in node.ports:
        mode = f"{'switchport mode' if cisco else 'port link-type'} {'access' if port.vlan else 'trunk'}"
        carried = vlans.spelled([*_VLANS, *[1] * (not cisco)], cli)
        members = f"{cli.access_vlan} {port.vlan}" if port.vlan else f"{cli.vlan_lists[0].prefix} {carried}"
        lines = [f"description {port.description}", mode, members]
        sections[f"interface {port.name}",] = [line for line in lines if not cli.unshown.match(line)]
    name = "Vlan" if cisco else "Vlanif" if huawei else "Vlan-interface"
    sections[f"interface {name}{MANAGEMENT}",] = [f"ip address {node.ip} 255.255.255.0"]
    for point in campus.points.values() if node.name == CONTROLLER else ():
        low, high = point.channels
        sections[f"ap {point.name}",] = [f"dot11 24ghz channel {low}", f"dot11 5ghz channel {high}"]
    return Configuration(cli, sections)


def _cisco(node: Node) -> dict[Where, list[str]]:
    return {
        (): [
            f"hostname {node.name}",
            "enable secret 9 $9$inventedEnableHash",
            "snmp-server community invented-ro-string RO",
            f"ip route 0.0.0.0 0.0.0.0 {GATEWAY}",
        ],
        ("ip access-list standard OPERATORS",): ["10 permit 198.51.100.0 0.0.0.255"],
        ("line vty 0 4",): ["access-class OPERATORS in", "login local", "transport input ssh"],
    }


def _vrp(node: Node, huawei: bool) -> dict[Where, list[str]]:
    return {
        (): [
            f"sysname {node.name}",
            "snmp-agent community read cipher invented-ro-string",
            "stelnet server enable" if huawei else "ssh server enable",
            *["ssh server acl 2000"] * (not huawei),
            f"ip route-static 0.0.0.0 0.0.0.0 {GATEWAY}",
        ],
        ("acl number 2000" if huawei else "acl basic 2000",): ["rule 5 permit source 198.51.100.0 0.0.0.255"],
        ("user-interface vty 0 4" if huawei else "line vty 0 63",): [
            *["acl 2000 inbound"] * huawei,
            f"authentication-mode {'aaa' if huawei else 'scheme'}",
            "protocol inbound ssh",
        ],
    }


def printed(node: Node, configuration: Configuration, changed: tuple[float, str] | None) -> str:
    cisco, huawei = node.vendor.startswith("cisco"), node.vendor == "huawei_vrp"
    rule, top = "!" if cisco else "#", configuration.sections[()]
    lines = ["Building configuration...", ""] * cisco
    if changed and (cisco or huawei):
        when = datetime.fromtimestamp(changed[0], UTC)
        said = f" Last configuration change at {when:%H:%M:%S UTC %a %b %d %Y}"
        lines.append(f"!{said if cisco else f'Last configuration was updated at {when:%F %T}+00:00'} by {changed[1]}")
    # Comware indents its top-level commands.
    margin = "" if cisco or huawei else " "
    lines += [rule, margin + top[0], rule]
    lines += [f"vlan batch {vlans.spelled(configuration.vlans, configuration.cli)}", rule] * huawei
    for where in sorted(filter(None, configuration.sections), key=_order):
        own = configuration.sections[where]
        if not (huawei and where[0].startswith("vlan ") and not own):
            lines += [" " * (len(where) - 1) + where[-1]]
            lines += [" " * len(where) + line for line in _shown(configuration, where)]
            lines += [rule] * (not any(other[:1] == where[:1] and other > where for other in configuration.sections))
    return "\n".join(
        [
            *lines,
            *(margin + line for line in sorted(top[1:], key=lambda x: x.split()[:2])),
            rule,
            "end" if cisco else "return",
            "",
        ]
    )


def _shown(configuration: Configuration, where: Where) -> list[str]:
    lines = list(configuration.sections[where])
    for kind in configuration.cli.vlan_lists:
        if kind.default == "1" and 1 not in configuration.vlan_list(where, kind):
            lines = [f"{kind.remove} 1", *(line for line in lines if line != f"{kind.prefix} none")]
    # A device prints settings in its own order, whatever the order in which they were given.
    return lines if "acl" in where[0] or "access-list" in where[0] else sorted(lines, key=_place)


def _place(line: str) -> tuple[int, str]:
    return (0 if line.startswith("description") else 1 if " mode " in line or "link-type" in line else 2), line


def _order(where: Where) -> tuple[int, int, Where]:
    kind = next((n for n, start in enumerate(("vlan", "interface G", "interface")) if where[0].startswith(start)), 3)
    return kind, len(where[0]), where
