"""Two people on one store: Ann in JupyterLab, and Bob in a kernel of his own."""

import json
import os

import pytest
from jupyter_client.manager import start_new_kernel
from playwright.sync_api import expect

from tests.support.chats import call, chat, refunded, refused
from tests.support.lab import WAIT_MS, unlabelled
from workbench.core.finding import Finding
from workbench.store.findings import Findings

CELLS = ("%findings --review", "%findings --queue --overlap 1", "%problems", "%dashboard", "%problems --disputed")


@pytest.fixture
def bob(tmp_path):
    """Runs code in Bob's kernel."""
    manager, client = start_new_kernel(cwd=str(tmp_path), env=os.environ | {"WORKBENCH_USER": "bob"})

    def run(code):
        reply = client.execute_interactive(code, timeout=WAIT_MS / 1000)["content"]
        assert reply["status"] == "ok", reply

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def order(view):
    return view.locator("tr[data-id]").evaluate_all("rows => rows.map(row => row.dataset.id)")


def under_the_pointer(row):
    """Puts the pointer just inside the row's top, and gives a function that says which row is there now."""
    row.scroll_into_view_if_needed()
    box = row.bounding_box()
    point = [box["x"] + 200, box["y"] + 3]
    row.page.mouse.move(*point)
    return lambda: row.page.evaluate("at => document.elementFromPoint(...at).closest('tr')?.dataset.id", point)


def test_two_people_see_each_others_work_and_settle_what_they_disagree_on(lab, bench, bob, tmp_path):
    wb = bench({})
    declined = chat("Pay", call("pay_order", "Error: the card was declined"), "Sorry.", id="pay")
    wb.import_traces([refused(id="a"), refused(id="b"), refunded(id="c"), declined])
    Findings(wb.store).add(
        Finding(
            *(f"f-{n:02}", "Velmora", "counterfeit", "high", 0.6, f"Listing {n} offers a copy."),
            *([{"text": "新款 高仿 跑鞋", "offset": 3, "length": 2}], wb.trace().id, [1], "shop.check"),
            needs_review=True,
            created_at=1e9 - n,
        )
        for n in range(14)
    )
    opening = "%env WORKBENCH_USER=ann\n%load_ext workbench\nfrom workbench import Workbench\n"
    notebook = lab.new(f"{opening}wb = Workbench({json.dumps(str(tmp_path))})", *CELLS)
    notebook.start(0)
    bob("from workbench import Workbench\nwb = Workbench('.')")
    notebook.finish()
    view, keys = notebook.run(1).widget(1), lab.page.keyboard
    note = view.get_by_label("Note", exact=True)

    # While Ann types, Bob judges that finding and others, which takes them out of her filter.
    view.locator("tr[data-id=f-03]").click()
    keys.type("nsold by a")
    before, pointed = order(view), under_the_pointer(view.locator("tr[data-id=f-05]"))
    bob("wb.label(['f-00', 'f-01', 'f-03', 'f-04'], 'false_positive', '是玩具')")
    expect(view.locator("tr[data-id=f-03]")).to_contain_text("False positivebob · 是玩具")
    expect(view.locator(".wb-title").first).to_have_text("10 of 14 findings need review")
    keys.type(" fan")
    expect(note).to_have_value("sold by a fan")
    assert (order(view), pointed()) == (before, "f-05")
    keys.press("Enter")
    expect(view.get_by_role("status")).to_contain_text("Read theirs first")
    expect(note).to_have_value("sold by a fan")
    keys.press("c")
    expect(view.get_by_role("status")).to_contain_text("A colleague disagrees on 1 finding")
    expect(view.locator("tr[data-id=f-04]")).to_be_focused()
    assert wb.disagreements()["notes"].tolist() == [{"bob": "是玩具", "ann": "sold by a fan"}]

    # Once she has left the table, it catches up.
    notebook.cell(0).locator(".cm-content").click()
    expect(view.locator("tr[data-id=f-04]")).to_have_count(0)
    view.locator("[data-facet=state][data-value=disputed]").click()
    expect(view.locator("tr[data-id]")).to_have_count(1)
    expect(view.locator(".wb-evidence")).to_contain_text("bob: false positive")
    expect(settle := view.get_by_role("button", name="Settle as confirmed")).to_be_enabled()
    settle.dblclick()
    expect(view.get_by_role("status")).to_have_text("Settled 1 finding: confirmed.")
    bob("assert wb.findings().set_index('id').loc['f-03', ['verdict', 'verdict_by']].tolist() == ['confirmed', 'ann']")

    # In her queue, those that Bob judged come again, with no sign of it.
    queue = notebook.run(2).widget(2)
    expect(queue.locator(".wb-title").first).to_have_text("10 findings for you to judge")
    assert order(queue)[:4] == ["f-00", "f-01", "f-02", "f-04"] and "玩具" not in queue.inner_html()
    bob("assert wb.explore_findings(queue=True).to_frame().id.tolist() == ['f-11', 'f-12', 'f-13']")
    expect(queue).to_contain_text("3 with bob")
    queue.locator("tr[data-id=f-00]").click()
    keys.type("ffcc")
    expect(queue.locator(".wb-title").first).to_have_text("6 findings for you to judge")
    keys.type("cccccc")
    expect(queue.locator("tr[data-id=f-11]")).to_be_focused()
    assert wb.agreement()[["first", "second", "cases", "agreement"]].to_numpy().tolist() == [["ann", "bob", 4, 0.5]]

    problems = notebook.run(3).widget(3)
    expect(problems.locator("tr[data-id]")).to_have_count(2)
    first, second = order(problems)
    problems.locator("tr[data-id]").first.click()
    problems.locator(".wb-example").first.click()
    problems.get_by_label("A note").fill("Told the shop")
    pointed = under_the_pointer(problems.locator("tr[data-id]").last)
    bob(f"wb.mark_problem('{first}', 'fixed')")
    expect(problems.locator(f"tr[data-id={first}]")).to_contain_text("fixedbob")
    expect(problems.locator(".wb-detail")).to_contain_text("bob marked it fixed")
    expect(problems.locator(".wb-dialogue").first).to_be_visible()
    expect(problems.get_by_label("A note")).to_have_value("Told the shop")
    assert (order(problems), pointed()) == ([first, second], second)

    board = notebook.run(4).widget(4)
    expect(board.locator("tr[data-id]")).to_have_count(4)
    before, pointed = order(board), under_the_pointer(board.locator("tr[data-id]").first)
    bob(f"wb.import_traces([{refused(id='new')!r}])")
    expect(board.locator(".wb-title").first).to_contain_text("5 calls")
    expect(board.get_by_role("button", name="The list has changed")).to_be_visible()
    assert (order(board)[:4], pointed()) == (before, before[0])
    board.locator("tr[data-id]").first.click()
    board.get_by_label("Note").fill("It gave up.")
    trace = before[0].partition("/")[0]
    bob(f"wb.rate('{trace}', 'good', 'It was polite.')")
    expect(board).to_contain_text("Rated good by bob")
    board.get_by_role("button", name="Bad").click()
    expect(board).to_contain_text("Rated good by bob, bad by ann")

    settling = notebook.run(5).widget(5)
    expect(settling).to_contain_text("Failed, according to ann. It gave up.")
    settling.locator(".wb-title").click()
    keys.press("g")
    expect(settling.locator(".wb-title")).to_have_text("Nothing is left to settle")
    expect(board).to_contain_text("Succeeded, as settled by ann")
    assert unlabelled(queue) == unlabelled(view) == lab.errors == []
