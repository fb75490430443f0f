"""A finding: any detection, from any tool or check."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from workbench.core.jsontext import Json, content_hash

Severity = Literal["high", "medium", "low", "info"]
Verdict = Literal["confirmed", "false_positive"]

SEVERITIES: tuple[Severity, ...] = ("high", "medium", "low", "info")
VERDICTS: tuple[Verdict, ...] = ("confirmed", "false_positive")
#: Where a finding stands. An unreviewed one has no verdict, and its reporter asked for none.
STATES = ("to_review", "unreviewed", "disputed", *VERDICTS, "gone")
GONE = "no longer reported"


@dataclass(slots=True)
class Finding:
    """What was detected, about what, and on what evidence.

    Each piece of ``evidence`` has an optional ``label`` and one of: ``text`` (with ``offset`` and ``length`` of the
    part to highlight), ``image`` (a data URI, with a ``box`` of x, y, width, height), or any JSON as ``data``.
    """

    id: str
    subject: str
    kind: str
    severity: Severity
    confidence: float
    summary: str
    evidence: list[Json]
    trace_id: str
    #: The steps of the trace that the finding rests on; the one that reported it is last.
    steps: list[int]
    tool: str
    #: Where the subject came from: a marketplace, a site, a document.
    source: str = ""
    #: The reporter is unsure, and asks for a person's verdict.
    needs_review: bool = False
    created_at: float = 0.0
    origin: str = "live"
    verdict: Verdict | None = None
    note: str = ""
    detail: Json = field(default_factory=dict)
    #: What the tool examined to find it: a listing, a device. Empty if the tool does not say.
    item: str = ""
    #: ``created_at`` is when it was first seen.
    last_seen: float = 0.0
    times_seen: int = 1
    #: When it was examined again and not reported.
    gone_at: float | None = None
    #: Of the call's arguments, where there is no ``item``.
    call_hash: str = ""
    #: Of what it says, where it has no key.
    content_hash: str = ""
    #: The people whose verdicts count, with commas between.
    verdict_by: str = ""
    #: They disagree, so it has no ``verdict``.
    disputed: bool = False

    @property
    def server(self) -> str:
        return self.tool.partition(".")[0]

    @property
    def status(self) -> str:
        return "open" if self.gone_at is None else GONE


def reported_findings(result: Any, *, trace_id: str, step: int, tool: str, at: float, origin: str) -> list[Finding]:
    """The findings in a result's ``findings`` field. An entry with no ``subject`` and ``kind`` is not one.

    Entries of one tool with the same ``key`` are one finding, however often it is reported.
    """
    entries = result.get("findings") if isinstance(result, dict) else None
    if not isinstance(entries, list):
        return []
    return [
        Finding(
            id="f-"
            + content_hash([tool, origin, entry["key"]] if entry.get("key") else [trace_id, step, position])[:12],
            subject=str(entry["subject"]),
            kind=str(entry["kind"]),
            severity=_severity(entry.get("severity")),
            confidence=_confidence(entry.get("confidence")),
            summary=str(entry.get("summary") or ""),
            evidence=_evidence(entry.get("evidence")),
            trace_id=trace_id,
            steps=[*(n for n in _listed(entry.get("steps")) if isinstance(n, int) and n != step), step],
            tool=tool,
            source=str(entry.get("source") or ""),
            needs_review=bool(entry.get("needs_review")),
            created_at=at,
            origin=origin,
            detail={key: value for key, value in entry.items() if key not in _OWN_FIELDS},
            item=str(entry.get("item") or ""),
            last_seen=at,
        )
        for position, entry in enumerate(entries)
        if isinstance(entry, dict) and entry.get("subject") not in (None, "") and entry.get("kind")
    ]


def state_of(verdict: Any, needs_review: Any, disputed: Any = False) -> str:
    """Where its review stands: one of ``STATES`` but "gone"."""
    if disputed:
        return "disputed"
    return verdict if verdict in VERDICTS else "to_review" if needs_review else "unreviewed"


def excerpt(piece: Json, around: int = 300) -> tuple[str, str, str]:
    """Text evidence as what comes before the match, the match, and what follows. With no match, all is the first."""
    text, offset, length = str(piece.get("text") or ""), piece.get("offset"), piece.get("length")
    if not (isinstance(offset, int) and isinstance(length, int) and 0 <= offset < len(text) and length > 0):
        return text[: 6 * around] + "…" * (len(text) > 6 * around), "", ""
    start, end = max(0, offset - around), offset + min(length, 4 * around)
    after = text[end : end + around] + "…" * (len(text) > end + around)
    return "…" * (start > 0) + text[start:offset], text[offset:end], after


_OWN_FIELDS = {"subject", "kind", "severity", "confidence", "summary", "evidence", "steps", "source", "needs_review"}


def _severity(value: Any) -> Severity:
    return next((severity for severity in SEVERITIES if severity == str(value).lower()), "info")


def _confidence(value: Any) -> float:
    return min(1.0, max(0.0, float(value))) if isinstance(value, int | float) else 1.0


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _evidence(value: Any) -> list[Json]:
    return [piece if isinstance(piece, dict) else {"text": str(piece)} for piece in _listed(value)]
