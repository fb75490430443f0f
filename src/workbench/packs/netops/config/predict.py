"""What a device would make of a command."""

from __future__ import annotations

import re

from workbench.packs.netops.config import acls
from workbench.packs.netops.config.commands import Block, headers_of
from workbench.packs.netops.config.tree import Configuration, Where, declared_vlans
from workbench.packs.netops.vendors import Cli

_ONE_A_DIRECTION = re.compile(r"(ip access-group|access-class|acl) \S+ (in|out)(?:bound)?\b")


def predicted(configuration: Configuration, blocks: list[Block]) -> Configuration:
    after = configuration.copy()
    for block in blocks:
        open_section(after, block.where)
        for line in block.lines:
            carry_out(after, block.where, line)
    return after


def open_section(configuration: Configuration, where: Where) -> None:
    for depth in range(len(where)):
        configuration.sections.setdefault(where[: depth + 1], [])


def carry_out(configuration: Configuration, where: Where, line: str) -> None:
    cli, lines = configuration.cli, configuration.sections.setdefault(where, [])
    bare = line.removeprefix(cli.negation + " ")
    if configuration.change_vlan_list(where, line):
        return
    if bare != line:
        _negate(configuration, where, bare)
    elif not where and (declared := declared_vlans(line)):
        for vlan in sorted(declared):
            open_section(configuration, (f"vlan {vlan}",))
    elif where and acls.name_of(where[0]) and (rule := acls.entry(line)):
        _add_rule(lines, line, *rule)
    elif cli.on_by_default.match(line):
        lines[:] = [each for each in lines if each != f"{cli.negation} {line}"]
    elif line not in lines:
        own = slot(line, cli)
        lines[:] = [each for each in lines if each != f"{cli.negation} {line}" and slot(each, cli) != own]
        lines += [] if cli.unshown.match(line) else [line]


def slot(line: str, cli: Cli) -> str:
    """What a line shares with the lines that would replace it."""
    if match := _ONE_A_DIRECTION.match(line):
        return f"{match[1]} {match[2]}"
    if line.endswith((" secondary", " sub")) and line.startswith("ip address "):
        return line
    return next((key for key in cli.single if f"{line} ".startswith(key + " ")), line)


def _negate(configuration: Configuration, where: Where, bare: str) -> None:
    cli, lines = configuration.cli, configuration.sections[where]
    if not where and (cli.sections.match(bare) or declared_vlans(bare)):
        _delete(configuration, [(header,) for header in headers_of(bare, configuration)])
    elif (*where, bare) in configuration.sections:
        _delete(configuration, [(*where, bare)])
    elif cli.on_by_default.match(bare):
        lines[:] = [*(each for each in lines if each not in (bare, f"{cli.negation} {bare}")), f"{cli.negation} {bare}"]
    else:
        # IOS cannot take one rule from a numbered list: it deletes the list.
        start = numbered[0] if (numbered := re.match(r"access-list \d+", bare)) else bare
        own, rule = slot(bare, cli), acls.entry(bare)
        lines[:] = [
            each
            for each in lines
            if not f"{each} ".startswith(start + " ")
            and slot(each, cli) != own
            and not (rule and rule[1] == (acls.entry(each) or (0, ""))[1])
        ]


def _delete(configuration: Configuration, places: list[Where]) -> None:
    cli, doomed = configuration.cli, set(places)
    configuration.sections = {
        where: lines for where, lines in configuration.sections.items() if not {where[:1], where[:2]} & doomed
    }
    gone = {f"{cli.access_vlan} {where[0].removeprefix('vlan ')}" for where in places}
    for lines in configuration.interfaces.values() if cli.deleting_vlan_resets_ports else ():
        lines[:] = [line for line in lines if line not in gone]


def _add_rule(lines: list[str], line: str, number: int | None, rule: str) -> None:
    word, step = ("rule ", 5) if line.startswith("rule ") else ("", 10)
    entries = {each: found for each in lines if (found := acls.entry(each))}
    if number is None:
        if any(rule == known for _, known in entries.values()):
            return
        number = (max((n or 0 for n, _ in entries.values()), default=0) // step + 1) * step
    lines[:] = [each for each in lines if each not in entries or entries[each][0] != number]
    lines.append(f"{word}{number} {rule}")
    lines.sort(key=lambda each: (acls.entry(each) or (0, ""))[0] or 0)
