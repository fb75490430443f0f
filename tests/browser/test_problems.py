"""Problems and the review, in real JupyterLab."""

import json

from playwright.sync_api import expect

from tests.support.chats import refunded, refused
from tests.support.lab import VIEWPORT, unlabelled

SETUP = '%load_ext workbench\nfrom workbench import Workbench\nwb = Workbench(".")\nwb.import_traces("log.json")'
SAID = "[(o.success, o.note, o.step) for key in wb.conversations().id for o in wb.conversation(key).outcomes]"


def test_an_analyst_marks_a_problem_and_rates_a_sample_by_keyboard(lab):
    notebook = lab.new(SETUP, "%problems", "%problems --review")
    (notebook.path.parent / "log.json").write_text(
        json.dumps([refused("<b>1</b>"), refunded(), refunded(), refunded()])
    )
    notebook.run()
    view, keys = notebook.widget(1), lab.page.keyboard
    expect(view.locator(".wb-title").first).to_have_text("1 open problem in 1 of 4 conversations")
    lab.page.set_viewport_size({"width": 1024, "height": 768})
    lab.page.evaluate("jupyterapp.shell.expandLeft()")
    lab.until(lambda: view.bounding_box()["width"] < 700)
    assert view.locator("td:has(> .wb-problem-title)").bounding_box()["width"] > 250
    lab.page.set_viewport_size(VIEWPORT)
    view.locator("tr[data-id]").click()
    expect(view.locator(".wb-example")).to_contain_text("<b>1</b>")
    keys.press("f")
    expect(view.locator("tr[data-id]")).to_contain_text("fixed")
    notebook.expect_value("wb.problems()[0].status", "fixed")

    review = notebook.widget(2)
    review.locator(".wb-title").click()
    keys.type("jntoo slow")
    keys.press("Enter")
    expect(review.locator(".wb-wrong")).to_contain_text("refund_order")
    # The second key was pressed on the conversation that the first had rated.
    lab.page.evaluate(
        """() => { for (const key of "bg")
            document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true})); }"""
    )
    expect(review.get_by_role("status")).to_contain_text("Nothing was done")
    assert notebook.evaluate(SAID) == [[False, "too slow", 2]]
    expect(review.get_by_label("Note")).to_have_value("")
    keys.press("g")
    expect(review.locator(".wb-title")).to_contain_text("50% (1 of 2;")
    notebook.evaluate("0")
    review.get_by_role("button", name="Good").dblclick()
    expect(review.locator("[aria-busy=true]")).to_have_count(0)
    assert len(notebook.evaluate(SAID)) == 3
    assert unlabelled(view) == unlabelled(review) == lab.errors == []
