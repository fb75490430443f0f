"""How a tool's definition changed, and whether each change can break a caller."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from workbench.core.catalog import Tool
from workbench.core.jsontext import Json, dumps
from workbench.health.symptom import phrase

_FLOORS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_CEILINGS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
#: Having one of these accepts less than not having it, and a different one accepts something else.
_RESTRICTIONS = ("pattern", "format", "multipleOf", "uniqueItems", "not", "if", "then", "else", "dependentRequired")
_EFFECTS = ("read", "write", "destructive")
_MOST_DEPTH = 12


class Change(NamedTuple):
    what: Json
    breaking: bool


def changes(old: Json | None, new: Json | None) -> list[Change]:
    """Between two ``tools/list`` entries; None is a tool that is not listed. The breaking ones come first."""
    if old == new:
        return []
    if old is None or new is None:
        return [Change(phrase("tool_added" if new else "tool_removed"), new is None)]
    was, now = Tool.from_definition(old), Tool.from_definition(new)
    found = list(_Comparison(was.input_schema, now.input_schema, inputs=True).changes())
    if was.output_schema and now.output_schema:
        found += _Comparison(was.output_schema, now.output_schema, inputs=False).changes()
    elif was.output_schema or now.output_schema:
        gone = not now.output_schema
        found.append(Change(phrase("removed" if gone else "added", what=phrase("output_schema")), gone))
    if was.description != now.description:
        found.append(Change(phrase("description_changed"), False))
    if was.effect != now.effect:
        riskier = _EFFECTS.index(now.effect) > _EFFECTS.index(was.effect)
        found.append(Change(phrase("effect_changed", before=was.effect, now=now.effect), riskier))
    elif (was.annotations, was.meta) != (now.annotations, now.meta):
        found.append(Change(phrase("details_changed"), False))
    return sorted({dumps(change.what): change for change in found}.values(), key=lambda change: not change.breaking)


def flattened(schema: Any, root: Json, depth: int = 0) -> Json:
    """A schema with its reference followed and its alternatives merged, so that equal meanings compare equal."""
    if not isinstance(schema, dict) or depth > _MOST_DEPTH:
        return {"type": []} if schema is False else {}
    flat = {key: value for key, value in schema.items() if key not in ("$ref", "allOf", "anyOf", "oneOf", "const")}
    if "const" in schema:
        flat["enum"] = [schema["const"]]
    whole = _listed(schema.get("allOf"))
    if isinstance(reference := schema.get("$ref"), str):
        target: Any = root
        for name in reference.split("/")[1:]:
            target = target.get(name) if isinstance(target, dict) else None
        whole = [target, *whole]
    for part in (flattened(each, root, depth + 1) for each in whole):
        joined = {"properties": _properties(part) | _properties(flat), "required": [*_required(part) | _required(flat)]}
        flat = part | flat | joined
    options = [flattened(each, root, depth + 1) for each in _listed(schema.get("anyOf") or schema.get("oneOf"))]
    real = [option for option in options if option.get("type") != "null"]
    if real:
        merged = {key: value for option in real for key, value in option.items() if key not in ("type", "enum")}
        merged["properties"] = {name: each for option in (*real, flat) for name, each in _properties(option).items()}
        merged["required"] = [*set.intersection(*map(_required, real)) | _required(flat)]
        if all("type" in option for option in options):
            merged["type"] = [name for option in options for name in _listed(option["type"])]
        if all("enum" in option for option in real):
            merged["enum"] = [value for option in real for value in _listed(option["enum"])]
        flat = merged | flat | {key: merged[key] for key in ("properties", "required")}
    return flat


def parameters(tool: Tool) -> dict[str, Json]:
    root = tool.input_schema
    return {name: flattened(schema, root) for name, schema in _properties(flattened(root, root)).items()}


class _Comparison:
    """An input breaks callers by accepting less. An output breaks them by allowing more."""

    def __init__(self, old: Json, new: Json, *, inputs: bool) -> None:
        self._old, self._new, self._inputs = old, new, inputs
        self._seen: set[tuple[int, int]] = set()

    def changes(self) -> Iterator[Change]:
        return self._within(self._old, self._new, ())

    def _within(self, old: Any, new: Any, path: tuple[str, ...]) -> Iterator[Change]:
        # A schema may refer to itself.
        if (id(old), id(new)) in self._seen or len(path) > _MOST_DEPTH:
            return
        self._seen.add((id(old), id(new)))
        was, now, what = flattened(old, self._old), flattened(new, self._new), self._named(path)
        for keyword, narrower, wider in _keywords(was, now):
            shown = {"before": _shown(was.get(keyword)), "now": _shown(now.get(keyword))}
            # Callers that leave an argument out get its default, so a new one changes what they get.
            relied_on = keyword == "default" and self._inputs and was.get("default") is not None
            breaking = relied_on or (narrower if self._inputs else wider and keyword != "additionalProperties")
            yield Change(phrase("keyword_changed", what=what, keyword=keyword, **shown), breaking)
        if was.get("description") != now.get("description"):
            yield Change(phrase("reworded", what=what), False)
        if "items" in was or "items" in now:
            yield from self._within(was.get("items"), now.get("items"), (*path, "*"))
        before, after = _properties(was), _properties(now)
        for name in dict.fromkeys([*before, *after, *sorted(_required(was) ^ _required(now))]):
            what, needed = self._named((*path, name)), name in _required(now)
            if name in before and name not in after:
                yield Change(phrase("removed", what=what), True)
            elif name in after and name not in before:
                breaking = needed and self._inputs
                yield Change(phrase("added_required" if breaking else "added", what=what), breaking)
            else:
                if needed != (name in _required(was)):
                    yield Change(
                        phrase("now_required" if needed else "now_optional", what=what), needed == self._inputs
                    )
                yield from self._within(before.get(name), after.get(name), (*path, name))

    def _named(self, path: tuple[str, ...]) -> Json:
        if not path:
            return phrase("input_schema" if self._inputs else "output_schema")
        return phrase("parameter" if self._inputs else "result_field", path=".".join(path))


def _keywords(was: Json, now: Json) -> Iterator[tuple[str, bool, bool]]:
    """Each keyword that differs, with whether the schema now refuses something, and whether it allows something new."""
    for keyword in ("type", "enum"):
        before, after = (_allowed(each, keyword) for each in (was, now))
        if before != after:
            narrower = after is not None and (before is None or bool(before - after))
            yield keyword, narrower, before is not None and (after is None or bool(after - before))
    for keyword in (*_FLOORS, *_CEILINGS):
        sign = 1 if keyword in _FLOORS else -1
        old, new = (sign * v if isinstance(v := each.get(keyword), int | float) else -1e999 for each in (was, now))
        if old != new:
            yield keyword, new > old, new < old
    for keyword in _RESTRICTIONS:
        if (was.get(keyword) or None) != (now.get(keyword) or None):
            yield keyword, bool(now.get(keyword)), bool(was.get(keyword))
    if (closed := now.get("additionalProperties") is False) != (was.get("additionalProperties") is False):
        yield "additionalProperties", closed, not closed
    if was.get("default") != now.get("default"):
        yield "default", False, False


def _allowed(schema: Json, keyword: str) -> set[str] | None:
    if keyword not in schema:
        return None
    values = set(map(dumps, _listed(schema[keyword])))
    return values | {'"integer"'} if keyword == "type" and '"number"' in values else values


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _properties(schema: Json) -> Json:
    return found if isinstance(found := schema.get("properties"), dict) else {}


def _required(schema: Json) -> set[str]:
    return {name for name in _listed(schema.get("required")) if isinstance(name, str)}


def _shown(value: Any) -> str:
    text = "none" if value is None else value if isinstance(value, str) else dumps(value)
    return text if len(text) <= 60 else text[:59] + "…"
