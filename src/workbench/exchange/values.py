"""Values as other programs write them. Each function raises ``BadRecord`` for one that it cannot read."""

from __future__ import annotations

import json
import re
import warnings
from datetime import datetime, tzinfo
from typing import Any, get_args

from workbench.core.jsontext import Json, content_hash, dumps, loads
from workbench.core.trace import Origin, StepKind, StepStatus, TraceKind, TraceStatus

STEP_KINDS: frozenset[StepKind] = frozenset(get_args(StepKind))
MAX_ID = 200
_LONGEST_ID = 600
#: The year 2255, near the last that a DataFrame's timestamps hold.
_LAST_SECOND = 9e9
#: What never counted as real use there does not here.
_KEPT_ORIGINS: dict[str, Origin] = {"eval": "eval", "probe": "probe", "shadow": "shadow", "sample": "sample"}
_KEPT_STATUSES: dict[str, StepStatus] = {"waiting": "waiting", "skipped": "skipped"}
_ENDED: tuple[TraceStatus, ...] = ("completed", "needs_review", "stopped", "failed")
#: The year comes first, or the month is a word. 01/02/2026 could be either of two days.
_PLAIN_DATE = re.compile(r"\d{4}[-/.年]\d|(?=.*\d{4})(?:\w+,? )?(?:\d\d? )?[A-Za-z]{3,9},? \d")
_SCHEMA_KEYS = ("inputSchema", "input_schema", "parameters", "parameters_json_schema")
_YES_NO = {True: True, False: False, "true": True, "false": False, "1": True, "0": False}


class BadRecord(ValueError):
    """One line or span cannot be read. The rest of its file still can."""


def parsed(text: str | bytes) -> Any:
    try:
        return loads(text)
    except ValueError:
        # Python's own loggers write NaN and half a surrogate pair, and joined files keep their byte-order marks.
        try:
            text = (text if isinstance(text, str) else text.decode()).removeprefix("\ufeff")
            return json.loads(text, parse_constant=lambda _: None)
        except RecursionError:
            raise BadRecord("it is nested too deeply") from None


def json_or_text(value: Any) -> Any:
    try:
        return parsed(value) if isinstance(value, str) else value
    except ValueError:
        return value


def arguments(value: Any) -> Json | None:
    value = json_or_text(value)
    return value if value is None or isinstance(value, dict) else {"arguments": value}


def seconds(value: Any, name: str, zone: tzinfo) -> float:
    """Epoch seconds, from epoch time in any usual unit or from an ISO time."""
    if type(value) is float and 0 <= value < _LAST_SECOND:
        return value
    try:
        try:
            number = float(value)
        except ValueError:
            moment = _moment(value.strip())
            number = (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp()
    except (ValueError, TypeError, OverflowError):
        raise BadRecord(f'"{name}" is not epoch seconds or an ISO time') from None
    # Seconds, milliseconds, microseconds and nanoseconds of any date since 1973 do not overlap.
    while 1e11 <= number < 1e19:
        number /= 1000
    return epoch(-1 if value is True else number, name)


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        if not _PLAIN_DATE.match(text):
            raise
    from dateutil.parser import parse

    # A zone's abbreviation may stand for several zones, and dateutil would drop one that it does not know.
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        try:
            return parse(re.sub("[年月]", "-", text).replace("日", " "))
        except RuntimeWarning:
            raise ValueError from None


def epoch(number: float, name: str) -> float:
    if not 0 <= number < _LAST_SECOND:
        raise BadRecord(f'"{name}" is not a time between 1970 and 2255')
    return float(number)


def amount(value: Any, name: str) -> float:
    try:
        if 0 <= (number := float(value)) < 1e12:
            # The chain hashes a number's spelling, which has to be free of exponents and of a signed zero.
            return number if number >= 0.001 else 0.0
    except (ValueError, TypeError, OverflowError):
        pass
    raise BadRecord(f'"{name}" is not a number of 0 or more')


def truth(value: Any, name: str) -> bool:
    key = value.strip().lower() if isinstance(value, str) else value
    if not isinstance(key, str | int) or key not in _YES_NO:
        raise BadRecord(f'"{name}" is not true or false')
    return _YES_NO[key]


def identifier(value: Any, name: str) -> str:
    if not isinstance(value, str | int) or not 0 < len(text := str(value).strip()) <= MAX_ID:
        raise BadRecord(f'"{name}" is not a text or whole number of 1 to {MAX_ID} characters')
    return storable_id(text)


def storable_id(text: str) -> str:
    """SQLite's lists of ids end a text at a NUL, and PostgreSQL indexes no long one."""
    text = text.replace("\0", "\ufffd")
    return text if len(text) <= _LONGEST_ID else f"{text[:MAX_ID]}-{content_hash(text)}"


def text(value: Any) -> str:
    return value if isinstance(value, str) else dumps(value)


def origin(said: Any) -> Origin:
    return _KEPT_ORIGINS.get(said, "imported") if isinstance(said, str) else "imported"


def status(said: Any, *, ok: bool) -> StepStatus:
    return (isinstance(said, str) and _KEPT_STATUSES.get(said)) or ("ok" if ok else "failed")


def trace_facts(given: Any, zone: tzinfo) -> Json:
    """The fields of an exported trace. One that waited cannot be resumed here, so it has stopped."""
    if not isinstance(given, dict):
        raise BadRecord('"trace" is not an object')
    facts: Json = {name: text(given[name]) for name in ("request", "model", "skill") if given.get(name) is not None}
    facts |= {name: seconds(given[name], name, zone) for name in ("started_at", "ended_at") if given.get(name)}
    if "origin" in given:
        # An export leaves the end out when the log had no times.
        facts.setdefault("ended_at", None)
    if "started_at" not in facts:
        raise BadRecord('"trace" has no "started_at"')
    return facts | {
        "kind": given["kind"] if given.get("kind") in get_args(TraceKind) else "import",
        "status": given["status"] if given.get("status") in _ENDED else "stopped",
        "origin": origin(given.get("origin")),
        "answer": None if given.get("answer") is None else text(given["answer"]),
        "result": given.get("result"),
        "detail": given["detail"] if isinstance(given.get("detail"), dict) else {},
    }


def tool_definitions(given: list[Any]) -> list[Json]:
    """Each as name, description and inputSchema, from MCP's, OpenAI's or Anthropic's form."""
    tools = []
    for each in map(json_or_text, given):
        if isinstance(each, dict):
            tool = each["function"] if isinstance(each.get("function"), dict) else each
            schemas = (json_or_text(tool.get(key)) for key in _SCHEMA_KEYS)
            schema = next((schema for schema in schemas if isinstance(schema, dict)), {"type": "object"})
            name = text(tool.get("name") or tool.get("server_label") or tool.get("type") or "")
            tools.append(
                {"name": host_name(name), "description": text(tool.get("description") or ""), "inputSchema": schema}
            )
    return tools


def host_name(name: str) -> str:
    """Hosts spell ``server.tool`` as ``server__tool`` or ``mcp__server__tool``."""
    server, _, tool = name.removeprefix("mcp__").partition("__")
    return f"{server}.{tool}" if server and tool else name
