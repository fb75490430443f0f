"""Replacing secrets and personal data with placeholders, before anything is stored."""

from __future__ import annotations

import hmac
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import quote

from workbench.core.jsontext import Json, dumps
from workbench.text.sensitive.assignments import MIN_SECRET_LENGTH
from workbench.text.sensitive.finder import Finder, leaves
from workbench.text.sensitive.names import Role, field_roles, item_roles
from workbench.text.sensitive.span import Span

_LABELS = ("secret", "token", "email", "phone", "id")
#: For example ``[email#3fa9c1d2]``. The digits are a keyed hash, so equal values stay equal within a workspace.
#: This is for what was stored, perhaps under a label that is no longer set; ``[ticket#20261227]`` is ordinary text.
PLACEHOLDER = re.compile(rf"\[(?:(?:{'|'.join(_LABELS)})#|[a-z_]{{1,32}}#(?!\d{{8}}))[0-9a-f]{{8}}\]")
MAX_DEPTH = 100

#: One placeholder in 43 has only digits, and this is also how people refer to a record.
_REFERENCE = re.compile(r"\[id#\d{8}\]")
_DATA_URI = re.compile(r"data:[\w.+-]+/[\w.+-]+;base64,[A-Za-z0-9+/=]*")


class Redactor:
    def __init__(self, key: bytes, patterns: Mapping[str, str] | None = None, keep: Iterable[str] = ()) -> None:
        """``patterns`` are the user's own, by label. ``keep`` names built-in labels to leave as they are."""
        self._key, self._patterns, self._keep = key, dict(patterns or {}), tuple(keep)
        self._secrets: set[str] = set()
        self._placeholders = re.compile(rf"\[(?:{'|'.join([*_LABELS, *self._patterns])})#[0-9a-f]{{8}}\]")
        self._like_references: set[str] = set()
        self._prepare()

    def _prepare(self) -> None:
        self._finder = Finder(self._patterns, self._keep, self._secrets)
        # Field names, tool names and statuses come back on every call.
        self._short_text = lru_cache(maxsize=4096)(self._text)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_short_text", "_finder")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._prepare()

    @property
    def key(self) -> bytes:
        return self._key

    @property
    def secrets(self) -> frozenset[str]:
        return frozenset(self._secrets)

    def add_secrets(self, secrets: Iterable[str]) -> None:
        """Hide these exact values from now on, also as they are spelled in a URL or inside JSON text."""
        for secret in secrets:
            if len(secret) >= MIN_SECRET_LENGTH:
                self._secrets |= {secret, quote(secret, safe="", errors="replace"), dumps(secret)[1:-1]}
        self._prepare()

    def text(self, text: str, role: Role | None = None) -> str:
        return self._short_text(text, role) if len(text) <= 80 else self._text(text, role)

    def clears(self, json_text: str | bytes) -> bool:
        """A quick test, for bulk work, that ``value`` would surely leave the value of this JSON text as it is."""
        text = json_text if isinstance(json_text, bytes) else json_text.encode(errors="replace")
        deep = len(text) >= 2 * MAX_DEPTH and text.count(b"{") + text.count(b"[") >= MAX_DEPTH
        return not (deep or self._finder.has_sign(text))

    def placeholder_in(self, text: str) -> str | None:
        """The first that has a built-in label or the user's own. One like a reference counts if it was made here."""
        found = self._placeholders.findall(text)
        return next((each for each in found if each in self._like_references or not _REFERENCE.fullmatch(each)), None)

    def secrets_only(self, text: str) -> str:
        """For text that holds examples rather than people's data, such as a tool's definition."""
        return self._replaced(text, self._merged(text, self._finder.known_secrets(text)))

    def named_secrets(self, value: Any) -> dict[str, str]:
        """What is secret in a value only by the name beside it, with its placeholder. Elsewhere it would be missed."""
        texts = ((str(leaf), role) for leaf, role in leaves(value, None) if isinstance(leaf, str) or role == "secret")
        found = (
            span for text, role in texts if text not in ("None", "True", "False") for span in self._spans(text, role)
        )
        return {
            span.value: self._placeholder(span)
            for span in found
            if span.label == "secret" and len(span.value) >= MIN_SECRET_LENGTH
        }

    def value(self, value: Any, role: Any = None, depth: int = 0) -> Any:
        """A redacted copy of a JSON value. An ``offset`` and ``length`` beside a ``text`` follow the redacted text."""
        if isinstance(value, str):
            return self.text(value, None if isinstance(role, list) else role)
        if value is None or isinstance(value, int | float):
            return value if role is None else self._number(value, role)
        if depth >= MAX_DEPTH:
            return f"(nested more than {MAX_DEPTH} levels deep)"
        if isinstance(value, Mapping):
            return self._mapping(value, role, depth + 1)
        if isinstance(value, list | tuple | set | frozenset):
            items = list(value)
            return [self.value(*each, depth + 1) for each in zip(items, item_roles(items, role), strict=True)]
        return self.value(value.tolist() if hasattr(value, "tolist") else str(value), role, depth + 1)

    def _number(self, number: float | None, role: Any) -> Any:
        if role == "id" or isinstance(role, list) or number is None or isinstance(number, bool) or number % 1:
            return number
        label = self._finder.whole(digits := str(int(number)), role, is_number=True)
        return self._placeholder(Span(0, 0, label, digits)) if label else number

    def _mapping(self, mapping: Mapping[Any, Any], outer: Any, depth: int) -> Json:
        redacted = {}
        for (key, value), role in zip(mapping.items(), field_roles(mapping, outer), strict=True):
            if not (key in ("data", "blob") and isinstance(value, str) and _is_media(mapping)):
                value = self.value(value, role, depth)
            redacted[self.text(str(key))] = value
        text, offset, length = mapping.get("text"), mapping.get("offset"), mapping.get("length")
        if isinstance(text, str) and isinstance(offset, int) and isinstance(length, int) and redacted["text"] != text:
            redacted["offset"], redacted["length"] = self._moved(text, offset, offset + length)
        return redacted

    def _text(self, text: str, role: Role | None) -> str:
        if role in (None, "id") and not self._finder.has_sign(text.encode(errors="replace")):
            return text
        return self._replaced(text, self._spans(text, role))

    def _spans(self, text: str, role: Role | None = None) -> list[Span]:
        if role and (label := self._finder.whole(text, role)):
            return self._merged(text, [Span(0, len(text), label, text)])
        return [] if _DATA_URI.fullmatch(text) else self._merged(text, self._finder.spans(text, role))

    def _merged(self, text: str, found: list[Span]) -> list[Span]:
        """In order, less what is a placeholder already. Overlapping spans merge, so that no tail of either shows."""
        if not found:
            return found
        already = {at: each.end() for each in self._placeholders.finditer(text) for at in range(*each.span())}
        merged: list[Span] = []
        for span in sorted(found, key=lambda span: (span.start, -span.end, not span.quote)):
            if span.end <= already.get(span.start, span.start):
                continue
            if not merged or span.start >= merged[-1].end:
                merged.append(span)
            elif span.end > merged[-1].end:
                merged[-1] = merged[-1]._replace(end=span.end, value=text[merged[-1].start : span.end])
        return merged

    def _replaced(self, text: str, spans: list[Span]) -> str:
        pieces, position = [], 0
        for span in spans:
            pieces += [text[position : span.start], span.quote, self._placeholder(span), span.quote]
            position = span.end
        return "".join([*pieces, text[position:]]) if pieces else text

    def _moved(self, text: str, start: int, end: int) -> tuple[int, int]:
        """The offset and length of a range after redaction. One that cuts into a hidden value takes all of it."""
        new_start, new_end, shift = start, end, 0
        for span in self._spans(text):
            low, high = span.start, span.end
            growth = len(self._placeholder(span)) + 2 * len(span.quote) - (high - low)
            if low <= start:
                new_start = low + shift if start < high else start + shift + growth
            if low < end:
                new_end = max(end, high) + shift + growth
            shift += growth
        return new_start, max(0, new_end - new_start)

    def _placeholder(self, span: Span) -> str:
        made = f"[{span.label}#{hmac.digest(self._key, span.value.encode(errors='replace'), 'sha256').hex()[:8]}]"
        if span.label == "id" and _REFERENCE.fullmatch(made):
            self._like_references.add(made)
        return made


def _is_media(block: Mapping[Any, Any]) -> bool:
    # Base64 can look like anything, and a placeholder in it would corrupt the picture.
    return str(block.get("mimeType") or block.get("media_type")).startswith(("image/", "audio/", "application/pdf"))
