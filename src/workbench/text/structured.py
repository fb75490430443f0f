"""Reading YAML, and checking any parsed file against a model, with errors that name the file and the key."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from workbench.core.errors import UsageError, did_you_mean
from workbench.text.decode import mistyped, read_text

T = TypeVar("T")

MAX_YAML_BYTES = 8 * 2**20
MAX_YAML_NODES = 1_000_000
MAX_YAML_DEPTH = 100
_MOST_FOR_PYTHON = 500_000
_BARE_TEMPLATE = re.compile(r"[:-] +\{\{")


def _with_plain_numbers(base: Any) -> Any:
    """YAML 1.1 reads the time 12:30 as 750 and the postcode 01234 as 668. Under this loader they stay text."""
    loader: Any = type("Loader", (base,), {})
    loader.yaml_implicit_resolvers = {first: list(each) for first, each in base.yaml_implicit_resolvers.items()}
    for digit in "+-0123456789":
        loader.yaml_implicit_resolvers[digit].insert(
            0, ("tag:yaml.org,2002:str", re.compile(r"[-+]?(0\d+|\d+(:\d+)+(\.\d*)?)$"))
        )
    return loader


_PythonLoader = _with_plain_numbers(yaml.SafeLoader)
_Loader = _with_plain_numbers(yaml.CSafeLoader) if yaml.__with_libyaml__ else _PythonLoader


class Strict(BaseModel):
    """A part of a user's file. An unknown key is an error, because it is nearly always a typo."""

    model_config = ConfigDict(extra="forbid", frozen=True)


def read_yaml(path: Path) -> Any:
    """The file's data; None for an empty file."""
    return parse_yaml(read_text(path, MAX_YAML_BYTES), path.name)


def parse_yaml(text: str, name: str) -> Any:
    """``name`` is for the error."""
    loader = _Loader
    try:
        try:
            _refuse_excess(yaml.parse(text, loader), name)
        except yaml.MarkedYAMLError:
            # libyaml is several times faster, but declines a few things, such as {key:} and JSON's escaped emoji.
            if len(text) > _MOST_FOR_PYTHON:
                raise
            _refuse_excess(yaml.parse(text, loader := _PythonLoader), name)
        return yaml.load(text, loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        # The parser often stumbles a line or two after the slip.
        read = [each for each in text.split("\n")[: line + 1] if each.strip() and not each.lstrip().startswith("#")]
        near = "\n".join(read[-3:])
        hint = " Put quotation marks around a value that begins with {{." if _BARE_TEMPLATE.search(near) else ""
        raise UsageError(f"{name}, line {line + 1}: not valid YAML: {error.problem}.{hint or mistyped(near)}") from None
    except (yaml.YAMLError, ValueError, LookupError) as error:
        raise UsageError(f"{name}: not valid YAML: {error}") from error


def validated(shape: type[T], data: Any, where: str, prefix: str = "") -> T:
    """``data`` as ``shape``. ``where`` names the file, and ``prefix`` the key that ``data`` was under."""
    adapter = TypeAdapter(shape)
    try:
        return adapter.validate_python(data)
    except ValidationError as error:
        unknown = [str(each["loc"][-1]) for each in error.errors()[:5] if each["type"] == "extra_forbidden"]
        hint = did_you_mean(unknown[0], sorted(_keys(adapter.core_schema) - {unknown[0]})) if unknown else ""
        raise UsageError(f"{where}: {problems(error, prefix)}{hint}") from None


def problems(error: ValidationError, prefix: str = "") -> str:
    """The first few problems, each with its key. Values stay out: they may be secrets."""
    sentences = []
    for problem in error.errors()[:5]:
        key = ".".join(str(part) for part in (prefix, *problem["loc"]) if part != "")
        message = "unknown key" if problem["type"] == "extra_forbidden" else problem["msg"]
        message = message.removeprefix("Value error, ").rstrip(".")
        sentences.append(f"{key}: {message}." if key else f"{message}.")
    return " ".join(sentences)


def _keys(schema: Any) -> set[str]:
    """The names of the fields of every model in a pydantic schema."""
    if isinstance(schema, list):
        return {key for part in schema for key in _keys(part)}
    if not isinstance(schema, dict):
        return set()
    return _keys(list(schema.values())).union(schema["fields"] if schema.get("type") == "model-fields" else ())


def _refuse_excess(events: Iterable[yaml.Event], name: str) -> None:
    """Measures the data without building it. An alias counts as all that it stands for, so a small file can be vast."""
    nodes = 0
    sizes: dict[str | None, int] = {}
    unclosed: list[tuple[str | None, int]] = []
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            unclosed.append((event.anchor, nodes))
            nodes, sizes[event.anchor] = nodes + 1, MAX_YAML_NODES  # Endless, for an alias inside it.
            if len(unclosed) > MAX_YAML_DEPTH:
                raise UsageError(f"{name} is nested more than {MAX_YAML_DEPTH} deep.")
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = unclosed.pop()
            sizes[anchor] = nodes - before
        elif isinstance(event, yaml.NodeEvent):
            nodes += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if nodes > MAX_YAML_NODES:
            raise UsageError(f"{name}: it and its aliases expand to more than {MAX_YAML_NODES:,} values.")
