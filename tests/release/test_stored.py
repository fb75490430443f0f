"""What each release stored still opens whole."""

import shutil
from pathlib import Path

import pytest

from workbench import Workbench

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def home(request, tmp_path, monkeypatch):
    copy = shutil.copytree(request.param, tmp_path / "home")
    (copy / "state").rename(copy / ".workbench")
    monkeypatch.chdir(copy)
    return copy


def test_its_store_opens_and_its_waiting_run_resumes(home, cli):
    with Workbench(home) as wb:
        assert wb.verify().ok
        live = wb.steps().query("origin == 'live'")
        assert live["ok"].tolist() == [True, False, False] and "[email#" in live["arguments"].iloc[1]["contact"]
        assert wb.findings()["verdict"].tolist() == ["confirmed"]
        assert wb.evaluation().metrics["cases"] == 2 and wb.rollouts()["stage"].tolist() == ["retired"]
        assert "2 calls" in repr(wb.audit("2026-W52"))
        assert wb.resume(wb.approvals()["trace_id"].item(), approve=True).result["state"] == "planned"
        assert wb.run("file", {"text": "Add tabs"}).status == "completed"


def test_its_files_open_in_a_new_workspace(home, cli, tmp_path):
    assert cli("verify", "pack.html").exit_code == 0
    for name in ("traces.jsonl", "traces.otlp.json"):
        with Workbench(tmp_path / name) as wb:
            wb.import_traces(name)
            assert wb.steps()["tool"].iloc[0] == "box.submit_improvement_suggestion"
    with Workbench(tmp_path / "other") as wb:
        assert wb.replay("pack.html").answer.startswith("Filed as S-")
        assert wb.evaluation("run.json").metrics["cases"] == 2
        scored = wb.evaluate("cases.csv", "catalog.json", predictions="predictions.jsonl").metrics
        assert (scored["accuracy"], scored["errors"]) == (1, 1)


def test_its_probes_still_pass(home):
    with Workbench(home) as wb:
        assert wb.checkup().to_frame().set_index("tool")["grade"]["box.get_suggestion_statistics"] == "green"
