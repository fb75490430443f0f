"""The confusion matrix, the labeller, the drafts and a sentence's evidence, in real JupyterLab."""

import csv
import json

from playwright.sync_api import expect

SETUP = """
%load_ext workbench
from workbench import Workbench
from workbench.core.catalog import Catalog, Tool
from workbench.core.trace import Step, Trace
from workbench.provenance.checker import check
from workbench.evals.trace_labels import Labelling
from workbench.store.recorder import Recorder
from workbench.ui.evals.labeller import Labeller

wb = Workbench(".")
tools = Catalog([Tool("shop", "order"), Tool("shop", "parcel")])
for n, request in enumerate(["你好", "Where is <b>it</b>?", "Thanks"]):
    Recorder(wb.store).begin_trace(Trace(str(n) * 32, "ask", 1e9 - n, request))
"""
EVALUATE = """
cases = [{"request": "Where is <b>it</b>?", "expected": "parcel"}, {"request": "My invoice", "expected": "order"}]
wb.evaluate(cases, tools, selector=lambda request, tools: "order")
"""
LABEL = """
from pathlib import Path
Labeller(Labelling(wb.store, Path("labels.csv"), None, None), tools)
"""
DRAFTS = """
wb.draft_cases("tools", tools, path="drafts.jsonl")
wb.confirm_cases("drafts.jsonl", tools)
"""
CHECK = """
step = Step("t", 1, "call_tool", 0, "shop.stats", result="The hit rate is 93%.", status="ok")
check(Trace("t", "ask", 0, answer="The hit rate is 97%.", steps=[step]))
"""


def test_a_click_shows_the_cases_labels_are_saved_and_a_sentence_opens(lab):
    notebook = lab.new(SETUP, EVALUATE, LABEL, CHECK, DRAFTS).run()

    evaluation = notebook.output(1)
    card = evaluation.locator("[data-point]:visible")
    plot = evaluation.locator(".nsewdrag")
    plot.scroll_into_view_if_needed()
    expect(card).to_have_count(0)
    # The confused tool comes first, so its mistake is at the top right.
    plot.click(position={"x": plot.bounding_box()["width"] * 0.75, "y": 10}, force=True)
    expect(card).to_contain_text("Expected shop.parcel, selected shop.order: 1 case")
    expect(card).to_contain_text("Where is <b>it</b>?")

    labeller = notebook.output(2)
    title = labeller.locator(".wb-title:visible")
    labeller.locator(f"tr[data-id='{'0' * 32}']").click()
    lab.page.keyboard.press("c")
    expect(title).to_have_text("2 requests to label")
    entry = labeller.get_by_placeholder("Type a tool's name")
    entry.fill("parcle")
    labeller.get_by_role("button", name="Correct").click()
    expect(labeller.locator(".wb-notice:visible")).to_contain_text('Did you mean "shop.parcel"?')
    entry.fill("parcel")
    labeller.get_by_role("button", name="Correct").click()
    expect(title).to_have_text("1 request to label")
    with (notebook.path.parent / "labels.csv").open(encoding="utf-8-sig") as file:
        saved = [(row["request"], "shop.parcel" in row["expected"]) for row in csv.DictReader(file)]
    assert saved == [("你好", False), ("Where is <b>it</b>?", True)]

    evidence = notebook.output(3).locator("mark")
    expect(evidence).to_be_hidden()
    notebook.output(3).locator("summary").click()
    expect(evidence).to_be_visible()
    expect(evidence).to_have_text("93%")

    drafts = notebook.widget(4)
    drafts.locator("tr[data-id]").first.click()
    expect(drafts.locator(".wb-detail")).to_contain_text("Weak: the description")
    lab.page.keyboard.press("d")
    expect(drafts.locator(".wb-headline")).to_contain_text("0 confirmed · 1 dropped")
    drafts.get_by_role("button", name="Confirm").dblclick()
    expect(drafts.locator(".wb-headline")).to_contain_text("1 confirmed · 1 dropped")
    lines = (notebook.path.parent / "drafts.jsonl").read_text().splitlines()
    assert [json.loads(line)["tags"] for line in lines[:3]] == [["dropped-draft"], ["near-miss"], ["draft"]]
    assert not lab.errors
