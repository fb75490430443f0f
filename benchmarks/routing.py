"""The router's accuracy on public sets, beside its lexical half alone.

    python benchmarks/routing.py --data DIR [toole examples acebench livemcp bfcl traffic]

DIR holds toole/, acebench_zh/, livemcp/, bfcl/ and runs/; docs/benchmarks/routing.md names their sources. Of ToolE it
takes the requests that the weights were not fitted on.
"""

import argparse
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import routing_sets
from routing_sets import TOOLE_FITTED
from sklearn.metrics import roc_auc_score

from workbench import Workbench
from workbench.routing import router


def toole(evaluate, data, examples=None):
    cases = pd.read_csv(data / "toole/cases.csv")[TOOLE_FITTED:]
    metrics = evaluate(cases, data / "toole/tools.json", examples=examples).metrics
    return {"nDCG@5": metrics["ndcg_at_5"], "recall@15": metrics["recall_at_15"], "accuracy": metrics["accuracy"]}


def examples(evaluate, data):
    return toole(evaluate, data, data / "toole/examples.csv")


def acebench(evaluate, data):
    files = data / "acebench_zh/cases.jsonl", data / "acebench_zh/tools.json"
    with patch.object(router, "has_multilingual_extra", lambda: False):
        plain = evaluate(*files).metrics["top_1"]
    return {"top-1": plain, "top-1, multilingual": evaluate(*files).metrics["top_1"]}


def livemcp(evaluate, data):
    return {"recall@5": evaluate(data / "livemcp/cases.jsonl", data / "livemcp/tools.json").metrics["recall_at_5"]}


def bfcl(evaluate, data):
    wanted, unwanted = (evaluate(data / f"bfcl/BFCL_v4_live_{name}.json") for name in ("multiple", "irrelevance"))
    positive, negative = (run.to_frame()["confidence"].tolist() for run in (wanted, unwanted))
    return {
        "top-1": wanted.metrics["top_1"],
        "accuracy": wanted.metrics["accuracy"],
        "abstention AUROC": roc_auc_score([1] * len(positive) + [0] * len(negative), positive + negative),
        "false triggers": unwanted.metrics["false_trigger_rate"],
    }


def traffic(data):
    """``hybrid`` on each fold of tasks, without and with what the other folds' successful conversations teach."""
    for name, depth, load in (
        ("airline", 3, routing_sets.airline_traffic),
        ("livemcp", 15, routing_sets.livemcp_traffic),
    ):
        batches = load(data)
        for learn in (False, True):
            marks, idle = [], []
            for tools, cases, taught in batches:
                routes = router.Router(tools, examples=taught * learn).route([case[0] for case in cases])
                for (_, expected, _), route in zip(cases, routes, strict=True):
                    names = dict.fromkeys(each.split(".", 1)[-1] for each in route.ranking)
                    hits = [each in expected for each in names]
                    if expected:
                        recalls = (sum(hits[:most]) / len(expected) for most in (5, depth))
                        marks.append((hits[0], *recalls, bool(route.selected)))
                    else:
                        idle.append(bool(route.selected))
            measures = zip(("top-1", "recall@5", f"recall@{depth}", "selects"), np.mean(marks, axis=0), strict=True)
            print(
                f"{name}, {'with' if learn else 'no'} traffic:",
                *(f"{key} {value:.3f}" for key, value in measures),
                end="",
            )
            print(f"; selects for {sum(idle)} of {len(idle)} that need no tool" * bool(idle), flush=True)


def main():
    sets = {each.__name__: each for each in (toole, examples, acebench, livemcp, bfcl)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--home", help="a workspace that keeps the tools' vectors between runs")
    parser.add_argument("sets", nargs="*", help=", ".join([*sets, "traffic"]))
    options = parser.parse_args()
    print(f"{'':32}{'lexical':>8}{'hybrid':>8}")
    with tempfile.TemporaryDirectory() as scratch, Workbench(options.home or scratch) as wb:

        def using(selector):
            return lambda *files, **more: wb.evaluate(*files, selector=selector, progress=False, **more)

        for name in options.sets or [*sets, "traffic"]:
            if name == "traffic":
                traffic(options.data)
                continue
            lexical, hybrid = (sets[name](using(selector), options.data) for selector in ("lexical", "hybrid"))
            for measure in hybrid:
                print(f"{name:10}{measure:22}{lexical[measure]:8.3f}{hybrid[measure]:8.3f}", flush=True)


if __name__ == "__main__":
    main()
