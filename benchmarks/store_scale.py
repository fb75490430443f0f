"""A store of a million steps over 90 days: importing it, opening it, and reading one week.

    python benchmarks/store_scale.py [--steps 100000 1000000] [--keep DIR]

The steps are invented: 40 tools, 1 to 9 steps a trace, 4% failures, and personal data to redact in 5%.
Each phase runs in a process of its own, so that its peak memory is its own.
"""

import argparse
import json
import multiprocessing
import random
import resource
import sqlite3
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path

from workbench import Workbench

DAYS = 90
WORDS = [
    "order",
    "refund",
    "invoice",
    "router",
    "signal",
    "floor",
    "brand",
    "listing",
    "price",
    "stock",
    "订单",
    "退款",
    "网络",
    "信号",
    "商品",
    "库存",
]


def write_log(path, count, start=None, days=DAYS):
    chance, start, written = random.Random(1), start or time.time() - days * 86400, 0
    with path.open("w", encoding="utf-8") as log:
        while written < count:
            trace_id, at = f"{chance.getrandbits(128):032x}", start + written / count * days * 86400
            for step in range(1, min(chance.randint(1, 9), count - written) + 1):
                ok, query = chance.random() > 0.04, " ".join(chance.choices(WORDS, k=4))
                query += f" user{written}@example.com" * (chance.random() < 0.05)
                found = {"id": chance.randrange(10**6), "title": " ".join(chance.choices(WORDS, k=6)), "price": 19.5}
                line = {
                    "trace_id": trace_id,
                    "step": step,
                    "action": "call_tool",
                    "ts": round(at + step, 3),
                    "ok": ok,
                    "tool": f"server{chance.randrange(5)}.tool{chance.randrange(8)}",
                    "params": {"query": query, "limit": chance.randrange(50)},
                    "result": {"items": [found]} if ok else {"error": chance.choice(["Timed out.", "No such item."])},
                    "duration_ms": round(chance.lognormvariate(4, 1), 1),
                }
                log.write(json.dumps(line, ensure_ascii=False) + "\n")
                written += 1


def timed(work, repeats=1):
    """The least wall and CPU seconds."""
    times = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    return tuple(map(min, zip(*times, strict=True)))


def in_turns(works, repeats):
    """The least CPU seconds of each. They take turns, so that a change in the machine's speed meets them all."""
    return map(min, zip(*([timed(work)[1] for work in works] for _ in range(repeats)), strict=True))


def bare_import(log):
    """Parsing each line and inserting it under the same two indexes, with no checks, redaction, traces or hashes."""
    with tempfile.TemporaryDirectory() as folder, log.open("rb") as lines:
        db = sqlite3.connect(Path(folder, "bare.db"))
        db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -48000;"
            "CREATE TABLE steps (trace_id, step, action, ts, ok, tool, params, result, ms, UNIQUE (trace_id, step));"
            "CREATE INDEX by_time ON steps (ts);"
        )
        while batch := [json.loads(line).values() for line in islice(lines, 4000)]:
            rows = ([json.dumps(value) if isinstance(value, dict) else value for value in row] for row in batch)
            with db:
                db.executemany("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        db.close()


def importing(home, log, count):
    with Workbench(home) as wb:
        wall, cpu = timed(lambda: wb.import_traces(log))
        assert wb.store.query("SELECT count(*) FROM steps") == [(count,)]
    reader, writer = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    cpu += writer.ru_utime + writer.ru_stime
    peak = (reader.ru_maxrss + writer.ru_maxrss) / 1024
    bare = count / timed(lambda: bare_import(log))[0]
    return (
        f"import: {count / wall:,.0f} steps/s ({count / cpu:,.0f} per CPU second), peak {peak:.0f} MB in all; "
        f"bare json and sqlite3: {bare:,.0f} steps/s"
    )


def opening(home, small):
    with Workbench(small) as wb:
        in_both = wb.trace().id

    def show(folder):
        with Workbench(folder) as wb:
            wb.trace(in_both)._repr_html_()

    large, tiny = (timed(lambda folder=folder: show(folder), 30)[1] * 1000 for folder in (home, small))
    return f"open and show a trace: {large:.1f} CPU ms; on a store of that trace alone {tiny:.1f} ms"


def week(home):
    since = time.time() - 7 * 86400
    with Workbench(home) as wb:
        db = sqlite3.connect(wb.store.path)
        columns = "trace_id, step, kind, tool, arguments, result, status = 'ok', error_kind, started_at, duration_ms"
        select = f"SELECT {columns}, origin, error, attempts, parent FROM steps WHERE started_at >= {since}"
        import pandas as pd

        works = (lambda: wb.steps(since), lambda: db.execute(select).fetchall(), lambda: pd.read_sql(select, db))
        ours, rows, frame = in_turns(works, 7)
        count = len(wb.steps(since))
    return (
        f"a week's wb.steps(), {count:,} rows: {ours:.3f} CPU s; {ours / rows:.2f} times fetchall ({rows:.3f}), "
        f"{ours / frame:.2f} times pandas.read_sql ({frame:.3f})"
    )


def apart(work, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        print("  " + process.submit(work, *arguments).result(), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--keep", type=Path, help="a new folder in which the last workspace stays")
    options = parser.parse_args()
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists already")
    for count in options.steps:
        with tempfile.TemporaryDirectory() as scratch:
            log, small = Path(scratch, "log.jsonl"), Path(scratch, "small")
            home = options.keep if options.keep and count == options.steps[-1] else Path(scratch, "home")
            write_log(log, 9)
            lines = log.read_text("utf-8").splitlines()
            first = json.loads(lines[0])["trace_id"]
            log.write_text("\n".join(line for line in lines if first in line), "utf-8")
            with Workbench(small) as wb:
                wb.import_traces(log)
            write_log(log, count)
            print(f"{count:,} steps, {log.stat().st_size / 2**20:.0f} MB of JSONL", flush=True)
            apart(importing, home, log, count)
            apart(opening, home, small)
            apart(week, home)
            print(f"  store: {(home / '.workbench/store.db').stat().st_size / 2**20:.0f} MB")


if __name__ == "__main__":
    main()
