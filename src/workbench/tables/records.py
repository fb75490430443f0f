"""JSON, JSON Lines and DataFrames as numbered records."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from workbench.core.errors import UsageError
from workbench.tables.headers import Columns
from workbench.tables.row import BadRow
from workbench.text.decode import mistyped

if TYPE_CHECKING:
    import pandas as pd

MAX_DEPTH = 100

Records = Iterator[tuple[int, Mapping[Any, Any]] | BadRow]

# Python's own json.dumps writes a missing number as NaN.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
# Each keeps a long run of anything else as its first group, so that a large file takes few matches.
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_COMMENT = re.compile(rf'((?:[^"/]++|{_STRING})++)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_COMMA = re.compile(rf'((?:[^",]++|{_STRING}|,(?!\s*+[}}\]]))++)|,', re.DOTALL)
_FENCE = re.compile(r"(\s*+)```\w*[ \t]*(?=\n)")


def parse_json(text: str) -> Any:
    """One JSON value, which may have comments, trailing commas or a Markdown fence.

    Raises ``ValueError``, also for one nested past ``MAX_DEPTH``.
    """
    try:
        try:
            value = _DECODER.decode(text)
        except json.JSONDecodeError as error:
            if text[error.pos : error.pos + 1] not in "/,]}`":
                raise
            value = _DECODER.decode(_COMMA.sub(_blanked, _COMMENT.sub(_blanked, unfenced(text))))
    except RecursionError:
        raise ValueError(f"nested more than {MAX_DEPTH} deep") from None
    if text.count("[") + text.count("{") <= MAX_DEPTH:
        return value
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        containers = [node for node in level if isinstance(node, dict | list)]
        if not containers:
            return value
        level = [child for node in containers for child in (node.values() if isinstance(node, dict) else node)]
    raise ValueError(f"nested more than {MAX_DEPTH} deep")


def json_problem(error: ValueError) -> str:
    """What ``parse_json`` stumbled on, and the likely slip, as sentences."""
    if not isinstance(error, json.JSONDecodeError):
        return f"{error}."
    if error.msg.startswith("Invalid \\"):
        return f"{error}. Write each backslash twice, or a path with forward slashes."
    if error.doc.startswith("<<<<<<<", error.pos):
        return f"line {error.lineno} begins a merge conflict."
    return f"{error}.{mistyped(error.doc[error.pos : error.pos + 3])}"


def unfenced(text: str) -> str:
    """Without the Markdown fence that text copied from a chat has around it. Its lines keep their numbers."""
    opening = _FENCE.match(text)
    return opening[1] + text[opening.end() :].rstrip().removesuffix("```") if opening else text


def json_records(text: str, source: str, columns: Columns) -> Records:
    """A list of objects, such a list under a key, one object, or an object a line, whatever the file is called."""
    try:
        document = parse_json(text)
    except ValueError as error:
        lines = text.split("\n")
        if text.lstrip()[:1] != "[" and any(line[:1] == "{" and line.rstrip()[-1] == "}" for line in lines[:50]):
            return _json_lines(lines, source)
        raise UsageError(f"{source} is not valid JSON: {json_problem(error)}") from None
    if isinstance(document, dict) and not source.lower().endswith((".jsonl", ".ndjson")):
        lists = [value for value in document.values() if isinstance(value, list) and _all_objects(value)]
        if len(lists) == 1 and not columns.fits(document):
            document = lists[0]
    return listed(document if isinstance(document, list) else [document], source)


def listed(records: Iterable[Any], source: str) -> Records:
    for number, record in enumerate(records, 1):
        yield _record(record, source, number)


def frame_records(frame: pd.DataFrame) -> Iterator[dict[Any, Any]]:
    """The rows as plain Python values, with None for every kind of missing value."""
    plain = frame.astype(object).where(frame.notna(), None)
    for row in plain.itertuples(index=False, name=None):
        values = (value.tolist() if hasattr(value, "tolist") else value for value in row)
        yield dict(zip(frame.columns, values, strict=True))


def _blanked(found: re.Match[str]) -> str:
    return found[1] or " " + "\n" * found[0].count("\n")


def _json_lines(lines: list[str], source: str) -> Records:
    for number, line in enumerate(lines, 1):
        if (line := line.strip().lstrip("\ufeff").removesuffix(",")) and not line.startswith(("//", "#")):
            try:
                yield _record(parse_json(line), source, number)
            except ValueError as error:
                yield BadRow(source, number, f"not valid JSON ({getattr(error, 'msg', error)})")


def _record(value: Any, source: str, number: int) -> tuple[int, Mapping[Any, Any]] | BadRow:
    if isinstance(value, Mapping):
        return number, value
    return BadRow(source, number, f"expected an object with named fields, not {type(value).__name__}")


def _all_objects(values: list[Any]) -> bool:
    return bool(values) and all(isinstance(value, dict) for value in values)
