import time

import pytest

from tests.exchange.samples import call
from tests.support.servers.launch import plain
from workbench import WorkbenchError
from workbench.core import clock

DAY = 86400
FOUND = {"findings": [{"subject": "judged", "kind": "fake"}, {"subject": "unjudged", "kind": "fake"}]}


@pytest.fixture
def aged(wb, lines):
    now = time.time()
    old = [call("old", n, ts=now - 100 * DAY + n, result=FOUND if n == 1 else "forget-me") for n in (1, 2)]
    long = [call("long", 1, ts=now - 100 * DAY), call("long", 2, ts=now - DAY)]
    wb.import_traces(lines(*old, *long, call("new", 1, ts=now - DAY)))
    return wb


def test_old_traces_are_archived_then_erased_and_can_come_back(aged):
    before = aged.steps()
    aged.label(aged.findings().set_index("subject")["id"]["judged"], "confirmed")
    pruned = aged.prune("90d")
    assert (pruned.traces, pruned.steps, set(aged.traces()["id"])) == (1, 2, {"long", "new"})
    assert aged.findings()["subject"].tolist() == ["judged"] and aged.verify().ok
    assert not any(b"forget-me" in file.read_bytes() for file in aged.store.path.parent.glob("store.db*"))
    assert aged.prune("90d").archive is None

    aged.import_traces(pruned.archive)
    assert aged.steps().equals(before) and aged.verify().ok
    assert sorted(aged.findings()["verdict"].fillna("")) == ["", "confirmed"]


def test_a_dry_run_or_a_failed_archive_deletes_nothing(aged, cli, tmp_path):
    assert "Would prune 2 steps" in cli("prune", "--older-than", "90d", "--dry-run", "--home", aged.home).output
    (tmp_path / "file").touch()
    with pytest.raises(WorkbenchError, match="Cannot write"):
        aged.prune("90d", archive=tmp_path / "file" / "folder")
    assert len(aged.steps()) == 5


def test_an_edited_trace_stays_as_evidence(aged):
    aged.store.query("UPDATE steps SET tool = 'x' WHERE trace_id = 'old'")
    assert (aged.prune("90d").damaged, len(aged.steps())) == (["old"], 5)


def test_a_run_that_waits_stays(bench):
    workbench = bench({"kit": plain()}, '[tools."kit.echo"]\napproval = "always"')
    with clock.sample_time(time.time() - 100 * DAY):
        workbench.call("kit.echo")
    assert (workbench.prune("90d").traces, len(workbench.approvals())) == (0, 1)


@pytest.mark.parametrize("age", [90, "90", "2200-01-01"])
def test_an_age_with_no_unit_or_in_the_future_is_refused(aged, age):
    with pytest.raises(WorkbenchError, match=r"\dd"):
        aged.prune(age)
