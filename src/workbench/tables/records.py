"""JSON, JSON Lines and DataFrames as numbered records."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from workbench.core.errors import UsageError
from workbench.tables.headers import Columns
from workbench.tables.row import BadRow

if TYPE_CHECKING:
    import pandas as pd

MAX_DEPTH = 100

Records = Iterator[tuple[int, Mapping[Any, Any]] | BadRow]

# Python's own json.dumps writes a missing number as NaN.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)


def parse_json(text: str) -> Any:
    """One JSON value. Raises ``ValueError``, also for one nested past ``MAX_DEPTH``."""
    try:
        value = _DECODER.decode(text)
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


def json_records(text: str, source: str, columns: Columns) -> Records:
    """A list of objects, such a list under a key, one object, or an object a line, whatever the file is called."""
    try:
        document = parse_json(text)
    except ValueError as error:
        lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        if text.lstrip()[:1] != "[" and any(line[:1] == "{" and line.rstrip()[-1] == "}" for line in lines[:50]):
            return _json_lines(lines, source)
        raise UsageError(f"{source} is not valid JSON: {error}.") from None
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


def _json_lines(lines: list[str], source: str) -> Records:
    for number, line in enumerate(lines, 1):
        if line := line.strip().lstrip("\ufeff").removesuffix(","):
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
