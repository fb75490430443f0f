"""Writers that die, collide and run out of room: nothing acknowledged is lost, and the chain stays whole."""

import json
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from benchmarks.soak import soak
from tests.support.servers.launch import HttpServer, until
from tests.support.stores import BOTH, FILE_ONLY
from workbench import Workbench
from workbench.core.errors import StoreError

pytestmark = BOTH

WRITER = Path(__file__).with_name("writer.py")


def writer(home, *arguments):
    command = [sys.executable, WRITER, home, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def assert_kept(home, acknowledged):
    with Workbench(home) as wb:
        steps = wb.steps().query("ok")
        assert acknowledged and set(acknowledged) <= set(steps["trace_id"] + " " + steps["step"].astype(str))
        assert wb.verify().ok and (wb.store.shared or wb.store.query("PRAGMA integrity_check") == [("ok",)])
        until(lambda: set(wb.traces()["status"]) <= {"completed", "stopped"})
        return wb.traces()


@FILE_ONLY
def test_writers_killed_at_seeded_moments(tmp_path):
    chance, acknowledged = random.Random(7), []
    for process in [writer(tmp_path, 10**6) for _ in range(6)]:
        acknowledged += [process.stdout.readline().strip() for _ in range(chance.randint(1, 200))]
        time.sleep(chance.uniform(0, 0.01))
        process.kill()
        acknowledged += process.stdout.read().splitlines()
        process.wait()
    assert "stopped" in set(assert_kept(tmp_path, acknowledged)["status"])


@FILE_ONLY
def test_eight_writers_create_and_fill_one_store(tmp_path):
    outputs = [process.communicate() for process in [writer(tmp_path, 60) for _ in range(8)]]
    assert [errors for _, errors in outputs] == [""] * 8
    traces = assert_kept(tmp_path, [line for printed, _ in outputs for line in printed.splitlines()])
    assert traces["status"].tolist() == ["completed"] * 480 and traces["steps"].sum() == 1440


@FILE_ONLY
def test_a_full_disk_fails_a_writer_with_advice_and_the_store_goes_on(tmp_path):
    chance, acknowledged = random.Random(3), []
    for limit in sorted(chance.randint(200_000, 900_000) for _ in range(2)):
        printed, said = writer(tmp_path, 10**6, limit).communicate()
        assert "disk" in said and "Traceback" not in said
        acknowledged += printed.splitlines()
    assert_kept(tmp_path, acknowledged + writer(tmp_path, 2).communicate()[0].splitlines())


@FILE_ONLY
def test_an_import_that_runs_out_of_room_can_be_run_again(tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.exchange.sink.BATCH_EVENTS", 100)
    log = tmp_path / "log.jsonl"
    log.write_text("\n".join(json.dumps({"trace_id": n // 7, "step": n, "tool": "a", "ts": n}) for n in range(3000)))
    with Workbench(tmp_path) as wb:
        wb.store.query(f"PRAGMA max_page_count = {wb.store.query('PRAGMA page_count')[0][0] + 50}")
        with pytest.raises(StoreError, match="Free some disk space"):
            wb.import_traces(log)
        assert 0 < len(wb.steps()) < 3000 and wb.verify().ok
        wb.store.query("PRAGMA max_page_count = 100000")
        wb.import_traces(log)
        assert len(wb.steps()) == 3000 and wb.verify().ok


def test_an_import_that_is_killed_or_interrupted_can_be_run_again(tmp_path):
    chance, log, count = random.Random(11), tmp_path / "log.jsonl", 40_000
    log.write_text("\n".join(json.dumps({"trace_id": n // 7, "step": n, "tool": "a", "ts": n}) for n in range(count)))
    with Workbench(tmp_path) as wb:

        def stored():
            return wb.store.query("SELECT count(*) FROM steps")[0][0]

        for end in (signal.SIGKILL, signal.SIGINT):
            before = stored()
            with subprocess.Popen([sys.executable, "-m", "workbench", "import", log], cwd=tmp_path) as process:
                until(lambda before=before: stored() > before or process.poll() is not None)
                time.sleep(chance.uniform(0, 0.1))
                process.send_signal(end)
        kept = stored()
        again = wb.import_traces(log)
        assert kept and (again.known, again.steps) == (kept, count - kept) and wb.verify().ok


@FILE_ONLY
def test_connections_dropped_in_a_call_are_recorded_and_made_again(bench):
    with HttpServer() as server:
        wb = bench({"kit": {"url": server.url}})
        assert wb.call("kit.echo", {"text": "before"}).ok

        async def sleeping():
            return await wb.gateway.aside("live", "kit.sleep", {"seconds": 600})

        calls = [wb.loop.submit(sleeping) for _ in range(2)]
        until(lambda: wb.call("kit.events").result["events"].count("started sleep") >= 2)
        server.stop()
        assert [call.result(60).error_kind for call in calls] == ["connection"] * 2
        server.start()
        assert wb.call("kit.echo", {"text": "after"}, timeout=60).ok
    assert wb.steps()["error_kind"].dropna().tolist() == ["connection"] * 2 and wb.verify().ok


@FILE_ONLY
def test_a_short_soak_leaks_nothing(tmp_path):
    children = psutil.Process().children(recursive=True)
    early, late = soak(tmp_path, calls=1200, restart_every=200)
    assert (late["files"], late["processes"], late["threads"]) <= (early["files"], early["processes"], early["threads"])
    assert late["objects"] - early["objects"] < 500
    assert set(psutil.Process().children(recursive=True)) <= set(children)
