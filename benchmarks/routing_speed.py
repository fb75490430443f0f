"""The hybrid router's throughput, beside that of its embedding model alone.

    python benchmarks/routing_speed.py --data DIR

Both take ToolE's requests. The bare model tokenizes, runs and pools, at whichever batch size suits it best. The router
also ranks 199 tools and selects. They take turns, and are measured in CPU time, so other work disturbs them little.
"""

import argparse
import time
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd
import tokenizers

from workbench.evals.catalog_files import read_catalog
from workbench.routing.encoder import MAX_TOKENS
from workbench.routing.model_files import ENGLISH_MODEL, find_model
from workbench.routing.router import Router


def bare_model():
    files, options = find_model(ENGLISH_MODEL), onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(files.onnx, options)
    tokenizer = tokenizers.Tokenizer.from_file(str(files.tokenizer))
    tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(MAX_TOKENS)
    tokenizer = tokenizer.compile()

    def embed(requests, size):
        rows = sorted((tokenizer.encode(request).ids for request in requests), key=len)
        for start in range(0, len(rows), size):
            batch = rows[start : start + size]
            ids = np.array([[*row, *[0] * (len(batch[-1]) - len(row))] for row in batch], np.int64)
            mask = (ids > 0).astype(np.int64)
            states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
            (states * mask[..., None].astype(np.float32)).sum(axis=1)

    return embed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--requests", type=int, default=1000)
    options = parser.parse_args()
    requests = pd.read_csv(options.data / "toole/cases.csv")["Query"].head(options.requests).tolist()
    embed, router = bare_model(), Router(read_catalog(options.data / "toole/tools.json"))
    runs = {f"bare, {size} at a time": partial(embed, size=size) for size in (1, 8, 32)} | {"router": router.route}
    for run in runs.values():
        run(["Warm up"] * 8)
    seconds = Counter()
    for start in range(0, len(requests), 250):
        for name, run in runs.items():
            started = time.process_time()
            run(requests[start : start + 250])
            seconds[name] += time.process_time() - started
    for name, spent in seconds.items():
        print(f"{name:22}{len(requests) / spent:6.0f} requests a CPU second")
    routed = seconds.pop("router")
    print(f"The router keeps {min(seconds.values()) / routed:.2f} of the bare model's throughput.")


if __name__ == "__main__":
    main()
