import json
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.health.workspace import days_ago
from tests.support.servers.launch import until
from tests.support.stores import BOTH
from workbench import WorkbenchError
from workbench.health import history
from workbench.store.conversations import Among
from workbench.store.usage import UsageRecords

MAPS = {
    "arguments": {"order": "order_id"},
    "result": [{"from": "amount.cents", "to": "total", "scale": 0.01, "examples": [[1999, 19.99]]}],
}


def advanced(rollout, stage):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        while rollout.stage != stage:
            rollout.advance()
    return rollout


def totals(wb, count, start=0):
    return [wb.call("shop.total", {"order": f"A{n}"}) for n in range(start, start + count)]


def offered(wb):
    return [name.partition(".")[2] for name in wb.gateway.listing.offered().names]


def shadows(rollout, count):
    until(lambda: rollout.evidence().arms["shadow"]["calls"] == count)
    return rollout.evidence()


def test_a_replacement_from_shadow_to_done_and_back(shop):
    store = shop("total", "total_v2")
    wb = store.wb
    expected = [step.result for step in totals(wb, 100)]
    rollout = wb.replace("total", "total_v2", **MAPS, reason="v1 ends in March")
    assert (rollout.stage, offered(wb)) == ("shadow", ["total"])
    for count in range(1, 21):
        assert totals(wb, 1, count)[0].result == expected[count]
        evidence = shadows(rollout, count)
    assert (evidence.agreed, evidence.concerns) == (20, [])
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        rollout.advance()

    moved = set()
    for stage, least, most in (("5%", 0, 20), ("20%", 3, 45), ("50%", 25, 75), ("100%", 100, 100)):
        advanced(rollout, stage)
        steps = totals(wb, 100)
        assert [step.result for step in steps] == expected
        now = {step.arguments["order"] for step in steps if "rollout" in step.detail}
        assert moved <= now
        assert least <= len(now) <= most
        moved = now
    assert json.loads(steps[0].reply.text) == expected[0]
    assert offered(wb) == ["total"]

    advanced(rollout, "observing")
    assert offered(wb) == ["total_v2"]
    with pytest.warns(UserWarning) as warned:
        rollout.advance()
    assert any("0.0 of 14 days" in str(each.message) for each in warned)
    assert rollout.stage == "done"
    assert wb.checkup().to_frame().tool.tolist() == ["shop.total_v2"]

    assert rollout.rehearse() == ["shop.total has its old contract.", "shop.total answered a call."]
    assert rollout.rollback("a change of mind").stage == "rolled_back"
    assert "rollout" not in totals(wb, 1)[0].detail
    events = history.rollout_events(wb.store, 0, time.time())
    assert events.stage.tolist()[-4:] == ["observing", "done", "rehearsed", "rolled_back"]
    assert events.rolled_back.sum() == 1
    assert wb.verify().ok


def test_a_shadow_neither_holds_up_nor_fails_the_caller_and_is_not_use(shop):
    store = shop("total", "total_copy")
    store.rot("total_copy", hold=True)
    rollout = store.wb.replace("total", "total_copy", ignore=["currency"])
    assert all(step.ok for step in totals(store.wb, 1))
    until(lambda: store.calls("total_copy"))
    store.rot("total_copy", set={"total": 0, "currency": "EUR"})
    assert [each["field"] for each in shadows(rollout, 1).differences] == ["total"]
    store.rot("total_copy", fail=True)
    assert totals(store.wb, 1)[0].result["total"] > 0
    assert any("New kinds of failure: error from the tool" in each for each in shadows(rollout, 2).concerns)
    assert store.wb.checkup()["total_copy"].use.calls == 0


def test_shadows_get_a_process_of_their_own_once_they_make_a_caller_wait(shop):
    store = shop("total", "total_copy")
    store.set(one_at_a_time=True)
    store.wb.replace("total", "total_copy")
    totals(store.wb, 1)
    shadows(store.wb.rollout(), 1)
    store.rot("total_copy", sleep=2)
    totals(store.wb, 1)
    until(lambda: len(store.calls("total_copy")) == 2)
    totals(store.wb, 1)
    store.rot("total_copy", hold=True)
    assert all(step.ok for step in totals(store.wb, 9))
    store.rot("total_copy")
    assert shadows(store.wb.rollout(), 12).agreed == 12


def test_a_shadow_crashes_the_callers_server_only_once(shop):
    store = shop("total", "total_copy")
    store.rot("total_copy", crash=True)
    rollout = store.wb.replace("total", "total_copy")
    for count in (1, 2, 3):
        assert totals(store.wb, 1)[0].ok
        shadows(rollout, count)
    assert store.wb.pool.states()[0].state == "connected"
    assert any("connection" in each for each in rollout.evidence().concerns)


def test_a_read_under_way_outlives_a_shadow_that_crashes_its_server(shop):
    store = shop("total", "total_copy", "stock")
    rollout = store.wb.replace("total", "total_copy")
    store.rot("total_copy", hold=True)
    store.rot("stock", hold=True)
    totals(store.wb, 1)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(store.wb.call, "stock", {"sku": "A"})
        until(lambda: store.calls("stock") and store.calls("total_copy"))
        store.rot("total_copy", crash=True)
        shadows(rollout, 1)
        store.rot("stock")
    assert (waiting.result().ok, waiting.result().attempts) == (True, 2)
    store.rot("stock", crash=True)
    own_fault = store.wb.call("stock", {"sku": "A"})
    assert (own_fault.error_kind, own_fault.attempts) == ("connection", 1)


def test_a_write_is_never_shadowed_and_keeps_its_approval(shop):
    store = shop("send_reminder", "send_report", toml='[tools.send_report]\napproval = "always"')
    wb = store.wb
    rollout = wb.replace("send_reminder", "send_report")
    assert wb.call("send_reminder", {"to": "a"}).ok
    with pytest.warns(UserWarning, match="never shadowed"):
        rollout.advance()
    advanced(rollout, "100%")
    waiting = wb.call("send_reminder", {"to": "b"})
    assert (waiting.error_kind, store.calls("send_report")) == ("awaiting_approval", [])
    assert store.restart().resume(waiting.trace_id, approve=True).status == "completed"
    assert (store.calls("send_reminder"), store.calls("send_report")) == ([{"to": "a"}], [{"to": "b"}])


@BOTH
def test_a_bad_rollout_rolls_itself_back_after_ten_minutes(shop):
    store = shop("total", "total_v2")
    wb, other = store.wb, store.open()
    with days_ago(1):
        totals(wb, 30)
        rollout = advanced(wb.replace("total", "total_v2", **MAPS), "100%")
        store.rot("total_v2", fail=True)
        # Once its breaker opens, the old tool steps in.
        assert [step.ok for step in totals(wb, 25)] == [False] * 3 + [True] * 22
        assert rollout.stage == "100%"
    with days_ago(1 - 11 / 1440):
        assert totals(other, 1)[0].ok
    history = rollout.dossier["history"]
    assert (history[-1]["stage"], history[-1]["by"]) == ("rolled_back", "rule")
    assert "Success was 0%" in history[-1]["reason"]
    assert "It rolled itself back" in rollout._repr_html_()
    with pytest.raises(WorkbenchError, match="is rolled back"):
        rollout.advance()
    checkup = wb.checkup()
    assert checkup["total"].use.succeeded == checkup["total"].use.calls
    assert "rolled_back" in checkup["total_v2"].causes


@BOTH
def test_the_evidence_for_a_rollback_survives_a_restart(shop):
    store = shop("total", "total_copy", toml="[rollouts]\nminutes = 0\nmin_calls = 6")
    totals(store.wb, 20)
    advanced(store.wb.replace("total", "total_copy"), "100%")
    store.rot("total_copy", fail=True)
    totals(store.wb, 3)
    assert store.restart().rollout("total").stage == "100%"
    assert [step.ok for step in totals(store.wb, 4)] == [False, False, False, True]
    assert store.restart().rollouts().stage.tolist() == ["rolled_back"]


def test_a_slow_tool_is_rolled_back_and_a_thin_one_is_warned_of(shop):
    store = shop("total", "total_copy")
    totals(store.wb, 20)
    rollout = advanced(store.wb.replace("total", "total_copy", rule={"minutes": 0, "min_calls": 6}), "100%")
    store.rot("total_copy", set={"currency": None}, sleep=0.5)
    for step in totals(store.wb, 5):
        store.wb.rate(step.trace_id, "bad")
    concerns = " ".join(rollout.evidence().concerns)
    assert "thinner: 2.0 filled values each, against 3.0" in concerns
    assert "Ratings are worse" in concerns
    totals(store.wb, 1)
    assert "median latency" in rollout.dossier["history"][-1]["reason"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, 'takes no "order"'),
        ({"arguments": {"ordr": "order_id"}}, 'reads "ordr"'),
        ({"arguments": [{"from": "order", "drop": True}]}, 'requires "order_id"'),
        ({"arguments": {"order": {"to": "order_id", "convert": "epoch_to_iso"}}}, 'cannot be applied to "A'),
        ({"arguments": {"order": {"to": "order_id", "convert": "list"}}}, "would fail"),
        ({"arguments": {"order": {"to": "order_id", "convert": "strng"}}}, 'Did you mean "string"'),
        (MAPS | {"result": {"amount.cent": "total"}}, "found nothing in 2 results"),
        (MAPS | {"result": [{"from": "x", "scale": 100, "examples": [[1, 10]]}]}, "makes 100 of 1, not 10"),
        (MAPS | {"examples": [{"id": 1}]}, "no valid call"),
        (MAPS | {"key": "orders"}, 'Did you mean "order"'),
        (MAPS | {"rule": {"minute": 1}}, "minute: unknown key"),
    ],
)
def test_a_wrong_map_starts_nothing(shop, options, message):
    wb = shop("total", "total_v2").wb
    totals(wb, 2)
    with pytest.raises(WorkbenchError, match=message):
        wb.replace("total", "total_v2", **options)
    assert wb.rollouts().empty


def test_merged_tools_keep_answering_when_their_server_drops_them(shop):
    store = shop("total", "total_copy", "total_v2")
    store.write("skills/bill.yaml", {"name": "bill", "description": "Bill an order.", "tools": ["total"], "steps": [
        {"id": "sum", "tool": "total", "arguments": {"order": "A0"}}], "result": "{{ steps.sum.total }}"})  # fmt: skip
    expected = totals(store.wb, 1)[0].result
    rollout = advanced(store.wb.merge({"total": MAPS, "total_copy": MAPS}, "total_v2"), "done")
    assert rollout.dossier["kind"] == "merge"
    store.remove("total")
    store.remove("total_copy")
    wb = store.restart()
    assert [wb.call(name, {"order": "A0"}).result for name in ("total", "shop.total_copy")] == [expected] * 2
    assert wb.run("bill").result == expected["total"]
    assert offered(wb) == ["total_v2"]
    assert wb.checkup().attention == []
    with pytest.raises(WorkbenchError, match=r"No connected server lists shop\.total\."):
        wb.rollout().rehearse()
    with pytest.raises(WorkbenchError, match=r"Not rolled back: no connected server lists shop\.total, "):
        store.restart().rollout().rollback()
    wb = store.restart()
    assert wb.rollout().stage == "done" and wb.call("total", {"order": "A0"}).result == expected
    with pytest.warns(UserWarning, match="No server lists"):
        wb.rollout().rollback(force=True)


def test_a_replacement_can_be_replaced_but_not_while_under_way(shop):
    store = shop("total", "total_copy", "total_v2")
    wb = store.wb
    expected = totals(wb, 1)[0].result
    first = wb.replace("total", "total_copy")
    with pytest.raises(WorkbenchError, match=f"part of the rollout {first.id}"):
        wb.replace("total_copy", "total_v2", **MAPS)
    advanced(first, "done")
    with pytest.raises(WorkbenchError, match="part of the rollout"):
        wb.replace("total_copy", "total")
    advanced(wb.replace("total_copy", "total_v2", **MAPS), "100%")
    step = totals(wb, 1)[0]
    assert (step.result, step.detail["rollout"]["served_by"]) == (expected, "shop.total_v2")


def test_an_upgrade_keeps_its_name_and_its_dossier_no_secret(shop):
    wb = shop("total", servers=("shop", "next")).wb
    rollout = advanced(wb.replace("shop.total", "next.total"), "done")
    assert wb.gateway.listing.offered().names == ["shop.total"]
    assert wb.call("total", {"order": "A"}).detail["rollout"]["served_by"] == "next.total"
    old = rollout.dossier["old"]["shop.total"]
    assert (rollout.dossier["kind"], old["definition"]["name"]) == ("upgrade", "total")
    assert "shop.py" in old["server"]["args"][1]
    assert "tok-4f9a" not in json.dumps(rollout.dossier)


def test_an_upgrade_with_another_contract_is_refused(shop):
    store = shop("total", servers=("shop",))
    store.wb.tools  # noqa: B018
    (other := store.home / "other").mkdir()
    schema = {"type": "object", "properties": {"order": {"type": "integer"}}, "required": ["order"]}
    (other / "rot.json").write_text(json.dumps({"tools": {"total": {"definition": {"inputSchema": schema}}}}))
    entry = json.loads((store.home / "mcp.json").read_text())["mcpServers"]["shop"]
    store.wb.connect({"next": entry | {"cwd": str(other)}})
    with pytest.raises(WorkbenchError, match='contract differs: the parameter "order" has type integer'):
        store.wb.replace("shop.total", "next.total")


def test_a_retired_tool_is_hidden_from_models_until_it_is_restored(shop):
    store = shop("total", "terms")
    wb, request = store.wb, "Explain the rules for refunds"
    rollout = store.open().retire("terms", "nobody asks")
    assert wb.ask(request).status == "needs_input"
    assert wb.call("terms").ok
    rollout.rollback()
    assert wb.ask(request).status == "completed"


def test_observation_compares_selection_before_and_after(shop):
    store = shop("track", "stock", "weight")
    cases = [{"request": f"Where is my delivery {n}?", "expected": ["track"]} for n in range(6)]
    store.write("cases.jsonl", "\n".join(map(json.dumps, cases)))
    store.rot("stock", definition={"description": "Legacy endpoint 7."})
    store.rot("weight", definition={"description": "Tell where a parcel for delivery can be weighed."})
    rollout = advanced(store.wb.replace("track", "stock", arguments={"code": "sku"}), "observing")
    assert "to 0 of 6 labelled requests" in " ".join(rollout.evidence().concerns)


@BOTH
def test_policy_retires_only_idle_reads_that_no_skill_names(shop):
    store = shop("total", "stock", "fax_number", "send_report", toml="[rollouts]\nauto_retire = true")
    store.write("skills/count.yaml", {"name": "count", "description": "Count goods.", "tools": ["stock"]})
    for days in (40, 1):
        with days_ago(days):
            totals(store.wb, 1)
    assert "shop.fax_number was retired by policy" in store.wb.checkup().notes[0]
    assert store.wb.rollouts().old.tolist() == ["shop.fax_number"]
    store.wb.rollout("fax_number").rollback()
    store.wb.checkup()
    assert store.wb.rollouts().stage.tolist() == ["rolled_back"]


def test_the_command_line_steers_a_rollout(shop, cli):
    store = shop("total", "total_v2")
    store.write("maps.yaml", {"total": MAPS})

    def run(*words):
        return cli("rollout", *words, "--home", store.home)

    assert run("start", "total", "total_v2").exit_code == 2
    assert run("start", "total", "total_v2", "--maps", store.home / "maps.yaml").output.endswith("shadow\n")
    assert cli("call", "total", '{"order": "A"}', "--home", store.home).exit_code == 0
    assert "The evidence is thin" in run("advance", "total").stderr
    assert json.loads(run("show", "total", "--json").stdout)["stage"] == "5%"
    assert "would work" in run("back", "total", "--rehearse").output
    assert "rolled back" in run("back", "total").output
    assert "retired" in run("retire", "total_v2").output
    assert [each["kind"] for each in json.loads(run("list", "--json").stdout)] == ["replace", "retire"]


def test_the_audit_charges_failures_to_the_tool_that_answered(shop):
    store = shop("total", "total_v2")
    totals(store.wb, 3)
    advanced(store.wb.replace("total", "total_v2", **MAPS), "observing")
    store.rot("total_v2", fail=True)
    assert not any(step.ok for step in totals(store.wb, 3))
    calls = UsageRecords(store.wb.store, Among()).calls(0, time.time() + 1)
    assert calls.groupby("tool")["failed"].sum().to_dict() == {"shop.total": 0, "shop.total_v2": 3}
