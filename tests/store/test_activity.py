"""The dashboard's figures, without a browser."""

import json
import time

import pytest

from tests.support.servers.launch import plain, until
from tests.support.stores import BOTH
from workbench.core.errors import UsageError

pytestmark = BOTH


@pytest.fixture
def wb(bench, tmp_path):
    found = {"findings": [{"subject": "<b>L-1</b>", "kind": "fake"}]}
    calls = [("a.x", 60, True, 10), ("a.x", 120, False, 30), ("b.y", 7200, True, 50), ("b.y", 9 * 86400, False, 70)]
    log = [
        {"trace_id": n, "tool": tool, "ts": time.time() - age, "ok": ok, "duration_ms": ms, "result": found}
        for n, (tool, age, ok, ms) in enumerate(calls)
    ]
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, log)))
    workbench = bench({"kit": plain()})
    workbench.import_traces(tmp_path / "log.jsonl")
    workbench.loop.run(workbench.gateway.aside, "probe", "kit.echo", {})
    return workbench


@pytest.mark.parametrize(
    ("filters", "title", "rows"),
    [
        ({}, "3 calls, 1 failed", 3),
        ({"since": "1h"}, "2 calls, 1 failed", 2),
        ({"since": "2020-01-01", "tool": "b.y"}, "2 calls, 1 failed", 2),
        ({"origin": "probe"}, "1 call, none failed", 1),
        ({"origin": "all", "since": 0}, "5 calls, 2 failed", 5),
        ({"origin": "eval"}, "No calls", 0),
    ],
)
def test_the_filters_apply_to_the_figures_and_the_rows(wb, filters, title, rows):
    board = wb.dashboard(**filters)
    assert title in board.static() and len(board.to_frame()) == rows


def test_latency_and_findings_and_text_stays_text(wb):
    html = wb.dashboard().static()
    assert "30 ms" in html and "95% within 48 ms" in html
    assert html.count("&lt;b&gt;L-1&lt;/b&gt;: fake") == 2 and "<b>L-1" not in html


def test_it_follows_the_store_until_the_workbench_closes(wb):
    board = wb.dashboard()
    wb.call("kit.echo")
    until(lambda: "4 calls" in board.static())
    wb.close()
    until(lambda: "no longer updates" in board.static())


def test_a_wrong_origin_or_time_is_refused(wb):
    with pytest.raises(UsageError, match='Did you mean "live"'):
        wb.dashboard(origin="life")
    with pytest.raises(UsageError, match="as a time"):
        wb.dashboard("yesterday-ish")
