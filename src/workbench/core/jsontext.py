"""One spelling of JSON for storage, hashing and display."""

from __future__ import annotations

import hashlib
import json
from typing import Any

import orjson

Json = dict[str, Any]

_OPTIONS = orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY


def dumps(value: Any, *, sort: bool = False, indent: bool = False) -> str:
    """JSON text with Chinese left readable. A value that JSON lacks becomes its ``str``."""
    options = _OPTIONS | (orjson.OPT_SORT_KEYS if sort else 0) | (orjson.OPT_INDENT_2 if indent else 0)
    try:
        return orjson.dumps(value, default=str, option=options).decode()
    except orjson.JSONEncodeError:
        # Valid JSON that orjson declines: integers past 64 bits, and lone surrogates.
        text = json.dumps(value, default=str, sort_keys=sort, indent=2 if indent else None, ensure_ascii=False)
        return text.encode(errors="replace").decode()


def loads(text: str | bytes) -> Any:
    """Parse JSON text. Raises ``ValueError`` when it is not JSON."""
    return orjson.loads(text)


def content_hash(value: Any) -> str:
    """A short hash that is equal for equal JSON values, whatever their key order."""
    return hashlib.sha256(dumps(value, sort=True).encode()).hexdigest()[:16]
