"""Fields of a JSON value, named like ``items.0.price``. ``*`` is every item, and ``$`` the whole value."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

WHOLE = "$"
_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object"}


def parts(path: str) -> list[str]:
    """``$.items[0].price`` is read too."""
    found = [part for part in path.replace("[", ".").replace("]", "").split(".") if part]
    return found[1:] if found[:1] == [WHOLE] else found


def values_at(value: Any, path: list[str]) -> Iterator[Any]:
    """Every value that the path leads to; none where it leads nowhere."""
    if not path:
        yield value
    elif isinstance(value, dict):
        # A key may itself hold dots, as an address does.
        length = next((n for n in range(1, len(path) + 1) if ".".join(path[:n]) in value), 0)
        if length:
            yield from values_at(value[".".join(path[:length])], path[length:])
        elif path[0] == "*":
            for item in value.values():
                yield from values_at(item, path[1:])
    elif isinstance(value, list):
        if path[0] == "*":
            for item in value:
                yield from values_at(item, path[1:])
        elif path[0].removeprefix("-").isdecimal() and -len(value) <= int(path[0]) < len(value):
            yield from values_at(value[int(path[0])], path[1:])


def type_of(value: Any) -> str:
    """The JSON Schema name of its type."""
    return _TYPES.get(type(value), "null")


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def is_empty(value: Any) -> bool:
    return value is None or (isinstance(value, str | list | dict) and not value)


def filled_values(value: Any, most: int = 10_000) -> int:
    """How much a result says: the number of its plain values that are not empty, or of its words if it is text."""
    if isinstance(value, str):
        return len(value.split(maxsplit=most))
    count, pending = 0, [value]
    while pending and count < most:
        node = pending.pop()
        if isinstance(node, dict | list):
            pending.extend(node.values() if isinstance(node, dict) else node)
        else:
            count += not is_empty(node)
    return count
