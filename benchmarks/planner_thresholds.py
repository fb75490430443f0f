"""Chooses the two confidences from which the local planner calls a tool, by cross-validation on BFCL.

    python benchmarks/planner_thresholds.py --data DIR [--method lexical] [--cache FOLDER]

Requests that should get no call are BFCL's irrelevant ones, and its ordinary ones with the right tool taken away. The
best pair has the highest balanced accuracy among those that lose at most one right call in twenty.
"""

import argparse
from datetime import UTC, datetime
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import routing_sets as sets

from workbench.planner.planner import likeliest
from workbench.routing.router import Router

PAIRS = list(product((0.2, 0.35, 0.5, 0.65), (0.6, 0.7, 0.8, 0.9, 0.95, 0.98)))


def row(tools, request, expected, fold, options):
    (route,) = Router(tools, options.method, cache=options.cache).route([request])
    calls = likeliest(request, route, tools, datetime.now(UTC))
    right = [call.tool.name for call in calls] == expected
    return fold, bool(expected), right, route.confidence * bool(calls), any(call.missing for call in calls)


def measure(rows, pair):
    called = rows.confidence >= np.where(rows.lacking, pair[1], pair[0])
    return pd.Series({"kept": (called & rows.right)[rows.wanted].mean(), "abstains": (~called)[~rows.wanted].mean()})


def best(rows):
    least = 0.95 * rows.right[rows.wanted].mean()
    return max(PAIRS, key=lambda pair: ((measured := measure(rows, pair)).kept >= least, measured.mean()))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--data", type=Path, required=True)
parser.add_argument("--cache", type=Path, help="a folder that keeps the tools' vectors between runs")
parser.add_argument("--method", choices=("lexical", "hybrid"), default="hybrid")
options = parser.parse_args()
found = []
for name in ("live_multiple", "live_irrelevance"):
    for tools, [(request, expected, fold)], _ in sets.bfcl(options.data, name):
        found.append(row(tools, request, expected, fold, options))
        if expected and (others := [tool for tool in tools if tool.name not in expected]):
            found.append(row(others, request, [], fold, options))
rows = pd.DataFrame(found, columns=["fold", "wanted", "right", "confidence", "lacking"])
folds = pd.DataFrame(measure(own, best(rows[rows.fold != fold])) for fold, own in rows.groupby("fold"))
print(f"{len(rows):,} cases, cross-validated: {folds.mean().round(3).to_dict()}; chosen on all: {best(rows)}")
