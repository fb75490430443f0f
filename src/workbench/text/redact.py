"""Replacing secrets and personal data with placeholders, before anything is stored."""

from __future__ import annotations

import hmac
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, lru_cache
from typing import Any
from urllib.parse import quote

from pydantic_core import SchemaValidator, core_schema

from workbench.core.jsontext import Json, dumps
from workbench.text.sensitive import PERSONAL_FIELD, SECRET_FIELD, SHAPES, SIGNS, Shape

#: For example ``[email#3fa9c1d2]``. The digits are a keyed hash, so equal values stay equal within a workspace.
PLACEHOLDER = re.compile(r"\[[a-z_]{1,32}#[0-9a-f]{8}\]")
MAX_DEPTH = 100
#: A shorter secret would match ordinary text.
MIN_SECRET_LENGTH = 4

_DATA_URI = re.compile(r"data:[\w.+-]+/[\w.+-]+;base64,[A-Za-z0-9+/=]*")
_Span = tuple[int, int, str]


class Redactor:
    def __init__(self, key: bytes, patterns: Mapping[str, str] | None = None, keep: Iterable[str] = ()) -> None:
        """``patterns`` are the user's own, by label. ``keep`` names built-in labels to leave as they are."""
        self._key = key
        self._secrets: set[str] = set()
        own = [Shape(label, re.compile(pattern)) for label, pattern in (patterns or {}).items()]
        self._shapes = [*own, *(shape for shape in SHAPES if shape.label not in keep)]
        self._literals: list[Shape] = []
        self._has_own = bool(own)
        # Field names, tool names and statuses come back on every call.
        self._short_text = lru_cache(maxsize=4096)(self._text)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_short_text", "_has_sign")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _short_text=lru_cache(maxsize=4096)(self._text))

    @property
    def secrets(self) -> frozenset[str]:
        return frozenset(self._secrets)

    def add_secrets(self, secrets: Iterable[str]) -> None:
        """Hide these exact values from now on, also as they are spelled in a URL or inside JSON text."""
        for secret in secrets:
            if len(secret) >= MIN_SECRET_LENGTH:
                self._secrets |= {secret, quote(secret, safe=""), dumps(secret)[1:-1]}
        vars(self).pop("_has_sign", None)
        if self._secrets:
            longest_first = sorted(self._secrets, key=len, reverse=True)
            self._literals = [Shape("secret", re.compile("|".join(map(re.escape, longest_first))))]
        self._short_text.cache_clear()

    def text(self, text: str) -> str:
        return self._short_text(text) if len(text) <= 80 else self._text(text)

    def clears(self, json_text: str | bytes) -> bool:
        """A quick test, for bulk work, that ``value`` would surely leave the value of this JSON text as it is."""
        text = json_text if isinstance(json_text, bytes) else json_text.encode(errors="replace")
        deep = len(text) >= 2 * MAX_DEPTH and text.count(b"{") + text.count(b"[") >= MAX_DEPTH
        return not (self._has_own or deep or self._has_sign(text))

    @cached_property
    def _has_sign(self) -> Callable[[bytes], bool]:
        # pydantic's regex engine tries all alternatives in one pass, twenty times as fast as ``re`` does.
        starts = {spelled[:16] for secret in self._secrets for spelled in (secret, dumps(secret)[1:-1])}
        literals = (
            "".join(f"\\x{{{ord(char):x}}}" for char in start.encode(errors="replace").decode()) for start in starts
        )
        pattern = "|".join([f"(?i:{'|'.join(SIGNS)})", *literals])
        return SchemaValidator(core_schema.str_schema(pattern=pattern, regex_engine="rust-regex")).isinstance_python

    def secrets_only(self, text: str) -> str:
        """For text that holds examples rather than people's data, such as a tool's definition."""
        return self._replaced(text, _spans(text, self._literals))

    def value(self, value: Any, depth: int = 0) -> Any:
        """A redacted copy of a JSON value. An ``offset`` and ``length`` beside a ``text`` follow the redacted text."""
        if isinstance(value, str):
            return self.text(value)
        if value is None or isinstance(value, int | float):
            return value
        if depth >= MAX_DEPTH:
            return f"(nested more than {MAX_DEPTH} levels deep)"
        if isinstance(value, Mapping):
            return self._mapping(value, depth + 1)
        if isinstance(value, list | tuple | set | frozenset):
            return [self.value(item, depth + 1) for item in value]
        return self.value(value.tolist(), depth + 1) if hasattr(value, "tolist") else self.text(str(value))

    def _mapping(self, mapping: Mapping[Any, Any], depth: int) -> Json:
        redacted = {}
        for key, value in mapping.items():
            name = str(key)
            role = _field_role(name[-80:])
            if role == "secret" and isinstance(value, str) and value and not PLACEHOLDER.fullmatch(value):
                value = self._placeholder("secret", value)
            elif role == "personal" and isinstance(value, int) and self.text(str(value)) != str(value):
                value = self.text(str(value))
            elif not (name in ("data", "blob") and isinstance(value, str) and _is_media(mapping)):
                value = self.value(value, depth)
            redacted[self.text(name)] = value
        text, offset, length = mapping.get("text"), mapping.get("offset"), mapping.get("length")
        if isinstance(text, str) and isinstance(offset, int) and isinstance(length, int) and redacted["text"] != text:
            redacted["offset"], redacted["length"] = self._moved(text, offset, offset + length)
        return redacted

    def _text(self, text: str) -> str:
        if not (self._has_own or self._has_sign(text.encode(errors="replace"))) or _DATA_URI.fullmatch(text):
            return text
        return self._replaced(text, _spans(text, self._literals + self._shapes))

    def _replaced(self, text: str, spans: list[_Span]) -> str:
        pieces, position = [], 0
        for start, end, label in spans:
            pieces += [text[position:start], self._placeholder(label, text[start:end])]
            position = end
        return "".join([*pieces, text[position:]]) if pieces else text

    def _moved(self, text: str, start: int, end: int) -> tuple[int, int]:
        """The offset and length of a range after redaction. One that cuts into a hidden value takes all of it."""
        new_start, new_end, shift = start, end, 0
        for low, high, label in _spans(text, self._literals + self._shapes):
            growth = len(self._placeholder(label, "")) - (high - low)
            if low <= start:
                new_start = low + shift if start < high else start + shift + growth
            if low < end:
                new_end = max(end, high) + shift + growth
            shift += growth
        return new_start, max(0, new_end - new_start)

    def _placeholder(self, label: str, value: str) -> str:
        return f"[{label}#{hmac.digest(self._key, value.encode(errors='replace'), 'sha256').hex()[:8]}]"


def _spans(text: str, shapes: list[Shape]) -> list[_Span]:
    """What to hide, in order. Overlapping matches merge, so that no tail of either shows."""
    found = [
        (*match.span("hide" if "hide" in pattern.groupindex else 0), label)
        for label, pattern, hint in shapes
        if hint is None or hint.search(text)
        for match in pattern.finditer(text)
    ]
    if not found:
        return found
    already = {at for match in PLACEHOLDER.finditer(text) for at in range(*match.span())}
    merged: list[_Span] = []
    for start, end, label in sorted(found, key=lambda span: (span[0], -span[1])):
        if start == end or (start in already and end - 1 in already):
            continue
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]), merged[-1][2])
        else:
            merged.append((start, end, label))
    return merged


@lru_cache(maxsize=4096)
def _field_role(name: str) -> str | None:
    return "secret" if SECRET_FIELD.fullmatch(name) else "personal" if PERSONAL_FIELD.search(name) else None


def _is_media(block: Mapping[Any, Any]) -> bool:
    # Base64 can look like anything, and a placeholder in it would corrupt the picture.
    return str(block.get("mimeType") or block.get("media_type")).startswith(("image/", "audio/", "application/pdf"))
