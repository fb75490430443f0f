"""Fits the router's weights, and scores each case with weights that were fitted without it.

    python benchmarks/routing_weights.py --data DIR [--cache FOLDER] [--without EVIDENCE...]

The model is a softmax over each request's tools. It prints the cross-validated figures, then the weights from all the
cases, which are those in routing/scoring.py.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
import routing_sets as sets
from scipy.optimize import minimize

from workbench.routing.router import Router
from workbench.routing.scoring import EVIDENCE

PENALTY = 1e-3


def ndcg(ranking, expected):
    return sum(1 / np.log2(place + 2) for place, name in enumerate(ranking[:5]) if name in expected)


def recall(ranking, expected):
    return len(set(ranking[:5]) & set(expected)) / len(expected)


def top(ranking, expected):
    return ranking[0] in expected


#: Each set with its measure, and its say in the fit.
ENGLISH = {
    "ToolE": (sets.toole, ndcg, 1),
    "ToolE, examples": (lambda data: sets.toole(data, examples=True), ndcg, 0.5),
    "ToolE, two tools": (sets.toole_pairs, recall, 0.25),
    "LiveMCPBench": (lambda data: sets.pooled(data / "livemcp"), recall, 0.5),
    "LiveMCPBench, traffic": (sets.livemcp_traffic, recall, 0.25),
    "Airline, traffic": (sets.airline_traffic, top, 0.25),
    "BFCL live_multiple": (lambda data: sets.bfcl(data, "live_multiple"), top, 0.5),
}
CHINESE = {"ACEBench": (lambda data: sets.pooled(data / "acebench_zh"), top, 1)}


class Row(NamedTuple):
    source: str
    fold: int
    names: np.ndarray
    expected: list
    #: A row a tool.
    evidence: np.ndarray


def read(sources, data, cache):
    rows = []
    for source, (load, _, _) in sources.items():
        for tools, cases, examples in load(data):
            router, names = Router(tools, examples=examples, cache=cache), np.array([t.bare_name for t in tools])
            for request, expected, fold in cases:
                if expected and (evidence := router.weighed(request).evidence) is not None:
                    rows.append(Row(source, fold, names, expected, evidence.T[: len(tools)]))
    return rows


def fit(rows, sources):
    sizes = np.array([len(row.names) for row in rows])
    starts = np.cumsum(sizes) - sizes
    counts = {source: sum(row.source == source for row in rows) for source in sources}
    say = np.array([sources[row.source][2] / counts[row.source] for row in rows])
    evidence = np.vstack([row.evidence - row.evidence.mean(axis=0) for row in rows]).astype(float)
    scale = evidence.std(axis=0) + 1e-9
    evidence /= scale
    right = [np.isin(row.names, row.expected) for row in rows]
    wanted = np.concatenate([own * hits / hits.sum() for own, hits in zip(say, right, strict=True)]) @ evidence

    def loss(weights):
        scores = evidence @ weights
        peaks = np.maximum.reduceat(scores, starts)
        odds = np.exp(scores - np.repeat(peaks, sizes))
        sums = np.add.reduceat(odds, starts)
        value = say @ (np.log(sums) + peaks) - wanted @ weights + PENALTY * weights @ weights
        return value, (odds * np.repeat(say / sums, sizes)) @ evidence - wanted + 2 * PENALTY * weights

    # No evidence may count against a tool: such weights cancel each other on these sets, and on no others.
    return minimize(loss, np.zeros(len(scale)), jac=True, bounds=[(0, None)] * len(scale), tol=1e-6).x / scale


def validate(rows, sources, names):
    marks = {source: [] for source in sources}
    for fold in range(sets.FOLDS):
        weights = fit([row for row in rows if row.fold != fold], sources)
        for row in (row for row in rows if row.fold == fold):
            ranking = list(dict.fromkeys(row.names[np.argsort(-row.evidence @ weights)[:20]]))
            marks[row.source].append(sources[row.source][1](ranking, row.expected))
    for source, own in marks.items():
        margin = 1.96 * np.std(own) / len(own) ** 0.5
        print(f"{source:24}{len(own):6}  {sources[source][1].__name__:8}{np.mean(own):.3f} ± {margin:.3f}", flush=True)
    weights = fit(rows, sources)
    print({name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--cache", type=Path, help="a folder that keeps the tools' vectors between runs")
    parser.add_argument("--without", nargs="+", choices=EVIDENCE, default=(), help="evidence to leave out")
    options = parser.parse_args()
    for sources, names in ((ENGLISH, set(EVIDENCE) - {"pooled"}), (CHINESE, {"terms", "pooled"})):
        kept = [number for number, name in enumerate(EVIDENCE) if name in names - set(options.without)]
        rows = [row._replace(evidence=row.evidence[:, kept]) for row in read(sources, options.data, options.cache)]
        validate(rows, sources, [EVIDENCE[number] for number in kept])


if __name__ == "__main__":
    main()
