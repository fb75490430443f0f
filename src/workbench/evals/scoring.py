"""Judging one answer: the tools first, and then their arguments."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from workbench.core.catalog import Catalog
from workbench.core.jsontext import Json, dumps
from workbench.evals import bfcl_rules
from workbench.evals.case import Answer, Call, Case, Divergence, Label, Result
from workbench.evals.labels import meant_by


def score(case: Case, answer: Answer, catalog: Catalog) -> Result:
    """The best result over the case's acceptable answers. The answer's calls get their full names."""
    if answer.error:
        return Result(case, answer, nearest=case.expected)
    tools = case.offered(catalog)
    answer.calls = tuple([_in_full(call, tools) for call in answer.calls])
    if len(case.answers) == 1:
        return _by_name(case, answer) or _against(case.expected, case, answer, tools)
    results = [_against(labels, case, answer, tools) for labels in case.answers]
    return min(results, key=lambda result: (not result.exact, len(result.missing) + len(result.extra)))


def strict_fault(given: Json, labelled: Json, schema: Json) -> str | None:
    """What is wrong with the arguments, or None.

    A label may name only the arguments that matter; any other that is given must be one that the tool declares.
    """
    declared = schema.get("properties")
    declared = declared if isinstance(declared, dict) else {}
    for name, wanted in labelled.items():
        # Leaving an argument out chooses its default.
        default = declared[name].get("default") if isinstance(declared.get(name), dict) else None
        if name not in given and not (wanted is None or _equal(default, wanted)):
            return f"{name} is missing"
        if name in given and not _equal(given[name], wanted):
            return f"{name} is {dumps(given[name])}, not {dumps(wanted)}"
    for name in given:
        if name not in labelled and name not in declared:
            return f"{name} is not expected"
    return None


def _equal(left: Any, right: Any) -> bool:
    """Equal as JSON: 5 is 5.0, but neither "5" nor, for 1, true."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(_equal(value, right[key]) for key, value in left.items())
    if isinstance(left, list | tuple) and isinstance(right, list | tuple):
        return len(left) == len(right) and all(map(_equal, left, right))
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)


def _in_full(call: Call, tools: Catalog) -> Call:
    found = meant_by(call.name, tools)
    return Call(found[0].name, call.arguments) if len(found) == 1 and found[0].name != call.name else call


def _by_name(case: Case, answer: Answer) -> Result | None:
    """The commonest result needs no pairing: the expected tools in their order, with no argument to check."""
    labels = case.expected
    if len(labels) != len(answer.calls):
        return None
    for label, call in zip(labels, answer.calls, strict=True):
        if label.arguments is not None or call.name not in label.accepts:
            return None
    return Result(case, answer, True, True, labels)


def _against(labels: tuple[Label, ...], case: Case, answer: Answer, tools: Catalog) -> Result:
    calls = answer.calls

    def fault(label: Label, call: Call) -> str | None:
        if label.arguments is None:
            return None
        schema = next((tool.input_schema for tool in tools.matching(call.name)), {})
        judge = bfcl_rules.fault if case.rules == "bfcl" else strict_fault
        return judge(call.arguments or {}, label.arguments, schema)

    def fits(label: Label, call: Call) -> bool:
        return call.name in label.accepts and not fault(label, call)

    fitting = paired = _pair(labels, calls, lambda label, call: call.name in label.accepts)
    missing = tuple(label.tool for n, label in enumerate(labels) if n not in paired.values())
    extra = tuple(call.name for n, call in enumerate(calls) if n not in paired)
    if any(label.arguments is not None for label in labels):
        fitting = _pair(labels, calls, fits, greedy=case.rules == "bfcl")
    correct = not (missing or extra)
    if correct and len(fitting) == len(labels):
        early = case.ordered and next((c for label, c in zip(labels, calls, strict=True) if not fits(label, c)), None)
        if early:
            return Result(case, answer, False, False, labels, divergence=Divergence("wrong order", early.name))
        return Result(case, answer, True, True, labels)

    result = Result(case, answer, correct, False, labels, missing, extra)
    unmet = [label for n, label in enumerate(labels) if n not in fitting.values()]
    # A call is known to be missing only at the end, so a wrong one comes first.
    stray = next((call for n, call in enumerate(calls) if n not in fitting), None)
    if stray is None:
        result.divergence = Divergence("missing call", unmet[0].tool)
    elif meant := [label for label in unmet if stray.name in label.accepts]:
        result.reason = fault(max(meant, key=lambda label: _shared(label, stray)), stray) or "the arguments differ"
        argument = result.reason.partition(" ")[0]
        named = any(argument in (given or ()) for given in (stray.arguments, *(label.arguments for label in meant)))
        result.divergence = Divergence("wrong argument", stray.name, argument if named else "")
    else:
        result.divergence = Divergence("extra call", stray.name)
    return result


def _shared(label: Label, call: Call) -> int:
    given = call.arguments or {}
    return sum(name in given and _equal(given[name], wanted) for name, wanted in (label.arguments or {}).items())


def _pair(
    labels: Sequence[Label], calls: Sequence[Call], fits: Callable[[Label, Call], bool], *, greedy: bool = False
) -> dict[int, int]:
    """The label's position for each call that has one, pairing as many as can be; or, ``greedy``, first come."""
    paired: dict[int, int] = {}

    def place(position: int, tried: set[int]) -> bool:
        for n, call in enumerate(calls):
            if n not in tried and fits(labels[position], call):
                tried.add(n)
                if n not in paired or (not greedy and place(paired[n], tried)):
                    paired[n] = position
                    return True
        return False

    for position in range(len(labels)):
        place(position, set())
    return paired
