import pandas as pd
import pytest

from workbench import Workbench, WorkbenchError
from workbench.core.catalog import Catalog, Tool
from workbench.core.trace import Step
from workbench.ui import kit
from workbench.ui.tools.catalog_view import description
from workbench.ui.traces.trace_view import request_line, step_cells, trace_body
from workbench.ui.widgets.live import Panel
from workbench.ui.widgets.paged import PagedTable
from workbench.ui.widgets.paging import FrameSource
from workbench.ui.widgets.schema_form import SchemaForm

SCHEMA = {
    "properties": {
        "size": {"enum": ["small", "large"], "default": "small"},
        "gift": {"type": "boolean"},
        "count": {"type": "integer"},
    },
    "required": ["count"],
}


def test_a_form_shows_its_defaults_and_sends_only_what_was_entered():
    form = SchemaForm(SCHEMA)
    assert form.controls["size"].label == "small (default)"
    with pytest.raises(WorkbenchError, match="Fill in count"):
        form.arguments()
    form.controls["count"].value, form.controls["gift"].value = "0", False
    assert form.arguments() == {"count": 0, "gift": False}


@pytest.mark.parametrize("count", [11, 60])
def test_every_case_of_a_confusion_cell_can_be_read(bench, count):
    cases = [{"request": f"Parcel number {n}?", "expected": "parcel"} for n in range(count)]
    tools = Catalog([Tool("shop", "order"), Tool("shop", "parcel")])
    html = bench({}).evaluate(cases, tools, selector=lambda request, tools: "order").confusion()._repr_html_()
    assert all(case["request"] in html for case in cases)


def test_a_table_in_a_panel_is_saved_with_its_filter_and_count():
    frame = pd.DataFrame({"status": ["ok", "awaiting_approval", "ok"]})
    table = PagedTable(FrameSource(frame, [kit.Column("status", "Status")], facets=["status"]))
    panel, saved = Panel(table), []
    panel.refresh_static_soon = lambda seconds=None: saved.append(panel.static())
    table.query = {"filters": {"status": "awaiting_approval"}}
    assert "Filtered to 1 of 3 rows, by status: awaiting approval." in saved[-1]


def test_markup_escapes_text_and_drops_a_link_that_runs_code():
    made = kit.el("a", ["<b>", (None, False, 0)], iter(["\ud800"]), kit.Markup("<i>"), href="javascript:x", title='"')
    assert made == '<a title="&#34;">&lt;b&gt;0\ufffd<i></a>'


def test_a_row_previews_the_summary_of_a_result_as_text():
    step = Step("t", 1, "call_tool", 0, "shop.stock", result={"rows": [], "summary": "<b>None left"}, status="ok")
    assert step_cells(step)[3] == "&lt;b&gt;None left"


def test_a_wrapped_sentence_is_joined_and_a_list_of_arguments_is_not():
    long = "Count the units of a product that are left in the warehouse, in any size"
    shown = description(Tool("shop", "stock", f"{long}\nor colour.\n{long}\nsku: its code"))
    assert "any size or colour.\nCount" in shown and "any size\nsku: its code" in shown


def test_an_imported_answer_is_drawn_as_markdown_with_no_made_up_timeline(tmp_path):
    call = {"id": "c", "type": "function", "function": {"name": "find", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "Where is it?"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": "on  its  way,  " * 20},
        {"role": "assistant", "content": "It is **late**."},
    ]
    with Workbench(tmp_path) as wb:
        wb.import_traces([{"messages": messages}])
        body = trace_body(wb.trace())
    assert "<strong>late</strong>" in body and "wb-track" not in body and "no text" in body
    assert kit.preview("on   its   way   " * 20).endswith("…")


def test_a_skills_input_is_not_shown_as_json():
    assert request_line('brief {"topic":"a\\nb"}', 200) == "brief (topic: a b)"
