import json
from xml.etree import ElementTree

import pandas as pd
import pytest

from tests.evals.samples import MAIL, MONEY, TOOLS, WEATHER, numbered, slipping
from tests.support.stores import BOTH
from workbench import WorkbenchError


def run(wb, count=100, tools=TOOLS, **slips):
    return wb.evaluate(numbered(count), tools, selector=slipping(**slips))


def test_eight_newly_wrong_of_a_hundred_is_a_regression(wb):
    baseline = run(wb, wrong=range(90, 100))
    diff = run(wb, wrong={*range(8), *range(90, 100)}).compare(baseline)
    assert diff.regressed and diff.delta == pytest.approx(-0.08) and round(diff.p_value, 3) == 0.008
    assert (diff.broken, diff.fixed) == ([f"c{n}" for n in range(8)], [])
    assert diff.delta_low < -0.08 < diff.delta_high < 0
    assert wb.evaluations().changes["cases · choose"].regressed
    assert "1 regression in the latest runs" in wb.evaluations()._repr_html_()


def test_noise_is_no_regression(wb):
    baseline = run(wb, wrong={0, 1})
    diff = run(wb, wrong={5, 6, 7}).compare(baseline)
    assert (diff.outcome, diff.fixed) == ("unchanged", ["c0", "c1"])


@BOTH
def test_a_comparison_names_changed_tools_and_differing_cases(wb):
    baseline = run(wb, 10)
    tools = [TOOLS[0] | {"description": "Rain or shine."}, TOOLS[1], {"name": "ping"}]
    shuffled = [{"request": case["request"], "expected": case["expected"]} for case in numbered(12)[:1:-1]]
    diff = wb.evaluate(shuffled, tools, selector=slipping()).compare(baseline)
    changes = {change.tool: change.change for change in diff.tool_changes}
    assert changes == {WEATHER: "description", MONEY: "removed", "ping": "added"}
    assert diff.cases == 8 and "2 only in the baseline and 2 only in the candidate" in diff.notes[0]


@pytest.mark.parametrize(
    ("slips", "code", "verdict", "failures", "errors"),
    [
        ({}, 0, "No clear change", "0", "0"),
        ({"wrong": range(8)}, 1, "Regression", "9", "0"),
        ({"failing": range(50)}, 1, "Too few cases to tell", "0", "1"),
    ],
)
def test_the_gate(wb, cli, tmp_path, slips, code, verdict, failures, errors):
    baseline = run(wb).save(tmp_path / "baseline.json")
    run(wb, **slips)
    files = ["--junit", tmp_path / "out.xml", "--markdown", tmp_path / "out.md"]
    gated = cli("compare", baseline, "--gate", *files, "--home", wb.home)
    assert gated.exit_code == code and gated.output.startswith(verdict)
    suite = ElementTree.parse(tmp_path / "out.xml").find("testsuite")
    assert (suite.get("failures"), suite.get("errors")) == (failures, errors)
    assert (tmp_path / "out.md").read_text().startswith(f"## {verdict}")
    ungated = cli("compare", "--json", "--home", wb.home)
    assert ungated.exit_code == 0 and json.loads(ungated.output)["passed"] == (not code)


def test_the_eval_command(cli, tmp_path):
    pd.DataFrame(numbered(3)).to_csv(tmp_path / "cases.csv", index=False)
    (tmp_path / "tools.json").write_text(json.dumps(TOOLS))
    command = ["eval", tmp_path / "cases.csv", "--tools", tmp_path / "tools.json", "--home", tmp_path]
    assert cli(*command, "--out", tmp_path / "run.html").output.startswith("Accuracy 100% (3 of 3; 44–100%)")
    assert "Accuracy 100%" in (tmp_path / "run.html").read_text()
    assert json.loads(cli(*command, "--rescore", "cases.csv", "--json").output)["accuracy"] == 1
    assert cli(*command, "--out", tmp_path / "cases.csv").exit_code == 2
    assert cli("compare", "absent", "--home", tmp_path).exit_code == 2


def test_a_request_stays_text_in_every_output(wb, cli, tmp_path):
    cases = [{"request": "=1+1 | <script>alert(1)</script>", "expected": WEATHER}]
    baseline, candidate = (wb.evaluate(cases, TOOLS, selector=lambda *_, t=tool: t) for tool in (WEATHER, MAIL))
    cli("compare", "--markdown", tmp_path / "out.md", "--junit", tmp_path / "out.xml", "--home", wb.home)
    pages = [view._repr_html_() for view in (candidate, candidate.confusion(), candidate.compare(baseline))]
    for text in (*pages, (tmp_path / "out.md").read_text(), (tmp_path / "out.xml").read_text()):
        assert "alert(1)" in text and "<script>alert" not in text
    assert not pd.read_csv(candidate.save(tmp_path / "out.csv")).request[0].startswith("=")


def test_what_if_edits_a_copy_of_the_catalog(wb):
    cases = [{"request": f"Do I need an umbrella in town {n}?", "expected": WEATHER} for n in range(8)]
    first = wb.evaluate(cases, TOOLS)
    diff = first.what_if({"get_weather": "Whether to take an umbrella."})
    assert diff.improved and len(diff.fixed) == 8 and [each.tool for each in diff.tool_changes] == [WEATHER]
    hidden = diff.candidate.what_if(hide="get_weather")
    assert hidden.regressed and "A hidden tool is expected in 8 cases" in hidden.notes[0]
    assert "quotes 1 case" in first.what_if({WEATHER: cases[0]["request"]}).notes[0]
    assert wb.evaluations().to_frame().id.tolist() == [first.id]
    with pytest.raises(WorkbenchError, match="Did you mean"):
        first.what_if(hide="get_wether")


def test_two_hundred_tools(wb):
    names = [f"tool{n:03}" for n in range(200)]
    cases = [{"request": f"Request {name}", "expected": name} for name in names]
    first = wb.evaluate(cases, names, selector=lambda request, tools: tools[0])
    assert len(first.confusion().shown(20)) == 20 and "20 of 200 tools" in first._repr_html_()
    assert first.confusion("tool150").shown(20) == ["tool150", "tool000"]
    counts = first.by_tool_count([1, 10, 200])
    accuracy = counts.to_frame().accuracy.tolist()
    assert accuracy == [1, 0.1, 0.005] and "100% with 1 tool" in counts._repr_html_()


def test_the_evaluation_report(wb, tmp_path):
    run(wb)
    run(wb, wrong=range(8))
    report = wb.report("evaluation", out=tmp_path / "out")
    assert "92% (92 of 100" in report.summary and "Regression: -8.0 points" in report.summary
    page = report.html.read_text()
    assert "Weather in town 7" in page and "8 broken, 0 fixed" in page and "wb.evaluation(" not in page
