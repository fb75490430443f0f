import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.servers import depot, inspector
from workbench import Workbench
from workbench.text.redact import PLACEHOLDER, Redactor

PRIVATE = [
    "lin.wei@example.com",
    "13812345678",
    "+1 415-555-0132",
    "11010519491231002X",
    "sk-ant-api03-" + "aB3" * 14,
    "ghp_" + "aB3d" * 9,
    "AKIA" + "Z7QX" * 4,
    "ORD-20261225",
    "hunter2-of-the-server",
]


@pytest.fixture(scope="module")
def wb(tmp_path_factory):
    home = tmp_path_factory.mktemp("redaction")
    (home / "workbench.toml").write_text("[redaction]\npatterns = { order = 'ORD-\\d{8}' }")
    server = depot.entry(home / "ledger") | {"env": {"DEPOT_TOKEN": PRIVATE[-1]}}
    with Workbench(home, {"mcpServers": {"depot": server}}) as opened:
        yield opened


@pytest.mark.parametrize("frame", ["Reach me at {} today", "请联系{}，谢谢"])
@pytest.mark.parametrize("private", PRIVATE)
def test_the_caller_gets_the_real_value_and_no_file_or_view_does(wb, frame, private):
    text = frame.format(private)
    step = wb.call("mirror", {"value": text})
    stored = wb.trace(step.trace_id).steps[0]
    assert step.result == {"value": text}
    assert stored.result["value"] == frame.format(wb.store.redactor.placeholder_in(stored.result["value"]))
    assert stored.arguments == stored.result
    assert private not in step._repr_html_() + repr(step)
    assert not any(private.encode() in path.read_bytes() for path in wb.home.rglob("*") if path.is_file())


@pytest.mark.parametrize("text", ["2026-12-25 14:03:09", "10.20.30.40", "1766671389", "v1.24.3", "共 12,345.67 元"])
def test_ordinary_figures_stay(text):
    assert Redactor(b"key").text(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "reset my password please",
        "I typed my password 5 times",
        "not that password again!",
        "she changed her password 2026-03-12.",
        "forgot password https://example.com/r1",
        "kubectl get secret db-creds-v2",
    ],
)
def test_talk_of_a_password_stays(text):
    assert Redactor(b"key").text(text) == text


@pytest.mark.parametrize(
    ("frame", "secret"),
    [
        ("line vty 0 4\n password 7 {}\n login", "cisco"),
        ('{{"config": "line con 0\\n password 5 {}\\n"}}', "abcdefgh"),
        ('["password 7 {}"]', "cisco"),
        (" ppp chap password 7 {}", "cisco"),
        ("then type password 7 {}", "0236"),
        ("先输入 password 7 {}", "0822455D0A16，再保存"),
    ],
)
def test_a_devices_numbered_password_is_hidden_however_it_is_spelled(frame, secret):
    assert PLACEHOLDER.sub(secret, hidden := Redactor(b"key").text(frame.format(secret))) == frame.format(secret)
    assert secret[:4] not in hidden


def test_a_placeholder_is_never_sent_to_a_tool(wb):
    stored = wb.trace(wb.call("mirror", {"value": PRIVATE[0]}).trace_id).steps[0]
    assert wb.call("mirror", stored.arguments).error_kind == "invalid_arguments"


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from([*PRIVATE[:7], "价格", "cheap", "😀"]), max_size=6), st.integers(0, 6))
def test_evidence_offsets_follow_the_redacted_text(parts, place):
    text = " ; ".join([*parts[:place], "BRAND", *parts[place:]])
    redactor = Redactor(b"key")
    moved = redactor.value({"text": text, "offset": text.index("BRAND"), "length": 5})
    assert moved["text"][moved["offset"] :][: moved["length"]] == "BRAND"
    assert redactor.text(moved["text"]) == moved["text"]


def test_only_the_workspaces_own_labels_are_placeholders(wb):
    assert wb.call("mirror", {"value": "Re: [case#20260301] [commit#3fa9c1d2]"}).ok
    assert wb.call("mirror", {"value": "[order#20260301]"}).error_kind == "invalid_arguments"


def test_a_reference_to_a_record_is_sent_unless_it_was_made_as_a_placeholder(wb):
    assert wb.call("mirror", {"value": "See [id#12345678]"}).result == {"value": "See [id#12345678]"}
    hidden = (wb.store.redactor.value({"身份证号": f"44030619900101{n:04}"})["身份证号"] for n in range(9999))
    alike = next(each for each in hidden if each[4:-1].isdecimal())
    assert wb.call("mirror", {"value": alike}).error_kind == "invalid_arguments"


def test_a_replay_does_not_call_a_redacted_call_the_same(wb):
    orders = (f"ORD-{n:08}" for n in range(9999))
    for private in (PRIVATE[0], next(each for each in orders if wb.store.redactor.text(each)[7:-1].isdecimal())):
        replay = wb.replay(wb.call("mirror", {"value": private}).trace_id, live=True)
        assert (replay.same, replay.diff()["change"].tolist()) == (False, ["could not be checked"])
    assert "1 of 1 call could not be checked" in replay._repr_html_()
    assert wb.replay(wb.call("mirror", {"value": "[case#20260301]"}).trace_id, live=True).same


def test_an_address_as_a_cases_id_is_not_stored(wb):
    cases = [
        {"id": name, "request": f"mirror {n}", "expected": "mirror"}
        for n, name in enumerate((PRIVATE[0], "15012349876"))
    ]
    run = wb.evaluate(cases, selector=lambda request, tools: "depot.mirror")
    ids = [result.case.id for result in run.stored.results]
    assert PLACEHOLDER.fullmatch(ids[0]) and ids[1] == "15012349876"
    assert not any(PRIVATE[0].encode() in path.read_bytes() for path in wb.home.rglob("*") if path.is_file())


def test_a_finding_is_not_lost_because_its_input_was_redacted(bench, tmp_path):
    wb, state = bench({"site": inspector.entry(tmp_path / "state.json")}), tmp_path / "state.json"
    for area in (PRIVATE[0], "north"):
        state.write_text(json.dumps({"findings": [{"subject": f"oven {len(area)}", "kind": "hot", "summary": ""}]}))
        assert wb.call("inspect", {"area": area}).ok
    wb.label(wb.findings()["id"], "confirmed")
    state.write_text(json.dumps({"findings": []}))
    assert wb.recheck().summary.endswith("1 confirmed finding lost, 1 could not be checked")
