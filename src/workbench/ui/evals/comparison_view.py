"""How a comparison looks: the verdict, the definitions that changed, and the cases that changed with them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from workbench.core.display import static_html
from workbench.core.jsontext import dumps
from workbench.core.rates import counted
from workbench.evals.case import tools_text
from workbench.evals.comparison import Comparison, Outcome, ToolChange
from workbench.evals.descriptions import Improvement
from workbench.text.tokenize import HAN
from workbench.ui import kit
from workbench.ui.kit import Cell, Column, Markup, el, join

MOST_CASES = 100
MOST_TOOLS = 20
TONES: dict[Outcome, kit.Tone] = {
    "regressed": "bad",
    "likely regressed": "warn",
    "likely improved": "info",
    "improved": "good",
    "unchanged": "neutral",
    "inconclusive": "warn",
}
_WORD = re.compile(rf"[{HAN}]|[^\W{HAN}]+|\s+|.")
_RUNNING = (
    "The catalog is from the running servers. If you edited one, reload it with "
    'wb.connect(wb.home / "mcp.json"), and evaluate again.'
)
_MOST_DIFFED = 4_000
_COLUMNS = (
    Column("change", "Change", "108px"),
    Column("request", "Request"),
    Column("before", "Before", "24%"),
    Column("after", "After", "24%"),
)


@static_html.register
def _comparison_view(comparison: Comparison) -> str:
    return kit.view(comparison_body(comparison))


@static_html.register
def _improvement_view(found: Improvement) -> str:
    notes = [kit.notice(note, tone="neutral") for note in found.notes]
    if found.comparison is None:
        return kit.view(kit.headline(found.summary), notes)
    comparison, written = found.comparison, counted(len(found.descriptions), "new description")
    return kit.view(
        kit.headline(
            f"{written}. {comparison.conclusion}", f"On cases that the search never saw: {comparison.evidence}"
        ),
        kit.notice(found.advice, tone=TONES[comparison.outcome]),
        _differences(comparison),
        notes,
        kit.fold("As a patch", el("pre", found.patch)),
    )


def comparison_body(comparison: Comparison) -> Markup:
    tone = TONES[comparison.outcome] if comparison.passed else "bad"
    gate = kit.badge("passes the gate" if comparison.passed else "fails the gate", tone)
    return join(
        kit.headline(comparison.conclusion, comparison.evidence, badges=gate),
        kit.notice([el("div", line) for line in comparison.gate_lines], tone=tone),
        _differences(comparison),
    )


def _differences(comparison: Comparison) -> Markup:
    runs = zip(("Before", "After"), (comparison.baseline, comparison.candidate), comparison.rates, strict=True)
    changes = comparison.tool_changes
    return join(
        [kit.notice(note, tone="warn") for note in comparison.notes],
        comparison.cases > 0
        and kit.tiles(
            kit.tile(
                role,
                right.partition(" ")[0],
                f"{right.partition('(')[2][:-1]} · {run.header.whose()} · {run.id}",
            )
            for role, run, right in runs
        ),
        el("h3", f"{counted(len(changes), 'tool definition')} changed" if changes else "No tool definition changed"),
        not changes and comparison.candidate.header.live and kit.muted(_RUNNING),
        [_tool_change(change) for change in changes[:MOST_TOOLS]],
        len(changes) > MOST_TOOLS and kit.muted(f"And {len(changes) - MOST_TOOLS:,} more, in tool_changes."),
        el("h3", f"{len(comparison.broken):,} broken, {len(comparison.fixed):,} fixed"),
        _cases(comparison),
    )


def _cases(comparison: Comparison) -> Markup:
    changed = comparison.changed_rows()
    shown = changed[:MOST_CASES]
    rows = [
        (Cell(kit.status(r["change"]), r["change"]), r["request"], tools_text(r["before"]), tools_text(r["after"]))
        for r in shown
    ]
    details = [
        kit.facts(
            {"Case": row["id"], "Request": kit.prose(row["request"][:2000])}
            | {key.capitalize(): tools_text(row[key]) for key in ("expected", "before", "after")}
            | {"Arguments": kit.shorten(row["reason"], 300)}
        )
        for row in shown
    ]
    return kit.table(rows, _COLUMNS, details=details, total=len(changed), empty="Every case came out the same.")


def _tool_change(change: ToolChange) -> Markup:
    differences = {}
    if change.before and change.after:
        was, now = change.before.definition(), change.after.definition()
        for field in change.change.split(", "):
            old, new = (each[field] if field == "description" else dumps(each.get(field)) for each in (was, now))
            differences[field] = kit.prose(join(_edits(old, new)))
    return kit.card(change.tool, kit.facts(differences), badges=not differences and kit.badge(change.change))


def _edits(old: str, new: str) -> Iterator[object]:
    """The text with what went struck out and what came underlined; a rewritten one is shown twice, whole."""
    before, after = (_WORD.findall(text[:_MOST_DIFFED]) for text in (old, new))
    matcher = SequenceMatcher(str.isspace, before, after, autojunk=False)
    kept = sum(block.size for block in matcher.get_matching_blocks())
    # A text that was only added to, or only cut, is no rewrite.
    if matcher.ratio() < 0.6 and kept < 0.9 * min(len(before), len(after)):
        yield from (_went(before), el("br"), _came(after))
        return
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if kind == "equal":
            yield "".join(before[start:end])
        else:
            yield from (_went(before[start:end]), _came(after[new_start:new_end]))


def _went(words: list[str]) -> Markup | None:
    return el("del", "".join(words), cls="wb-toned wb-bad") if words else None


def _came(words: list[str]) -> Markup | None:
    return el("ins", "".join(words), cls="wb-toned wb-good") if words else None
