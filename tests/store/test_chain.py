import hashlib
import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support.servers.launch import until
from tests.support.stores import BOTH, FILE_ONLY
from workbench import Workbench
from workbench.core.errors import StoreError
from workbench.store.chain import linked
from workbench.store.rows import MAX_VALUE, STEP_FIELDS

pytestmark = BOTH


@pytest.fixture
def wb(tmp_path):
    with Workbench(tmp_path) as workbench:
        with workbench.gateway.open("ask", "Three steps", id="t") as run:
            steps = [run.begin("call_tool", "kit.echo", {"n": number}) for number in range(3)]
            for step in (steps[1], steps[0], steps[2]):
                step.result = "好"
                run.end(step)
        yield workbench


@FILE_ONLY
def test_the_hash_of_a_row_never_changes():
    row = ("t", 1, 1790000000.25, None, '{"a":"好\\n"}', "\x01\n")
    spelled = '["prev",["t",1,1790000000.25,null,"{\\"a\\":\\"好\\\\n\\"}","\\u0001\\n"]]'
    assert linked("prev", row) == hashlib.sha256(spelled.encode()).hexdigest()


@pytest.mark.parametrize("column", [name for name in STEP_FIELDS if name not in ("trace_id", "step")])
def test_an_edit_of_any_column_names_its_step(wb, column):
    assert wb.verify().ok
    wb.store.query(f"UPDATE steps SET {column} = 7 WHERE step = 2")
    assert list(map(str, wb.verify().problems)) == ["trace t, step 2: edited"]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("DELETE FROM steps WHERE step = 2", "trace t, step 2: missing"),
        ("DELETE FROM steps WHERE step = 3", "trace t, step 3: missing"),
        ("DELETE FROM traces", "the trace is missing"),
        ("UPDATE traces SET answer = 'Fine'", "answer or status was edited"),
        ("UPDATE steps SET link = NULL, result = '1' WHERE step = 1", "step 1: edited"),
        ("UPDATE steps SET step = 4, link = 4 WHERE step = 3", "step 4: added after"),
    ],
)
def test_verify_names_what_was_changed(wb, cli, change, said):
    wb.store.query(change)
    ran = cli("verify", "--home", wb.home)
    assert ran.exit_code == 1 and said in ran.output


@FILE_ONLY
def test_bytes_in_place_of_text_are_an_edit(wb):
    wb.store.query("UPDATE steps SET result = x'ff' WHERE step = 1")
    assert list(map(str, wb.verify().problems)) == ["trace t, step 1: edited"]


def test_a_killed_process_keeps_its_finished_step_and_shows_as_stopped(wb):
    script = (
        f"from workbench import Workbench; run = Workbench({str(wb.home)!r}).gateway.open('ask', 'Go', id='k');"
        "run.end(run.begin('call_tool', 'a')); run.begin('call_tool', 'b'); print(flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        assert wb.trace("k").status == "running" and wb.verify().ok
        process.kill()
    trace = until(lambda: (found := wb.trace("k")).status != "running" and found)
    assert (trace.status, [step.error_kind for step in trace.steps]) == ("stopped", [None, "cancelled"])
    assert wb.verify().ok


@FILE_ONLY
def test_a_newer_store_is_refused_untouched(wb):
    wb.store.query("PRAGMA user_version = 999")
    wb.close()
    before = wb.store.path.read_bytes()
    with Workbench(wb.home) as again, pytest.raises(StoreError, match="newer version"):
        again.steps()
    assert wb.store.path.read_bytes() == before


@FILE_ONLY
def test_a_file_that_is_no_store_is_refused_untouched(wb):
    wb.close()
    wb.store.path.write_text("not a database " * 100)
    with Workbench(wb.home) as again, pytest.raises(StoreError, match="move the file aside"):
        again.steps()
    assert wb.store.path.read_text() == "not a database " * 100


@FILE_ONLY
def test_a_locked_store_can_be_read_and_a_write_says_why_it_fails(wb):
    wb.store.wait_for_locks(0.01)
    with closing(sqlite3.connect(wb.store.path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert len(wb.steps()) == 3
        with pytest.raises(StoreError, match="Another process held it"):
            wb.gateway.open("ask", "More")


def test_a_value_past_a_limit_is_stored_as_a_marked_excerpt(wb):
    with wb.gateway.open("ask", "Large") as run:
        step = run.begin("call_tool", "a", json.loads('{"a":' * 300 + "1" + "}" * 300))
        step.result = "x" * (MAX_VALUE + 1)
        run.end(step)
    stored = wb.trace().steps[0]
    assert (stored.result["truncated"], stored.result["characters"]) == (True, MAX_VALUE + 1)
    assert "nested more than 100 levels" in str(stored.arguments) and wb.verify().ok
