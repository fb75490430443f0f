"""A batch of invented listings on a local Dask cluster, beside the same batch in one process.

    python benchmarks/cluster.py [--skill name-scan|brand-check] [--rows 10000 100000] [--workers 2] [--cores-each 1]

``name-scan`` makes one call a listing, and ``brand-check`` four or more. With ``--cores-each``, the single process
gets that many cores and the cluster that many a worker, as if each worker were a machine. Start-up is included.
"""

import argparse
import multiprocessing
import os
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack

import pandas as pd

from workbench import Workbench

TITLES = ["Stainless kettle, 1.7 l", "纯棉圆领短袖 夏季新款", "Desk lamp with USB port", "儿童保温杯 带吸管"] * 5
TITLES[0] = "Velm0ra trainers, 1:1 copy"
NAME_SCAN = """
name: name-scan
description: Count the watched names in a listing's text.
input: {type: object, properties: {text: {type: string}}, required: [text]}
tools: [scan_text]
steps:
  - {id: names, tool: scan_text, arguments: {text: "{{ input.text }}"}}
answer: "{{ steps.names.hits | length }}"
"""


def measure(skill, rows, workers, cores_each):
    if cores_each:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: cores_each * max(workers, 1)])
    listings = pd.DataFrame({"text": [f"{TITLES[number % len(TITLES)]} {number}" for number in range(rows)]})
    with ExitStack() as stack:
        wb = stack.enter_context(Workbench.demo(stack.enter_context(tempfile.TemporaryDirectory()), ["brand"]))
        (wb.home / "skills").mkdir(exist_ok=True)
        (wb.home / "skills/name-scan.yaml").write_text(NAME_SCAN)
        scheduler = None
        if workers:
            from distributed import LocalCluster

            options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
            scheduler = stack.enter_context(LocalCluster(n_workers=workers, **options))
        began, cpu = time.perf_counter(), time.thread_time()
        frame = wb.batch(skill, listings, progress=False, scheduler=scheduler)
        seconds, cpu = time.perf_counter() - began, time.thread_time() - cpu
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        assert wb.verify().traces == rows
    said = f"{rows / seconds:.0f} rows/s, {seconds:.0f} s, caller's peak {peak:.0f} MB"
    said += f", {cpu / rows * 1000:.2f} ms of the caller's CPU a row" * bool(workers)
    return seconds, said, frame[["status", "answer"]]


def apart(*arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(measure, *arguments).result()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skill", choices=["name-scan", "brand-check"], default="name-scan")
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--cores-each", type=int)
    options = parser.parse_args()
    for rows in options.rows:
        alone, said, expected = apart(options.skill, rows, 0, options.cores_each)
        print(f"{rows:,} rows, one process: {said}", flush=True)
        spread, said, outcomes = apart(options.skill, rows, options.workers, options.cores_each)
        print(f"{rows:,} rows, {options.workers} workers: {said}")
        print(f"speed-up {alone / spread:.2f}; equal outcomes: {outcomes.equals(expected)}", flush=True)
