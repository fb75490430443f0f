"""What a probe expects of a field, and why a result falls short."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from difflib import SequenceMatcher
from typing import Any, Self

from pydantic import field_validator, model_validator

from workbench.core import paths
from workbench.core.jsontext import Json, dumps
from workbench.health.symptom import phrase
from workbench.health.units import unit_factor
from workbench.text.structured import Strict

_TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")
_SPELLINGS = {
    "str": "string",
    "int": "integer",
    "float": "number",
    "bool": "boolean",
    "list": "array",
    "dict": "object",
}


class Expect(Strict):
    """With nothing set, the field only has to be there."""

    type: str | None = None
    equals: Any = None
    #: A number, or a share of ``equals`` such as "5%".
    tolerance: float | str | None = None
    #: Of a number, or of the length of an array.
    min: float | None = None
    max: float | None = None
    matches: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare_value(cls, given: Any) -> Any:
        return given if isinstance(given, dict) else {} if given is None else {"equals": given}

    @field_validator("type", mode="before")
    @classmethod
    def _known_type(cls, given: Any) -> str:
        word = "null" if given is None else str(given).strip().lower()
        if (word := _SPELLINGS.get(word, word)) not in _TYPES:
            raise ValueError(f'no type "{given}". The types are {", ".join(_TYPES)}')
        return word

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.tolerance is not None and not paths.is_number(self.equals):
            raise ValueError('"tolerance" needs a number as "equals"')
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError('"min" is above "max"')
        try:
            re.compile(self.matches or "")
        except re.error as error:
            raise ValueError(f'"matches" is not a regular expression: {error}') from None
        if not self.slack >= 0:
            raise ValueError('"tolerance" must be a number from 0 up, or a share such as "5%"')
        return self

    @property
    def slack(self) -> float:
        text = str(self.tolerance or 0).strip()
        try:
            return abs(self.equals) * float(text[:-1]) / 100 if text.endswith("%") else float(text)
        except ValueError:
            return math.nan

    def fault(self, value: Any) -> tuple[str, Any] | None:
        """The kind of shortfall, with what was expected."""
        if self.type and not has_type(value, self.type):
            return "empty" if value is None else "wrong_type", self.type
        if "equals" in self.model_fields_set and not self._equal(value):
            return self._why_unequal(value)
        if self.min is not None or self.max is not None:
            size = len(value) if isinstance(value, list | dict) else value
            if not paths.is_number(size):
                return "empty" if paths.is_empty(value) else "wrong_type", "number"
            if (self.min is not None and size < self.min) or (self.max is not None and size > self.max):
                bounds = ("…" if bound is None else f"{bound:.12g}" for bound in (self.min, self.max))
                return "empty" if paths.is_empty(value) else "out_of_range", "[{}, {}]".format(*bounds)
        if self.matches and not re.search(self.matches, value if isinstance(value, str) else dumps(value)):
            return "empty" if paths.is_empty(value) else "wrong_format", self.matches
        return None

    def _equal(self, value: Any) -> bool:
        if paths.is_number(value) and paths.is_number(self.equals):
            if isinstance(value, int) and isinstance(self.equals, int):
                return abs(value - self.equals) <= self.slack
            return math.isclose(value, self.equals, rel_tol=1e-12, abs_tol=self.slack * (1 + 1e-9))
        return paths.type_of(value) == paths.type_of(self.equals) and bool(value == self.equals)

    def _why_unequal(self, value: Any) -> tuple[str, Any]:
        if paths.is_empty(value):
            return "empty", None
        if paths.is_number(value) and paths.is_number(self.equals):
            return "other_unit" if unit_factor(self.equals, value, self.slack) else "wrong_value", self.equals
        if paths.type_of(value) != paths.type_of(self.equals):
            return "wrong_type", paths.type_of(self.equals)
        return "wrong_value", self.equals


def has_type(value: Any, name: str) -> bool:
    if paths.is_number(value):
        return name == "number" or (name == "integer" and (isinstance(value, int) or value.is_integer()))
    return paths.type_of(value) == name


def found_at(result: Any, field: str) -> list[Any]:
    """The values of a field. Servers wrap a result that is not an object as ``{"result": ...}``; both forms do."""
    path = paths.parts(field)
    if isinstance(result, dict) and list(result) == ["result"] and path[:1] != ["result"]:
        result = result["result"]
    elif not isinstance(result, dict) and path[:1] == ["result"]:
        path = path[1:]
    return list(paths.values_at(result, path))


def faults_in(result: Any, expect: Mapping[str, Expect], redact: Callable[[Any], Any]) -> list[Json]:
    """A phrase for each field that falls short."""
    faults = (_fault(result, field, expect, redact) for field in expect)
    return list({dumps(fault): fault for fault in faults if fault}.values())


def renamed_to(result: Any, field: str, expect: Mapping[str, Expect]) -> str | None:
    """The path of the one unexpected field that would pass in place of a missing one."""
    path = paths.parts(field)
    depth = next((n for n in range(len(path) - 1, 0, -1) if found_at(result, ".".join(path[:n]))), 0)
    holder = next(iter(found_at(result, ".".join(path[:depth]))), None)
    if not isinstance(holder, dict) or not path:
        return None
    taken = {tuple(paths.parts(other)[: depth + 1]) for other in expect}
    fitting = {}
    for key in holder:
        candidate = ".".join([*path[:depth], key, *path[depth + 1 :]])
        values = [] if (*path[:depth], key) in taken else found_at(result, candidate)
        if values and not any(map(expect[field].fault, values)):
            fitting[candidate] = SequenceMatcher(None, path[depth].lower(), key.lower()).ratio()
    # A bare type is passed by any neighbour of that type, so the name must then be like the old one.
    telling = bool(expect[field].model_fields_set - {"type"})
    best = max(fitting, key=fitting.__getitem__, default=None)
    return best if best and (fitting[best] >= 0.5 or (telling and len(fitting) == 1)) else None


def _fault(result: Any, field: str, expect: Mapping[str, Expect], redact: Callable[[Any], Any]) -> Json | None:
    path = paths.parts(field)

    def shown(value: Any) -> str:
        # Under its own name, which may be what marks it as secret.
        name = path[-1] if path else field
        text = dumps(next(iter(redact({name: value}).values())))
        return text if len(text) <= 80 else text[:79] + "…"

    values = found_at(result, field)
    if "*" in path and values:
        # Each item must have the field, not just some.
        last = len(path) - path[::-1].index("*")
        values = values if len(values) >= len(found_at(result, ".".join(path[:last]))) else []
    if not values:
        for depth in range(len(path) - 1, -1, -1):
            if (above := found_at(result, ".".join(path[:depth]))) and all(map(paths.is_empty, above)):
                return phrase("empty", field=".".join(path[:depth]) or paths.WHOLE)
        other = renamed_to(result, field, expect)
        return phrase("renamed", field=field, to=other) if other else phrase("missing", field=field)
    for value in values:
        if fault := expect[field].fault(value):
            kind, expected = fault
            if kind == "wrong_type":
                return phrase(kind, field=field, got=paths.type_of(value), expected=expected)
            if kind == "empty":
                return phrase(kind, field=field)
            facts = {"factor": unit_factor(expected, value, expect[field].slack)} if kind == "other_unit" else {}
            got = f"{len(value):,} long" if kind == "out_of_range" and not paths.is_number(value) else shown(value)
            wanted = shown(expected) if kind in ("wrong_value", "other_unit") else expected
            return phrase(kind, field=field, got=got, expected=wanted, **facts)
    return None
