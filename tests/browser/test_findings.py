"""Triage in real JupyterLab."""

import csv
import io

from playwright.sync_api import expect

from tests.support.lab import unlabelled

SETUP = """
%load_ext workbench
from workbench import Workbench
from workbench.core.finding import Finding
from workbench.core.trace import Trace
from workbench.store.findings import Findings
from workbench.store.recorder import Recorder

PIXEL = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"
wb = Workbench(".")
trace = Trace("t" * 32, "call", 1e9, "the check behind it")
Recorder(wb.store).begin_trace(trace)
Findings(wb.store).add(
    Finding(
        f"f-{n:02}", "Velmora" if n % 2 else "Kestrix", "counterfeit", "high" if n < 4 else "low", 1 - n / 25,
        f"=item {n} <script>alert(1)</script>",
        [{"text": "新款 高仿 <b>跑鞋</b>", "offset": 3, "length": 2}, {"image": PIXEL, "box": [0, 0, 1, 1]}],
        trace.id, [1], "shop.check", needs_review=True, created_at=1e9 - n,
    )
    for n in range(25)
)
"""
JUDGED = "wb.findings().dropna(subset='verdict').set_index('id').verdict.to_dict()"


def test_an_analyst_triages_with_the_keyboard_and_takes_the_selection_away(lab):
    notebook = lab.new(SETUP, "explorer = %findings\nexplorer", "%findings --kind counterfeit --since 2001-01-01")
    notebook.run(0, 1)
    view, keys = notebook.widget(1), lab.page.keyboard
    status, title = view.get_by_role("status"), view.locator(".wb-title").first
    expect(title).to_have_text("25 of 25 findings need review")

    view.locator("tr[data-id=f-00]").click()
    expect(view.locator(".wb-evidence mark")).to_have_text("高仿")
    expect(view.locator(".wb-evidence")).to_contain_text("<b>跑鞋</b>")
    expect(view.locator(".wb-evidence .wb-box")).to_have_count(1)

    # Typed faster than the kernel answers, each key still reaches the next finding.
    keys.type("ccfnsold by a fan")
    keys.press("Enter")
    expect(status).to_have_text("Annotated 1 finding.")
    assert notebook.evaluate(JUDGED) == {"f-00": "confirmed", "f-01": "confirmed", "f-02": "false_positive"}
    expect(view.locator("tr[data-id=f-03]")).to_contain_text("sold by a fan")

    view.get_by_role("slider").fill("95")
    expect(view.locator("[data-figure=precision]")).to_contain_text("2 of 2 judged")
    view.get_by_role("slider").fill("80")
    expect(view.locator("[data-figure=precision]")).to_contain_text("2 of 3 judged")
    expect(view.locator("[data-figure=volume] .wb-value")).to_have_text("6")

    view.locator("[data-facet=state][data-value=to_review]").click()
    view.locator("[data-facet=subject][data-value=Velmora]").click()
    expect(title).to_have_text("11 of 12 matching findings need review")
    view.locator("tr[data-id=f-03]").click()
    keys.press("a")
    expect(view).to_contain_text("All 11 ticked")
    notebook.expect_value("len(explorer.to_frame())", 11)
    keys.press("f")
    expect(status).to_have_text("Dismissed 11 findings.")
    assert len(notebook.evaluate(JUDGED)) == 14
    keys.press("u")
    expect(status).to_have_text("Undone for 11 findings.")
    assert len(notebook.evaluate(JUDGED)) == 3
    expect(view.locator(".wb-evidence")).to_contain_text("no verdict")

    keys.type("xjx")
    expect(view).to_contain_text("2 ticked")
    notebook.expect_value("list(explorer.to_frame().id)", ["f-03", "f-05"])
    with lab.page.expect_download() as download:
        view.get_by_role("button", name="CSV").click()
    rows = list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    assert [(row["id"], row["summary"][:7]) for row in rows] == [("f-03", "'=item "), ("f-05", "'=item ")]

    view.get_by_role("button", name="Open trace").click()
    expect(view.locator(".wb-trace-of")).to_contain_text("the check behind it")
    assert not lab.errors

    judged = notebook.evaluate(JUDGED)

    # Judging carries on past the end of a page.
    view = notebook.run(2).widget(2)
    view.locator("tr[data-id=f-09]").click()
    lab.page.keyboard.press("c")
    expect(view.locator("tr[data-id=f-10]")).to_be_focused()
    lab.page.keyboard.press("f")
    expect(view.get_by_role("status")).to_have_text("Dismissed 1 finding.")
    assert notebook.evaluate(JUDGED) == judged | {"f-09": "confirmed", "f-10": "false_positive"}

    # Keys reach the explorer from its evidence too, and never the notebook, where x cuts a cell and r makes it raw.
    view.locator("tr[data-id=f-11]").click()
    view.locator(".wb-evidence mark").click()
    keys.type("xr")
    expect(view.get_by_role("status")).to_have_text("Reopened 1 finding.")
    assert [cell.cell_type for cell in notebook.save().cells] == ["code"] * 3

    # A note stays with the finding that it was typed for, and is not erased by opening it.
    view.locator("tr[data-id=f-12]").click()
    keys.type("nseen before")
    view.locator("tr[data-id=f-13]").click()
    keys.press("c")
    expect(view.locator("tr[data-id=f-13]")).to_contain_text("Confirmed")
    view.locator("tr[data-id=f-12]").click()
    keys.press("n")
    expect(view.get_by_label("Note", exact=True)).to_have_value("seen before")
    keys.press("Enter")
    notes = "wb.findings().set_index('id').note[['f-12', 'f-13']].tolist()"
    assert notebook.evaluate(notes) == ["seen before", ""]

    # Ticks outlast their page.
    keys.press("x")
    keys.press("PageDown")
    expect(view).to_contain_text("1 ticked, 1 on other pages")
    view.locator("tr[data-id=f-20]").click()
    keys.type("xf")
    expect(view.get_by_role("status")).to_have_text("Dismissed 2 findings.")
    assert unlabelled(view) == []

    # The first explorer has followed what was done in the second.
    expect(title).to_have_text("9 of 12 matching findings need review")
    notebook.evaluate("explorer.refresh_static()")
    notebook.reopen(reload=False)
    expect(notebook.output(1).get_by_text("9 of 12 matching findings need review")).to_be_visible()
