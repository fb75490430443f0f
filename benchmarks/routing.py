"""The router's accuracy on public sets, beside its lexical half alone.

    python benchmarks/routing.py --data DIR [toole examples acebench livemcp bfcl]

DIR holds toole/, acebench_zh/, livemcp/ and bfcl/; docs/routing.md names their sources.
"""

import argparse
import tempfile
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from sklearn.metrics import roc_auc_score

from workbench import Workbench
from workbench.routing import router


def toole(evaluate, data, examples=None):
    cases = pd.read_csv(data / "toole/cases.csv").head(2000)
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


def main():
    sets = {each.__name__: each for each in (toole, examples, acebench, livemcp, bfcl)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--home", help="a workspace that keeps the tools' vectors between runs")
    parser.add_argument("sets", nargs="*", help=", ".join(sets))
    options = parser.parse_args()
    print(f"{'':32}{'lexical':>8}{'hybrid':>8}")
    with tempfile.TemporaryDirectory() as scratch, Workbench(options.home or scratch) as wb:

        def using(selector):
            return lambda *files, **more: wb.evaluate(*files, selector=selector, progress=False, **more)

        for name in options.sets or sets:
            lexical, hybrid = (sets[name](using(selector), options.data) for selector in ("lexical", "hybrid"))
            for measure in hybrid:
                print(f"{name:10}{measure:22}{lexical[measure]:8.3f}{hybrid[measure]:8.3f}", flush=True)


if __name__ == "__main__":
    main()
