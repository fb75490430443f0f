"""Everything to hide in a text, however it is wrapped."""

from __future__ import annotations

import math
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from workbench.core.jsontext import dumps
from workbench.text.sensitive.assignments import MIN_SECRET_LENGTH, is_secret, named_secrets
from workbench.text.sensitive.embedded import Leaf, json_strings, records_in
from workbench.text.sensitive.escapes import BACKSLASHES, DOUBLED, ESCAPE_SIGN, LAYOUT, WEB, outer_layer
from workbench.text.sensitive.names import PERSONAL_SIGN, SECRET_SIGN, Role, field_roles, item_roles
from workbench.text.sensitive.neighbours import beside_names
from workbench.text.sensitive.numbers import NUMBER_SIGN, label_of, named_numbers, personal_numbers
from workbench.text.sensitive.shapes import SHAPES, Shape
from workbench.text.sensitive.span import SPARED, Span, sign_test

#: How many layers of escapes are undone.
MAX_LAYERS = 6
_LAYERS = (BACKSLASHES, WEB, LAYOUT, DOUBLED)
_SPACED_MOBILE = re.compile(r"(?:86 ?)?1\d\d[ -]\d{4}[ -]\d{4}")
#: A field such as "listing" may also hold a text, in which a number is whatever it seems.
_CODE = re.compile(r"[\w:/.#-]{1,80}", re.ASCII)
_NAME_SIGN = f"{SECRET_SIGN}|{PERSONAL_SIGN}"
_ESCAPED = re.compile(r"""\\|%[0-9A-Fa-f]{2}|&[#\w]{2,8};|\x1b|<br""")
_ROLES_BY_SIGN: tuple[tuple[str, tuple[Role, ...]], ...] = (
    (SECRET_SIGN, ("secret", "maybe")),
    (PERSONAL_SIGN, ("phone", "id_card")),
)
_MAY_HOLD_A_RECORD = re.compile(rf"[\"'\n]|{_ESCAPED.pattern}")

#: Each search, after the sign without which it finds nothing.
_Searches = tuple[tuple[str, Callable[[str], Iterable[Span]]], ...]
_OF_SECRETS: _Searches = (*((shape.sign, shape.spans) for shape in SHAPES), (SECRET_SIGN, named_secrets))
_OF_NUMBERS: _Searches = ((NUMBER_SIGN, personal_numbers), (PERSONAL_SIGN, named_numbers))


class Finder:
    def __init__(self, patterns: Mapping[str, str], keep: Iterable[str], secrets: Iterable[str] = ()) -> None:
        self._keep = frozenset(keep)
        self._own = [Shape(label, re.compile(pattern)) for label, pattern in patterns.items()]
        self._secrets = sorted(secrets, key=len, reverse=True)
        self._literals = [Shape("secret", re.compile("|".join(map(re.escape, self._secrets))))] * bool(self._secrets)

    @cached_property
    def has_sign(self) -> Callable[[bytes], bool]:
        """False for a text, or the JSON text of a value, in which there is surely nothing to hide."""
        if self._own:
            return lambda _: True
        starts = {spelled[:16] for secret in self._secrets for spelled in (secret, dumps(secret)[1:-1])}
        literals = (
            "".join(f"\\x{{{ord(char):x}}}" for char in start.encode(errors="replace").decode()) for start in starts
        )
        return sign_test("|".join([*(sign for sign, _ in _OF_SECRETS + _OF_NUMBERS), ESCAPE_SIGN, *sorted(literals)]))

    def known_secrets(self, text: str) -> list[Span]:
        return [span for shape in self._literals for span in shape.spans(text)]

    def whole(self, value: str, role: Role | None, *, is_number: bool = False) -> str | None:
        """The label of a value that its field's name gives away."""
        if is_number and role in ("secret", "maybe"):
            return "secret" if len(value) >= MIN_SECRET_LENGTH else None
        label = "secret" if is_secret(value, role) else label_of(value, role)
        if is_number and not label and role != "id":
            label = next((span.label for span in personal_numbers(value) if span.value == value), None)
        return None if label in self._keep else label

    def spans(self, text: str, role: Role | None = None) -> list[Span]:
        """They may overlap. ``role`` is that of the field whose value the text is."""
        found, plain = self._searched(text, MAX_LAYERS)
        if role == "id" and _CODE.fullmatch(text):
            return [span for span in found if not _could_be_an_id(span)]
        unsure = [span for span in found if _could_be_an_id(span)]
        if not unsure and not sign_test(_NAME_SIGN)(plain):
            return found
        named = self._in_records(text, MAX_LAYERS)
        if (escapes := outer_layer(text, (DOUBLED,)))[0]:
            named += DOUBLED.placed(self._in_records(escapes[1], MAX_LAYERS - 1), text)
        ids = _within(unsure, named)
        named += self._guessed(text, MAX_LAYERS, ids_too=len(ids) < len(set(unsure)))
        ids |= _within(unsure, named)
        return [span for span in found if span not in ids] + [span for span in named if span.label != SPARED]

    def _searched(self, text: str, layers: int) -> tuple[list[Span], bytes]:
        """What the patterns find under any escapes; and the text with all those undone."""
        data = text.encode(errors="replace")
        if not self.has_sign(data):
            return [], b""
        found = self.known_secrets(text) + [span for shape in self._own for span in shape.spans(text)]
        escapes, plain = outer_layer(text, _LAYERS) if layers else (None, text)
        # A password may hold what only looks like percent-encoding, so that layer is searched too.
        searches = _OF_SECRETS if escapes is WEB else () if escapes else _OF_SECRETS + _OF_NUMBERS
        for sign, search in searches:
            if sign_test(sign)(data):
                found += (span for span in search(text) if span.label not in self._keep)
        if escapes:
            inner, data = self._searched(plain, layers - 1)
            found += escapes.placed(inner, text)
        return found, data

    def _in_records(self, text: str, layers: int) -> list[Span]:
        """What only the records in a text, and the records in their values, tell."""
        found: list[Span] = []
        rest = list(text) if layers and _ESCAPED.search(text) else []
        for leaf, role in (each for record in records_in(text) for each in leaves(record, None)):
            if not isinstance(leaf, Leaf):
                continue
            start, end = leaf.start, leaf.start + len(leaf.written)
            if (label := self._leaf_label(leaf, role)) is not None:
                found.append(Span(start, end, label, str(leaf), '"' * leaf.is_number))
            elif layers and _MAY_HOLD_A_RECORD.search(leaf) and self.has_sign(leaf.encode(errors="replace")):
                found += leaf.placed(self._in_records(str(leaf), layers - 1))
            if rest and _ESCAPED.search(leaf.written):
                rest[start:end] = " " * (end - start)
        # Escapes that are in no value may hide a whole record.
        escapes, plain = outer_layer(between := "".join(rest), (WEB, BACKSLASHES, LAYOUT))
        return found + escapes.placed(self._in_records(plain, layers - 1), between) if escapes else found

    def _guessed(self, text: str, layers: int, *, ids_too: bool) -> list[Span]:
        """What stands beside or below a name. JSON has been read exactly, so there it is looked for only in strings."""
        data = text.encode(errors="replace")
        if not layers or not self.has_sign(data):
            return []
        if (strings := json_strings(text)) is not None:
            inner = ((leaf, self._guessed(str(leaf), layers - 1, ids_too=ids_too)) for leaf in strings)
            return [span for leaf, spans in inner for span in leaf.placed(spans)]
        escapes, plain = outer_layer(text, _LAYERS)
        if escapes:
            return escapes.placed(self._guessed(plain, layers - 1, ids_too=ids_too), text)
        roles = {role for sign, some in _ROLES_BY_SIGN if sign_test(sign)(data) for role in some}
        roles |= {"id"} if ids_too else set()
        return [span for span in beside_names(text, frozenset(roles)) if span.label not in self._keep] if roles else []

    def _leaf_label(self, leaf: Leaf, role: Role | None) -> str | None:
        if (role == "id" and _CODE.fullmatch(leaf)) or (role is None and leaf.is_number and leaf.keyed):
            return SPARED
        return role and self.whole(leaf, role, is_number=leaf.is_number)


def _within(unsure: list[Span], named: list[Span]) -> set[Span]:
    """Those that a name has spared."""
    spared = sorted(each[:2] for each in named if each.label == SPARED)
    places = ((span, bisect_right(spared, (span.start, math.inf))) for span in unsure)
    return {span for span, at in places if at and span.end <= spared[at - 1][1]}


def _could_be_an_id(span: Span) -> bool:
    return span.label == "phone" and span.value[0] not in "+(（" and not _SPACED_MOBILE.fullmatch(span.value)


def leaves(value: Any, role: Any, depth: int = 100) -> Iterator[tuple[Any, Role | None]]:
    """Each value that is no list or object, with its role."""
    if isinstance(value, dict | list) and depth:
        parts = value.values() if isinstance(value, dict) else value
        roles = field_roles(value, role) if isinstance(value, dict) else item_roles(value, role)
        for part, inner in zip(parts, roles, strict=True):
            yield from leaves(part, inner, depth - 1)
    else:
        yield value, None if isinstance(role, list) else role
