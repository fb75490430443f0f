"""Checking cases against the catalog and against each other."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace

from workbench.core.catalog import Catalog, Tool
from workbench.core.errors import did_you_mean
from workbench.core.jsontext import content_hash
from workbench.core.rates import counted
from workbench.evals.case import Case, Label
from workbench.evals.case_files import refuse

_NO_TOOL_WORDS = frozenset(
    {"none", "no tool", "no_tool", "(no tool)", "(none)", "null", "n/a", "-", "—", "无", "不调用", "无需调用", "无工具"}
)
#: Looking for a near match is slow, and only the first few problems are shown.
_MOST_HINTS = 10


def resolved(cases: Sequence[Case], catalog: Catalog, seen: Iterable[str] = ()) -> list[Case]:
    """The cases with each label tied to its tools, and with their own tools as catalogs.

    With no catalog, as for predictions made elsewhere, a label is tied to the ``seen`` names that differ from it
    by at most a server.
    """
    problems: list[str] = []
    known: dict[tuple[str, int], tuple[str, ...]] = {}
    subsets: dict[tuple[str, ...], Catalog] = {}
    shared: dict[tuple[int, int], tuple[Label, ...]] = {}
    others = set(seen)

    def accepts(name: str, tools: Catalog, case: Case) -> tuple[str, ...]:
        key = (name, id(tools))
        if key not in known:
            known[key] = _accepted(name, tools) if tools or case.tools is not None else _unchecked(name, others)
        if not known[key] and name.casefold() not in _NO_TOOL_WORDS:
            hint = did_you_mean(name, tools.names) if len(problems) < _MOST_HINTS else ""
            among = "" if tools is catalog else " among this case's tools"
            problems.append(f'{case.where}: no tool "{name}"{among}.{hint}')
        return known[key]

    def tied(labels: tuple[Label, ...], tools: Catalog, case: Case) -> tuple[Label, ...]:
        # Cases that expect the same names share one tuple of labels.
        if (key := (id(labels), id(tools))) in shared:
            return shared[key]
        fitting = [Label(label.name, label.arguments, accepts(label.name, tools, case)) for label in labels]
        kept = tuple(label for label in fitting if label.accepts)
        if len(kept) == len(labels):
            shared[key] = kept
        return kept

    checked = []
    for case in cases:
        own = case.tools
        if isinstance(own, tuple):
            if own not in subsets and catalog:
                names = {full for name in own for full in accepts(name, catalog, case)}
                subsets[own] = Catalog(tool for tool in catalog if tool.name in names)
            own = subsets[own] if catalog else subsets.setdefault(own, Catalog(Tool("", name) for name in own))
        tools = catalog if own is None else own
        ready = case.copy()
        ready.answers, ready.tools = tuple([tied(labels, tools, case) for labels in case.answers]), own
        same = sum(map(len, ready.answers)) == sum(map(len, case.answers))
        checked.append(ready if same else replace(ready, key=""))
    refuse(problems)
    return checked


def repetitions(cases: Sequence[Case]) -> tuple[list[str], list[str]]:
    """A sentence for each case that repeats an earlier one, and for each that contradicts one."""
    first_with_id: dict[str, Case] = {}
    first_asked: dict[tuple[str, str], Case] = {}
    duplicates, conflicts, problems = [], [], []
    for case in cases:
        if (earlier := first_with_id.setdefault(case.id, case)) is not case:
            problems.append(
                f'{case.where}: the id "{case.id}" is a duplicate of {_row(earlier)}. Give each case its own.'
            )
        own = case.tools.hash if isinstance(case.tools, Catalog) else ""
        setting = own + content_hash(case.context) if case.context else own
        if (earlier := first_asked.setdefault((gist(case.request), setting), case)) is case:
            continue
        if _tool_sets(case) & _tool_sets(earlier):
            duplicates.append(f"{case.where} is a duplicate of {_row(earlier)}")
        else:
            conflicts.append(f"{case.where} expects {_said(case)}, but {_row(earlier)} expects {_said(earlier)}")
    refuse(problems)
    return duplicates, conflicts


def repetition_notes(duplicates: list[str], conflicts: list[str]) -> list[str]:
    found = (
        (conflicts, "conflicting label", "for the same request, so no selector can get all right"),
        (duplicates, "duplicate request", "counted again, which makes the interval too narrow"),
    )
    return [
        f"{counted(len(each), noun)}, {effect}: {'; '.join(each[:5])}{'; …' if len(each) > 5 else '.'}"
        for each, noun, effect in found
        if each
    ]


def gist(request: str) -> str:
    """Equal for requests that differ only in letter case, spaces, character width or closing punctuation."""
    return "".join(unicodedata.normalize("NFKC", request).casefold().split()).rstrip(".?!。")


def meant_by(name: str, tools: Catalog) -> list[Tool]:
    """The tools of this name, also as a provider, the proxy or Claude Code spells it: ``mcp__server__tool``."""
    if (found := tools.matching(name)) or "__" not in name:
        return found
    return tools.matching(name.removeprefix("mcp__").removeprefix("workbench__").replace("__", ".", 1))


def _accepted(name: str, tools: Catalog) -> tuple[str, ...]:
    folded = name.casefold()
    found = meant_by(name, tools) or [t for t in tools if folded in (t.name.casefold(), t.bare_name.casefold())]
    names = tuple(tool.name for tool in found)
    # A selector may answer with the bare name too.
    return (name, *names) if len(names) > 1 else names


def _unchecked(name: str, seen: set[str]) -> tuple[str, ...]:
    if name.casefold() in _NO_TOOL_WORDS:
        return ()
    return (
        name,
        *sorted(other for other in seen if name == other.partition(".")[2] or other == name.partition(".")[2]),
    )


def _tool_sets(case: Case) -> set[tuple[str, ...]]:
    return {tuple(sorted(label.tool for label in answer)) for answer in case.answers}


def _said(case: Case) -> str:
    return " + ".join(label.name for label in case.expected) or "no tool"


def _row(case: Case) -> str:
    return case.where.rpartition(", ")[2]
