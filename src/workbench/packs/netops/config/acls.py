"""Access lists: finding them in a configuration, and what they do to one kind of packet."""

from __future__ import annotations

import re
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network
from typing import Literal

from workbench.packs.netops.config.tree import Configuration

Verdict = Literal["permit", "deny", "unknown"]

_HEADER = re.compile(r"ip access-list (?:standard|extended) (\S+)$|acl (?!ipv6|.*bound$)(.+)")
_KEYWORDS = {"number", "name", "basic", "advance", "advanced", "match-order", "auto", "config"}
_ENTRY = re.compile(r"(?:rule )?(?:(\d+) )?((?:permit|deny)\b.*)")
_NUMBERED = re.compile(r"access-list (\d+) ((?:permit|deny) .*)")
_ADDRESS = re.compile(r"\d+\.\d+\.\d+\.\d+")
_PROTOCOLS = {"6": "tcp", "17": "udp"}
_PORTS = {"ssh": 22, "telnet": 23, "domain": 53, "www": 80, "ntp": 123, "snmp": 161, "snmptrap": 162, "bgp": 179}


@dataclass(frozen=True)
class Packet:
    source: IPv4Network
    destination: IPv4Network
    protocol: str
    port: int


def names_of(header: str) -> list[str]:
    """What the list that this header opens is known by; one may have both a name and a number."""
    match = _HEADER.match(header)
    return [word for word in (match[1] or match[2]).split() if word not in _KEYWORDS] if match else []


def name_of(header: str) -> str | None:
    return next(iter(names_of(header)), None)


def entry(line: str) -> tuple[int | None, str] | None:
    """A rule's sequence number, and the rest of it."""
    match = _ENTRY.fullmatch(line)
    return (int(match[1]) if match[1] else None, match[2]) if match else None


def lists_of(configuration: Configuration) -> dict[str, list[str]]:
    """Each list's rules, in the order in which they are tried."""
    found: dict[str, list[str]] = {}
    for where, lines in configuration.sections.items():
        for name in names_of(where[0]) if len(where) == 1 else ():
            found[name] = [rule for _, rule in sorted(filter(None, map(entry, lines)), key=lambda each: each[0] or 0)]
    for match in filter(None, map(_NUMBERED.fullmatch, configuration.sections[()])):
        found.setdefault(match[1], []).append(match[2])
    return found


def verdict(rules: list[str], packet: Packet, unmatched: Verdict) -> Verdict:
    """Permit only if every address of the source gets through. A list that is empty or missing filters nothing."""
    waiting = [packet.source]
    for rule in rules:
        action, *words = rule.split()
        try:
            source = _source_matched(words, packet)
        except (ValueError, IndexError, KeyError):
            return "unknown"
        if source is None or not any(source.overlaps(part) for part in waiting):
            continue
        if action == "deny":
            return "deny"
        waiting = [rest for part in waiting for rest in _without(part, source)]
        if not waiting:
            return "permit"
    return unmatched if rules else "permit"


def _without(whole: IPv4Network, part: IPv4Network) -> list[IPv4Network]:
    if not whole.overlaps(part):
        return [whole]
    return [] if whole.subnet_of(part) else list(whole.address_exclude(part))


def _source_matched(words: list[str], packet: Packet) -> IPv4Network | None:
    """The sources that a rule covers, if the rest of the packet fits it. Raises for a rule that it cannot read."""
    words = [word for word in words if word not in ("log", "log-input", "logging", "counting")]
    protocol = "ip"
    if words and words[0] not in ("any", "host", "source", "destination") and not _ADDRESS.fullmatch(words[0]):
        protocol = words.pop(0)
    if protocol == "object-group":
        raise ValueError(protocol)
    if _PROTOCOLS.get(protocol, protocol) not in ("ip", packet.protocol):
        return None
    places: dict[str, IPv4Network] = {}
    fits = True
    while words:
        label = words.pop(0) if re.fullmatch(r"(source|destination)(-port)?", words[0]) else None
        if words[0] == "established":
            return None
        if words[0] in ("eq", "neq", "lt", "gt", "range"):
            of_destination = label == "destination-port" or (label is None and "destination" in places)
            fits &= _port_fits(words, packet.port) and of_destination
        else:
            places[label or ("destination" if "source" in places else "source")] = _network(words)
    anywhere = IPv4Network("0.0.0.0/0")
    fits &= packet.destination.overlaps(places.get("destination", anywhere))
    return places.get("source", anywhere) if fits else None


def _network(words: list[str]) -> IPv4Network:
    word = words.pop(0)
    if word in ("any", "host"):
        return IPv4Network("0.0.0.0/0" if word == "any" else words.pop(0))
    wildcard = words.pop(0) if words and (words[0] == "0" or _ADDRESS.fullmatch(words[0])) else "0"
    bits = 0 if wildcard == "0" else int(IPv4Address(wildcard))
    if bits & (bits + 1):
        raise ValueError(wildcard)
    return IPv4Network((word, 32 - bits.bit_length()), strict=False)


def _port_fits(words: list[str], port: int) -> bool:
    operator, numbers = words.pop(0), []
    while words and (words[0].isdigit() or words[0] in _PORTS):
        word = words.pop(0)
        numbers.append(_PORTS.get(word) or int(word))
    return {
        "eq": port in numbers,
        "neq": port not in numbers,
        "lt": port < numbers[0],
        "gt": port > numbers[0],
        "range": numbers[0] <= port <= numbers[-1],
    }[operator]
