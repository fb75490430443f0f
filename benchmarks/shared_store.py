"""A shared store, on a PostgreSQL server that this starts with its default settings, so that every commit is flushed.

    python -m benchmarks.shared_store call | receiver | writers | scale

call      A recorded call beside a bare one, as in call_overhead.py.
receiver  The receiver on each store, as in receiver.py.
writers   How many calls a second the server records for many processes, and what each costs it.
scale     A week's audit and the first page of a table, on about 1 and 10 million steps that end in the same week.
"""

import argparse
import json
import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from zoneinfo import ZoneInfo

import psutil

from benchmarks import call_overhead, receiver, store_scale
from tests.support.postgres import KEY, Postgres
from workbench import Workbench
from workbench.core.period import Period
from workbench.store.copying import tables

WEEK, STEPS_A_WEEK = 7 * 86400, 77_000
#: Of each table that grows, the columns that name a trace or a conversation.
NAMES = {
    "traces": ("id", "conversation"),
    "steps": ("trace_id",),
    "conversations": ("id",),
    "checked": ("id", "first_trace"),
    "occurrences": ("conversation", "trace_id"),
}


def use(server):
    os.environ.update(WORKBENCH_STORE=server.url(name := server.database()), WORKBENCH_KEY=KEY)
    return name


def apart(work, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def call(server, home, options):
    use(server)
    Path(home, "mcp.json").write_text(json.dumps({"mcpServers": {"kit": call_overhead.SERVER}}))
    call_overhead.recorded(home, options.calls, target=2)


def receive(server, home, options):
    originals = list(receiver.recorded(["openai_agents"]))
    on_file, _ = receiver.ours(originals, options.spans, f"{home}/file")
    use(server)
    shared, _ = receiver.ours(originals, options.spans, f"{home}/shared")
    print(f"PostgreSQL takes spans at {on_file / shared:.2f} times SQLite's rate (target 0.5)")


def record(home, calls):
    with Workbench(home) as wb:

        async def one(number):
            async with wb.gateway.open("call", "kit.echo") as run:
                step = run.begin("call_tool", "kit.echo", {"text": f"hello {number}"})
                await run.stored()
                step.result = "x" * 300
                run.end(step)

        for number in range(calls):
            wb.loop.run(one, number)


def writers(server, home, options):
    def server_seconds():
        everyone = psutil.Process(server.pid)
        return sum(sum(each.cpu_times()[:4]) for each in (everyone, *everyone.children()))

    name, calls = use(server), 8 * options.calls
    with ProcessPoolExecutor(8, multiprocessing.get_context("spawn")) as processes:
        list(processes.map(record, [home] * 8, [100] * 8))
        time.sleep(1)
        began, spent = time.perf_counter(), server_seconds()
        list(processes.map(record, [home] * 8, [options.calls] * 8))
        seconds = time.perf_counter() - began
    time.sleep(1)
    ((size,),) = server.run("SELECT pg_total_relation_size('steps') + pg_total_relation_size('traces')", name)
    print(
        f"8 processes: {calls / seconds:,.0f} calls a second; {(server_seconds() - spent) / calls * 1000:.2f} ms "
        f"of the server's processor and {size / (calls + 800):,.0f} bytes of its disk a call"
    )


def import_last_week(home):
    store_scale.write_log(
        log := Path(home, "log.jsonl"), STEPS_A_WEEK, Period.current("week", ZoneInfo("UTC")).bounds[0] - WEEK, 6.99
    )
    with Workbench(home) as wb:
        wb.import_traces(log, agent="shop")
        wb.problems()


def add_earlier_weeks(server, name, weeks):
    """Copies of the last week's rows under other ids. Their hashes do not fit, and nothing timed reads those."""
    with server.connect(name) as db:
        for table, (_, *columns) in (each for each in tables() if each.name in NAMES):
            db.execute(f"CREATE TABLE IF NOT EXISTS public.week_{table} AS SELECT * FROM {table}")
            changed = {each: f"md5({each} || week)" for each in NAMES[table]}
            changed |= {each: f"{each} - week * {WEEK}" for each in ("started_at", "ended_at", "at")}
            names, values = (", ".join(how.get(each, f'"{each}"') for each in columns) for how in ({}, changed))
            db.execute(
                f"INSERT INTO {table} (rowid, {names}) SELECT rowid - week * {STEPS_A_WEEK}, {values} "
                f"FROM generate_series({weeks[-1]}, {weeks[0]}, -1) week, public.week_{table}"
            )
        db.execute("VACUUM ANALYZE")
        db.execute("CHECKPOINT")
        return db.execute("SELECT count(*), pg_database_size(current_database()) / 1e9 FROM steps").fetchone()


def first_page(home):
    with Workbench(home) as wb:
        times = []
        for _ in range(8):
            began = time.perf_counter()
            (table := wb.explore_steps()).static()
            times.append(time.perf_counter() - began)
            assert len(table.page["rows"]) == 15
            table.close()
        return statistics.median(times[1:]), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def audit(home):
    began = time.perf_counter()
    command = [sys.executable, "-m", "workbench", "report", "--home", home, "--week", "last"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert f"{STEPS_A_WEEK:,} calls" in (said := process.stdout.read()), said
        # The peak is that of the largest process, which is the notebook's kernel.
        peak = os.wait4(process.pid, 0)[2].ru_maxrss / 1024
    return time.perf_counter() - began, peak


def scale(server, home, options):
    small, (few, many) = use(server), options.weeks
    for table in NAMES:
        server.run(f"ALTER TABLE {table} ALTER rowid RESTART WITH {many * STEPS_A_WEEK}", small)
    apart(import_last_week, home)
    sizes = {small: add_earlier_weeks(server, small, range(1, few))}
    server.run(f"CREATE DATABASE large TEMPLATE {small}")
    sizes["large"] = add_earlier_weeks(server, "large", range(few, many))
    runs = {name: [] for name in sizes}
    for name in [*sizes] * 3:
        os.environ["WORKBENCH_STORE"] = server.url(name)
        runs[name].append((*audit(home), *apart(first_page, home)))
    medians = [[statistics.median(each) for each in zip(*runs[name], strict=True)] for name in sizes]
    for (steps, size), (seconds, peak, page, page_peak) in zip(sizes.values(), medians, strict=True):
        print(
            f"{steps:,} steps, {size:.1f} GB: audit {seconds:.1f} s in {peak:.0f} MB; "
            f"first page {page * 1000:.0f} ms in {page_peak:.0f} MB"
        )
    audits, pages = (medians[1][place] / medians[0][place] for place in (0, 2))
    print(f"The audit takes {audits:.2f} times as long, and the first page {pages:.2f} (target 2)")


if __name__ == "__main__":
    parts = {"call": call, "receiver": receive, "writers": writers, "scale": scale}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--calls", type=int, default=1500)
    parser.add_argument("--spans", type=int, default=200_000)
    parser.add_argument("--weeks", type=int, nargs=2, default=[13, 130])
    given = parser.parse_args()
    with Postgres() as running, tempfile.TemporaryDirectory() as folder:
        parts[given.part](running, folder, given)
