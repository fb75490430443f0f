"""What the audit and the checkup say of tools."""

import pytest

from tests.health.workspace import Shop, days_ago
from tests.support.servers.launch import general
from workbench import Workbench
from workbench.gateway import run
from workbench.health.symptom import Symptom


@pytest.mark.parametrize("is_demo", [False, True])
def test_the_machines_speed_changes_no_grade_in_the_demo(tmp_path, monkeypatch, is_demo):
    if is_demo:
        Workbench.demo(tmp_path, []).close()
    real, slowness = run.time.perf_counter, 1
    monkeypatch.setattr(run, "time", type("Time", (), {"perf_counter": lambda: real() * slowness}))
    with Shop(tmp_path, ["total"]) as shop:
        for days, slowness in ((7, 0.01), (0, 1000)):  # noqa: B007
            with days_ago(days):
                assert all(shop.wb.call("total", {"order": n}).ok for n in range(15))
        assert ("slower" in shop.wb.checkup()["total"].causes) is not is_demo
        assert ("slowed" in shop.wb.audit().summary().text) is not is_demo


def test_page_one_names_the_newest_rollbacks_and_calls_no_unknown_tool_well(tmp_path):
    with Shop(tmp_path, ["total", "stock"]) as shop:
        with days_ago(7):
            shop.wb.checkup()
            for number in range(4):
                shop.wb.retire("total").rollback(f"Reason {number}.")
        text = shop.wb.audit("last").summary().text
    assert "passed 0 of 2 tools. It could not grade 2" in text
    assert "Reason 3." in text and "Reason 0." not in text


def test_a_whole_result_is_not_called_by_its_path():
    facts = {"field": "$", "before": "object", "now": "string", "since": "2026-12-21", "count": 5}
    retyped = Symptom("results_retyped", "red", facts)
    assert "it returns text, where it used to return an object" in retyped.reason()
    for kind in ("results_retyped", "results_empty", "results_rescaled", "empty"):
        each = Symptom(kind, "red", facts)
        assert "$" not in each.reason() + each.advice() + each.reason("zh") + each.advice("zh")


def test_a_tool_that_enforces_a_rule_is_neither_paused_nor_blamed(bench):
    wb = bench({"kit": general()}, "[policy]\nretries = 0")
    assert {wb.call("fail", {"message": "Sold out"}).error_kind for _ in range(5)} == {"tool_error"}
    assert wb.problems()[0].fault == "caller"
    assert wb.checkup()["fail"].use.judged == 0
