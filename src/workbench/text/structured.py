"""Reading YAML, and checking any parsed file against a model, with errors that name the file and the key."""

from __future__ import annotations

from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from workbench.core.errors import UsageError
from workbench.text.decode import read_text

T = TypeVar("T")

MAX_YAML_BYTES = 8 * 2**20
MAX_YAML_NODES = 1_000_000


class Strict(BaseModel):
    """A part of a user's file. An unknown key is an error, because it is nearly always a typo."""

    model_config = ConfigDict(extra="forbid", frozen=True)


def read_yaml(path: Path) -> Any:
    """The file's data; None for an empty file."""
    return parse_yaml(read_text(path, MAX_YAML_BYTES), path.name)


def parse_yaml(text: str, name: str) -> Any:
    """``name`` is for the error."""
    try:
        data = yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UsageError(f"{name}{line}: not valid YAML: {error.problem}.") from error
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise UsageError(f"{name}: not valid YAML: {error}") from error
    _refuse_alias_expansion(data, name)
    return data


def validated(shape: type[T], data: Any, where: str, prefix: str = "") -> T:
    """``data`` as ``shape``. ``where`` names the file, and ``prefix`` the key that ``data`` was under."""
    try:
        return TypeAdapter(shape).validate_python(data)
    except ValidationError as error:
        raise UsageError(f"{where}: {problems(error, prefix)}") from None


def problems(error: ValidationError, prefix: str = "") -> str:
    """The first few problems, each with its key. Values stay out: they may be secrets."""
    sentences = []
    for problem in error.errors()[:5]:
        key = ".".join(str(part) for part in (prefix, *problem["loc"]) if part != "")
        message = "unknown key" if problem["type"] == "extra_forbidden" else problem["msg"]
        message = message.removeprefix("Value error, ").rstrip(".")
        sentences.append(f"{key}: {message}." if key else f"{message}.")
    return " ".join(sentences)


def _refuse_alias_expansion(data: Any, name: str) -> None:
    # Aliases load as shared references, so a small file can be endless to whatever walks it next.
    pending, seen = [data], 0
    while pending:
        node = pending.pop()
        seen += 1
        if seen + len(pending) > MAX_YAML_NODES:
            raise UsageError(f"{name}: its aliases expand to more than {MAX_YAML_NODES:,} values.")
        if isinstance(node, dict | list):
            pending.extend(node.values() if isinstance(node, dict) else node)
