"""The CPU time of refusing input past each limit, beside that of parsing 64 MB with the standard library.

python -m benchmarks.limits
"""

import json
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.support.oversized import COUNTED, REFUSALS, attempted

expected = REFUSALS | COUNTED
with tempfile.TemporaryDirectory() as folder:
    said = attempted(Path(folder), expected)
for attempt, (words, seconds) in sorted(said.items(), key=lambda pair: pair[1][1]):
    print(f"{seconds:5.2f} s  {attempt}", "" if expected[attempt] in words else f"NOT REFUSED: {words}")
print(f"{median(seconds for _, seconds in said.values()):5.2f} s  the median of {len(said)}")

lines = [json.dumps({"tool": "shop.total", "params": {"order": 7, "note": "x" * 72}})] * 2**19
began = time.process_time()
for line in lines:
    json.loads(line)
print(f"{time.process_time() - began:5.2f} s  baseline: json.loads on {sum(map(len, lines)) / 2**20:.0f} MB of lines")
