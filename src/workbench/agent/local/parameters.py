"""What a parameter's schema says about the value that it wants."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from workbench.agent.local.mentions import Kind
from workbench.core.jsontext import Json
from workbench.gateway.repair import options_of
from workbench.text.tokenize import split_identifier

_BY_FORMAT: dict[str, Kind] = {"ipv4": "ip", "uri": "url", "email": "email", "date": "date", "date-time": "date"}
_BY_NAME: dict[Kind, str] = {
    "ip": "ip|ipv4",
    "url": "url|uri|link|website",
    "email": "email|mail|to|cc|recipient",
    "zone": "timezone|tz|time zone",
    "date": "date|since|until|day|timestamp",
    "time": "time",
    "path": "path|file|filename|directory|dir|folder|image",
    "id": "id|sku|sha|revision|commit|code|version|tag",
}
_FREE_TEXT = re.compile(
    r"\b(?:query|q|text|content|body|message|question|keywords?|prompt|search|topic|input|subject)$"
)
_PLACE = re.compile(r"\b(?:area|location|city|place|site|region|floor|room|country|destination)$")


@dataclass(frozen=True)
class Parameter:
    name: str
    required: bool
    description: str
    #: For a list, that of its items.
    schema: Json
    many: bool

    @cached_property
    def words(self) -> str:
        return " ".join(split_identifier(self.name).lower().split())

    @property
    def type(self) -> str:
        declared = self.schema.get("type", "string")
        return str(next((each for each in declared if each != "null"), "") if isinstance(declared, list) else declared)

    @property
    def choices(self) -> list[Any]:
        listed = self.schema.get("enum")
        return listed if isinstance(listed, list) else []

    @cached_property
    def examples(self) -> list[str]:
        listed = self.schema.get("examples")
        return [each for each in listed if isinstance(each, str)] if isinstance(listed, list) else []

    @cached_property
    def kind(self) -> Kind | None:
        if self.type in ("integer", "number"):
            return "number"
        if self.type != "string" or self.choices:
            return None
        if kind := _BY_FORMAT.get(str(self.schema.get("format"))):
            return kind
        named = (k for k, names in _BY_NAME.items() if re.search(rf"\b(?:{names})s?(?: address(?:es)?)?$", self.words))
        return next(named, "id" if any(re.fullmatch(r"[A-Za-z]+-?\d\w*", each) for each in self.examples) else None)

    @property
    def is_free_text(self) -> bool:
        return self.type == "string" and not self.choices and bool(_FREE_TEXT.search(self.words))

    @property
    def is_place(self) -> bool:
        return self.type == "string" and not self.choices and bool(_PLACE.search(self.words))

    def synonyms(self, choice: Any) -> list[str]:
        """The choice, and the words that the description puts in brackets after it: ``low (minor, no rush)``."""
        listed = re.search(rf"(?<![\w-]){re.escape(str(choice))}\s*[(（]([^)）]{{1,300}})[)）]", self.description)
        return [str(choice), *(re.split(r"\s*[,，、/]\s*", listed[1]) if listed else ())]


def parameters_of(schema: Json) -> list[Parameter]:
    found = []
    properties = schema.get("properties")
    for name, declared in properties.items() if isinstance(properties, dict) else ():
        own = _main(declared, schema)
        many = own.get("type") == "array"
        required = name in (schema.get("required") or ()) and "default" not in own
        found.append(
            Parameter(
                name,
                required,
                str(own.get("description") or ""),
                _main(own.get("items"), schema) if many else own,
                many,
            )
        )
    return found


def _main(declared: Any, root: Json) -> Json:
    option = next((each for each in options_of(declared, root) if each.get("type") != "null"), {})
    return (declared if isinstance(declared, dict) else {}) | option
