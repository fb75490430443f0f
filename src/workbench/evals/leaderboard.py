"""Any number of runs side by side, to choose a model."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import TYPE_CHECKING

from workbench.core.display import Displayable
from workbench.core.errors import UsageError
from workbench.core.jsontext import Json
from workbench.core.rates import counted, rate
from workbench.evals import metrics
from workbench.evals.comparison import Comparison, Measure, check_measure, keyed
from workbench.evals.evaluation import Evaluation

if TYPE_CHECKING:
    import pandas as pd


class Leaderboard(Displayable):
    """Runs on the cases that all of them scored, the most accurate first. ``to_frame()`` has a row a run.

    Attributes:
        rows: The same rows as dicts.
        cases: How many cases the runs are compared on.
        notes: What to know before choosing.
    """

    def __init__(self, runs: Sequence[Evaluation], on: Measure = "correct") -> None:
        runs = list({run.id: run.stored for run in runs}.values())
        if len(runs) < 2:
            raise UsageError("Give at least two different runs. wb.evaluations() lists them.")
        check_measure(on, *(run.header for run in runs))
        results = [keyed(run.results) for run in runs]
        scored = [{key for key, result in each.items() if getattr(result, on) is not None} for each in results]
        shared = reduce(set.intersection, scored)
        if not shared:
            raise UsageError("No case was scored in all of these runs. Evaluate each on the same cases.")
        self.cases = len(shared)
        cut = [
            Evaluation(
                replace(run.header, metrics=metrics.measure(kept) | {"errors": run.metrics["errors"]}),
                kept,
                run.catalog,
            )
            for run, each in zip(runs, results, strict=True)
            for kept in [[result for key, result in each.items() if key in shared]]
        ]
        cut.sort(key=lambda run: -sum(getattr(result, on) for result in run.results))
        names = Counter(run.header.selector for run in cut)
        self.rows = [_row(run, cut[0], on, names[run.header.selector] > 1) for run in cut]
        self.notes: list[str] = []
        if left := len(set().union(*results)) - self.cases:
            self.notes.append(f"Left out, for an error or for not being in every run: {counted(left, 'case')}.")
        if len({run.header.catalog_hash for run in runs}) > 1:
            self.notes.append("The runs were not all offered the same tools.")
        if len(runs) > 2:
            self.notes.append("Each interval holds for one pair. The best of many runs is partly the luckiest.")

    def __repr__(self) -> str:
        lines = [
            f"  {row['model']}: {rate(row['correct'], self.cases, (row['accuracy_low'], row['accuracy_high']))}, "
            f"{row['verdict']}"
            for row in self.rows
        ]
        return "\n".join([f"<Leaderboard: {self.conclusion}>", *lines, *self.notes])

    @property
    def conclusion(self) -> str:
        """The most accurate, and a cheaper one if these cases cannot tell it from that."""
        best = self.rows[0]
        near = [row for row in self.rows[1:] if row["verdict"] != "worse"]
        if not near:
            return f"{best['model']} is the most accurate"
        cheaper = [row for row in near if row["cost"] is not None and row["cost"] < (best["cost"] or 0)]
        other = min(cheaper, key=lambda row: row["cost"], default=near[0])
        if other["delta"] == 0:
            return f"{best['model']} ties with {other['model']}" + ", which is cheaper" * bool(cheaper)
        return f"{best['model']} leads, but {other['model']} is {'cheaper and ' * bool(cheaper)}not clearly worse"

    def to_frame(self) -> pd.DataFrame:
        """model, accuracy with its interval, delta from the best with its own, verdict, cost, latency_ms and more.

        ``cost`` is that of 1,000 cases, and ``latency_ms`` the median.
        """
        import pandas as pd

        return pd.DataFrame(self.rows).astype({"cost": "float64", "latency_ms": "float64"})


def _row(run: Evaluation, best: Evaluation, on: Measure, needs_id: bool) -> Json:
    against, figures = Comparison(best, run, on), run.metrics
    low, high = metrics.interval(run.results, on)
    asked = sum(1 + len(result.repeats) for result in run.results)
    return {
        "model": run.header.selector + f" ({run.id})" * needs_id,
        "accuracy": against.right[1] / against.cases,
        "accuracy_low": low,
        "accuracy_high": high,
        "delta": against.delta,
        "delta_low": 0.0 if run is best else against.delta_low,
        "delta_high": 0.0 if run is best else against.delta_high,
        "verdict": "best" if run is best else "worse" if against.delta_high < 0 else "not clearly worse",
        "cost": None if figures.get("cost") is None else figures["cost"] / asked * 1000,
        "latency_ms": figures.get("latency_p50_ms"),
        "correct": against.right[1],
        "errors": figures["errors"],
        "whose": run.whose,
        "id": run.id,
    }
