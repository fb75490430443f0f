"""How BFCL's checker judges arguments. Its leniency makes "-1.5" equal "15", so it serves BFCL files alone."""

from __future__ import annotations

import re
from typing import Any

from workbench.core.jsontext import Json

#: Among a parameter's acceptable values, this one means that it may be left out.
_OPTIONAL = ""
_TYPES: dict[str, type] = {"integer": int, "number": float, "boolean": bool, "array": list, "object": dict}
_IGNORED = re.compile(r"[ ,./\-_*^]")


def fault(given: Json, acceptable: Json, schema: Json) -> str | None:
    """What is wrong with the arguments, or None. ``acceptable`` has a list of values for each parameter."""
    declared = schema.get("properties") or {}
    for name in schema.get("required") or ():
        if name not in given:
            return f"{name} is missing"
    for name, value in given.items():
        if name not in declared or name not in acceptable:
            return f"{name} is not expected"
        if not _passes(value, acceptable[name], declared[name]):
            return f"{name} is not an acceptable value"
    absent = (name for name, options in acceptable.items() if name not in given and _OPTIONAL not in options)
    return next((f"{name} is missing" for name in absent), None)


def _passes(value: Any, options: list[Any], schema: Any) -> bool:
    wanted = _type_in(schema)
    element = _type_in(schema.get("items")) if wanted is list else None
    if wanted is float and type(value) is int and abs(value) < 1e300:
        value = float(value)
    if not _has_type(value, options, wanted):
        return False
    if element and type(value) is list and not any(_elements_fit(value, option, element) for option in options):
        return False
    if _type_among(options) not in (None, wanted):
        # The answer names a variable, or otherwise departs from the schema.
        return value in options
    if wanted is dict:
        return any(_dict_passes(value, option) for option in options)
    if element is dict:
        return any(
            _is_sequence(option) and len(option) == len(value) and all(map(_dict_passes, value, option))
            for option in options
        )
    if wanted is list:
        return any(_is_sequence(option) and list(map(_plain, value)) == list(map(_plain, option)) for option in options)
    return _plain(value) in map(_plain, options)


def _type_in(schema: Any) -> type:
    return _TYPES.get(str(schema.get("type")), str) if isinstance(schema, dict) else str


def _type_among(options: list[Any]) -> type | None:
    return next((type(option) for option in options if option != _OPTIONAL), None)


def _has_type(value: Any, options: list[Any], wanted: type) -> bool:
    return type(value) in (wanted, _type_among(options))


def _elements_fit(value: list[Any], option: Any, element: type) -> bool:
    return not isinstance(option, list) or all(_has_type(each, option, element) for each in value)


def _is_sequence(option: Any) -> bool:
    # The mark for "optional" passes as an empty list.
    return isinstance(option, list | str)


def _dict_passes(value: Any, option: Any) -> bool:
    if not isinstance(value, dict) or not isinstance(option, dict):
        return False
    listed = {key: each if isinstance(each, list) else [each] for key, each in option.items()}
    given = all(key in listed and _plain(each) in map(_plain, listed[key]) for key, each in value.items())
    return given and all(key in value or _OPTIONAL in each for key, each in listed.items())


def _plain(value: Any) -> Any:
    return _IGNORED.sub("", value).lower().replace("'", '"') if isinstance(value, str) else value
