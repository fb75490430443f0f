"""The figures of a run. A figure that does not apply is left out, and errors count toward none."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from math import log2
from statistics import fmean, quantiles

from workbench.core.jsontext import Json
from workbench.core.rates import rate, wilson
from workbench.evals.case import Divergence, Label, Result
from workbench.evals.statistics import grouped_interval

#: The rates that a summary leads with, and what it calls them.
RATE_NAMES = {
    "task_success": "Tasks done",
    "order_accuracy": "Calls in order",
    "completion_rate": "Runs completed",
    "argument_accuracy": "Arguments right",
    "false_trigger_rate": "False triggers",
    "missed_trigger_rate": "Missed triggers",
    "shortlist_recall": "On the shortlist",
    "accuracy_when_shortlisted": "Right when shortlisted",
    "stability": "Same on every repeat",
}
_DISCOUNTS = [1 / log2(rank + 2) for rank in range(5)]
_RANK_METRICS = ("top_1", "top_3", "top_5", "mrr", "ndcg_at_5", "recall_at_5", "recall_at_15")


def measure(results: Sequence[Result]) -> Json:
    scored = [result for result in results if result.correct is not None]
    right = sum(bool(result.correct) for result in scored)
    low, high = interval(scored)
    metrics: Json = {
        "cases": len(results),
        "errors": len(results) - len(scored),
        "scored": len(scored),
        "correct": right,
        "accuracy": right / len(scored) if scored else None,
        "accuracy_low": low,
        "accuracy_high": high,
        "extra_calls": sum(len(result.extra) for result in scored),
        "missing_calls": sum(len(result.missing) for result in scored),
    }
    metrics |= {name: hits / total for name, (hits, total) in counts(results).items()}
    return metrics | _ranking(scored) | _spending(results)


def interval(results: Sequence[Result], on: str = "correct") -> tuple[float, float]:
    """The 95% interval of their accuracy. Cases of one group, or from one conversation, are not independent."""
    verdicts = [(result.case.group, right) for result in results if (right := getattr(result, on)) is not None]
    if not any(group for group, _ in verdicts):
        return wilson(sum(right for _, right in verdicts), len(verdicts))
    groups: dict[object, list[bool]] = {}
    for position, (group, right) in enumerate(verdicts):
        groups.setdefault(group or position, []).append(right)
    return grouped_interval([(sum(each), len(each)) for each in groups.values()])


def accuracy_text(metrics: Json) -> str:
    """A run's accuracy with its count and interval."""
    return rate(
        metrics["correct"], metrics["cases"] - metrics["errors"], (metrics["accuracy_low"], metrics["accuracy_high"])
    )


def rate_text(results: Sequence[Result], on: str) -> str:
    """The same for some results, by any of their verdicts."""
    verdicts = [right for result in results if (right := getattr(result, on)) is not None]
    return rate(sum(verdicts), len(verdicts), interval(results, on))


def divergences(results: Sequence[Result]) -> list[tuple[Divergence, list[Result]]]:
    """The results that first went wrong in the same way, the largest group first."""
    groups: dict[Divergence, list[Result]] = {}
    for result in results:
        if result.divergence:
            groups.setdefault(result.divergence, []).append(result)
    return sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))


def counts(results: Sequence[Result]) -> dict[str, tuple[int, int]]:
    """The hits and trials behind each rate."""
    scored = [result for result in results if result.correct is not None]
    with_arguments = [r for r in scored if r.correct and any(label.arguments is not None for label in r.nearest)]
    if all(call.arguments is None for result in scored for call in result.answer.calls):
        with_arguments = []
    shortlisted = [(r, _on_shortlist(r)) for r in scored if r.answer.shortlisted and all(r.case.answers)]
    repeated = [r for r in scored if r.repeats and all(again.correct is not None for again in r.repeats)]
    tasks = [result for result in scored if result.answer.status]
    trials: dict[str, Iterable[object]] = {
        "exact_accuracy": (result.exact for result in scored),
        "argument_accuracy": (result.exact for result in with_arguments),
        "false_trigger_rate": (r.answer.calls for r in scored if not any(r.case.answers)),
        "missed_trigger_rate": (not r.answer.calls for r in scored if all(r.case.answers)),
        "shortlist_recall": (found for _, found in shortlisted),
        "accuracy_when_shortlisted": (result.correct for result, found in shortlisted if found),
        "stability": (all(sorted(again.selected) == sorted(r.selected) for again in r.repeats) for r in repeated),
        "always_correct": (r.correct and all(again.correct for again in r.repeats) for r in repeated),
        "order_accuracy": (result.in_order for result in tasks),
        "completion_rate": (result.answer.status == "completed" for result in tasks if all(result.case.answers)),
        "task_success": (result.succeeded for result in tasks),
    }
    tallies = {name: Counter(map(bool, outcomes)) for name, outcomes in trials.items()}
    return {name: (tally[True], tally.total()) for name, tally in tallies.items() if tally}


def rates(results: Sequence[Result]) -> dict[str, tuple[int, int, tuple[float, float]]]:
    """``counts``, each with its 95% interval, which weighs groups of cases as ``interval`` does."""
    totals = counts(results)
    if not any(result.case.group for result in results):
        return {name: (*total, wilson(*total)) for name, total in totals.items()}
    groups: dict[object, list[Result]] = {}
    for position, result in enumerate(results):
        groups.setdefault(result.case.group or position, []).append(result)
    parts = [counts(among) for among in groups.values()]
    return {
        name: (*total, grouped_interval([part[name] for part in parts if name in part]))
        for name, total in totals.items()
    }


def per_tool(results: Sequence[Result]) -> list[Json]:
    """Precision and recall for each tool that was expected or selected, those with most mistakes first."""
    expected: Counter[str] = Counter()
    missing: Counter[str] = Counter()
    extra: Counter[str] = Counter()
    for result in results:
        if result.correct is not None:
            expected.update(label.tool for label in result.nearest)
            missing.update(result.missing)
            extra.update(result.extra)
    rows = []
    for tool in sorted(expected.keys() | extra.keys(), key=lambda name: (-missing[name] - extra[name], name)):
        hits = expected[tool] - missing[tool]
        selected = hits + extra[tool]
        precision, recall = hits / selected if selected else None, hits / expected[tool] if expected[tool] else None
        rows.append(
            {"tool": tool, "expected": expected[tool], "selected": selected, "correct": hits}
            | {"precision": precision, "recall": recall}
        )
    return rows


def slices(results: Sequence[Result]) -> list[Json]:
    """Accuracy by language and by tag."""
    members: dict[tuple[str, str], list[Result]] = {}
    for result in results:
        for group in (("language", result.case.language), *(("tag", tag) for tag in result.case.tags)):
            members.setdefault(group, []).append(result)
    rows = []
    for (by, value), among in sorted(members.items()):
        tally = Counter(result.correct for result in among)
        scored = tally[True] + tally[False]
        low, high = interval(among)
        rows.append(
            {"by": by, "value": value, "cases": tally.total(), "errors": tally[None], "correct": tally[True]}
            | {"accuracy": tally[True] / scored if scored else None, "accuracy_low": low, "accuracy_high": high}
        )
    return rows


def _on_shortlist(result: Result) -> bool:
    offered = set(result.answer.ranking or ())
    return any(all(offered.intersection(label.accepts) for label in labels) for labels in result.case.answers)


def _ranking(scored: Sequence[Result]) -> Json:
    rows = [
        tuple(map(max, zip(*(_rank_scores(labels, ranking) for labels in result.case.answers if labels), strict=True)))
        for result in scored
        if (ranking := result.answer.ranking) is not None and any(result.case.answers)
    ]
    return dict(zip(_RANK_METRICS, map(fmean, zip(*rows, strict=True)), strict=False))


def _rank_scores(labels: Sequence[Label], ranking: list[str]) -> tuple[float, ...]:
    """In the order of ``_RANK_METRICS``. A tool that is expected twice, or is on two servers, is one relevant item."""
    wanted = {label.accepts for label in labels}
    ranks = {next((n for n, name in enumerate(ranking) if name in accepts), None) for accepts in wanted}
    found = sorted(rank for rank in ranks if rank is not None)
    if not found:
        return (0.0,) * len(_RANK_METRICS)
    gain = sum(_DISCOUNTS[rank] for rank in found if rank < 5) / sum(_DISCOUNTS[: len(wanted)])
    recalls = (sum(rank < k for rank in found) / len(wanted) for k in (5, 15))
    return (*(float(found[0] < k) for k in (1, 3, 5)), 1 / (found[0] + 1), gain, *recalls)


def _spending(results: Sequence[Result]) -> Json:
    answers = [each.answer for result in results for each in (result, *result.repeats)]
    metrics: Json = {}
    if times := [answer.latency_ms for answer in answers if answer.latency_ms is not None and not answer.error]:
        cuts = quantiles(times, n=20, method="inclusive") if len(times) > 1 else times * 19
        metrics |= {"latency_p50_ms": cuts[9], "latency_p95_ms": cuts[18]}
    if paid := [answer for answer in answers if answer.input_tokens is not None]:
        priced = all(answer.cost is not None for answer in paid)
        metrics |= {
            "input_tokens": sum(answer.input_tokens or 0 for answer in paid),
            "output_tokens": sum(answer.output_tokens or 0 for answer in paid),
            "cost": sum(answer.cost or 0 for answer in paid) if priced else None,
            "spent": sum(answer.cost or 0 for answer in paid if not answer.cached) if priced else None,
            "cached": sum(answer.cached for answer in answers),
        }
    return metrics
