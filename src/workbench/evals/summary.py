"""An evaluation or a comparison as a few lines for a terminal."""

from __future__ import annotations

from collections import Counter

from workbench.core.rates import counted, rate
from workbench.evals import metrics, scorers
from workbench.evals.case import some_names, tools_text
from workbench.evals.comparison import Comparison
from workbench.evals.evaluation import Evaluation

_MOST_LISTED = 10


def evaluation_text(run: Evaluation) -> str:
    run, figures = run.stored, run.metrics
    rates, confusion = metrics.rates(run.results), run.confusion()
    errors = Counter(result.answer.error for result in run.results if result.answer.error)
    lines = [
        f"Accuracy {metrics.accuracy_text(figures)}: {run.header.selector} on {run.header.name}",
        f"  This is {run.whose}.",
        *(f"  {label}: {rate(*rates[name])}" for name, label in metrics.RATE_NAMES.items() if name in rates),
        *(f"  {name}: {figure}" for name, figure in scorers.in_words(run.results).items()),
    ]
    if "mrr" in figures:
        lines.append("  Top 1 {top_1:.3f}, top 5 {top_5:.3f}, MRR {mrr:.3f}, nDCG@5 {ndcg_at_5:.3f}".format(**figures))
    if "input_tokens" in figures:
        cost = "unknown" if figures["cost"] is None else "{cost:.4g}, of which {spent:.4g} now".format(**figures)
        lines.append(f"  Tokens: {figures['input_tokens'] + figures['output_tokens']:,}; cost {cost}")
    lines += _listed(
        f"{counted(errors.total(), 'error')}, counted as neither right nor wrong",
        [f"{count:,} × {message}" for message, count in errors.most_common()],
    )
    if run.header.kind == "recorded":
        if "argument_accuracy" in figures:
            lines.insert(2, f"  Calls and arguments right: {metrics.rate_text(run.results, 'exact')}")
        groups = metrics.divergences(run.results)
        lines += _listed("First divergences", [f"{len(among):,} × {first}" for first, among in groups])
    else:
        mistakes = [f"{len(confusion.cells[pair]):,} × {pair[0]} → {pair[1]}" for pair in confusion.mistakes]
        lines += _listed("Mistakes (expected → selected)", mistakes)
    if run.untested and run.header.kind != "recorded":
        lines.append(f"Tools with no case: {some_names(run.untested)}.")
    return "\n".join([*lines, *run.notes, f"Stored as {run.id}."])


def comparison_text(comparison: Comparison) -> str:
    lines = [comparison.summary, f"Baseline {comparison.baseline.id}, candidate {comparison.candidate.id}."]
    lines += _listed("Tools that changed", [f"{each.tool}: {each.change}" for each in comparison.tool_changes])
    rows = comparison.changed_rows()
    for change in ("broken", "fixed"):
        cases = [
            f"{row['id']}: {row['request'][:60]} ({tools_text(row['before'])} → {tools_text(row['after'])})"
            for row in rows
            if row["change"] == change
        ]
        lines += _listed(change.capitalize(), cases)
    return "\n".join([*lines, *comparison.notes, *comparison.gate_lines])


def _listed(title: str, items: list[str]) -> list[str]:
    more = [f"and {len(items) - _MOST_LISTED:,} more"] * (len(items) > _MOST_LISTED)
    printable = ("".join(filter(str.isprintable, " ".join(item.split()))) for item in (*items[:_MOST_LISTED], *more))
    return [f"{title}:", *(f"  {item}" for item in printable)] if items else []
