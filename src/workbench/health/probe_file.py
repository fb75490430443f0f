"""Reading probes.yaml, and changing it without disturbing what a person wrote around the change."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from textwrap import indent
from typing import Any

import yaml
from pydantic import AliasChoices, Field, field_validator

from workbench.core.errors import UsageError
from workbench.core.jsontext import Json, dumps, loads
from workbench.health.expectations import Expect
from workbench.tables import cells
from workbench.tables.write import replacing
from workbench.text.decode import read_text
from workbench.text.structured import MAX_YAML_BYTES, Strict, parse_yaml, validated

MAX_PROBES = 10_000


class Probe(Strict):
    #: A tool or a skill.
    tool: str = Field(min_length=1, validation_alias=AliasChoices("tool", "skill"))
    arguments: Json = Field(default_factory=dict)
    expect: dict[str, Expect] = Field(default_factory=dict)
    confirmed: date | None = None
    safe: bool = False

    @field_validator("arguments", "expect", mode="before")
    @classmethod
    def _as_json(cls, given: Any) -> Any:
        # YAML reads 2026-12-21 as a date, and the key 0 as a number; a tool sees text.
        return loads(dumps({} if given is None else given))

    @field_validator("confirmed", mode="before")
    @classmethod
    def _day(cls, given: Any) -> Any:
        return cells.day(given)

    def written(self) -> Json:
        expect = {field: each.model_dump(exclude_unset=True) for field, each in self.expect.items()}
        optional = {"confirmed": self.confirmed, "safe": self.safe}
        own = {"tool": self.tool, "arguments": self.arguments, "expect": expect}
        return own | {name: value for name, value in optional.items() if value}


def read_probes(path: Path) -> list[Probe]:
    """None when there is no file. A probe's number is its place in the list, from 1."""
    return _parsed(_text(path), path.name)


def change_probes(path: Path, changed: Mapping[int, Probe], added: Sequence[Probe] = ()) -> None:
    """Rewrite the probes with these numbers, and append others. Comments outside the rewritten ones stay."""
    text = _text(path)
    wanted = [changed.get(number, probe) for number, probe in enumerate(_parsed(text, path.name), 1)] + list(added)
    root = yaml.compose(text, yaml.SafeLoader)
    entries = root.value if isinstance(root, yaml.SequenceNode) else []
    for number in sorted(changed, reverse=True) if entries else ():
        entry = entries[number - 1]
        written = indent(_dumped(changed[number].written()), " " * entry.start_mark.column).strip()
        text = text[: entry.start_mark.index] + written + text[_end(entry) :]
    if added:
        text = (text.rstrip() + "\n").lstrip() + _dumped([probe.written() for probe in added])
    try:
        intact = _parsed(text, path.name) == wanted
    except UsageError:
        intact = False
    with replacing(path) as draft:
        # A file in brackets, or with anchors between its probes, cannot be changed in part.
        draft.write_text(text if intact else _dumped([probe.written() for probe in wanted]), "utf-8")


def _text(path: Path) -> str:
    return read_text(path, MAX_YAML_BYTES) if path.exists() else ""


def _parsed(text: str, name: str) -> list[Probe]:
    entries = parse_yaml(text, name) or []
    if isinstance(entries, dict) and list(entries) == ["probes"]:
        entries = entries["probes"] or []
    if not isinstance(entries, list):
        raise UsageError(f'{name} must be a list of probes, each beginning with "- tool: NAME".')
    if len(entries) > MAX_PROBES:
        raise UsageError(f"{name} has {len(entries):,} probes; the most is {MAX_PROBES:,}.")
    return [validated(Probe, entry, f"{name}, probe {number}") for number, entry in enumerate(entries, 1)]


def _dumped(value: Any) -> str:
    return yaml.safe_dump(value, allow_unicode=True, sort_keys=False, default_flow_style=None, width=110)


def _end(node: yaml.Node) -> int:
    """Where a node's own text ends. A block's end mark lies past the comments that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        last = node.value[-1]
        return _end(last[1] if isinstance(last, tuple) else last)
    return int(node.end_mark.index)
