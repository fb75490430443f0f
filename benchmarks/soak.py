"""Many recorded calls with server restarts, and what the process holds after a fifth of them and at the end.

python benchmarks/soak.py [--calls 50000]
"""

import argparse
import gc
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil

from workbench import Workbench

SERVER = Path(__file__).parents[1] / "tests/support/servers/plain.py"


def holdings():
    gc.collect()
    process = psutil.Process()
    return {
        "MB": round(process.memory_info().rss / 2**20, 1),
        "objects": len(gc.get_objects()),
        "files": process.num_fds(),
        "threads": threading.active_count(),
        "processes": len(process.children(recursive=True)),
    }


def soak(home, calls, restart_every):
    """The server exits in the middle of a call, every so many calls."""
    held = []
    Path(home, "workbench.toml").write_text("[policy]\nbreaker_seconds = 0")
    with Workbench(home, {"mcpServers": {"kit": {"command": sys.executable, "args": ["-S", str(SERVER)]}}}) as wb:
        for number in range(1, calls + 1):
            if number % restart_every == restart_every // 2:
                assert wb.call("kit.crash", timeout=60).error_kind == "connection"
            else:
                assert wb.call("kit.echo", {"text": f"call {number}"}, timeout=60).result == f"call {number}"
            if number in (calls // 5, calls):
                held.append(holdings())
        outcome = wb.verify()
        assert outcome.ok and outcome.steps == calls
    return held


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=50_000)
    calls, began = parser.parse_args().calls, time.monotonic()
    with tempfile.TemporaryDirectory() as home:
        early, late = soak(home, calls, 500)
    print(f"after {calls // 5:,} calls: {early}\nafter {calls:,} calls: {late}")
    print(f"{calls // 500} restarts, {time.monotonic() - began:.0f} s; every step is stored and verifies")


if __name__ == "__main__":
    main()
