import re
import sqlite3
import subprocess
import sys
from datetime import UTC, datetime

import pandas as pd
import pytest

from tests.support.servers import depot
from workbench import Workbench
from workbench.core import clock
from workbench.core.bundled import bundled
from workbench.core.rates import rate

WEEK = "2026-W40"
MONDAY = datetime(2026, 9, 28, tzinfo=UTC).timestamp()
DAY = 86_400
CASES = pd.DataFrame({"request": [f"read gauge {number}" for number in range(12)], "expected": "gauge"})
FINDINGS = [
    {"subject": "<script>alert(1)</script>", "kind": "fake", "severity": "high", "summary": "Sold as the brand"},
    {"subject": "L-2", "kind": "fake", "severity": "high"},
    {"subject": "L-3", "kind": "fake", "severity": "low", "needs_review": True},
    {"subject": "It holds 5.", "kind": "unsourced_claim", "severity": "low"},
]


@pytest.fixture(scope="module")
def wb(tmp_path_factory):
    """Two weeks of use. In the second, a tool breaks and selection regresses. No server runs afterwards."""
    home = tmp_path_factory.mktemp("audit")
    (home / "workbench.toml").write_text('[policy]\nretries = 0\nbreaker_failures = 99\ndeny = ["flaky"]')
    with Workbench(home, {"mcpServers": {"depot": depot.entry(home / "ledger")}}) as live:
        for start, broken, chosen in ((MONDAY - 6 * DAY, 0, "depot.gauge"), (MONDAY + DAY, 12, "depot.ship")):
            with clock.sample_time(start):
                for number in range(20):
                    live.call("gauge", {"name": "a", "broken": number < broken})
                live.evaluate(CASES, selector=lambda request, tools, name=chosen: [name], name="gauges", cache=False)
        with clock.sample_time(MONDAY + 6 * DAY + 20 * 3600):
            live.call("flaky")
            live.call("report", {"findings": FINDINGS})
        live.label(live.findings().query("subject == 'L-2'")["id"].item(), "false_positive")
    with Workbench(home) as reading:
        yield reading


def text_of(html):
    return re.sub(r"<(script|style)\b.*?</\1>|<[^>]+>", " ", html, flags=re.DOTALL)


def test_page_one_has_the_state_and_ranked_actions(wb):
    state, *actions = repr(wb.audit(WEEK).summary()).splitlines()
    assert "22 calls went to 3 tools" in state and "down from 100%" in state and "1 evaluation regressed" in state
    assert actions[0].startswith("1. depot.gauge fails: The gauge is stuck") and "(12 of " in actions[0]
    assert "12 cases broke" in actions[1] and "1 high-severity finding" in actions[2]


def test_the_figures_equal_what_the_printed_expression_gives(wb):
    shown = wb.audit(WEEK).section("usage")
    expression = re.search(r"<pre>(wb\.steps.*?)</pre>", shown.html)[1]
    calls = eval(type(shown.html)(expression).unescape(), {"wb": wb})
    assert rate(calls["ok"].sum(), len(calls)) in shown.text
    for _, tool in calls.groupby("tool"):
        assert rate(tool["ok"].sum(), len(tool)) in shown.html


def test_the_findings_equal_what_their_expression_gives(wb):
    shown = wb.audit(WEEK).section("detections")
    expression = re.search(r"<pre>(wb\.findings.*?)</pre>", shown.html)[1]
    assert f"{len(eval(type(shown.html)(expression).unescape(), {'wb': wb}))} findings came up" in shown.text


def test_refusals_and_false_alarms_are_counted(wb):
    audit = wb.audit(WEEK)
    assert "policy refused 1" in repr(audit.section("approvals"))
    assert rate(1, 1) in audit.section("detections").html
    assert "1 finding" in repr(audit.section("backlog"))


def test_the_time_zone_moves_sunday_evening_into_the_next_week(wb):
    assert "20 calls" in repr(wb.audit(WEEK, timezone="Asia/Shanghai"))
    assert "2 calls" in repr(wb.audit("2026-W41", timezone="Asia/Shanghai"))


def test_an_empty_week_says_so_and_its_sections_are_lines(wb):
    audit = wb.audit("2026-W10")
    assert "No calls were recorded this week." in repr(audit)
    assert "<table" not in audit._repr_html_()


def test_an_empty_week_names_the_last_one_with_calls(wb):
    assert f"add --week {WEEK}." in repr(wb.audit("2026-W45").summary())
    assert "--week" not in repr(wb.audit("2026-W10"))


def test_the_report_hides_its_code_keeps_text_as_text_and_every_link_leads_somewhere(wb, tmp_path):
    report = wb.report("weekly-audit", week=WEEK, out=tmp_path)
    html = report.html.read_text("utf-8")
    assert "audit.section" not in html and "<script>alert(1)" not in html and "&lt;script&gt;alert(1)" in html
    links = set(re.findall(r'<a href="#([\w-]+)"', html))
    assert any(link.startswith("trace-") for link in links) and links <= set(re.findall(r' id="([\w-]+)"', html))
    assert "sample data" in text_of(html) and report.notebook.exists()
    assert report.html.name in (tmp_path / "index.html").read_text("utf-8")


def test_plain_papermill_writes_the_page_in_chinese(wb, tmp_path):
    template = bundled("notebooks") / "reports" / "weekly_audit.ipynb"
    # Importing the workbench first only spares papermill seconds of its start.
    papermill = "import workbench.app; from papermill.cli import papermill; papermill()"
    command = [sys.executable, "-c", papermill, template, tmp_path / "run.ipynb", "--no-progress-bar"]
    for pair in {"home": wb.home, "week": WEEK, "language": "zh", "out": tmp_path}.items():
        command += ["-p", *pair]
    subprocess.run(command, check=True, capture_output=True)
    page = text_of((tmp_path / f"weekly-audit-{WEEK}-zh.html").read_text("utf-8"))
    assert "3 个工具共被调用 22 次" in page and "What to do" not in page


def test_an_edited_record_is_an_urgent_action(wb, tmp_path):
    (tmp_path / ".workbench").mkdir()
    with sqlite3.connect(wb.workspace.store_file) as source, sqlite3.connect(tmp_path / ".workbench/store.db") as copy:
        source.backup(copy)
        copy.execute("UPDATE steps SET status = 'ok' WHERE error_kind = 'denied'")
    with Workbench(tmp_path) as edited:
        assert "The record was changed" in repr(edited.audit(WEEK))
