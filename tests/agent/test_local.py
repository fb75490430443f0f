import sys
from datetime import UTC, datetime

import pytest

from workbench import WorkbenchError
from workbench.agent.local.filling import fill

NOW = datetime(2026, 12, 25, tzinfo=UTC)
TEXT, WHOLE = {"type": "string"}, {"type": "integer"}
LEVEL = {"type": "string", "enum": ["高", "中", "低"], "description": "高 (urgent, 紧急); 低 (minor, 不急)"}


@pytest.mark.parametrize(
    ("request_", "properties", "expected"),
    [
        (
            "Is port 3 up on 10.0.0.1?",
            {"device_ip": TEXT, "port_index": WHOLE},
            {"device_ip": "10.0.0.1", "port_index": 3},
        ),
        (
            "查一下10.0.0.1的3号端口",
            {"device_ip": TEXT, "port_index": WHOLE},
            {"device_ip": "10.0.0.1", "port_index": 3},
        ),
        ("Add 2.5 and 4", {"a": {"type": "number"}, "b": {"type": "number"}}, {"a": 2.5, "b": 4}),
        ("What changed in the last two weeks?", {"days": WHOLE}, {"days": 14}),
        ("最近十天的提交", {"days": WHOLE}, {"days": 10}),
        ("现在东京几点", {"timezone": TEXT}, {"timezone": "Asia/Tokyo"}),
        (
            "Convert 4:30 pm to Europe/London from New York",
            {"source_timezone": TEXT, "time": TEXT, "target_timezone": TEXT},
            {"source_timezone": "America/New_York", "time": "16:30", "target_timezone": "Europe/London"},
        ),
        ("Check listing L-1042", {"listing": TEXT}, {"listing": "L-1042"}),
        ("Show the status of /srv/repo.", {"repo_path": TEXT}, {"repo_path": "/srv/repo"}),
        (
            'Mail "see you at 5" to a@example.com',
            {"to": TEXT, "body": TEXT},
            {"to": "a@example.com", "body": "see you at 5"},
        ),
        ("Search the documents for refund policy", {"query": TEXT}, {"query": "refund policy"}),
        ("导出中文报表很紧急", {"priority": LEVEL}, {"priority": "高"}),
        ("Why does Wi-Fi drop on floor 3?", {"area": TEXT}, {"area": "floor 3"}),
        ("为什么三楼的无线总掉线", {"area": TEXT}, {"area": "三楼"}),
        ("limit=5 name: alpha", {"limit": WHOLE, "name": TEXT}, {"limit": 5, "name": "alpha"}),
        ("Is the switch up?", {"device_ip": TEXT}, {}),
        ("Compare 10.0.0.1 with 10.0.0.2", {"device_ip": TEXT}, {}),
        ("Add 3 to it", {"a": WHOLE, "b": WHOLE}, {}),
    ],
)
def test_arguments_are_read_and_never_guessed(request_, properties, expected):
    arguments, missing = fill({"properties": properties, "required": list(properties)}, request_, NOW)
    assert arguments == expected
    assert [each.name for each in missing] == [name for name in properties if name not in expected]


def test_it_works_on_a_third_party_server_and_asks_for_what_is_missing(bench, kit):
    wb = bench({"time": {"command": sys.executable, "args": ["-m", "mcp_server_time"]}, "kit": kit})
    trace = wb.ask("What time is it in Tokyo right now?")
    assert (trace.status, trace.model, trace.result["timezone"]) == ("completed", "local", "Asia/Tokyo")
    assert wb.ask("And in Paris?", after=trace).result["timezone"] == "Europe/Paris"

    lacking = wb.ask("What is the current time?")
    assert lacking.status == "needs_input" and "timezone" in lacking.answer
    assert wb.resume(lacking.id, input="Asia/Shanghai").result["timezone"] == "Asia/Shanghai"

    declined = wb.ask("Write me a sonnet about autumn leaves")
    assert "nothing was called" in declined.answer
    assert [step.kind for step in declined.steps] == ["note"]
    assert wb.verify().ok


def test_a_write_waits_and_is_resumed_once_from_another_process(bench, cli):
    wb = bench()
    trace = wb.ask('Send an e-mail to kim@example.com saying "hello"')
    assert trace.status == "awaiting_approval"
    assert wb.approvals()["arguments"].tolist() == [{"to": "kim@example.com", "body": "hello"}]
    assert wb.call("events").result == {"events": []}

    resumed = cli("resume", trace.id[:8], "--approve", "--home", wb.home)
    assert resumed.exit_code == 0 and "kim@example.com" in resumed.stdout
    with pytest.raises(WorkbenchError, match="nothing to resume"):
        wb.resume(trace.id, approve=True)
    assert not any(b"kim@example.com" in path.read_bytes() for path in wb.home.rglob("*") if path.is_file())
    assert wb.verify().ok


def test_a_waiting_run_can_be_rejected_or_stopped(bench):
    wb = bench()
    first, second = (wb.ask("Send an e-mail to kim@example.com") for _ in range(2))
    with pytest.raises(WorkbenchError, match="Approve it or reject it"):
        wb.resume(first.id)
    assert wb.resume(first.id, approve=False, reason="Wrong person").status == "stopped"
    assert wb.stop(second).status == "stopped"
    assert wb.approvals().empty and wb.call("events").result == {"events": []}
