"""Findings with their evidence, as Markdown or as a workbook."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.core.errors import UsageError
from workbench.core.finding import GONE, SEVERITIES, excerpt, state_of
from workbench.core.jsontext import Json, dumps
from workbench.core.rates import counted
from workbench.tables.records import frame_records
from workbench.tables.write import replacing, table_bytes, workbook_bytes

if TYPE_CHECKING:
    import pandas as pd

#: The columns of an exported table. Evidence is given in words, since a picture does not fit in a cell.
COLUMNS = (
    *("id", "created_at", "severity", "confidence", "subject", "kind", "source", "summary"),
    *("needs_review", "verdict", "note", "tool", "trace_id", "steps", "evidence"),
    *("status", "last_seen", "times_seen", "verdict_by", "disputed"),
)
#: A finding's other fields that say nothing about its subject.
_NOT_ITS_OWN = ("key", "item", "summary_zh")
_MOST_OWN_COLUMNS = 50
_EVIDENCE_COLUMNS = ("finding", "subject", "label", "match", "evidence", "trace_id", "step")
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#!]|(?<=http):|(?<=https):|(?<=www)\.")
_SUBJECTS_LISTED = 20


def write_report(findings: pd.DataFrame, path: str | os.PathLike[str], zone: tzinfo, title: str = "Findings") -> Path:
    target = Path(path).expanduser()
    content = report_bytes(in_zone(findings, zone), target.suffix, title)
    with replacing(target) as draft:
        draft.write_bytes(content)
    return target


def in_zone(findings: pd.DataFrame, zone: tzinfo) -> Iterable[Mapping[str, Any]]:
    """The rows of the public DataFrame, with times as the workspace's clocks show them."""
    if missing := [name for name in ("subject", "kind", "created_at") if name not in findings]:
        raise UsageError(f'These are not rows of wb.findings(): they have no column "{missing[0]}".')
    times = {name: findings[name] for name in ("created_at", "last_seen", "gone_at") if name in findings}
    return frame_records(findings.assign(**{name: at.dt.floor("s").dt.tz_convert(zone) for name, at in times.items()}))


def report_bytes(findings: Iterable[Mapping[str, Any]], suffix: str, title: str = "Findings") -> bytes:
    """``.md`` and ``.xlsx`` hold the evidence chain; ``.csv``, ``.tsv``, ``.json`` and ``.jsonl`` a row a finding."""
    listed, suffix = [dict(finding) for finding in findings], suffix.lower()
    if suffix == ".md":
        return _markdown(listed, title).encode(errors="replace")
    own = [_own_fields(each) for each in listed]
    columns = [*COLUMNS, *list(dict.fromkeys(name for fields in own for name in fields))[:_MOST_OWN_COLUMNS]]
    rows = [
        {**each, **fields, "evidence": "\n".join(map(_labelled, each.get("evidence") or ()))}
        for each, fields in zip(listed, own, strict=True)
    ]
    if suffix == ".xlsx":
        chain = [_link(finding, piece) for finding in listed for piece in finding.get("evidence") or ()]
        grid = [[row.get(name) for name in columns] for row in rows]
        return workbook_bytes({"Findings": [columns, *grid], "Evidence": [list(_EVIDENCE_COLUMNS), *chain]})
    if suffix not in (".csv", ".tsv", ".json", ".jsonl"):
        raise UsageError(f'Cannot write findings as "{suffix}". End the name with .md, .xlsx, .csv, .json or .jsonl.')
    return table_bytes(rows, suffix, columns)


def _own_fields(finding: Json) -> Json:
    """What its tool says of the subject, such as a listing's id, seller and URL."""
    detail = finding.get("detail") or {}
    return {
        f"subject_{name}" if name in COLUMNS else name: value
        for name, value in detail.items()
        if name not in _NOT_ITS_OWN and not isinstance(value, dict | list)
    }


def _markdown(findings: list[Json], title: str) -> str:
    kept = [each for each in findings if each.get("verdict") != "false_positive"]
    kept.sort(key=lambda each: (_rank(each), -(each.get("confidence") or 0)))
    standing = [each for each in kept if each.get("status") != GONE]
    gone = [each for each in kept if each.get("status") == GONE]
    states = Counter(map(_state, standing))
    levels = Counter(each.get("severity") for each in standing)
    graded = ", ".join(f"{levels[level]:,} {level}" for level in SEVERITIES if levels[level])
    lines = [
        f"# {_plain(title)}",
        "",
        f"**{counted(len(standing), 'finding')}{': ' if graded else ''}{graded}.** {states['confirmed']:,} confirmed, "
        f"{states['to_review']:,} still to review. {counted(len(findings) - len(kept), 'false positive')} left out."
        + f" People disagree on {states['disputed']:,}." * bool(states["disputed"])
        + f" {len(gone):,} more, at the end, {'is' if len(gone) == 1 else 'are'} {GONE}." * bool(gone),
    ]
    if standing:
        pairs = Counter((each["subject"], each.get("severity")) for each in standing)
        lines += ["", f"| Subject | {' | '.join(map(str.title, SEVERITIES))} |", "|---|" + "--:|" * len(SEVERITIES)]
        for subject, _ in Counter(each["subject"] for each in standing).most_common(_SUBJECTS_LISTED):
            lines.append(f"| {_plain(subject)} | {' | '.join(str(pairs[subject, level]) for level in SEVERITIES)} |")
    for number, finding in enumerate(standing, 1):
        lines += ["", *_entry(number, finding)]
    lines += ["", f"# {GONE.capitalize()}"] * bool(gone)
    for number, finding in enumerate(gone, len(standing) + 1):
        lines += ["", *_entry(number, finding)]
    return "\n".join(lines) + "\n"


def _entry(number: int, finding: Json) -> list[str]:
    facts = {
        "Confidence": finding.get("confidence"),
        "State": _state(finding).replace("_", " "),
        "Judged by": finding.get("verdict_by"),
        "Note": finding.get("note"),
        "Source": finding.get("source"),
        **{_plain(name.replace("_", " ").capitalize()): value for name, value in _own_fields(finding).items()},
        "Found": _minute(finding.get("created_at")),
        "Last seen": _minute(finding.get("last_seen")) if (finding.get("times_seen") or 0) > 1 else None,
        f"{GONE.capitalize()} since": _minute(finding.get("gone_at")),
        "Trace": finding.get("trace_id"),
    }
    heading = f"{finding.get('severity') or 'info'} · {finding['subject']} · {str(finding['kind']).replace('_', ' ')}"
    lines = [f"## {number}. {_plain(heading)}", "", f"> {_plain(finding.get('summary') or '')}", ""]
    lines += [f"- {name}: {_plain(value)}" for name, value in facts.items() if value not in (None, "")]
    for position, piece in enumerate(finding.get("evidence") or (), 1):
        before, match, after = map(_plain, _words(piece))
        step = f" (step {_plain(piece['step'])})" if piece.get("step") else ""
        # Asterisks would not close after punctuation that runs into Chinese text.
        shown = f"{before}<mark>{match}</mark>{after}" if match else before
        if isinstance(piece.get("data"), list):
            shown = "".join(f"\n    - {_plain(row)}" for row in _words(piece)[0].splitlines())
        lines += [""] * (position == 1) + [f"{position}. {_plain(piece.get('label') or 'Evidence')}{step}: {shown}"]
    return lines


def _state(finding: Json) -> str:
    return state_of(finding.get("verdict"), finding.get("needs_review"), finding.get("disputed"))


def _minute(moment: object) -> str:
    return str(moment or "")[:16].replace("T", " ")


def _link(finding: Json, piece: Json) -> list[Any]:
    words = _words(piece)
    own = finding.get("id"), finding["subject"], piece.get("label")
    return [*own, words[1], "".join(words), finding.get("trace_id"), piece.get("step")]


def _labelled(piece: Json) -> str:
    return ": ".join(filter(None, (str(piece.get("label") or ""), "".join(_words(piece)))))


def _words(piece: Json) -> tuple[str, str, str]:
    if isinstance(piece.get("text"), str):
        return excerpt(piece)
    if "image" in piece:
        box = piece.get("original_box") or piece.get("box")
        return f"{piece.get('name') or 'an image'}{f', at x, y, width, height {box}' if box else ''}", "", ""
    data = piece.get("data")
    if isinstance(data, list) and all(isinstance(row, dict) for row in data):
        return "\n".join(" · ".join(map(str, row.values())) for row in data), "", ""
    if isinstance(data, dict):
        return "; ".join(f"{name}: {value}" for name, value in data.items()), "", ""
    return "" if data is None else dumps(data), "", ""


def _rank(finding: Json) -> int:
    return next((at for at, level in enumerate(SEVERITIES) if level == finding.get("severity")), len(SEVERITIES))


def _plain(value: object) -> str:
    """One line in which nothing is markup, a link or a formula."""
    return _MARKUP.sub(r"\\\g<0>", re.sub(r"\s+", " ", str(value)))
