"""How two configurations differ, and the commands that lead from one to the other."""

from __future__ import annotations

import re
from dataclasses import dataclass

from workbench.core.jsontext import Json
from workbench.packs.netops.config import acls, vlans
from workbench.packs.netops.config.commands import Block
from workbench.packs.netops.config.predict import slot
from workbench.packs.netops.config.tree import Configuration, Where, is_port
from workbench.packs.netops.masking import Masker
from workbench.packs.netops.vendors import Cli

_NUMBERED_LIST = re.compile(r"access-list \d+ ")


@dataclass(frozen=True)
class Edit:
    where: Where
    added: list[str]
    removed: list[str]
    #: "created" or "deleted", when it is the section itself that came or went.
    whole: str = ""

    def shown(self, mask: Masker) -> Json:
        shown = {"added": [*map(mask, self.added)], "removed": [*map(mask, self.removed)]}
        return {"section": mask(" > ".join(self.where)), **shown, **({self.whole: True} if self.whole else {})}


def edits(before: Configuration, after: Configuration) -> list[Edit]:
    found = []
    for where in before.sections | after.sections:
        old, new = before.sections.get(where, []), after.sections.get(where, [])
        whole = "created" if where not in before.sections else "deleted" if where not in after.sections else ""
        # In a numbered list the order is the meaning, so a list that differs at all is replaced whole.
        lists = {match[0] for match in map(_NUMBERED_LIST.match, [*old, *new]) if match}
        moved = tuple(n for n in lists if [x for x in old if x.startswith(n)] != [x for x in new if x.startswith(n)])
        in_old, in_new = set(old), set(new)
        added = [line for line in new if line not in in_old or line.startswith(moved)]
        removed = [line for line in old if line not in in_new or line.startswith(moved)]
        if added or removed or whole:
            found.append(Edit(where, added, removed, whole))
    return found


def commands_between(before: Configuration, after: Configuration) -> list[Block]:
    """What is new is made before anything uses it, and what is old is deleted last."""
    cli, making, changing, deleting = before.cli, [], [], []
    for edit in edits(before, after):
        header = edit.where[-1] if edit.where else ""
        physical = header.startswith("interface ") and is_port(header[10:]) and re.search(r"/\d+$", header)
        if edit.whole == "deleted" and not physical:
            if edit.where[:-1] in after.sections:
                deleting.append(Block(edit.where[:-1], [f"{cli.negation} {header}"]))
        elif edit.whole == "created":
            making.append(Block(edit.where, _lines(edit, before, after)))
        else:
            changing.append(Block(edit.where, _lines(edit, before, after)))
    # A VLAN's interface needs the VLAN.
    making.sort(key=lambda block: block.where[0].startswith("interface "))
    deleting.sort(key=lambda block: " interface " not in block.lines[0])
    return [*making, *(block for block in changing if block.lines), *deleting]


def _lines(edit: Edit, before: Configuration, after: Configuration) -> list[str]:
    cli = before.cli
    prefixes = tuple(kind.prefix + " " for kind in cli.vlan_lists)
    added = [line for line in edit.added if not line.startswith(prefixes)]
    replaced = {slot(line, cli) for line in added if not _NUMBERED_LIST.match(line)}
    undone = [
        _negation(line, cli, in_acl=bool(edit.where and acls.name_of(edit.where[0])))
        for line in edit.removed
        if not line.startswith(prefixes) and slot(line, cli) not in replaced
    ]
    widened, narrowed = [], []
    for kind in cli.vlan_lists:
        old, new = before.vlan_list(edit.where, kind), after.vlan_list(edit.where, kind)
        if old != new and kind.replaces and vlans.parse(kind.default) == new:
            widened.append(f"{cli.negation} {kind.prefix}")
        else:
            widened += [f"{kind.add} {piece}" for piece in vlans.in_pieces(new - old, cli)]
            narrowed += [f"{kind.remove} {piece}" for piece in vlans.in_pieces(old - new, cli)]
    # A port takes VLANs only while it is a trunk: fill a list after it becomes one, and empty it before it stops.
    if any(map(cli.trunk.match, edit.removed)):
        lines = [*widened, *narrowed, *undone, *added]
    elif edit.where or any(_NUMBERED_LIST.match(line) for line in added):
        lines = [*undone, *added, *widened, *narrowed]
    else:
        # At the top level the new route comes before the old one goes, unless negating the old would take it too.
        early = [line for line in undone if not re.match(r"\w+ ip route", line) or _covers(line, added)]
        lines = [*early, *added, *undone]
    return list(dict.fromkeys(lines))


def _covers(negation: str, lines: list[str]) -> bool:
    return any(line.startswith(negation.partition(" ")[2] + " ") for line in lines)


def _negation(line: str, cli: Cli, in_acl: bool) -> str:
    if line.startswith(cli.negation + " "):
        return line.removeprefix(cli.negation + " ")
    if in_acl and (rule := acls.entry(line)):
        # IOS does not always show its sequence numbers, so there a rule is named by what it says.
        return f"{cli.negation} rule {rule[0]}" if line.startswith("rule ") else f"{cli.negation} {rule[1]}"
    if numbered := _NUMBERED_LIST.match(line):
        return f"{cli.negation} {numbered[0].strip()}"
    key = slot(line, cli)
    return f"{cli.negation} {key if key in cli.single else line}"
