"""Inspecting 200 simulated devices, 10 of them dead: all at once, beside one at a time.

    python benchmarks/netops_inspection.py [--sample-seconds 10]

With the default rules the second half takes over half an hour, nearly all of it waiting between counter samples.
"""

import argparse
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from workbench import Workbench
from workbench.packs.netops import PACK
from workbench.packs.netops.lab.world import Lab

DEVICES, DEAD = 200, 10


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample-seconds", type=float, default=10)
    seconds = parser.parse_args().sample_seconds
    with tempfile.TemporaryDirectory() as home:
        data = Path(home) / "netops"
        Lab(data).create(time.time(), floors=DEVICES - 2)
        (data / "rules.yaml").write_text(f"sample_seconds: {seconds}\n")
        serve = ["-m", "workbench", "serve", "netops", "--data", str(data)]
        servers = {
            part: {"command": sys.executable, "args": [*serve, part], "env": PACK.demo_env} for part in PACK.parts
        }
        with Workbench(home, {"mcpServers": servers}) as wb:
            for n in range(1, DEAD + 1):
                wb.call("inject_lab_fault", {"fault": "device_down", "target": f"sw-f{n * 19}"})
            names = [device["device"] for device in wb.call("list_devices").result["devices"]]

            started = time.perf_counter()
            steps = wb.run("inspection").to_frame().query("ok")
            together = time.perf_counter() - started
            states = Counter(row["state"] for row in steps["result"].iloc[-1]["devices"])
            print(f"the inspection skill: {together:.1f} s, {dict(states)}", flush=True)

            started = time.perf_counter()
            states = Counter(wb.call("get_health_score", {"device_ip": name}).result["state"] for name in names)
            apart = time.perf_counter() - started
            print(f"one at a time: {apart:.1f} s, {dict(states)}; {apart / together:.1f} times as long")


if __name__ == "__main__":
    main()
