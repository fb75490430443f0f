"""How long the step table takes to paint in JupyterLab, from running its cell until its rows show."""

import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support.lab import Lab, jupyter_lab, launch_chromium
from workbench import Workbench

SIZES = (100, 10_000, 100_000)


def fill(home, count):
    with (home / "steps.jsonl").open("w") as lines:
        for number in range(count):
            step = {"trace_id": f"t{number // 5}", "step": number % 5 + 1, "action": "call_tool", "ok": number % 9 > 0}
            step |= {"tool": f"shop.tool_{number % 40}", "params": {"n": number}, "ts": time.time() - number}
            print(json.dumps(step | {"result": {"total": number}, "duration_ms": 12}), file=lines)
    with Workbench(home) as wb:
        wb.import_traces(home / "steps.jsonl")


with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright, jupyter_lab(Path(folder)) as server:
    lab = Lab(launch_chromium(playwright), server)
    for count in SIZES:
        (home := Path(folder, f"home-{count}")).mkdir()
        fill(home, count)
        opening = f"%load_ext workbench\nfrom workbench import Workbench\nwb = Workbench({str(home)!r})"
        notebook, times = lab.new(opening, *["%trace --all"] * 6).run(0), []
        for cell in range(1, 7):
            began = time.perf_counter()
            notebook.start(cell)
            notebook.widget(cell).locator("tr[data-id]").first.wait_for()
            times.append(time.perf_counter() - began)
            time.sleep(1)
        print(f"{count:7,} steps: {median(times[1:]) * 1000:.0f} ms")
        lab.close_notebooks()
