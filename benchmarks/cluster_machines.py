"""A batch of writes on two workers that are machines to each other, beside one process; then one worker is cut off.

    python -m benchmarks.cluster_machines [--rows 600]

It needs root and iproute2. The caller with PostgreSQL and the scheduler, and each worker, get a network namespace;
each worker also gets a host name and a folder of its own. The MCP server answers one call at a time, in 100 ms.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from tests.support.postgres import KEY, Postgres
from tests.support.servers.launch import until
from workbench import Workbench

HUB, WORKERS = "192.0.2.1", (2, 3)
SERVER = """
import sys, time
from mcp.server.mcpserver import MCPServer
server = MCPServer("press", log_level="CRITICAL")
@server.tool()
async def stamp(ticket: str) -> str:
    "Stamp a ticket."
    time.sleep(0.1)
    with open(sys.argv[1], "a") as made:
        print(ticket, file=made)
    return "Stamped."
server.run()
"""
SKILL = """
name: stamp
description: Stamp a ticket.
input: {type: object, properties: {ticket: {type: string}}, required: [ticket]}
tools: [stamp]
steps: [{id: done, tool: stamp, arguments: {ticket: "{{ input.ticket }}"}}]
"""


def ip(words):
    subprocess.run(["ip", *words.split()], check=True)


def in_own_network(rows):
    name = f"workbench-{os.getpid()}"
    with ExitStack() as stack:
        for each in (name, *(f"{name}-{number}" for number in WORKERS)):
            ip(f"netns add {each}")
            stack.callback(ip, f"netns delete {each}")
            ip(f"-n {each} link set lo up")
        ip(f"-n {name} link add hub up type bridge")
        ip(f"-n {name} address add {HUB}/24 dev hub")
        for number in WORKERS:
            ip(f"-n {name} link add cable{number} master hub up type veth peer name eth0 netns {name}-{number}")
            ip(f"-n {name}-{number} address add 192.0.2.{number}/24 dev eth0")
            ip(f"-n {name}-{number} link set eth0 up")
        again = [sys.executable, "-m", __spec__.name, "--rows", str(rows), "--inside", name]
        subprocess.run(["ip", "netns", "exec", name, *again], check=True)


def start_worker(stack, network, number, scheduler):
    folder = stack.enter_context(tempfile.TemporaryDirectory())
    named = ["unshare", "--uts", "sh", "-c", 'hostname "$0" && exec "$@"', f"worker-{number}"]
    dask = [sys.executable, "-m", "dask", "worker", scheduler, "--nthreads=1", "--no-nanny", "--no-dashboard"]
    process = subprocess.Popen(
        ["ip", "netns", "exec", f"{network}-{number}", *named, *dask, "--interface=eth0"],
        cwd=folder,
        env={"PATH": os.environ["PATH"], "HOME": folder, "TMPDIR": folder},
        stderr=subprocess.DEVNULL,
    )
    stack.callback(process.wait)
    stack.callback(process.kill)


def measure(network, rows):
    import dask
    from distributed import Client, LocalCluster

    dask.config.set({"distributed.scheduler.worker-ttl": "20s"})
    with ExitStack() as stack:
        server, home = stack.enter_context(Postgres(host=HUB)), Path(stack.enter_context(tempfile.TemporaryDirectory()))
        os.environ.update(WORKBENCH_STORE=server.url(server.database()), WORKBENCH_KEY=KEY)
        press = {"command": sys.executable, "args": ["-c", SERVER, str(made := home / "made")]}
        (home / "mcp.json").write_text(json.dumps({"mcpServers": {"press": press}}))
        (home / "skills").mkdir()
        (home / "skills/stamp.yaml").write_text(SKILL)
        cluster = stack.enter_context(LocalCluster(n_workers=0, host=HUB, dashboard_address=None, silence_logs=50))
        client, wb = stack.enter_context(Client(cluster)), stack.enter_context(Workbench(home))
        for number in WORKERS:
            start_worker(stack, network, number, cluster.scheduler_address)
        client.wait_for_workers(2, 120)

        def stamped(name):
            return Counter(each for each in made.read_text().split() if each.startswith(name))

        def batch(name, scheduler):
            tickets = pd.DataFrame({"ticket": [f"{name}-{number}" for number in range(rows)]})
            began = time.perf_counter()
            frame = wb.batch("stamp", tickets, concurrency=2 if scheduler else 8, progress=False, scheduler=scheduler)
            seconds, counts = time.perf_counter() - began, stamped(name)
            repeated, outcomes = counts.total() - len(counts), frame["status"].value_counts().to_dict()
            print(f"{name}: {seconds:.1f} s; {len(counts)} written, {repeated} repeated; {outcomes}", flush=True)
            return seconds

        print(f"speed-up {batch('alone', None) / batch('spread', client):.2f}")
        with ThreadPoolExecutor() as threads:
            running = threads.submit(batch, "cut", client)
            until(lambda: len(stamped("cut")) > rows / 3, 600)
            ip(f"link set cable{WORKERS[0]} down")
            running.result()
        unknown = wb.unknown_writes()
        for write in unknown.itertuples():
            wb.settle_write(write.id, made=write.arguments["ticket"] in stamped("cut"))
        print(f"{len(unknown)} writes were under way at the cut, and are now settled from the server's own record")
        ip(f"link set cable{WORKERS[0]} up")
        time.sleep(15)
        batch("cut", None)
        print(wb.verify().problems or "Every chain is intact.", wb.traces()["status"].value_counts().to_dict())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=600)
    parser.add_argument("--inside", help=argparse.SUPPRESS)
    given = parser.parse_args()
    measure(given.inside, given.rows) if given.inside else in_own_network(given.rows)
