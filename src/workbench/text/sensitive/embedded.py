"""Records written out inside a text, as lists and objects whose values know their place.

A parser would take only a whole, valid document and say nothing of places. Results hold JSON and Python's ``repr``
between sentences, a line at a time or cut short, and also tags, and tables as CSV, Markdown, HTML, SQL or in columns.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from workbench.text.sensitive.escapes import BACKSLASHES
from workbench.text.sensitive.names import role_of
from workbench.text.sensitive.span import Span
from workbench.text.sensitive.unreadable import is_unreadable

_DEEPEST = 40
#: A bracket before something that data would hold, or a string on its own that has escapes.
_OPENING = re.compile(
    r"""[\[{(]\s{0,200}(?:[bu]?["']|[\[{(]|\w{1,40}(?:: |=)["'\d\[])"""
    r"""|(?<![\w\\])[bu]?(?:"[^"\\\n]*+\\|'[^'\\\n]*+\\|'[\[{]+"|"[\[{]+')"""
)
_TOKEN = re.compile(
    r"""(?<!\w)[bu]?(?:"(?P<double>(?:[^"\\\n]++|\\.)*+)"?|'(?P<single>(?:[^'\\\n]++|\\.)*+)'?)"""
    r"""|(?P<open>[\[{(])|(?P<close>[\]})])|(?P<link>[:=])|(?P<comma>,)"""
    r"""|(?P<number>-?\d++(?:\.0)?(?=[\s,\]})]|$))|(?P<word>[^\s"'\[\]{}():=,]++)(?!\()|[^\s"'\[\]{}():=,]++"""
)
_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"')
_TAG = re.compile(r"""<[\w:-]{1,40}((?:\s++[\w:-]{1,40}=(?:"[^"<]*+"|'[^'<]*+')){1,40}+)""")
_ATTRIBUTE = re.compile(r"""([\w:-]+)=(?:"([^"]*)"|'([^']*)')""")
#: A name and then its value, as YAML, XML or a multipart form lists them.
_PAIR = re.compile(
    r"""(?i)\b(?:name|key)(?:: |>|=)["']?(?P<name>[^\n"'<]{1,80}+)["']?"""
    r"""(?:(?:</\w+>)?\s{0,40}+(?:<?value(?:: |>)|<string>|<integer>)|(?<=")\r?\n *\r?\n *)"""
    r"""(?:"([^"\n]*)"|'([^'\n]*)'|([^\r\n<"']+))"""
)
_ALIGNED_PAIR = re.compile(r"^ *+(?P<name>[\w.-]{1,40}+)  ++(\S++(?: \S++){0,3}+)\r?$", re.M)
_INSERT = re.compile(r"(?i)insert into [^\s(]{1,100} ?\(([^()]{1,2000})\)\s*values\s*(?=\()")
_NEXT_ROW = re.compile(r"\s*,\s*(?=\()")
_HTML_ROW = re.compile(r"</?(?:table|tr)\b|<t[dh]\b[^<>]*>\s*([^<]*)")
_HEADER = re.compile(
    r"(?:^|(?<=[=>#]))\|?[\w .\"-]{0,60}+(?P<mark>[,\t|;])(?:[\w .\"-]{0,60}+(?P=mark)?){1,100}+\r?$",
    re.M,
)
_CELLS = {mark: re.compile(rf' *+(?:"((?:[^"]|"")*+)" *|([^{mark}]*+))(?:[{mark}]|$)') for mark in ",\t|;"}
_ALIGNED_HEADER = re.compile(r"^ *+(?:[\w.-]{1,40}+(?: {1,200}+|$)){2,40}+$", re.M)
_ALIGNED_CELL = re.compile(r"(\S++(?: \S++)*+)")
_RULE = re.compile(r"\n[-+|:= ]{3,}+\r?(?=\n)")
_ROW = re.compile(r"\n([^\r\n]*)\r?")


class Leaf(str):
    """A value, with its backslash escapes undone."""

    written: str
    start: int
    is_number: bool
    #: It stands under a key in quotes, as only data does.
    keyed = False

    @classmethod
    def at(cls, written: str, start: int, *, is_number: bool = False, escaped: bool = True) -> Leaf:
        leaf = cls(BACKSLASHES.undone(written) if escaped and "\\" in written else written)
        leaf.written, leaf.start, leaf.is_number = written, start, is_number
        return leaf

    def placed(self, spans: list[Span]) -> list[Span]:
        """Spans of this value as spans of the text that it stands in."""
        return BACKSLASHES.placed(spans, self.written if self.written != self else "", self.start)


@dataclass(slots=True)
class _Open:
    """A bracket that is not yet closed. Whatever its kind, it may hold bare items and named ones."""

    items: list[Any] = field(default_factory=list)
    named: dict[str, Any] = field(default_factory=dict)
    name: str | None = None
    word: str | None = None

    def add(self, value: Any) -> None:
        if isinstance(value, Leaf):
            value.keyed = isinstance(self.name, Leaf)
        if self.name is None:
            self.items.append(value)
        elif self.name in self.named:
            self.items.append({self.name: value})
        else:
            self.named[self.name] = value
        self.name = self.word = None

    def link(self) -> None:
        if self.word is not None:
            self.name, self.word = self.word, None
        elif self.items and isinstance(self.items[-1], str):
            self.name = self.items.pop()

    def value(self) -> Any:
        return self.items if not self.named else [*self.items, self.named] if self.items else self.named


def records_in(text: str) -> Iterator[Any]:
    at = 0
    while opening := _OPENING.search(text, at):
        record, at = _bracketed(text, opening.start())
        yield record
    for tag in _TAG.finditer(text):
        yield {each[1]: _last_group(each, escaped=False) for each in _ATTRIBUTE.finditer(text, *tag.span(1))}
    for pair in chain(_PAIR.finditer(text), _ALIGNED_PAIR.finditer(text)):
        yield {"name": str(Leaf.at(pair["name"].strip(), 0)), "value": _last_group(pair)}
    yield from _inserts(text)
    if "<tr" in text:
        yield from _html_tables(text)
    if "\n" in text:
        yield from _tables(text)
        yield from _aligned_tables(text)


def json_strings(text: str) -> Iterator[Leaf] | None:
    """If the whole text is JSON, those of its strings that have room for a name and a value."""
    if not text.lstrip().startswith(("{", "[", '"')):
        return None
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return None
    return (Leaf.at(each[1], each.start(1)) for each in _STRING.finditer(text) if len(each[1]) > 8)


def _bracketed(text: str, start: int) -> tuple[Any, int]:
    stack, end = [_Open()], len(text)
    for token in _TOKEN.finditer(text, start):
        kind, top = token.lastgroup, stack[-1]
        if kind in ("double", "single", "number"):
            top.add(Leaf.at(token[kind], token.start(kind), is_number=kind == "number"))
        elif kind == "word":
            top.word = token[0]
        elif kind == "link":
            top.link()
        elif kind == "comma" and top.word is not None:
            top.add(None)  # Such as null, which must keep its place in a row.
        elif kind == "open":
            if len(stack) > _DEEPEST:
                end = token.start()
                break
            stack.append(_Open())
        elif kind == "close":
            stack[-2].add(top.value())
            del stack[-1]
        if len(stack) == 1:
            end = token.end()
            break
    while len(stack) > 1:
        closed = stack.pop()
        stack[-1].add(closed.value())
    return stack[0].items[0], end


def _inserts(text: str) -> Iterator[Any]:
    at = 0
    while insert := _INSERT.search(text, at):
        rows, at = [], insert.end()
        while text.startswith("(", at):
            row, at = _bracketed(text, at)
            rows.append(row)
            at = more.end() if (more := _NEXT_ROW.match(text, at)) else at
        yield {"columns": [name.strip(' \n`"') for name in insert[1].split(",")], "rows": rows}


def _html_tables(text: str) -> Iterator[Any]:
    tables: list[list[list[Leaf]]] = [[[]]]
    for tag in _HTML_ROW.finditer(text):
        if tag.lastindex:
            tables[-1][-1].append(_last_group(tag, escaped=False))
        elif tag[0].endswith("table"):
            tables.append([[]])
        else:
            tables[-1].append([])
    return (list(filter(None, rows)) for rows in tables)


def _tables(text: str) -> Iterator[Any]:
    at = 0
    while header := _HEADER.search(text, at):
        mark, at = header["mark"], header.end()
        names = _cells(header[0].rstrip("\r"), 0, mark)
        if not any(role_of(name) for name in names) or not all(map(_is_heading, names)):
            continue
        rows, at = [], rule.end() if (rule := _RULE.match(text, at)) else at
        while (line := _ROW.match(text, at)) and len(row := _cells(line[1], line.start(1), mark)) == len(names):
            rows.append(row)
            at = line.end()
        yield {"columns": list(map(str, names)), "rows": rows}


def _aligned_tables(text: str) -> Iterator[Any]:
    """As pandas and many commands print them. A cell belongs to the name that it stands under."""
    at = 0
    while header := _ALIGNED_HEADER.search(text, at):
        at = header.end()
        names = [name for name in re.finditer(r"\S+", header[0]) if role_of(name[0])]
        if not names or "  " not in header[0].strip() or not all(map(_is_heading, header[0].split())):
            continue
        while (line := _ROW.match(text, at)) and len(cells := list(_ALIGNED_CELL.finditer(line[1]))) > 1:
            at = line.end()
            yield {
                name[0]: _last_group(cell, line.start(1), escaped=False)
                for name in names
                for cell in cells
                if cell.start() == name.start() or cell.end() == name.end()
            }


def _is_heading(cell: str) -> bool:
    """A line that holds a value is a row, though another of its cells be a name."""
    return cell.count(" ") <= 2 and (bool(role_of(cell)) or not is_unreadable(cell))


def _cells(line: str, offset: int, mark: str) -> list[Leaf]:
    found = [cell for cell in _CELLS[mark].finditer(line) if cell[0] or line.endswith(mark)]
    return [_last_group(cell, offset) for cell in found]


def _last_group(found: re.Match[str], offset: int = 0, *, escaped: bool = True) -> Leaf:
    group = found.lastindex or 0
    return Leaf.at(found[group].rstrip(), offset + found.start(group), escaped=escaped)
