"""What a view is like on a slow, narrow screen; and what is left of it once it is saved, reloaded or exported."""

import json
import re

from playwright.sync_api import expect

from tests.support.lab import VIEWPORT, out_of_sight, unlabelled
from tests.support.servers.launch import general

SETUP = """
%load_ext workbench
from pathlib import Path
from workbench import Workbench
Path("workbench.toml").write_text('timezone = "Asia/Shanghai"')
wb = Workbench(".", {servers})
wb.call("add", {{"a": 1, "b": 2}})
wb.call("fail", {{"message": "It <b>broke</b> --> here"}})
"""
CELLS = (
    "%trace --all",
    "%mcp tools e-mail",
    "wb.evaluate([{'request': 'Add 1 and 2', 'expected': 'echo'}], selector=lambda request, tools: 'add')",
    "%%ask --model nobody:none\nAdd 1 and 2",
    "%%ask --new\nWait for 600 seconds",
    "%%ask --new\nSend an e-mail to kim@example.com",
)
TABLE, TOOLS, EVALUATION, WRONG_MODEL, INTERRUPTED, APPROVED = range(1, 7)


def saved_text(notebook, cell):
    """What a viewer that allows no comment, style or script shows."""
    html = "".join(output.get("data", {}).get("text/html", "") for output in notebook.save().cells[cell].outputs)
    return re.sub(r"<!--.*?-->|<[^>]*>", "", html, flags=re.DOTALL)


def test_narrow_slow_saved_reloaded_and_exported(lab, tab):
    notebook = lab.new(SETUP.format(servers=json.dumps({"mcpServers": {"kit": general()}})), *CELLS).run(0)
    table, tools = notebook.widget(TABLE), notebook.widget(TOOLS)

    lab.page.set_viewport_size({"width": 1024, "height": 768})
    lab.page.evaluate("jupyterapp.shell.expandLeft()")
    with lab.throttled(4):
        notebook.run(TABLE, TOOLS)
        expect(table.locator("tr[data-id]")).to_have_count(2)
        expect(tools.get_by_role("button", name="Call")).to_be_visible()
    assert tools.get_by_label("to (required)").bounding_box()["width"] > 200
    assert [out_of_sight(view) + unlabelled(view) for view in (table, tools)] == [[], []]
    lab.page.set_viewport_size(VIEWPORT)

    table.get_by_label("Status").select_option("failed")
    expect(table.locator("tr[data-id]")).to_have_count(1)
    lab.until(lambda: "Filtered to 1 of 2 steps, by status: failed." in saved_text(notebook, TABLE))
    assert re.search(r"As of [\d: -]+ CST", saved_text(notebook, TABLE))

    notebook.run(EVALUATION).start(WRONG_MODEL)
    notebook.finish()
    expect(notebook.widget(WRONG_MODEL)).to_contain_text("The run could not start.")
    notebook.start(INTERRUPTED)
    expect(notebook.widget(INTERRUPTED).locator("tr[data-id]", has_text="kit.sleep").last).to_contain_text("running")
    lab.command("notebook:interrupt-kernel")
    notebook.finish()
    for cell in (WRONG_MODEL, INTERRUPTED):
        (error,) = (output for output in notebook.save().cells[cell].outputs if output.output_type == "error")
        assert len(error.traceback) == 1 and "running" not in saved_text(notebook, cell)

    notebook.start(APPROVED)
    expect(notebook.widget(APPROVED).get_by_role("button", name="Approve")).to_be_visible()
    notebook.reload()
    notebook.widget(APPROVED).get_by_role("button", name="Approve").click()
    lab.until(lambda: "completed" in saved_text(notebook, APPROVED))

    page = tab(notebook.export_html()).page
    outputs = page.locator(".jp-OutputArea-output[data-mime-type='text/html']")
    shown = "\n".join(outputs.all_inner_texts()).replace("It <b>broke</b> --> here", "")
    assert not re.search(r"</?[a-z]|[{;] *\n|--wb-|function", shown), shown
    expect(page.locator("tr", has_text="It <b>broke</b> --> here").first).to_contain_text("kit.fail")
    expect(page.locator("tr", has_text="kit.echo → kit.add")).to_have_count(1)

    notebook.evaluate("wb.close()")
    expect(table.get_by_role("alert")).to_contain_text("no longer shows new steps")
    assert lab.errors == []
