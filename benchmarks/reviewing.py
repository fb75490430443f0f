"""Reviewing together: what a queue costs beside the plain explorer, and how soon a colleague's verdict is shown.

python benchmarks/reviewing.py [FINDINGS]
"""

import io
import os
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stdout
from random import Random
from statistics import median

from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display

from workbench import Workbench
from workbench.core.finding import Finding
from workbench.store.findings import Findings

BOB = """
import sys, time
from workbench import Workbench
wb = Workbench(sys.argv[1])
for line in sys.stdin:
    wb.label(line.strip(), "confirmed")
    print(time.time(), flush=True)
"""


def cpu_ms(work, *arguments):
    """Of this thread: counting goes on in another, and keeps no key waiting."""
    began = time.thread_time()
    result = work(*arguments)
    return (time.thread_time() - began) * 1000, result


def delays(explorer, home):
    """Seconds from each verdict in another process until the page that the kernel sends has it."""
    ids, draw = [row["id"] for row in explorer.page["rows"]], Random(0)
    environment = os.environ | {"WORKBENCH_USER": "bob"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", BOB, home], env=environment, **pipes) as bob:
        for place, key in enumerate(ids):
            time.sleep(draw.random())
            print(key, file=bob.stdin, flush=True)
            given = float(bob.stdout.readline())
            while "bob" not in explorer.page["rows"][place]["html"]:
                time.sleep(0.01)
            yield time.time() - given


def main(count):
    os.environ["WORKBENCH_USER"] = "ann"
    InteractiveShell.instance()
    with tempfile.TemporaryDirectory() as home, Workbench(home) as wb:
        Findings(wb.store).add(
            Finding(f"f-{n}", f"brand {n % 50}", "copy", "high", 0.5, "A copy.", [], "t", [1], "a.b", created_at=n)
            for n in range(count)
        )
        wb.explore_findings(until=1, queue=True)
        for name, options in {"queue": {"overlap": 0.2}, "explorer": {}}.items():
            opened, view = cpu_ms(lambda options=options: wb.explore_findings(**options))
            keys = [cpu_ms(view.press, "Confirm", row["id"])[0] for row in view.page["rows"]]
            print(f"{name}: opens in {opened:.0f} ms; a verdict takes {median(keys):.0f} ms, at most {max(keys):.0f}")
        with redirect_stdout(io.StringIO()):
            display(view)
            found = list(delays(view, home))
            view.leave()
            view.refresh_static()
        print(f"a colleague's verdict is shown after {median(found):.1f} s, at most {max(found):.1f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
