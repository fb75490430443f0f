"""Whether the demo's grades and actions depend on the machine's speed.

python benchmarks/demo_pace.py [--times 10] [--pack NAME]

The demo runs twice. The second run is slowed while its servers start and from its third week on, which is what looks
like tools getting slower: its processes are paused and continued fifty times a second. Exits 1 if the runs differ.
"""

import argparse
import re
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from workbench import Workbench
from workbench.health.history import latest_checkup

CYCLE_SECONDS = 0.02


def signal_all(family, name):
    for process in family:
        with suppress(psutil.NoSuchProcess):
            getattr(process, name)()


def run(home, times, packs):
    log = home.with_suffix(".log")
    with log.open("w") as out:
        demo = psutil.Popen([sys.executable, "-m", "workbench", "demo", "--home", home, *packs], stdout=out)
    while demo.poll() is None:
        said = log.read_text()
        if times == 1 or ("Started" in said and len(re.findall(r"^\d{4}-W\d\d:", said, re.MULTILINE)) < 2):
            time.sleep(0.1)
            continue
        family = [demo, *demo.children(recursive=True)]
        for _ in range(25):
            try:
                signal_all(family, "suspend")
                time.sleep(CYCLE_SECONDS * (1 - 1 / times))
            finally:
                signal_all(family, "resume")
            time.sleep(CYCLE_SECONDS / times)
    if demo.returncode:
        return {f"The demo exited {demo.returncode}."}
    with Workbench(home) as wb:
        grades = [f"{card.tool}: {card.grade} {card.causes}" for card in latest_checkup(wb.store, time.time()).cards]
        return {*grades, *(line for line in wb.audit().summary().text.splitlines() if line)}


parser = argparse.ArgumentParser()
parser.add_argument("--times", type=float, default=10)
parser.add_argument("--pack")
options, runs = parser.parse_args(), []
with tempfile.TemporaryDirectory() as folder:
    for name, times in (("quick", 1), ("slow", options.times)):
        began = time.monotonic()
        runs.append(run(Path(folder) / name, times, ["--pack", options.pack] * bool(options.pack)))
        print(f"{name}: {time.monotonic() - began:.0f} s, {len(runs[-1])} grades and lines of page one", flush=True)
for line in sorted(runs[0] ^ runs[1]):
    print("only when", "quick:" if line in runs[0] else "slow:", line)
print("The runs are the same." if runs[0] == runs[1] else "The runs differ.")
sys.exit(runs[0] != runs[1])
