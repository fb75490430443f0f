import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.servers import depot
from tests.support.servers.launch import general, plain, until
from workbench import Workbench

SETTINGS = """
[policy]
deny = ["*.crash"]
backoff = 0
breaker_seconds = 3600
[tools."depot.port"]
aliases = { host = "device_ip" }
[tools."depot.meet"]
timeout = 60
[tools."kit.define"]
approval = "always"
"""


@pytest.fixture(scope="module")
def wb(tmp_path_factory):
    home = tmp_path_factory.mktemp("gateway")
    (home / "workbench.toml").write_text(SETTINGS)
    servers = {"depot": depot.entry(home / "ledger"), "kit": general(), "other": plain()}
    with Workbench(home, {"mcpServers": servers}) as opened:
        yield opened


def times(wb, name):
    return wb.call("times_asked", {"name": name}).result["times"]


def test_a_call_is_recorded_and_the_server_learns_its_trace(wb):
    step = wb.call("kit.inspect")
    trace = wb.trace(step.trace_id)
    assert step.result["meta"]["workbench/trace_id"] == trace.id
    assert (trace.status, trace.catalog_hash) == ("completed", wb.tools.hash)
    assert trace.to_frame()[["tool", "ok", "origin"]].to_numpy().tolist() == [["kit.inspect", True, "live"]]


def test_a_name_on_two_servers_lists_both_and_a_typo_gets_the_near_match(wb):
    twice, typo = wb.call("echo", {"text": "x"}), wb.call("depot.mirorr")
    assert "kit.echo" in twice.error and "other.echo" in twice.error
    assert typo.error_kind == "unknown_tool" and "depot.mirror" in typo.error
    assert [wb.call(f"{server}.echo", {"text": "hi"}).ok for server in ("kit", "other")] == [True, True]


@pytest.mark.parametrize("name", ["device_ip_address", "deviceIp", "host"])
def test_arguments_are_mended_and_recorded_as_proposed_and_sent(wb, name):
    proposed = {name: "10.0.0.1", "index": "5", "mode": "FULL"}
    step = wb.trace(wb.call("port", proposed).trace_id).steps[0]
    assert step.result == step.arguments == {"device_ip": "10.0.0.1", "index": 5, "mode": "full"}
    assert step.detail["proposed"] == proposed


@pytest.mark.parametrize("index", ["five", 5.5, "1e3", True])
def test_a_doubtful_argument_is_refused_and_opens_no_breaker(wb, index):
    for _ in range(4):
        assert wb.call("port", {"device_ip": "x", "index": index}).error_kind == "invalid_arguments"
    assert wb.call("port", {"device_ip": "x", "index": 1}).ok


def test_a_refusal_is_recorded(wb):
    step = wb.call("kit.crash")
    assert wb.trace(step.trace_id).steps[0].error_kind == "denied"


def test_policy_can_ask_approval_of_a_persons_own_call(wb):
    step = wb.call("kit.define", {"name": "fresh", "description": "New."})
    assert step.error_kind == "awaiting_approval" and "kit.fresh" not in wb.tools.names
    assert wb.resume(step.trace_id, approve=True).status == "completed"
    until(lambda: "kit.fresh" in wb.tools.names)


def test_reads_are_retried_until_nearly_all_succeed_and_writes_never_are(wb):
    steps = [wb.call("flaky") for _ in range(500)]
    assert sum(step.ok for step in steps) > 495
    assert 60 < sum(step.attempts > 1 for step in steps) < 120
    assert wb.call("ship", {"name": "once", "broken": True}).error_kind == "tool_error"
    assert times(wb, "once") == 1


def test_an_error_status_is_a_failure_and_three_in_a_row_open_the_breaker(wb):
    kinds = [wb.call("gauge", {"name": "stuck", "broken": True}).error_kind for _ in range(4)]
    assert kinds == ["tool_error"] * 3 + ["breaker_open"]
    assert times(wb, "stuck") == 12


def test_the_breaker_tries_again_later(bench, tmp_path):
    wb = bench({"depot": depot.entry(tmp_path / "ledger")}, "[policy]\nretries = 0\nbreaker_seconds = 0.2")
    for _ in range(3):
        wb.call("gauge", {"name": "a", "broken": True})
    assert until(lambda: wb.call("gauge", {"name": "a"}).ok)


def test_a_waiting_tool_stalls_no_other(wb):
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(wb.call, "meet", {"mine": "a", "other": "b"})
        assert wb.call("meet", {"mine": "b", "other": "a"}).ok and waiting.result().ok


def test_a_timeout_is_a_failed_step(wb):
    assert wb.call("kit.sleep", {"seconds": 60}, timeout=0.05).error_kind == "timeout"


def test_five_megabytes_are_stored_whole_and_shown_briefly(wb):
    step = wb.call("kit.large", {"size": 5_000_000}, timeout=120)
    trace = wb.trace(step.trace_id)
    assert len(trace.steps[0].result) == 5_000_000
    assert len(trace._repr_html_()) < 100_000


def test_markup_in_a_result_stays_text(wb):
    step = wb.call("mirror", {"value": [{"<b>key</b>": "<script>alert(1)</script>"}]})
    for html in (step._repr_html_(), wb.trace(step.trace_id)._repr_html_()):
        assert "<script>alert" not in html and "<b>key" not in html and "&lt;script&gt;alert" in html
    assert json.loads(json.dumps(step.to_dict()))["ok"]
