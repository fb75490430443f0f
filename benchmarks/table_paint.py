"""How long the step table and the findings explorer take to paint in JupyterLab, at 100 rows and at 100,000.

    python benchmarks/table_paint.py [TURNS]

The page times itself, from running the cell until the frame that shows the rows. The sizes take turns in one notebook,
and each turn opens its store anew, so that nothing is remembered from the last.
"""

import json
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median, quantiles

from findings_explorer import invented
from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support.lab import Lab, jupyter_lab, launch_chromium
from workbench import Workbench
from workbench.store.findings import Findings

SIZES = (100, 100_000)
#: Each magic, and what shows once its filters are filled in too.
MAGICS = {"%trace --all": "option[value='shop.tool_7']", "%findings": ".wb-facets"}

PAINT = """async ([index, filters]) => {
    const notebook = jupyterapp.shell.currentWidget.content, cell = notebook.widgets[index].node;
    const shown = (selector) => new Promise((resolve) => {
        const observer = new MutationObserver(() => {
            if (!cell.querySelector(`wb-live ${selector}`)) return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - began)));
        });
        observer.observe(cell, { childList: true, subtree: true });
    });
    notebook.activeCellIndex = index;
    const times = Promise.all([shown("tr[data-id]"), shown(filters)]), began = performance.now();
    await jupyterapp.commands.execute("notebook:run-cell");
    return times;
}"""


def fill(home, count):
    home.mkdir()
    with (home / "steps.jsonl").open("w") as lines:
        for number in range(count):
            step = {"trace_id": f"t{number // 5}", "step": number % 5 + 1, "action": "call_tool", "ok": number % 9 > 0}
            step |= {"tool": f"shop.tool_{number % 40}", "params": {"n": number}, "ts": time.time() - number}
            print(json.dumps(step | {"result": {"total": number}, "duration_ms": 12}), file=lines)
    with Workbench(home) as wb:
        wb.import_traces(home / "steps.jsonl")
        Findings(wb.store).add(invented(count))


def measure(lab, homes, turns):
    opening = [f"wb.close()\nwb = Workbench({str(home)!r})" for home in homes.values()]
    first = "%load_ext workbench\nfrom workbench import Workbench\nwb = Workbench()"
    notebook, times = lab.new(first, *opening, *MAGICS).run(0), defaultdict(list)
    for turn in range(turns + 1):
        for cell, (magic, filters) in enumerate(MAGICS.items(), 1 + len(SIZES)):
            for count in SIZES[:: -1 if turn % 2 else 1]:
                lab.command("notebook:clear-all-cell-outputs")
                notebook.run(1 + SIZES.index(count))
                time.sleep(0.3)
                taken = lab.page.evaluate(PAINT, [cell, filters])
                # The first turn loads the kernel's modules and the page's scripts.
                times[magic, count] += [taken] if turn else []
                time.sleep(1.2)
    return times


with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    homes = {count: Path(folder, f"home-{count}") for count in SIZES}
    for count, home in homes.items():
        fill(home, count)
    with jupyter_lab(Path(folder)) as server:
        times = measure(Lab(launch_chromium(playwright), server), homes, int(sys.argv[1]) if sys.argv[1:] else 15)
    for (magic, count), taken in times.items():
        rows, filters = zip(*taken, strict=True)
        low, middle, high = quantiles(rows)
        print(
            f"{magic:12} {count:7,} rows: painted in {middle:.0f} ms (quartiles {low:.0f}–{high:.0f}), "
            f"with its filters in {median(filters):.0f} ms"
        )
