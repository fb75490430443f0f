"""Take the README's pictures in real JupyterLab, in both themes.

workbench demo --home DEMO
python docs/screenshots.py DEMO OUT
"""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support.lab import Lab, Tab, jupyter_lab, launch_chromium

demo, out = (Path(each).resolve() for each in sys.argv[1:])
with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright, jupyter_lab(Path(folder)) as server:
    browser = launch_chromium(playwright)
    lab = Lab(browser, server)
    lab.page.set_viewport_size({"width": 1280, "height": 1400})
    notebook = lab.new(
        f"%load_ext workbench\nwb = %mcp connect --demo brand feedback --home {demo}\n"
        "wb.run('brand-check', {'listing': 'L-1057'});",
        "%%ask\nCheck listing L-1042 for brand abuse",
        "%mcp tools suggestion",
        "%%ask --new\n我建议增加夜间模式",
    ).run(0, 1, 2)
    notebook.widget(1).locator("tr[data-id]", has_text="brand.scan_text").click()
    notebook.widget(1).locator(".wb-detail .wb-parts").wait_for()
    lab.screenshots(notebook.cell(1), out / "trace")
    lab.screenshots(notebook.cell(2), out / "explorer")
    notebook.start(3)
    notebook.widget(3).get_by_role("button", name="Approve").wait_for()
    lab.screenshots(notebook.cell(3), out / "approval")
    for theme in ("light", "dark"):
        page = Tab(browser, max((demo / "reports").glob("weekly-audit-*.html")), dark=theme == "dark").page
        page.screenshot(path=out / f"audit-{theme}.png", clip={"x": 120, "y": 0, "width": 1040, "height": 760})
