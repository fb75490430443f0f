"""Bounding a long result for a model, and keeping its key facts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from workbench.core.jsontext import dumps

_PARTIAL_WORD = re.compile(r"[\w@.+-]{1,80}$", re.ASCII)
#: Ids, addresses and versions: the words that a later call is most likely to need.
_IDENTIFIER = re.compile(r"(?<![\w.:/-])(?=[\w.:/-]{0,40}\d)\w[\w.:/-]{3,60}\w", re.ASCII)
_MAX_MATCHES = 10
_AROUND = 200


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else dumps(value)


def excerpt(text: str, name: str, limit: int, offset: int = 0) -> str:
    """Up to ``limit`` characters from ``offset``, marked unless they are the whole."""
    if offset == 0 and len(text) <= limit:
        return text
    part = text[offset : offset + limit]
    if offset + limit < len(text):
        # Half a number misleads the model, and half a secret would slip past redaction.
        part = part[:-100] + _PARTIAL_WORD.sub("", part[-100:])
    end = offset + len(part)
    more = f' For more, call read_more with result="{name}" and offset={end}, or with find.' if end < len(text) else ""
    return (
        f"{part}\n[Excerpt: characters {min(offset, len(text)):,} to {min(end, len(text)):,} of {len(text):,}.{more}]"
    )


def passages(text: str, wanted: str, offset: int = 0) -> str:
    """The first places from ``offset`` where ``wanted`` stands, in any letter case."""
    pattern = re.compile(re.escape(wanted), re.IGNORECASE)
    found: list[str] = []
    while len(found) < _MAX_MATCHES and (match := pattern.search(text, offset)):
        start, offset = max(0, match.start() - _AROUND), match.end() + _AROUND
        found.append(f"[At {start}] {text[start:offset]}")
    if pattern.search(text, offset):
        found.append(f"[There are more. Ask again with offset={offset}.]")
    return "\n".join(found) or f'"{wanted}" is not in that result.'


def key_facts(value: Any, limit: int) -> str:
    """About ``limit`` characters of a result: its shallowest fields, or its start and the identifiers in it."""
    text = as_text(value)
    if len(text) <= limit:
        return text
    if isinstance(value, dict | list):
        facts = ""
        for fact in _fields(value):
            if len(facts) + len(fact) > limit:
                break
            facts += f"{fact}; "
        return facts + "…"
    start = text[: limit // 2]
    identifiers = " ".join(dict.fromkeys(_IDENTIFIER.findall(text[len(start) : 200_000])))[: limit // 2]
    return _PARTIAL_WORD.sub("", start) + "…" + (f" Also mentions: {identifiers}" if identifiers else "")


def _fields(value: dict[str, Any] | list[Any]) -> Iterator[str]:
    level: list[tuple[str, Any]] = [("", value)]
    while level:
        deeper = []
        for path, node in level:
            if isinstance(node, dict):
                deeper += [(f"{path}.{key}".lstrip("."), part) for key, part in node.items()]
            elif isinstance(node, list):
                yield f"{path or 'list'}: {len(node):,} items"
                deeper += [(f"{path}[{index}]", part) for index, part in enumerate(node[:5])]
            else:
                text = as_text(node)
                yield f"{path}: {text if len(text) <= 100 else _PARTIAL_WORD.sub('', text[:100]) + '…'}"
        level = deeper
