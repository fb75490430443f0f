"""Reading labelled cases."""

from __future__ import annotations

import ast
import os
import re
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from workbench.core.catalog import Catalog
from workbench.core.errors import UsageError
from workbench.core.jsontext import Json, dumps
from workbench.core.startup import collection_paused
from workbench.evals import bfcl_files
from workbench.evals.case import DROPPED, Case, Label
from workbench.evals.catalog_files import catalog_from
from workbench.evals.dialogue import read_dialogue
from workbench.tables import cells
from workbench.tables.read import BadRow, Row, Table, read_rows
from workbench.tables.records import parse_json
from workbench.tables.write import replacing
from workbench.text.decode import MAX_BYTES, mistyped, read_text

MAX_CASES = 1_000_000
MAX_CALLS = 100
_PLUS = re.compile(r"\s+\+\s+|\s*＋\s*")
_MESSAGES = re.compile(r"""\[\s*\{\s*["']role["']""")
_ARGUMENT_KEYS = ("arguments", "input", "args", "kwargs", "params")

COLUMNS = {
    "request": [
        *("query", "question", "prompt", "input", "utterance", "user request", "user query", "user input"),
        *("user message", "instruction", "task", "message", "messages", "text"),
        *("问题", "请求", "用户问题", "用户请求", "用户输入", "提问", "查询", "输入", "指令"),
    ],
    "expected": [
        *(
            "expected tool",
            "expected tools",
            "expected calls",
            "expected tool name",
            "correct tool",
            "tool",
            "tool name",
        ),
        *("期望工具", "预期工具", "正确工具", "期望", "预期", "工具", "工具名", "工具名称"),
        *("function", "label", "labels", "target", "gold", "tools"),
    ],
    "alternatives": ["alternative", "acceptable", "also acceptable", "备选", "备选工具", "可接受", "可接受工具"],
    "id": ["case id", "case", "编号", "用例编号", "序号"],
    "arguments": [
        "expected arguments",
        "args",
        "expected args",
        "parameters",
        "params",
        "参数",
        "期望参数",
        "预期参数",
    ],
    "tags": ["tag", "标签", "category", "类别", "分类"],
    "offered": ["available tools", "offered tools", "candidates", "可用工具", "候选工具"],
    "conversation": ["conversation id", "session id", "对话", "对话编号", "会话", "会话编号"],
    "group": ["task id", "任务编号"],
}


@collection_paused()
def read_cases(table: Table, name: str = "cases", *, recorded: bool = False, with_dropped: bool = False) -> list[Case]:
    """Every case of a file, a DataFrame or a list of dicts. One error lists the rows that cannot be read.

    A ``recorded`` case names a conversation, and needs no request.
    """
    path = Path(table).expanduser() if isinstance(table, str | os.PathLike) else None
    bfcl = bfcl_files.Reader(path)
    cases: list[Case] = []
    problems: list[str] = []
    bad: list[BadRow] = []
    # Rows take a fraction of the time and memory of cases, so a file that could have too many is counted first.
    many_lines = path and path.is_file() and _lines(path) > MAX_CASES
    if path and many_lines and next(islice(read_rows(path, COLUMNS, bad=[]), MAX_CASES, None), None):
        raise UsageError(f"{path.name} has more than {MAX_CASES:,} cases. Split it.")
    for row in read_rows(table, COLUMNS, ["conversation" if recorded else "request", "expected"], bad=bad, name=name):
        if len(cases) == MAX_CASES:
            raise UsageError(f"{row.source} has more than {MAX_CASES:,} cases. Split it.")
        try:
            cases.append(bfcl.case(row) if bfcl_files.is_question(row) else _case(row, len(cases) + 1, recorded))
        except ValueError as error:
            problems.append(f"{row.where}: {error}.")
    refuse([*map(str, bad), *problems])
    if not cases:
        raise UsageError(f"There are no cases in {path.name if path else name}.")
    return cases if with_dropped else undropped(cases)


def undropped(cases: list[Case]) -> list[Case]:
    if not (kept := [case for case in cases if DROPPED not in case.tags]):
        raise UsageError(f'Every case has the tag "{DROPPED}", so there is none to use.')
    return kept


def refuse(problems: list[str]) -> None:
    """Raise the first few problems as one error, if there are any."""
    if problems:
        more = [f"And {len(problems) - 10:,} more."] if len(problems) > 10 else []
        raise UsageError("\n".join([*problems[:10], *more]))


def named_call(entry: Any) -> tuple[str, Json | None]:
    """The name and arguments of a call written as a name, or as an object in the MCP, Anthropic or OpenAI form."""
    if not isinstance(entry, dict):
        if isinstance(entry, list) or not cells.text(entry):
            raise ValueError(f"{cells.text(entry)[:60] or 'an empty entry'} is not a tool's name")
        return cells.text(entry), None
    call = entry["function"] if isinstance(entry.get("function"), dict) else entry
    call = {str(key).casefold(): value for key, value in call.items()}
    name = cells.text(call.get("name") or call.get("tool"))
    if not name:
        raise ValueError(f'the call {cells.text(entry)[:60]} has no "name"')
    arguments = _structured(next((call[key] for key in _ARGUMENT_KEYS if key in call), None))
    if arguments is not None and not isinstance(arguments, dict):
        raise ValueError(f"the arguments of {name} are not an object")
    return name, arguments


def entries_in(value: Any) -> list[Any]:
    """The names or objects in a cell, which may hold them as text."""
    if isinstance(value, str) and "{" in value:
        value = _structured(value)
    return [value] if isinstance(value, dict) else cells.items(value)


def _case(row: Row, position: int, recorded: bool) -> Case:
    request, context = read_dialogue(_messages(row.get("request")))
    if not (row.text("conversation") if recorded else request):
        raise ValueError(f"the {'conversation' if recorded else 'request'} is empty")
    arguments, alternatives, tags = map(row.values.get, ("arguments", "alternatives", "tags"))
    expected = read_expected(row.get("expected"))
    expected = expected if arguments is None else _with_arguments(expected, _structured(arguments))
    others = [] if alternatives is None else [read_expected(answer) for answer in entries_in(alternatives)]
    return Case(
        id=row.text("id") or str(position),
        # Until its conversation is read, this stands for the request, so that the runs of two versions pair up by id.
        request=(row.text("id") or row.text("conversation")) if recorded else request,
        answers=(expected, *others),
        tags=() if tags is None else tuple(dict.fromkeys(filter(None, map(cells.text, cells.items(tags))))),
        tools=_tools(row),
        context=context,
        where=row.where,
        conversation=row.text("conversation"),
        group=row.text("group"),
    )


def _messages(value: Any) -> Any:
    """A sheet holds a list of messages as text."""
    return _structured(value) if isinstance(value, str) and _MESSAGES.match(value) else value


def _lines(path: Path) -> int:
    """In as much of the file as a table may have; 0 if it cannot be read, which its reader will say."""
    with suppress(OSError), path.open("rb") as file:
        return sum(chunk.count(b"\n") for chunk in islice(iter(partial(file.read, 2**20), b""), MAX_BYTES >> 20))
    return 0


def read_expected(value: Any) -> tuple[Label, ...]:
    # A few names fill the whole column.
    return _named_labels(value) if isinstance(value, str) and "{" not in value else _labels(value)


@lru_cache(maxsize=4096)
def _named_labels(text: str) -> tuple[Label, ...]:
    return _labels(text)


def _labels(value: Any) -> tuple[Label, ...]:
    entries = entries_in(value)
    split = (_PLUS.split(entry) if isinstance(entry, str) else [entry] for entry in entries if entry)
    labels = tuple(Label(*named_call(entry)) for parts in split for entry in parts)
    if len(labels) > MAX_CALLS:
        raise ValueError(f"it expects more than {MAX_CALLS} calls")
    return labels


def _with_arguments(labels: tuple[Label, ...], arguments: Any) -> tuple[Label, ...]:
    if arguments in (None, {}, []):
        return labels
    names = [label.name for label in labels]
    if isinstance(arguments, dict):
        by_tool = all(key in names and isinstance(value, dict) for key, value in arguments.items())
        arguments = [arguments.get(name) for name in names] if by_tool else [arguments]
    if not isinstance(arguments, list) or not all(each is None or isinstance(each, dict) for each in arguments):
        raise ValueError('the arguments must be an object, like {"city": "Paris"}, or a list with one for each call')
    if len(arguments) != len(labels):
        raise ValueError(f"it has arguments for {len(arguments)} of its calls, but expects {len(labels)}")
    return tuple(Label(label.name, each or label.arguments) for label, each in zip(labels, arguments, strict=True))


def _tools(row: Row) -> Catalog | tuple[str, ...] | None:
    # "tools" is the expected column in a file that has no better one, and otherwise keeps its own header.
    value = row.get("offered")
    if value is None and (value := row.get(_tools_column(tuple(row.values)))) is None:
        return None
    entries = entries_in(value)
    if all(isinstance(entry, str) for entry in entries):
        return tuple(entries)
    return catalog_from(value if isinstance(value, dict) else entries)


@lru_cache(maxsize=64)
def _tools_column(names: tuple[str, ...]) -> str:
    return next((name for name in names if name.casefold() == "tools"), "offered")


def _structured(value: Any) -> Any:
    """JSON in a cell, or the Python spelling of it that ``DataFrame.to_csv`` leaves."""
    if not isinstance(value, str):
        return value
    try:
        return parse_json(value) if value.strip() else None
    except ValueError as error:
        try:
            return ast.literal_eval(value[:100_000].strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            problem = f"{value[:60]} is not JSON ({getattr(error, 'msg', error)}).{mistyped(value)}"
            raise ValueError(problem.removesuffix(".")) from None


def add_cases(path: Path, cases: list[Json]) -> None:
    """The file's own lines stay as they are: a person may have corrected them."""
    if path.suffix.lower() != ".jsonl":
        raise UsageError(f'Cases with their dialogue go in a .jsonl file, not "{path.name}".')
    text = read_text(path).rstrip() if path.exists() else ""
    there = {row.text("id") for row in read_rows(path, {"id": ()})} if text else set()
    with replacing(path) as draft:
        lines = [text] * bool(text) + [dumps(case) for case in cases if case["id"] not in there]
        draft.write_text("\n".join(lines) + "\n", encoding="utf-8")
