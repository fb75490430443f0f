"""A finding across runs, on a server that knows nothing of the workbench."""

import json

import pandas as pd
import pytest

from tests.support.postgres import KEY
from tests.support.servers import inspector
from tests.support.stores import share
from workbench import Workbench, WorkbenchError
from workbench.store import transfer

GONE = "no longer reported"


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def _site(tmp_path_factory, request):
    home = tmp_path_factory.mktemp("site")
    if request.param == "postgres":
        share(home, request.getfixturevalue("postgres"))
    with Workbench(home, {"mcpServers": {"site": inspector.entry(home / "state.json")}}) as workbench:
        yield workbench


@pytest.fixture
def wb(_site, monkeypatch):
    monkeypatch.setenv("WORKBENCH_KEY", KEY)
    for table in ("findings", "steps", "traces"):
        _site.store.query(f"DELETE FROM {table}")
    return _site


def inspect(wb, *findings, area="", **more):
    (wb.home / "state.json").write_text(json.dumps({"findings": findings, **more}))
    assert wb.call("site.inspect", {"area": area}).ok
    return wb.findings()


def hot(subject, summary="", **more):
    return {"subject": subject, "kind": "hot", "summary": summary, **more}


def test_seen_again_it_keeps_its_verdict_and_clean_it_is_no_longer_reported(wb):
    first = inspect(wb, hot("oven", "At 240 degrees."), hot("kiln"))
    wb.label(first["id"][0], "confirmed")
    oven, kiln = inspect(wb, hot("oven", "At 251 degrees.")).itertuples()
    assert (oven.id, oven.verdict, oven.times_seen, oven.status) == (first["id"][0], "confirmed", 2, "open")
    assert oven.summary == "At 251 degrees." and oven.first_seen == first["created_at"][0] < oven.last_seen
    assert (kiln.status, kiln.gone_at) == (GONE, oven.last_seen)
    assert list(wb.findings(since=oven.last_seen - pd.Timedelta(microseconds=5))["subject"]) == ["oven"]
    assert list(inspect(wb, hot("kiln"))["status"]) == [GONE, "open"]


def test_a_call_about_something_else_neither_clears_nor_overwrites(wb):
    inspect(wb, hot("oven", "Tray 1 is hot."), hot("room"), area="north")
    found = inspect(wb, hot("oven", "Tray 2 is hot."), hot("room"), area="south")
    assert list(found["status"]) == ["open"] * 4


def test_the_same_words_from_another_call_are_the_same_finding(wb):
    inspect(wb, hot("oven", "Load is 91%."), area="north")
    assert list(inspect(wb, hot("oven", "Load is 93.5%."))["times_seen"]) == [2]


def test_a_verdict_does_not_pass_between_findings_of_one_subject_and_kind(wb):
    wb.label(inspect(wb, hot("oven", "Tray 1."), hot("oven", "Tray 2."))["id"][0], "false_positive")
    assert list(inspect(wb, hot("oven", "Tray 2."))["status"]) == [GONE, "open"]
    found = inspect(wb, hot("oven", "Tray 3."), hot("oven", "Tray 2."))
    assert list(found["verdict"].fillna("")) == ["false_positive", "", ""]


def test_only_what_a_tool_says_it_examined_is_cleared(wb):
    both = [hot("door", item="oven"), hot("fan", item="oven"), hot("13812345678"), hot("kiln")]
    inspect(wb, *both, examined=["oven", "kiln", "13812345678"])
    assert list(inspect(wb, examined=[])["status"]) == ["open"] * 4
    found = inspect(wb, area="other", examined=[{"item": "oven", "subject": "fan"}, 13812345678])
    assert list(found["status"]) == ["open", GONE, GONE, "open"]


@pytest.mark.parametrize("_site", ["sqlite"], indirect=True)
def test_another_machine_and_an_import_give_the_same_findings(wb, bench, tmp_path):
    main, imported = bench({}, home=tmp_path / "main"), bench({}, home=tmp_path / "imported")
    for number, findings in enumerate([[hot("oven", "240"), hot("kiln")], [hot("oven", "251")]]):
        inspect(wb, *findings)
        wb.export(tmp_path / f"{number}.jsonl")
        transfer.give(main.store, transfer.take(wb.store))
        imported.import_traces(tmp_path / f"{number}.jsonl")
    for each in (main, imported):
        shown = each.findings()[["summary", "times_seen", "status"]]
        assert shown.to_numpy().tolist() == [["251", 2, "open"], ["", 1, GONE]]


def test_exports_have_the_subjects_own_columns_and_set_apart_what_is_gone(wb, tmp_path):
    inspect(wb, hot("kiln", needs_review=True))
    inspect(wb, hot("oven", id="A-7", seller="=潮鞋", url="https://shop.example/7", parts=[1]))
    table = pd.read_csv(wb.export_findings(tmp_path / "all.csv"))
    assert list(table["status"]) == [GONE, "open"]
    assert list(table.columns[-3:]) == ["subject_id", "seller", "url"] and table["subject_id"][1] == "A-7"
    standing, gone = wb.export_findings(tmp_path / "all.md").read_text("utf-8").split("# No longer reported\n")
    assert "0 still to review" in standing and "Seller: =潮鞋" in standing and "kiln" in gone
    assert "2 findings from site, none to review" in wb.explore_findings(source="site").overview


def test_a_source_is_a_server_a_tool_or_a_place(wb, cli):
    inspect(wb, hot("oven", source="bakery"), hot("kiln"))
    counts = {source: len(wb.findings(source=source)) for source in ("site", "site.inspect", "bakery", "sit")}
    assert counts == {"site": 2, "site.inspect": 2, "bakery": 1, "sit": 0}
    assert len(wb.explore_findings(source="bakery").to_frame()) == 1
    assert len(json.loads(cli("findings", "--home", wb.home, "--source", "bakery", "--json").stdout)) == 1


def test_verdicts_suggest_a_threshold_for_any_server(wb, cli):
    found = inspect(wb, *(hot(name, confidence=sure) for name, sure in (("a", 0.3), ("b", 0.6), ("c", 0.9))))
    wb.label(found["id"][[0, 2]], "false_positive")
    wb.label(found["id"][1], "confirmed")
    said = "under 0.6: this removes 1 of 2 false positives, and loses none of 1 confirmed finding"
    assert said in wb.suggest_rules().summary
    with pytest.raises(WorkbenchError, match='"site" takes no rules on trial'):
        wb.recheck(rules={"least": 1})
    assert "No finding that is still" in cli("findings", "--home", wb.home, "--suggest", "--source", "other").stdout
