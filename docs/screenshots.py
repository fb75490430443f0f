"""Take the README's pictures, in real JupyterLab: an invented agent's log, imported as a user's own would be.

python docs/screenshots.py docs/images
"""

import sys
import tempfile
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support.lab import Lab, jupyter_lab, launch_chromium
from workbench import Workbench
from workbench.app.demo import invented_agent
from workbench.core import clock
from workbench.core.period import Period

SCALE = 1.5


def audit_of_a_log(home):
    with Workbench(home) as wb:
        for weeks_ago in reversed(range(4)):
            start, end = Period.current("week", wb.timezone).earlier(weeks_ago + 1).bounds
            with clock.sample_time(end):
                wb.import_traces(invented_agent.conversations(start, end - start - 120, weeks_ago), outcome="resolved")
        return wb.audit("last").save()


def keep(picture, name):
    Image.open(BytesIO(picture)).convert("RGB").quantize(256).save(Path(sys.argv[1]) / name, optimize=True)


with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright, jupyter_lab(Path(folder)) as server:
    browser, home = launch_chromium(playwright), Path(folder) / "shop"
    page = browser.new_page(viewport={"width": 1040, "height": 1400}, device_scale_factor=SCALE)
    page.goto(audit_of_a_log(home).as_uri())
    top_problems = page.locator(".wb-actions").first.bounding_box()
    keep(
        page.screenshot(
            clip={"x": 0, "y": 0, "width": 1040, "height": top_problems["y"] + top_problems["height"] + 16}
        ),
        "audit.png",
    )
    page.close()

    lab = Lab(browser, server, SCALE)
    lab.page.set_viewport_size({"width": 1180, "height": 1500})
    notebook = lab.new(
        f"%load_ext workbench\nfrom workbench import Workbench\nwb = Workbench({str(home)!r})\n"
        "late = next(each for each in wb.problems() if each.kind == 'false_success')\n"
        "refund = next(each for each in late.traces[::-1] if wb.trace(each).request.isascii())",
        "%problems",
        "%trace {refund}",
    ).run()
    for cell, row, name in ((1, "billing.issue_refund fails", "problems.png"), (2, "billing.", "trace.png")):
        notebook.widget(cell).locator("tr[data-id]", has_text=row).first.locator("td").nth(1).click()
        notebook.widget(cell).locator(".wb-detail .wb-label").first.wait_for()
        keep(notebook.cell(cell).screenshot(), name)
