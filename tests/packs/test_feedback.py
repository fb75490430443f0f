import sqlite3
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from workbench import Workbench
from workbench.core import clock
from workbench.health.expectations import faults_in
from workbench.health.probe_file import read_probes

DAY = 86_400


@pytest.fixture(scope="module")
def wb(tmp_path_factory):
    home = tmp_path_factory.mktemp("feedback")
    server = {
        "command": sys.executable,
        "args": ["-m", "workbench", "serve", "feedback", "--data", str(home / "new")],
        "env": {"WORKBENCH_SAMPLE_CLOCK": "1"},
    }
    with Workbench(home, {"mcpServers": {"box": server, "twin": server}}) as opened:
        yield opened


def submit(wb, content, server="box", **more):
    return wb.call(f"{server}.submit_improvement_suggestion", {"content": content, **more}, timeout=60)


def total(wb):
    return wb.call("box.get_suggestion_statistics").result["total"]


def test_a_suggestion_gets_an_id_and_defaults_and_only_its_submitter_sees_it(wb):
    made = submit(wb, "  希望支持导出 PDF ", user_id="u-1").result
    assert "evaluate" in made["message"]
    own = wb.call("box.get_suggestion_status", {"suggestion_id": made["id"], "user_id": "u-1"}).result
    assert [own[key] for key in ("content", "category", "priority", "state")] == [
        "希望支持导出 PDF",
        "其他",
        "中",
        "received",
    ]
    other = wb.call("box.get_suggestion_status", {"suggestion_id": made["id"], "user_id": "u-2"})
    assert other.error_kind == "not_found"


@pytest.mark.parametrize(
    "given",
    [
        {"content": " \n"},
        {"content": "长" * 2001},
        {"content": "算了不说了"},
        {"content": "算了，不说了。"},
        {"content": "fine", "category": "闲聊"},
        {"content": "fine", "user_id": "u 1; DROP"},
        {"content": "fine", "user_id": "u" * 65},
        {"content": "fine", "contact": "c" * 129},
    ],
    ids=lambda given: str(given)[-24:],
)
def test_bad_input_stores_nothing(wb, given):
    before = total(wb)
    assert submit(wb, **given).error_kind == "invalid_arguments"
    assert total(wb) == before


def test_the_length_counts_after_trimming_and_a_real_suggestion_may_say_never_mind(wb):
    assert submit(wb, " " * 9 + "长" * 2000).ok
    assert submit(wb, "结算页的金额算了两次，请修复").ok


def test_a_repeat_within_a_day_is_the_same_suggestion_but_not_for_the_anonymous(wb):
    first = submit(wb, "增加夜间模式，谢谢！", user_id="u-3").result["id"]
    assert submit(wb, "增加夜间模式 谢谢", user_id="u-3").result["id"] == first
    assert submit(wb, "增加夜间模式 谢谢", user_id="u-4").result["id"] != first
    assert submit(wb, "Add tabs").result["id"] != submit(wb, "Add tabs").result["id"]
    with clock.sample_time(time.time() + DAY + 60):
        assert submit(wb, "增加夜间模式，谢谢！", user_id="u-3").result["id"] != first


def test_repeats_that_reach_two_servers_at_once_are_one(wb):
    with ThreadPoolExecutor(12) as threads:
        steps = list(threads.map(lambda name: submit(wb, "Faster search", name, user_id="u-5"), ["box", "twin"] * 6))
    assert len({step.result["id"] for step in steps}) == 1
    assert sum(not step.result["duplicate"] for step in steps) == 1


def test_statistics_count_both_languages_and_find_a_spike(wb):
    start = time.time() - 200 * DAY
    for number in range(4):
        with clock.sample_time(start - (number + 1) * 7 * DAY + 3600):
            submit(wb, "Better fonts", user_id=f"old-{number}")
    with clock.sample_time(start + 3600):
        for number in range(6):
            submit(wb, f"发票下载失败 {number}", user_id=f"new-{number}", category="体验问题")
        submit(wb, "Better fonts", user_id="new-9")
    with clock.sample_time(start + 7 * DAY):
        figures = wb.call("box.get_suggestion_statistics").result
    assert figures["total"] == sum(day["count"] for day in figures["daily"]) == 7
    assert {"category": "体验问题", "count": 6} in figures["categories"]
    assert {"发票", "fonts"} <= {each["keyword"] for each in figures["keywords"]}
    assert [spike["people"] for spike in figures["spikes"]] == [6]


def test_a_storage_failure_says_to_retry_later(wb):
    with sqlite3.connect(next((wb.home / "new").glob("*.db"))) as db:
        db.execute("CREATE TRIGGER jam BEFORE INSERT ON suggestions BEGIN SELECT RAISE(ABORT, 'full'); END")
        failed = submit(wb, "Anything")
        db.execute("DROP TRIGGER jam")
    assert failed.error_kind == "unavailable" and "later" in failed.error


def test_every_tool_that_reads_passes_three_probes_in_the_demo(tmp_path):
    with Workbench.demo(tmp_path, packs=["feedback"]) as demo:
        for probe in (probes := read_probes(demo.home / "probes.yaml")):
            assert not faults_in(demo.call(probe.tool, probe.arguments, timeout=60).result, probe.expect, str)
        reads = [tool.bare_name for tool in demo.tools if tool.effect == "read"]
    assert Counter(probe.tool for probe in probes) == dict.fromkeys(reads, 3)
