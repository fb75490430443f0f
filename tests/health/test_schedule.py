import _thread
import json
import threading

import pytest

from tests.health.planted import use
from tests.health.workspace import days_ago
from tests.support.servers.launch import until
from workbench import WorkbenchError

PROBES = [
    {"tool": tool, "arguments": {name: "A"}}
    for tool, name in (("total", "order"), ("stock", "sku"), ("tax", "country"), ("weight", "parcel"))
]


def examined(checkup):
    return {card.tool[5:]: "+".join(card.examined) for card in checkup.cards if card.examined}


def test_each_tier_has_its_own_rhythm(shop):
    store = shop("total", "stock", "tax", "weight", toml='[checkup.tiers]\n"wei*" = "core"')
    wb = store.wb
    store.write("probes.yaml", PROBES)
    with days_ago(20.1):
        use(wb, ["total"], 30)
        use(wb, ["stock"], 5)
    with days_ago(20):
        first = wb.checkup(due=True)
        assert {card.tool[5:]: card.tier for card in first.cards} == {
            "total": "core",
            "weight": "core",
            "stock": "regular",
            "tax": "edge",
        }
        again = wb.checkup(due=True)
        assert examined(again) == {}
        assert again.to_frame().equals(first.to_frame())
    with days_ago(19):
        assert examined(wb.checkup(due=True)) == {"total": "probes", "weight": "probes"}
    with days_ago(13):
        both = "probes+review"
        assert examined(wb.checkup(due=True)) == {"total": both, "weight": both, "stock": "probes"}
    with days_ago(-11):
        assert wb.checkup(due=True)["total"].tier == "edge"
        assert wb.checkup(due=True)["tax"].next_due > first["tax"].next_due


def test_trouble_makes_a_review_due_at_once(shop):
    store = shop("total", "stock", "tax", "weight")
    wb = store.wb
    store.write("probes.yaml", PROBES)
    use(wb, ["total"], 20)
    wb.checkup()
    store.rot("total", fail=True)
    use(wb, ["total"], 6)
    store.rot("stock", definition={"description": "Count what is left of a product."})
    for _ in range(3):
        wb.rate(wb.call("tax", {"country": "DE"}).trace_id, "bad")
    assert examined(wb.checkup(due=True)) == dict.fromkeys(("total", "stock", "tax"), "probes+review")
    assert examined(wb.checkup(due=True)) == {}


def test_probes_run_side_by_side_and_an_interrupted_checkup_resumes(shop):
    store = shop("total", "stock", "tax", "weight")
    store.write("probes.yaml", PROBES)
    store.rot("total", hold=True)
    wb = store.wb
    finished = "SELECT count(*) FROM examinations WHERE part = 'probes'"

    def interrupt():
        until(lambda: wb.store.query(finished) == [(3,)])
        _thread.interrupt_main()

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        wb.checkup(due=True)
    store.rot("total")
    checkup = store.restart().checkup(due=True)
    assert checkup.counts["green"] == 4
    assert [len(store.calls(tool)) for tool in ("total", "stock", "tax")] == [2, 1, 1]


def test_the_command_prints_the_grades_and_gates_on_red(shop, cli):
    store = shop("total", "stock")
    store.write("probes.yaml", [PROBES[0] | {"expect": {"sum": {}}}])
    shown = cli("checkup", "--home", store.home)
    assert (shown.exit_code, shown.output.split(" (")[0]) == (0, "1 tool needs attention")
    gated = cli("checkup", "--due", "--gate", "--json", "--home", store.home)
    assert (gated.exit_code, [row["grade"] for row in json.loads(gated.stdout)]) == (1, ["red", "unknown"])
    assert cli("checkup", "--accept-probe", "total", "--gate", "--home", store.home).exit_code == 0


def test_an_empty_workspace_and_wrong_options(bench):
    wb = bench({})
    assert (wb.checkup().summary, len(wb.checkup().to_frame())) == ("There are no tools to check", 0)
    assert "no tools to check" in wb.checkup()._repr_html_()
    with pytest.raises(WorkbenchError, match="no language model"):
        wb.checkup(model="local")
    with pytest.raises(WorkbenchError, match='"good" or "bad"'):
        wb.rate("x", "meh")
    with pytest.raises(WorkbenchError, match="no rollouts"):
        wb.rollout()
