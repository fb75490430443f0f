"""The weekly audit on a large store, beside the same on the demo's.

workbench demo --home DEMO
python benchmarks/store_scale.py --keep LARGE
python benchmarks/audit_scale.py DEMO LARGE
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

for home, week in zip(sys.argv[1:], ["", "last", "last"], strict=False):
    with tempfile.TemporaryDirectory() as out:
        began = time.perf_counter()
        command = [sys.executable, "-m", "workbench", "report", "--home", home, "--week", week, "--out", out]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            summary = process.stdout.read()
            # The peak is that of the largest process, which is the notebook's kernel.
            peak = os.wait4(process.pid, 0)[2].ru_maxrss / 1024
        size = next(Path(out).glob("weekly-audit-*.html")).stat().st_size / 1e6
        print(f"{home}: {time.perf_counter() - began:.1f} s, peak {peak:.0f} MB, HTML {size:.1f} MB\n  {summary[:110]}")
