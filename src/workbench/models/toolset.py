"""Tools under names that providers accept, and the way back to the real ones."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass
from functools import lru_cache

from workbench.core.catalog import Tool
from workbench.core.jsontext import Json, content_hash, dumps, loads
from workbench.models.schemas import acceptable_schema
from workbench.models.tokens import estimate_tokens

_MAX_NAME = 64
_NOT_IN_TOOL_NAME = re.compile(r"[^a-zA-Z0-9_-]+")
_NOT_IN_ARGUMENT_NAME = re.compile(r"[^a-zA-Z0-9_.-]+")


@dataclass(frozen=True)
class Definition:
    """A tool as a model sees it."""

    name: str
    description: str
    schema: Json
    real_name: str
    #: The real name of each argument that had to be renamed.
    real_arguments: dict[str, str]

    @property
    def tokens(self) -> int:
        return estimate_tokens({"name": self.name, "description": self.description, "input_schema": self.schema})


class Toolset:
    """The tools of one request. Adding tools at the end leaves the earlier names as they were."""

    def __init__(self, tools: Iterable[Tool] = ()) -> None:
        self._by_name: dict[str, Definition] = {}
        for tool in tools:
            definition = _definition(tool, self._by_name)
            self._by_name[definition.name] = definition
        self.definitions = list(self._by_name.values())
        self._offered_as = {definition.real_name: definition.name for definition in self.definitions}

    @property
    def tokens(self) -> int:
        """An estimate of what the definitions add to each request."""
        return sum(definition.tokens for definition in self.definitions)

    def offered_as(self, real_name: str) -> str:
        return self._offered_as.get(real_name, real_name)

    def restore(self, name: str, arguments: Json) -> tuple[str, Json]:
        """The real name and arguments of a model's call. A name that was not offered is left as it is."""
        definition = self._by_name.get(name)
        if definition is None:
            return name, arguments
        return definition.real_name, {definition.real_arguments.get(key, key): v for key, v in arguments.items()}


def accepted_name(tool: Tool, taken: Container[str]) -> str:
    """``server__tool``, or a name near it that providers accept and that is not taken."""
    return _safe_name(_wanted_name(tool), _NOT_IN_TOOL_NAME, taken, tool.name)


def description_under(name: str, tool: Tool) -> str:
    # The real name may have been all that said what the tool does.
    description = tool.description.strip()
    return description if name == _wanted_name(tool) else f"{tool.name}: {description}".removesuffix(": ")


def _wanted_name(tool: Tool) -> str:
    return f"{tool.server}__{tool.bare_name}" if tool.server else tool.bare_name


def _definition(tool: Tool, taken: Container[str]) -> Definition:
    name = accepted_name(tool, taken)
    description = description_under(name, tool)
    schema = loads(_acceptable(dumps(tool.input_schema)))
    properties: Json = {}
    renamed: dict[str, str] = {}
    for key, shape in schema["properties"].items():
        safe = _safe_name(key, _NOT_IN_ARGUMENT_NAME, {*schema["properties"], *properties} - {key}, key)
        if safe != key:
            renamed[safe] = key
            shape = shape if isinstance(shape, dict) else {}
            shape = shape | {"description": f"{key}: {shape.get('description', '')}".removesuffix(": ")}
        properties[safe] = shape
    schema["properties"] = properties
    if renamed and "required" in schema:
        safe_for = {key: safe for safe, key in renamed.items()}
        schema["required"] = [safe_for.get(key, key) for key in schema["required"]]
    return Definition(name, description, schema, tool.name, renamed)


@lru_cache(maxsize=4096)
def _acceptable(schema: str) -> str:
    # Checking against the meta-schema takes milliseconds, and an evaluation offers the same tools for each case.
    return dumps(acceptable_schema(loads(schema)))


def _safe_name(wanted: str, unsafe: re.Pattern[str], taken: Container[str], identity: str) -> str:
    name = unsafe.sub("_", wanted)
    if name and wanted.isascii() and len(name) <= _MAX_NAME and name not in taken:
        return name
    stem = name.strip("_")[: _MAX_NAME - 9] or "x"
    while (name := f"{stem}_{content_hash(identity)[:8]}") in taken:
        identity += "+"
    return name
