"""Whatever a tool took or gave, as a one-line preview, a tree, a table or an image. Size is bounded throughout."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from markupsafe import Markup

from workbench.core.jsontext import Json, dumps
from workbench.core.rates import counted
from workbench.ui.kit.components import code, fold, muted
from workbench.ui.kit.formats import shorten
from workbench.ui.kit.markup import el, join
from workbench.ui.kit.tables import Cell, table

MAX_TREE_VALUES = 600
MAX_TEXT_CHARS = 20_000
MAX_TREE_DEPTH = 24
MAX_TABLE_ROWS = 100
MAX_TABLE_COLUMNS = 16
MAX_MEDIA_CHARS = 3_000_000

_MEDIA_TYPE = re.compile(r"(image|audio)/[\w.+-]+")


def preview(value: Any, most: int = 140) -> str:
    """One line, for which no more of ``value`` is read than fits."""
    # The row beside it says as much.
    if isinstance(value, dict) and value.get("status") == "ok" and len(value) > 1:
        value = {key: field for key, field in islice(value.items(), most) if key not in ("status", "trace_id")}
    text = ""
    for piece in _pieces(value, most, top=True):
        text += piece
        if len(text) > most and shorten(text, most).endswith("…"):
            break
    return shorten(text, most)


def json_tree(value: Any, *, open_depth: int = 2, scale: float = 1.0) -> Markup:
    """A tree that folds with no script. ``scale`` shrinks the limits, for a view of many values."""
    return el("div", _Tree(open_depth, scale).node(None, value, 0), cls="wb-json")


def value_view(value: Any, *, scale: float = 1.0) -> Markup:
    """Text as text, records as a table, and anything else as a tree."""
    if isinstance(value, str):
        return el("div", el("pre", _clipped(value, int(MAX_TEXT_CHARS * scale))), cls="wb-json")
    if isinstance(value, list) and value and all(map(_is_media, value)):
        return join(attachment(block, scale=scale) for block in value)
    if _is_tabular(value):
        return join(_records(value, scale), _again_as_tree(value, scale))
    fields = value if isinstance(value, dict) else {}
    name = next((key for key, field in islice(fields.items(), 50) if _is_tabular(field)), None)
    if name is None:
        return json_tree(value, scale=scale)
    rest = {key: field for key, field in fields.items() if key != name}
    return join(
        json_tree(rest, scale=scale / 2) if rest else None,
        code(muted(f"{name}: {counted(len(fields[name]), 'row')}")),
        _records(fields[name], scale),
        _again_as_tree(value, scale),
    )


def attachment(block: Json, *, scale: float = 1.0) -> Markup:
    """An MCP content block that is not text. Nothing is ever fetched from an address that it names."""
    inner = block.get("resource") or block
    media_type, data = str(inner.get("mimeType")), inner.get("data") or inner.get("blob")
    found = _MEDIA_TYPE.fullmatch(media_type)
    if found and isinstance(data, str) and len(data) <= MAX_MEDIA_CHARS * scale:
        address = f"data:{media_type};base64,{data}"
        if found[1] == "image":
            return el("img", src=address, alt="Image returned by the tool", cls="wb-image")
        return el("audio", src=address, controls=True)
    size = f"{len(data) * 3 // 4 // 1000:,} kB, not shown" if isinstance(data, str) else None
    about = (inner.get("name"), inner.get("uri"), inner.get("mimeType") or block.get("type"), size)
    return el("div", muted(" · ".join(shorten(str(part), 200) for part in about if part)))


class _Tree:
    def __init__(self, open_depth: int, scale: float) -> None:
        self._open_depth = open_depth
        self._values_left = max(20, int(MAX_TREE_VALUES * scale))
        self._chars_left = int(MAX_TEXT_CHARS * scale)

    def node(self, key: object, value: Any, depth: int) -> Markup:
        self._values_left -= 1
        label = None if key is None else el("span", shorten(str(key)), ": ", cls="wb-key")
        if isinstance(value, str):
            shown = _clipped(value, max(200, self._chars_left // 2))
            self._chars_left -= len(shown)
            return el("div", label, el("span", '"', shown, '"', cls="wb-string"))
        if not isinstance(value, dict | list | tuple) or not value:
            return el("div", label, el("span", dumps(value), cls="wb-literal"))
        children: list[Markup] = []
        for name, child in value.items() if isinstance(value, dict) else enumerate(value):
            # Every field of the top level is worth its line, even after one of them used up the allowance.
            spare = depth == 0 and isinstance(value, dict) and len(children) < 30
            if depth >= MAX_TREE_DEPTH or (self._values_left <= 0 and not spare):
                children.append(el("div", muted(f"… {len(value) - len(children):,} more")))
                break
            children.append(self.node(name, child, depth + 1))
        if key is None:
            return join(children)
        size = counted(len(value), "field" if isinstance(value, dict) else "item")
        opened = depth < self._open_depth and len(value) <= 12
        return el("details", el("summary", label, muted(size)), el("div", children), open=opened)


def _again_as_tree(value: Any, scale: float) -> Markup:
    return el("div", fold("JSON", json_tree(value, scale=scale / 2)), cls="wb-rich")


def _clipped(text: str, most: int) -> Markup:
    return join(text[:most], len(text) > most and muted(f" … {len(text) - most:,} more characters"))


def _is_media(block: Any) -> bool:
    return isinstance(block, dict) and block.get("type") in ("image", "audio") and "mimeType" in block


def _is_tabular(value: Any) -> bool:
    if not isinstance(value, list) or len(value) < 2:
        return False
    rows = value[:MAX_TABLE_ROWS]
    return all(isinstance(row, dict) for row in rows) and 0 < len(set().union(*rows)) <= MAX_TABLE_COLUMNS


def _records(rows: list[Json], scale: float) -> Markup:
    shown = [
        {
            key: code(preview(field, 80)) if isinstance(field, dict | list) else _exact(field)
            for key, field in row.items()
        }
        for row in rows[: max(5, int(MAX_TABLE_ROWS * scale))]
    ]
    return el("div", table(shown, total=len(rows)), cls="wb-records")


def _exact(field: Any) -> Any:
    # A tool's numbers are evidence, so they are not rounded or grouped as a report's are.
    return Cell(dumps(field), None if isinstance(field, bool) else field) if isinstance(field, int | float) else field


def _pieces(value: Any, most: int, *, top: bool = False) -> Iterator[str]:
    if isinstance(value, str):
        yield value[: 4 * most + 1]
    elif _is_media(value):
        yield f"({value['mimeType']})"
    elif isinstance(value, dict):
        yield "" if top else "{"
        for index, (key, field) in enumerate(value.items()):
            yield f"{', ' if index else ''}{key}: "
            yield from _pieces(field, most)
        yield "" if top else "}"
    elif _is_tabular(value):
        yield f"[{counted(len(value), 'row')}]"
    elif isinstance(value, list | tuple):
        yield "["
        for index, item in enumerate(value):
            yield ", " if index else ""
            yield from _pieces(item, most)
        yield "]"
    elif value is not None or not top:
        yield dumps(value)
