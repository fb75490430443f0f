"""Overlap among the 527 real tools of LiveMCPBench: its time, and how many of the top pairs are real.

    python benchmarks/overlap.py --data DIR

DIR holds livemcp/tools.json. The baseline ranks pairs by the likeness of name and description alone.
overlap_labels.tsv is model-labelled: a pair is real when one request could be served by either tool.
"""

import argparse
import csv
import tempfile
import time
from pathlib import Path

import numpy as np

from workbench import Workbench
from workbench.evals.catalog_files import read_catalog
from workbench.routing.router import Router


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--home", help="a workspace that keeps the tools' vectors between runs")
    options = parser.parse_args()
    source = options.data / "livemcp/tools.json"
    with Path(__file__).with_name("overlap_labels.tsv").open(encoding="utf-8") as file:
        real = {frozenset(row[:2]): row[2] == "real" for row in csv.reader(file, delimiter="\t")}
    with tempfile.TemporaryDirectory() as scratch, Workbench(options.home or scratch) as wb:
        for label in ("First run, with the model's loading", "Once embedded"):
            wall, cpu = time.perf_counter(), time.process_time()
            found = wb.overlap(source)
            print(f"{label}: {time.perf_counter() - wall:.1f} s, {time.process_time() - cpu:.1f} s of CPU")
        catalog = read_catalog(source)
        alike = np.triu(Router(catalog, cache=wb.workspace.state("vectors")).similarity(), 1)
    order = np.argsort(-alike, axis=None, kind="stable")[: len(found.pairs)]
    ranked = {
        "overlap": [(pair["tool"], pair["other"]) for pair in found.pairs],
        "baseline": [[catalog.names[n] for n in divmod(place, len(catalog))] for place in order],
    }
    for name, pairs in ranked.items():
        verdicts = [real.get(frozenset(pair)) for pair in pairs]
        print(f"{name}: real among the", *(f"top {n}: {verdicts[:n].count(True)};" for n in (10, 20, len(pairs))))
        for pair in (pair for pair, verdict in zip(pairs, verdicts, strict=True) if verdict is None):
            print("  not labelled:", *pair)


if __name__ == "__main__":
    main()
