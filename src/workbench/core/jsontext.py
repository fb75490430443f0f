"""One spelling of JSON for storage, hashing and display."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Container, Iterator
from itertools import islice
from typing import Any

import orjson

Json = dict[str, Any]

_OPTIONS = [
    [orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY | sort | indent for indent in (0, orjson.OPT_INDENT_2)]
    for sort in (0, orjson.OPT_SORT_KEYS)
]


def dumps(value: Any, *, sort: bool = False, indent: bool = False) -> str:
    """JSON text with Chinese left readable. A value that JSON lacks becomes its ``str``."""
    return encoded(value, sort=sort, indent=indent).decode()


def encoded(value: Any, *, sort: bool = False, indent: bool = False) -> bytes:
    """``dumps`` in UTF-8."""
    try:
        return orjson.dumps(value, str, _OPTIONS[sort][indent])
    except orjson.JSONEncodeError:
        # Valid JSON that orjson declines: integers past 64 bits, and lone surrogates.
        text = json.dumps(value, default=str, sort_keys=sort, indent=2 if indent else None, ensure_ascii=False)
        return text.encode(errors="replace")


def loads(text: str | bytes) -> Any:
    """Parse JSON text. Raises ``ValueError`` when it is not JSON."""
    return orjson.loads(text)


def content_hash(value: Any) -> str:
    """A short hash that is equal for equal JSON values, whatever their key order."""
    return hashlib.sha256(encoded(value, sort=True)).hexdigest()[:16]


def differences(old: Any, new: Any, *, ignore: Container[str] = (), most: int = 8) -> list[str]:
    """Where two JSON values differ, as ``path: old → new``. ``ignore`` holds paths and bare field names."""
    return list(islice(_differences(old, new, "", ignore), most))


def _differences(old: Any, new: Any, path: str, ignore: Container[str]) -> Iterator[str]:
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            inner = f"{path}.{key}".lstrip(".")
            if key in ignore or inner in ignore:
                continue
            if key in old and key in new:
                yield from _differences(old[key], new[key], inner, ignore)
            else:
                yield f"{inner}: {'gone' if key in old else 'new'}"
    elif old != new:
        yield f"{path or 'the value'}: {_brief(old)} → {_brief(new)}"


def _brief(value: Any) -> str:
    # A long text is described, not cut: half a secret would slip past redaction.
    text = dumps(value)
    return text if len(text) <= 80 else f"{len(value):,} {'characters' if isinstance(value, str) else 'items'}"
