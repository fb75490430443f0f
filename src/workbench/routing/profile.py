"""What the router reads of a tool."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.core.catalog import Tool
from workbench.text.tokenize import split_identifier

#: A request, and the full or bare names of the tools that it should reach. No names: it should reach none.
Example = tuple[str, Sequence[str]]

MAX_EXAMPLES_A_TOOL = 200
MAX_TEXT = 4_000
_MAX_DEPTH = 4
_EXCLUSION = re.compile(
    r"(?:(?<![^\s.;(])(?:(?:it is |it's |this is )?not (?:meant |intended )?for"
    r"|(?:do not|don't|never) (?:use|call)(?: (?:it|this tool|this))?(?: (?:for|to|on|when|if))?)\b"
    r"|不(?:适用于|用于|要用于|可用于|适合))(.+?)(?:\.(?:\s|$)|[。\n]|$)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Profile:
    """The texts that speak for one candidate."""

    name: str = ""
    description: str = ""
    parameters: str = ""
    examples: tuple[str, ...] = ()
    #: What the description says that the tool is not for.
    exclusions: tuple[str, ...] = ()
    server: str = ""
    #: How many known requests it served, its own examples aside.
    uses: int = 0

    @property
    def definition(self) -> str:
        return f"{self.name}: {self.description} {self.parameters}".strip(": ")


def profiles(tools: Sequence[Tool], examples: Iterable[Example]) -> list[Profile]:
    """A profile a tool. Where a tool has too many examples, the last are kept."""
    said: dict[str, list[str]] = {}
    for request, names in examples:
        for name in names:
            said.setdefault(name, []).append(request)
    return [
        _profile(tool, [text for name in dict.fromkeys((tool.bare_name, tool.name)) for text in said.get(name, ())])
        for tool in tools
    ]


def _profile(tool: Tool, examples: list[str]) -> Profile:
    own, uses = tool.meta.get("workbench/examples"), len(examples)
    examples = [*(own if isinstance(own, list) else ()), *examples]
    distinct = dict.fromkeys(text[:MAX_TEXT] for text in examples if isinstance(text, str) and text.strip())
    description = " ".join(tool.description[:MAX_TEXT].split())
    return Profile(
        name=split_identifier(tool.bare_name),
        description=_EXCLUSION.sub("", description).strip(),
        parameters=" ".join(_parameter_texts(tool.input_schema, _MAX_DEPTH))[:MAX_TEXT],
        examples=tuple(distinct)[-MAX_EXAMPLES_A_TOOL:],
        exclusions=tuple(text.strip() for text in _EXCLUSION.findall(description)),
        server=tool.server,
        uses=uses,
    )


def _parameter_texts(schema: Any, depth: int) -> Iterator[str]:
    if not isinstance(schema, dict) or not depth:
        return
    if isinstance(choices := schema.get("enum"), list):
        yield from map(str, choices[:30])
    if isinstance(properties := schema.get("properties"), dict):
        for name, parameter in properties.items():
            yield split_identifier(name)
            if isinstance(parameter, dict) and parameter.get("description"):
                yield str(parameter["description"])
            yield from _parameter_texts(parameter, depth - 1)
    yield from _parameter_texts(schema.get("items"), depth - 1)
    for option in options if isinstance(options := schema.get("anyOf"), list) else ():
        yield from _parameter_texts(option, depth - 1)
