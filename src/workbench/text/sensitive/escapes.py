"""Text with one layer of escapes undone, and the way back from a place in it to the place in the original."""

from __future__ import annotations

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote_plus

from workbench.text.sensitive.span import Span, sign_test

#: An escape that can hide a sign. Others, such as ``\n``, only hide where a word begins.
ESCAPE_SIGN = r"\\(?:u[0-9a-f]{2}|x)[0-9a-f]{2}|%[0-9a-f]{2}|&(?:#|commat)"

_ANY_ESCAPE = r"""[\\%&\x1b]|<br|""\S|'(?:"'")?'\S"""
_HEX = "[0-9a-fA-F]"
_LETTERS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}


class Escapes(NamedTuple):
    #: Matches the spelling of one character.
    pattern: re.Pattern[str]
    meaning: Callable[[str], str]
    spell_quote: Callable[[str], str]

    def undone(self, text: str) -> str:
        return self.pattern.sub(lambda found: self.meaning(found[0]), text)

    def placed(self, spans: list[Span], text: str, offset: int = 0) -> list[Span]:
        """Spans of ``undone(text)`` as spans of ``text``, which begins at ``offset``."""
        if not spans:
            return spans
        ends, shifts = [0], [offset]
        for found in self.pattern.finditer(text):
            shifts.append(shifts[-1] + len(found[0]) - len(self.meaning(found[0])))
            ends.append(found.end() + offset - shifts[-1])

        def place(at: int) -> int:
            return at + shifts[bisect_right(ends, at) - 1]

        def place_end(at: int) -> int:
            # An escape that stands for nothing may follow the span, and is no part of it.
            return place(at) if self is not LAYOUT else at + shifts[max(0, bisect_left(ends, at) - 1)]

        return [
            each._replace(start=place(each.start), end=place_end(each.end), quote=self.spell_quote(each.quote))
            for each in spans
        ]


@lru_cache(maxsize=8192)
def _after_backslash(escape: str) -> str:
    if len(escape) == 2:
        return _LETTERS.get(escape[1], escape[1])
    if escape[1] == "x":
        return bytes.fromhex(escape.replace("\\x", "")).decode(errors="replace")
    return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be", "surrogatepass")


@lru_cache(maxsize=8192)
def _on_the_web(escape: str) -> str:
    return html.unescape(escape) if escape[0] == "&" else unquote_plus(escape)


#: As in JSON and in Python's ``repr``.
BACKSLASHES = Escapes(
    re.compile(
        rf"""\\(?:u[dD][89abAB]{_HEX}{{2}}\\u[dD][c-fC-F]{_HEX}{{2}}|u{_HEX}{{4}}|[nrtbf"'/\\]"""
        rf"|x[c-f]{_HEX}(?:\\x[89ab]{_HEX}){{1,3}}|x{_HEX}{{2}})"
    ),
    _after_backslash,
    lambda quote: quote.replace("\\", "\\\\").replace('"', '\\"'),
)
#: Percent-encoding, with a plus among it as a space, and HTML's references.
WEB = Escapes(
    re.compile(
        rf"%(?:[0-7]{_HEX}|[c-fC-F]{_HEX}(?:%[89abAB]{_HEX}){{1,3}})"
        rf"|\+(?:(?<=%{_HEX}{{2}}\+)|(?=[^\s%]{{0,80}}+%{_HEX}{{2}}))"
        rf"|&(?:#\d{{1,6}}|#[xX]{_HEX}{{1,5}}|quot|apos|amp|lt|gt|commat|nbsp);"
    ),
    _on_the_web,
    lambda quote: quote.replace("\\", "%5C").replace('"', "%22"),
)

#: What only lays a text out: a terminal's colours, and HTML's line break.
LAYOUT = Escapes(re.compile(r"(?:\x1b|\\e)\[[\d;]{0,20}m|<br ?/?>"), lambda found: "\n" * (found[0] == "<"), str)
#: A quote inside quotes, as CSV, SQL and YAML spell it, and a shell. An empty string is spelled the same.
DOUBLED = Escapes(re.compile(r"""'"'"'|'\\''|""|''"""), lambda found: found[0], lambda quote: quote * 2)
_SURELY_DOUBLED = re.compile(r"""(?:'"'"'|(?<!")""|(?<!')''|"{4}|'{4})\w""")


def outer_layer(text: str, kinds: tuple[Escapes, ...]) -> tuple[Escapes | None, str]:
    """The first kind of escapes that the text has, and the text with those undone."""
    if sign_test(_ANY_ESCAPE)(text.encode(errors="replace")):
        for kind in kinds:
            if (kind is not DOUBLED or _SURELY_DOUBLED.search(text)) and (plain := kind.undone(text)) != text:
                return kind, plain
    return None, text
