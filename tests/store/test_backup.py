"""Backups, stores that have lost their records, and disks that take no more."""

import os
import shutil
import subprocess
import sys
import tempfile
import tracemalloc
from pathlib import Path
from zipfile import ZipFile

import pytest
from openpyxl import load_workbook

from tests.store.test_faults import writer
from tests.support.stores import BOTH, FILE_ONLY
from workbench import Workbench, WorkbenchError

pytestmark = BOTH
RELEASED = Path(__file__).parents[1] / "release/0.1"


def record(wb, result="for kim@example.com"):
    with wb.gateway.open("call", "note") as run:
        step = run.begin("call_tool", "shop.look")
        step.result = result
        return run.end(step).stored.result


def released_in(home):
    return shutil.copytree(RELEASED / "state", home / ".workbench")


def test_a_backup_made_during_use_has_all_that_was_acknowledged(tmp_path, cli, monkeypatch):
    with writer(tmp_path / "live", 10**6) as process:
        acknowledged = [process.stdout.readline().strip() for _ in range(50)]
        made = cli("backup", tmp_path / "copy.zip", "--home", tmp_path / "live")
        process.kill()
    assert made.exit_code == 0 and (tmp_path / "copy.zip").stat().st_mode & 0o077 == 0
    assert cli("restore", tmp_path / "copy.zip", "--home", tmp_path / "new").stdout.startswith("Restored.")
    with Workbench(tmp_path / "live") as live:
        placeholder = record(live)
    monkeypatch.undo()
    with Workbench(tmp_path / "new") as restored:
        steps = restored.steps().query("ok")
        assert set(acknowledged) <= set(steps["trace_id"] + " " + steps["step"].astype(str)) and restored.verify().ok
        assert record(restored) == placeholder != "for kim@example.com"


@FILE_ONLY
def test_a_restore_brings_back_the_runs_that_wait_and_loses_nothing(tmp_path):
    released_in(tmp_path)
    with Workbench(tmp_path) as wb:
        made, digest = wb.backup(tmp_path / "copy.zip"), wb.verify().digest
        wb.stop(wb.approvals()["trace_id"].item())
        with pytest.raises(WorkbenchError, match="in use"):
            Workbench.restore(made.path, tmp_path, replace=True)
    with pytest.raises(WorkbenchError, match="--replace"):
        Workbench.restore(made.path, tmp_path)
    assert (Workbench.restore(made.path, tmp_path, replace=True).replaced / "store.db").exists()
    with Workbench(tmp_path) as wb:
        assert wb.verify().digest == digest and wb.approvals()["arguments"].item()["state"] == "planned"


@FILE_ONLY
def test_what_is_no_backup_is_refused_and_no_empty_one_is_made(tmp_path, cli):
    state = released_in(tmp_path)
    assert cli("backup", tmp_path / "good.zip", "--home", tmp_path).exit_code == 0
    good = (tmp_path / "good.zip").read_bytes()
    (tmp_path / "cut.zip").write_bytes(good[:-100])
    (tmp_path / "flipped.zip").write_bytes(good[:900] + bytes(200) + good[1100:])
    ZipFile(tmp_path / "other.zip", "w").close()
    before = sorted(state.iterdir())
    for name in ("cut.zip", "flipped.zip", "other.zip", "missing.zip", ".workbench/store.db"):
        said = cli("restore", tmp_path / name, "--replace", "--home", tmp_path)
        assert said.exit_code == 2 and "Nothing was changed" in said.stderr and sorted(state.iterdir()) == before
    assert "no store" in cli("backup", tmp_path / "good.zip", "--home", tmp_path / "mistyped").stderr
    assert "somewhere else" in cli("backup", state / "store.db", "--home", tmp_path).stderr


@pytest.mark.parametrize("loss", ["cut", "copied"])
@FILE_ONLY
def test_a_store_that_has_lost_its_records_is_reported_and_can_be_restored(tmp_path, cli, loss):
    home = tmp_path / "home"
    with Workbench(home) as wb:
        record(wb)
        wb.backup(tmp_path / "copy.zip")
        if loss == "copied":
            (home := tmp_path / "other").joinpath(".workbench").mkdir(parents=True)
            shutil.copy(wb.store.path, home / ".workbench")
    if loss == "cut":
        os.truncate(home / ".workbench/store.db", 0)
    for _ in range(2):
        said = cli("verify", "--home", home)
        assert said.exit_code == 1 and "has lost its records" in said.stderr and not said.stdout
    cli("restore", tmp_path / "copy.zip", "--home", home)
    assert cli("verify", "--home", home).stdout.startswith("Intact: 1 step")


def test_a_store_with_no_traces_is_not_called_intact(tmp_path, cli):
    assert cli("verify", "--home", tmp_path).stdout.startswith("Nothing to check")


#: In this process no file can grow, as on a full disk, until it has read the store.
FULL_DISK = """
import resource, sys
from tests.store.test_backup import Workbench, WorkbenchError, record
usual = resource.getrlimit(resource.RLIMIT_FSIZE)
for home in sys.argv[1:]:
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, usual[1]))
    with Workbench(home) as wb:
        checked = wb.verify()
        assert checked.ok and len(wb.traces()) == checked.traces and len(wb.conversations())
        try:
            record(wb)
        except WorkbenchError as error:
            print(checked.traces, "disk" in str(error), flush=True)
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
        assert wb.export(f"{home}.jsonl").traces == checked.traces
        record(wb)
        assert wb.verify().traces == checked.traces + 1
"""


@FILE_ONLY
def test_a_full_disk_can_be_read_and_is_written_again_once_it_has_room(tmp_path):
    released_in(tmp_path / "format-1")
    with Workbench(tmp_path / "closed") as wb:
        record(wb)
    with Workbench(tmp_path / "open") as wb:
        record(wb), record(wb)
        # As a killed process leaves it: the commits are in the log alone.
        shutil.copytree(wb.home, tmp_path / "killed", ignore=shutil.ignore_patterns("*-shm"))
    homes = [tmp_path / name for name in ("closed", "killed", "format-1")]
    ran = subprocess.run(
        [sys.executable, "-B", "-c", FULL_DISK, *homes],
        capture_output=True,
        text=True,
        check=False,
        cwd=RELEASED.parents[2],
    )
    assert ran.stderr == "" and ran.stdout.split()[:4] == ["1", "True", "2", "True"] and ran.stdout.count("True") == 3


@pytest.mark.parametrize("name", ["steps.xlsx", "steps.csv"])
@FILE_ONLY
def test_a_table_is_exported_without_holding_its_rows(tmp_path, name):
    with Workbench(tmp_path) as wb:
        for number in range(100):
            record(wb, {"text": f"{number} " + "word " * 40_000})
        tracemalloc.start()
        try:
            exported, (_, peak) = wb.export(tmp_path / name), tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert exported.steps == 100 and peak < 15_000_000
    if name.endswith("xlsx"):
        assert load_workbook(exported.path).active["F101"].value.endswith("past a cell's limit]")


#: Root may write anywhere, so it gives up being root once all is imported.
READ_ONLY = """
import os, sys
from workbench import Workbench
writable, out, *homes = sys.argv[1:]
for home in (writable, *homes):
    with Workbench(home) as wb:
        print(wb.verify().ok, wb.export(f"{out}/{os.path.basename(home)}.jsonl").traces)
    if os.getuid() == 0:
        os.setuid(65534)
"""


@FILE_ONLY
def test_a_read_only_disk_can_be_read_and_exported():
    with tempfile.TemporaryDirectory() as folder:
        homes = [Path(folder, name) for name in ("writable", "format-1", "closed", "killed")]
        for home in homes[:2]:
            released_in(home)
        with Workbench(homes[2]) as wb:
            record(wb)
            shutil.copytree(wb.home, homes[3], ignore=shutil.ignore_patterns("*-shm"))
        for path in (path for home in homes[1:] for path in (home, *home.rglob("*"))):
            path.chmod(0o555)
        Path(folder).chmod(0o777)
        command = [sys.executable, "-c", READ_ONLY, homes[0], folder, *homes[1:]]
        ran = subprocess.run(command, capture_output=True, text=True, check=False)
    said = ran.stdout.splitlines()
    assert ran.stderr == "" and said[1:] == [said[0], "True 1", "True 1"] and said[0].startswith("True")
