"""A batch of brand checks on a local Dask cluster, beside the same batch in one process.

python benchmarks/cluster.py [--rows 100000] [--workers 2]
"""

import argparse
import resource
import tempfile
import time

import pandas as pd
from distributed import Client, LocalCluster

from workbench import Workbench

TITLES = ["Stainless kettle, 1.7 l", "纯棉圆领短袖 夏季新款", "Desk lamp with USB port", "儿童保温杯 带吸管"] * 5
TITLES[0] = "Velm0ra trainers, 1:1 copy"


def measure(rows, scheduler):
    with tempfile.TemporaryDirectory() as folder, Workbench.demo(folder, ["brand"]) as wb:
        listings = pd.DataFrame({"text": [f"{TITLES[number % len(TITLES)]} {number}" for number in range(rows)]})
        began = time.perf_counter()
        frame = wb.batch("brand-check", listings, scheduler=scheduler)
        seconds = time.perf_counter() - began
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        counts = frame["status"].value_counts().to_dict()
        print(f"{rows / seconds:.1f} rows/s, {seconds:.0f} s, caller's peak {peak:.0f} MB, {counts}", flush=True)
        return seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    alone = measure(options.rows, None)
    cluster = LocalCluster(n_workers=options.workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        print(f"speed-up with {options.workers} workers: {alone / measure(options.rows, client):.2f}")
