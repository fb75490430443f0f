"""Values as other programs write them. Each function raises ``BadRecord`` for one that it cannot read."""

from __future__ import annotations

import json
import re
from datetime import datetime, tzinfo
from typing import Any, get_args

from workbench.core.errors import ErrorKind
from workbench.core.jsontext import Json, dumps, loads
from workbench.core.trace import Origin, StepKind, StepStatus, TraceKind, TraceStatus

STEP_KINDS: frozenset[StepKind] = frozenset(get_args(StepKind))
MAX_ID = 200
#: The year 2255, near the last that a DataFrame's timestamps hold.
_LAST_SECOND = 9e9
_ERROR_KINDS: dict[str, ErrorKind] = {kind: kind for kind in get_args(ErrorKind)}
_ERROR_CODES: dict[str, ErrorKind] = {"-32602": "invalid_arguments", "-32002": "not_found", "-32001": "timeout"}
_TIMED_OUT = re.compile(r"time[d ]*-?out\b|TimeoutError|超时", re.IGNORECASE)
#: What never counted as real use there does not here.
_KEPT_ORIGINS: dict[str, Origin] = {"eval": "eval", "probe": "probe", "shadow": "shadow", "sample": "sample"}
_KEPT_STATUSES: dict[str, StepStatus] = {"waiting": "waiting", "skipped": "skipped"}
_ENDED: tuple[TraceStatus, ...] = ("completed", "needs_review", "stopped", "failed")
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
    try:
        try:
            number = float(value)
        except ValueError:
            moment = datetime.fromisoformat(value.strip())
            number = (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp()
    except (ValueError, TypeError, OverflowError):
        raise BadRecord(f'"{name}" is not epoch seconds or an ISO time') from None
    # Seconds, milliseconds, microseconds and nanoseconds of any date since 1973 do not overlap.
    while 1e11 <= number < 1e19:
        number /= 1000
    if not 0 <= number < _LAST_SECOND or value is True:
        raise BadRecord(f'"{name}" is not a time between 1970 and 2255')
    return number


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
    return text


def text(value: Any) -> str:
    return value if isinstance(value, str) else dumps(value)


def error_kind(said: Any, message: str | None, usual: ErrorKind = "tool_error") -> ErrorKind:
    """``said`` is one of our kinds, a JSON-RPC code, or an exception's name."""
    said = str(said or "")
    timed_out = _TIMED_OUT.search(f"{said} {(message or '')[:500]}")
    return _ERROR_KINDS.get(said) or _ERROR_CODES.get(said) or ("timeout" if timed_out else usual)


def reports_error(result: Any) -> bool:
    return isinstance(result, dict) and (result.get("status") == "error" or result.get("isError") is True)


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


def total_usage(counts: list[Json]) -> Json:
    """A trace's detail, from the token counts of its model steps."""
    names = {name for each in counts for name in each}
    return {"usage": {name: sum(each.get(name, 0) for each in counts) for name in sorted(names)}} if names else {}
