"""The JSON encoding of OTLP spans, in both directions."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC
from typing import Any

from workbench.core.jsontext import Json
from workbench.exchange import values
from workbench.exchange.values import BadRecord

STATUS_ERROR = 2
KIND_INTERNAL, KIND_CLIENT = 1, 3
_FAILED = (str(STATUS_ERROR), f"{STATUS_ERROR}.0", "STATUS_CODE_ERROR", "ERROR")
_HEX = re.compile(r"[0-9a-fA-F]{16}|[0-9a-fA-F]{32}")


@dataclass(slots=True)
class Span:
    """Times are epoch seconds."""

    trace_id: str
    id: str
    parent: str
    name: str
    start: float
    duration_ms: float | None
    attributes: Json
    #: None when the span did not fail; else its message, which may be empty.
    error: str | None


def is_otlp(record: Json) -> bool:
    return "resourceSpans" in record or "spanId" in record or "resource_spans" in record


def spans_in(record: Json) -> Iterator[Any]:
    """The spans of an export request; or the record itself, if it is one."""
    if "spanId" in record:
        yield record
        return
    if "resource_spans" in record:
        raise BadRecord('OTLP JSON spells its fields like "resourceSpans", not "resource_spans"')
    try:
        for resource in record["resourceSpans"]:
            for scope in resource.get("scopeSpans") or ():
                yield from scope.get("spans") or ()
    except (AttributeError, TypeError):
        raise BadRecord('"resourceSpans" is not in the form of OTLP') from None


def decoded(span: Any) -> Span:
    try:
        start, end = int(span["startTimeUnixNano"]), int(span.get("endTimeUnixNano") or 0)
        status, attributes = span.get("status") or {}, _mapping(span.get("attributes"))
        error = None
        if str(status.get("code")).upper() in _FAILED or attributes.get("error.type"):
            raised = [_mapping(event.get("attributes")) for event in span.get("events") or ()]
            said = next(filter(None, (event.get("exception.message") for event in raised)), "")
            error = str(status.get("message") or said)
        return Span(
            _id(span["traceId"]),
            _id(span["spanId"]),
            _id(span["parentSpanId"]) if span.get("parentSpanId") else "",
            str(span.get("name") or ""),
            values.seconds(start / 1e9, "startTimeUnixNano", UTC),
            values.amount((end - start) / 1e6, "endTimeUnixNano") if end >= start else None,
            attributes,
            error,
        )
    except KeyError as missing:
        raise BadRecord(f'a span has no "{missing.args[0]}"') from None
    except (AttributeError, TypeError, ValueError, OverflowError, RecursionError):
        raise BadRecord("a span's ids, times or attributes are not in the form of OTLP") from None


def attributes(given: Json) -> list[Json]:
    """Anything but a number or a truth value is sent as text, which every backend takes."""

    def encoded(value: Any) -> Json:
        if isinstance(value, bool):
            return {"boolValue": value}
        return {"intValue": str(value)} if isinstance(value, int) else {"stringValue": values.text(value)}

    return [{"key": key, "value": encoded(value)} for key, value in given.items() if value is not None]


def _id(text: str) -> str:
    # The specification says hexadecimal; protobuf's own JSON printer writes base64.
    if _HEX.fullmatch(text):
        return text.lower()
    if len(raw := base64.b64decode(text, validate=True)) not in (8, 16):
        raise ValueError
    return raw.hex()


def _mapping(pairs: Any) -> Json:
    return {str(pair["key"]): _value(pair.get("value") or {}) for pair in pairs or ()}


def _value(value: Json) -> Any:
    if "intValue" in value:
        return int(value["intValue"])
    if "arrayValue" in value:
        return [_value(item) for item in value["arrayValue"].get("values") or ()]
    if "kvlistValue" in value:
        return _mapping(value["kvlistValue"].get("values"))
    return next(iter(value.values()), None)
