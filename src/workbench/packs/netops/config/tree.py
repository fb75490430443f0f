"""A configuration as sections of lines, with every list of VLANs expanded."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from ipaddress import IPv4Network

from workbench.core.errors import UsageError
from workbench.packs.netops.config import vlans
from workbench.packs.netops.portnames import same_port
from workbench.packs.netops.vendors import Cli, VlanList

#: The headers that lead to a section; the top level has none.
Where = tuple[str, ...]

_VLANS = re.compile(r"vlan (?:batch )?(\d[\d ,to-]*)")
_PREFIX_LENGTH = re.compile(r"^((?:undo )?(?:ip route-static|ip address) [\d.]+) ([12]?\d|3[0-2])(?= |$)")


@dataclass
class Configuration:
    cli: Cli
    sections: dict[Where, list[str]] = field(default_factory=lambda: {(): []})

    @classmethod
    def parse(cls, text: str, cli: Cli) -> Configuration:
        from hier_config import Platform, get_hconfig
        from hier_config.exceptions import DuplicateChildError

        try:
            root = get_hconfig(Platform[cli.hier_config], "\n".join(_tidied(text, cli)))
        except (ValueError, DuplicateChildError) as error:
            raise UsageError(f"The configuration cannot be parsed ({type(error).__name__}).") from None
        parsed = cls(cli)
        for node in root.all_children():
            *headers, line = node.path()
            where = tuple(headers)
            if not where and (declared := declared_vlans(line)):
                for vlan in declared:
                    parsed.sections.setdefault((f"vlan {vlan}",), [])
            elif node.children or (cli.subsections if where else cli.sections).match(line):
                parsed.sections.setdefault((*where, line), [])
            elif not parsed.change_vlan_list(where, line):
                parsed.sections.setdefault(where, []).append(canonical(line))
        return parsed

    def copy(self) -> Configuration:
        return Configuration(self.cli, {where: list(lines) for where, lines in self.sections.items()})

    @property
    def vlans(self) -> frozenset[int]:
        headers = (re.fullmatch(r"vlan (\d+)", where[0]) for where in self.sections if where)
        return frozenset(int(match[1]) for match in headers if match)

    @property
    def interfaces(self) -> dict[str, list[str]]:
        return {
            where[0].removeprefix("interface "): lines
            for where, lines in self.sections.items()
            if len(where) == 1 and where[0].startswith("interface ")
        }

    def interface(self, wanted: str) -> str | None:
        """The configuration's own spelling of an interface's name."""
        names = self.interfaces
        return wanted if wanted in names else next((name for name in names if same_port(name, wanted)), None)

    def vlan_list(self, where: Where, kind: VlanList) -> frozenset[int]:
        return vlans.parse(value_of(self.sections.get(where, []), kind.prefix) or kind.default) or frozenset()

    def change_vlan_list(self, where: Where, line: str) -> bool:
        """Carry out ``line`` if it changes a list of VLANs, which is then kept as one line."""
        for kind in self.cli.vlan_lists:
            if kind.prefix in line and (after := self._listed(self.vlan_list(where, kind), kind, line)) is not None:
                lines = self.sections.setdefault(where, [])
                lines[:] = [each for each in lines if not each.startswith(kind.prefix + " ")]
                if after != vlans.parse(kind.default):
                    lines.append(f"{kind.prefix} {vlans.spelled(after, self.cli)}")
                return True
        return False

    def carried(self, name: str) -> frozenset[int]:
        """The VLANs that a switch port lets through; none while it is shut down."""
        lines = self.sections.get((f"interface {name}",), [])
        if "shutdown" in lines or f"{self.cli.negation} switchport" in lines or not is_port(name):
            return frozenset()
        member = next(filter(None, map(self.cli.bundle.match, lines)), None)
        if member and (bundle := self.interface(self.cli.bundle_name + member[1])) and bundle != name:
            return self.carried(bundle)
        if any(map(self.cli.trunk.match, lines)):
            return frozenset().union(*(self.vlan_list((f"interface {name}",), kind) for kind in self.cli.vlan_lists))
        return vlans.parse(value_of(lines, self.cli.access_vlan) or "1") or frozenset()

    def _listed(self, before: frozenset[int], kind: VlanList, line: str) -> frozenset[int] | None:
        if line == f"{self.cli.negation} {kind.prefix}":
            return vlans.parse(kind.default)
        for command in (kind.remove, f"{kind.prefix} except", kind.add, kind.prefix):
            if line.startswith(command + " "):
                given = vlans.parse(line.removeprefix(command + " "))
                if given is None:
                    return None
                if command in (kind.remove, f"{kind.prefix} except"):
                    return (before if command == kind.remove else vlans.ALL) - given
                return given if command == kind.prefix and kind.replaces else before | given
        return None


def value_of(lines: list[str], key: str) -> str | None:
    return next((line.removeprefix(key + " ") for line in lines if line.startswith(key + " ")), None)


def declared_vlans(line: str) -> frozenset[int] | None:
    """The VLANs of ``vlan 10,20`` or ``vlan batch 10 20``."""
    match = _VLANS.fullmatch(line)
    return vlans.parse(match[1]) if match else None


def is_port(name: str) -> bool:
    return not re.match(r"vlan|loop|null|tun|meth|bdi|nve|m-gig", name, re.IGNORECASE)


def canonical(line: str) -> str:
    """The line with a prefix length as a mask: devices accept both, and each shows its own."""
    return _PREFIX_LENGTH.sub(lambda match: f"{match[1]} {IPv4Network(f'0.0.0.0/{match[2]}').netmask}", line)


def lasting_lines(text: str, cli: Cli) -> list[str]:
    """The lines that stay the same between two readings of one configuration."""
    return [line.rstrip() for line in text.splitlines() if line.strip() and not cli.volatile.match(line)]


def _tidied(text: str, cli: Cli) -> Iterator[str]:
    lines = lasting_lines(text, cli)
    outdent = 0
    seen: dict[int, set[str]] = {}
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        # Comware indents top-level commands after a "#", where they would pass for part of the section above.
        if before == "#" or not _indent(line):
            outdent = _indent(line)
        text = line[min(outdent, _indent(line)) :]
        seen = {depth: siblings for depth, siblings in seen.items() if depth <= _indent(text)}
        siblings = seen.setdefault(_indent(text), set())
        # hier-config refuses a line that a section holds twice, as a certificate or a list of remarks may.
        # The second "^C" is no repeat: it ends another banner.
        if text.strip() != "#" and (text not in siblings or _indent(after) > _indent(line) or "^C" in text):
            yield text
        siblings.add(text)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
