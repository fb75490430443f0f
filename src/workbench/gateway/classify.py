"""Whether a server's answer is a failure, and of which kind."""

from __future__ import annotations

import re
from itertools import chain
from typing import Any

from workbench.core.errors import CallError, ErrorKind
from workbench.core.jsontext import dumps
from workbench.core.reply import Reply

#: The kinds that a tool may name in its result's ``error_kind``.
_DECLARABLE: tuple[ErrorKind, ...] = ("invalid_arguments", "not_found", "denied", "timeout", "auth", "unavailable")
# Most servers say only in words that the caller was at fault. These are the SDKs' and reference servers' words.
_WORDINGS: tuple[tuple[ErrorKind, re.Pattern[str]], ...] = (
    (
        "invalid_arguments",
        re.compile(
            r"Input validation error|validation errors? for \w+Arguments|error -32602"
            r"|\bInvalid (?:arguments?|param(?:eter)?s?|input|timezone|time format)\b",
            re.IGNORECASE,
        ),
    ),
    ("not_found", re.compile(r"\bENOENT\b|No such file or directory")),
    ("denied", re.compile(r"Access denied - |outside the allowed")),
)


class SettledError(CallError):
    """The tool works, and says that asking again will not help: a device is off, a file is damaged."""


def failure_in(reply: Reply, result: Any) -> CallError | None:
    """``isError``, and a result whose ``status`` is ``"error"``, are both failures."""
    body = result if isinstance(result, dict) else {}
    if isinstance(wrapped := body.get("result"), dict) and len(body) == 1:
        body = wrapped
    if not reply.is_error and body.get("status") != "error":
        return None
    said = body.get("error") or body.get("message") or reply.text or "The tool failed and gave no message."
    if isinstance(said, dict):
        said = said.get("message") or said
    message = said if isinstance(said, str) else dumps(said)
    declared = (kind for kind in _DECLARABLE if kind == body.get("error_kind"))
    worded = (kind for kind, wording in _WORDINGS if wording.search(message, 0, 2000))
    kind: ErrorKind = next(chain(declared, worded), "tool_error")
    return (SettledError if body.get("retryable") is False else CallError)(kind, message)
