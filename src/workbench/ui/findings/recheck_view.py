"""Which verdicts a rule change would flip, and which change the verdicts suggest."""

from workbench.agent.recheck import Recheck
from workbench.agent.suggestions import Suggestions
from workbench.core.display import static_html
from workbench.ui import kit
from workbench.ui.findings.finding_card import STATE_NAMES
from workbench.ui.kit import Column

_TONES: dict[str, kit.Tone] = {"lost": "bad", "fixed": "good", "regraded": "info", "error": "warn"}
_COLUMNS = [Column(name.lower(), name) for name in ("Change", "Verdict", "Subject", "Finding", "Before", "Now")]


@static_html.register
def _recheck_view(recheck: Recheck) -> str:
    changed = [row for row in recheck.rows if row["change"] != "same"]
    rows = [
        [
            kit.badge(row["change"], _TONES[row["change"]]),
            STATE_NAMES[row["verdict"]],
            row["subject"],
            kit.join(kit.shorten(row["summary"], 200), kit.el("div", row["remark"], cls="wb-muted")),
            row["severity"],
            row["severity_now"] or ("unknown" if row["change"] == "error" else "not reported"),
        ]
        for row in changed
    ]
    same = [row["verdict"] for row in recheck.rows if row["change"] == "same"]
    unchanged = (
        f"Reported as before: {same.count('confirmed'):,} confirmed, {same.count('false_positive'):,} false positive"
    )
    return kit.view(kit.headline(recheck.summary, same and unchanged), kit.table(rows, _COLUMNS) if rows else None)


@static_html.register
def _suggestions_view(suggestions: Suggestions) -> str:
    best = suggestions.best
    rows = [[each.change, each.fixed, _harm(each.objection)] for each in suggestions.tried]
    columns = [Column("change", "Change tried"), Column("fixed", "False positives removed", number=True)]
    rules = best and best.rules and [kit.muted(f"Add to the rules of {best.server}:"), kit.el("pre", best.rules)]
    return kit.view(
        kit.headline(suggestions.summary, suggestions.left_out),
        rules or None,
        kit.table(rows, [*columns, Column("harm", "Harm")]) if rows else None,
    )


def _harm(objection: str | None) -> kit.Markup:
    return kit.el("span", "✕ ", objection, cls="wb-toned wb-bad") if objection else kit.badge("None", "good")
