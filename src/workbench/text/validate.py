"""Checking arguments against a schema, in words that the caller can act on."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any

from workbench.core.errors import CallError, did_you_mean
from workbench.core.jsontext import Json, dumps, loads
from workbench.text.redact import MAX_DEPTH, Redactor

if TYPE_CHECKING:
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator

MAX_ARGUMENTS = 32_000_000
IS_REDACTED = "stands for a redacted value. Give the real value."
_BUILT_IN = Redactor(b"")


def as_json(arguments: Any, redactor: Redactor = _BUILT_IN) -> Json:
    """The arguments as plain JSON values, if they are fit to send at all."""
    if not isinstance(arguments, dict):
        raise CallError(
            "invalid_arguments", f"Arguments must be an object of names and values, not {_brief(arguments)}."
        )
    level: list[Any] = [arguments]
    depth = 0
    while level := [item for node in level for item in _children(node) if isinstance(item, dict | list | tuple)]:
        if (depth := depth + 1) >= MAX_DEPTH:
            raise CallError("invalid_arguments", f"Arguments may be nested at most {MAX_DEPTH} levels deep.")
    text = dumps(arguments)
    if len(text) > MAX_ARGUMENTS:
        raise CallError("invalid_arguments", f"Arguments may be at most {MAX_ARGUMENTS:,} characters of JSON.")
    refuse_placeholders(text, redactor)
    plain: Json = loads(text)
    return plain


def refuse_placeholders(text: str, redactor: Redactor) -> None:
    if found := redactor.placeholder_in(text):
        raise CallError("invalid_arguments", f"{found} {IS_REDACTED}")


def problems_with(value: Any, schema: Json) -> list[str]:
    """Up to five sentences on how the value breaks the schema. A broken schema is left for its server to apply."""
    from jsonschema.exceptions import best_match

    try:
        errors = list(islice(_validator(dumps(schema)).iter_errors(value), 5))
    except Exception:
        # A bad type name, pattern or reference each raises its own kind of error, and none is the caller's fault.
        return []
    return list(dict.fromkeys(_sentence(best_match([error]) or error) for error in errors))


@lru_cache(maxsize=4096)
def _validator(schema_text: str) -> Validator:
    from jsonschema import Draft202012Validator, validators
    from referencing import Registry

    schema = loads(schema_text)
    # An empty registry: a server's schema must not make this process fetch a URL.
    validator: Validator = _extended(validators.validator_for(schema, Draft202012Validator))(
        schema, registry=Registry()
    )
    return validator


@cache
def _extended(draft: type[Validator]) -> Any:
    from jsonschema import ValidationError, validators

    def pattern(validator: Validator, written: str, value: Any, schema: Json) -> Iterator[ValidationError]:
        if isinstance(value, str) and not _finder(written)(value):
            yield ValidationError(f"{value!r} does not match {written!r}")

    return validators.extend(draft, {"pattern": pattern})  # type: ignore[no-untyped-call]


@lru_cache(maxsize=4096)
def _finder(pattern: str) -> Callable[[str], object]:
    """JSON Schema's patterns are JavaScript's. Python's reading comes first, as servers in Python apply that one."""
    try:
        return re.compile(pattern).search
    except re.error:
        from regress import Regex

        return Regex(pattern, "u").find


def _sentence(error: ValidationError) -> str:
    schema = error.schema if isinstance(error.schema, dict) else {}
    properties = schema.get("properties") or {}
    path = ".".join(str(part) for part in error.absolute_path)
    given = error.instance
    if error.validator == "required" and isinstance(given, dict):
        missing = [name for name in schema["required"] if name not in given]
        stray = "".join(
            f' There is no "{name}".{did_you_mean(name, missing)}' for name in given if name not in properties
        )
        message = "Missing " + ", ".join(_described(name, properties.get(name)) for name in missing) + "." + stray[:300]
    elif error.validator == "additionalProperties":
        message = f"{error.message[:200]}. The names are: {', '.join(properties) or 'none'}."
    elif error.validator in ("maxLength", "maxItems"):
        message = f"its length is {len(given):,}; the most is {error.validator_value:,}."  # type: ignore[arg-type]
    else:
        message = error.message.replace(repr(given), _brief(given))[:400] + "."
    return f"{path}: {message}" if path else message


def _described(name: str, schema: Any) -> str:
    description = schema.get("description") if isinstance(schema, dict) else None
    return f'"{name}" ({str(description)[:160].rstrip(".")})' if description else f'"{name}"'


def _brief(value: Any) -> str:
    # Half a secret would slip past redaction, so a long value is described, never cut.
    text = repr(value)
    return text if len(text) <= 80 else f"the given {type(value).__name__}"


def _children(node: Any) -> Any:
    return node.values() if isinstance(node, dict) else node
