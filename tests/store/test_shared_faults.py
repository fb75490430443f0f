"""A shared store that is slow, locked, away or killed, and members who are set up wrongly."""

import asyncio
import json
import os
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pandas as pd
import pytest

from tests.proxy.conftest import Proxy
from tests.store.test_faults import assert_kept, writer
from tests.support.chats import refused
from tests.support.postgres import KEY, PASSWORD, Postgres, Relay
from tests.support.servers.launch import plain, until
from tests.writes.skills import SKILLS
from workbench import Workbench, WorkbenchError
from workbench.store import copying, migrations, owner
from workbench.store.checked import Checked
from workbench.store.shared import connection, shared_store

IMPATIENT = "[store]\nwait = 0.5\n"


@pytest.fixture
def relay(postgres, team, monkeypatch):
    with closing(Relay(postgres)) as made:
        monkeypatch.setenv("WORKBENCH_STORE", postgres.url(team, port=made.port))
        yield made


@pytest.mark.usefixtures("postgres")
def test_the_server_is_killed_under_eight_writers_and_nothing_acknowledged_is_lost(tmp_path, monkeypatch):
    with Postgres() as server, ThreadPoolExecutor(8) as threads:
        monkeypatch.setenv("WORKBENCH_STORE", server.url(server.database(empty=True)))
        monkeypatch.setenv("WORKBENCH_KEY", KEY)
        writers, printed = [writer(tmp_path / str(number), 10**6) for number in range(8)], [[] for _ in range(8)]
        try:
            for process, lines in zip(writers, printed, strict=True):
                threads.submit(lambda process=process, lines=lines: [lines.append(each) for each in process.stdout])

            def all_go_on():
                counts = [len(lines) + 10 for lines in printed]
                until(lambda: all(len(lines) > count for lines, count in zip(printed, counts, strict=True)), 200)

            for _ in range(2):
                all_go_on()
                server.kill()
                server.start()
            all_go_on()
            server.kill()
        finally:
            for process in writers:
                process.kill()
                process.wait()
            threads.shutdown()
        server.start()
        assert_kept(tmp_path, [line.strip() for lines in printed for line in lines])


def test_a_database_that_does_not_answer_holds_up_no_other_work_on_the_loop(bench, relay, bank):
    wb = bench({"bank": bank.entry})
    wb.call("bank.pay", {"invoice": "first"})
    bank.fate = lambda write: "hang" if write[1] == "slow" else "ok"
    with ThreadPoolExecutor(9) as threads:
        calls = [threads.submit(wb.call, "bank.pay", {"invoice": "slow"})]
        until(lambda: ("pay", "slow") in bank.made)
        relay.flowing.clear()
        bank.go_on.set()
        calls += [threads.submit(wb.call, "bank.pay", {"invoice": str(number)}) for number in range(8)]
        until(lambda: len(wb.store._writer) == 2 + 8)
        assert wb.loop.run(asyncio.sleep, 0, "free") == "free"
        assert len(bank.made) == 2 and not any(each.done() for each in calls)
        relay.flowing.set()
    assert all(each.result().ok for each in calls) and wb.verify().steps == 10 and wb.verify().ok


def test_no_call_is_made_unrecorded_and_the_work_goes_on_afterwards(bench, relay, bank):
    wb = bench({"bank": bank.entry}, IMPATIENT)
    wb.store.lock_wait = 30
    wb.call("bank.pay", {"invoice": "before"})
    bank.fate = lambda _: (setattr(wb.store, "lock_wait", 0.3), relay.cut(), "ok")[-1]
    with pytest.raises(WorkbenchError, match=r"^Sent; outcome unknown.*kept in memory") as sent:
        wb.call("bank.pay", {"invoice": "during"})
    with pytest.raises(WorkbenchError, match=r"was not made.*postgresql://team@") as unsent:
        wb.call("bank.pay", {"invoice": "never"})
    with pytest.raises(WorkbenchError, match="can be reached") as unread:
        wb.traces()
    assert not any(PASSWORD in "".join(traceback.format_exception(each.value)) for each in (sent, unsent, unread))

    bank.fate, wb.store.lock_wait, relay.refusing = (lambda _: "ok"), 30, False
    assert wb.call("bank.pay", {"invoice": "after"}).ok
    assert [invoice for _, invoice in bank.made] == ["before", "during", "after"]
    assert wb.steps()["ok"].tolist() == [True, True, False, True] and wb.verify().ok


def test_a_commit_whose_answer_is_lost_is_not_made_twice(bench, relay):
    wb = bench({"kit": plain()})
    relay.lose_answer_to = b"only once"
    assert wb.call("kit.echo", {"text": "only once"}).ok and relay.lose_answer_to is None
    assert wb.traces()["status"].tolist() == ["completed"] and wb.verify().ok


def test_a_batch_goes_on_wherever_its_connection_drops(bench, relay, bank, monkeypatch):
    # The relay cannot tell a prepared statement by its text.
    monkeypatch.setattr(connection, "_PREPARED_AFTER", None)
    wb = bench({"bank": bank.entry}, skills={"pay": SKILLS["pay"]})
    for number, place in enumerate([b'INTO "ledger_rows"', b'INTO "ledger_writes"', b"; COMMIT"]):
        bank.fate = lambda write, place=place: (write[1][0] == "a" and setattr(relay, "lose_answer_to", place)) or "ok"
        rows = pd.DataFrame({"invoice": [f"a{number}", f"b{number}"]})
        assert wb.batch("pay", rows, concurrency=1, progress=False)["status"].tolist() == ["completed"] * 2
        assert relay.lose_answer_to is None
    assert list(bank.made.values()) == [1] * 6 and wb.unknown_writes().empty and wb.verify().ok


def test_an_approval_waits_for_the_database_off_the_loop_and_survives_a_lost_answer(bench, relay, bank):
    wb = bench({"bank": bank.entry}, '[tools."bank.mail"]\napproval = "always"')
    first, second = (wb.call("bank.mail", {"to": to}).trace_id for to in "ab")
    with ThreadPoolExecutor(3) as threads:
        relay.flowing.clear()
        ends = threads.submit(wb.resume, first, approve=True), threads.submit(wb.stop, second)
        try:
            until(lambda: relay.held >= 2, 10)
            assert threads.submit(wb.loop.run, asyncio.sleep, 0, "free").result(10) == "free"
        finally:
            relay.lose_answer_to = b"; COMMIT"
            relay.flowing.set()
    assert [each.result().status for each in ends] == ["completed", "stopped"] and relay.lose_answer_to is None
    assert bank.made == {("mail", "a"): 1} and wb.verify().ok


def test_an_approval_that_is_interrupted_while_the_store_is_locked_can_be_given_again(bench, postgres, team, bank):
    wb = bench({"bank": bank.entry}, '[tools."bank.mail"]\napproval = "always"')
    waiting = wb.call("bank.mail", {"to": "a"}).trace_id
    before = wb.verify().digest

    async def interrupt():
        with postgres.connect(team) as other:
            other.execute("SELECT pg_advisory_lock(1464, 0)")
            task = asyncio.create_task(wb.gateway.reopen(waiting, "awaiting_approval"))
            await asyncio.to_thread(until, lambda: postgres.run("SELECT 1 FROM pg_locks WHERE NOT granted"))
            task.cancel()
        await asyncio.wait([task])
        return task.cancelled()

    assert wb.loop.run(interrupt) and wb.verify().digest == before
    assert wb.resume(waiting, approve=True).status == "completed" and bank.made == {("mail", "a"): 1}


def test_a_conversation_that_is_committed_late_is_still_checked(bench, postgres, team):
    checked, insert = Checked(bench({}).store), "INSERT INTO unchecked (conversation) VALUES ('{}')".format
    checked.waiting("checks")
    with postgres.connect(team) as slow, ThreadPoolExecutor(1) as threads:
        slow.execute(f"BEGIN; SELECT pg_advisory_xact_lock_shared(1464, 0); {insert('slow')}")
        postgres.run(insert("quick"), team)
        queue = threads.submit(checked.waiting, "checks")
        until(lambda: queue.done() or postgres.run("SELECT 1 FROM pg_locks WHERE NOT granted"))
        slow.execute("COMMIT")
    assert [name for _, name in queue.result()] == ["slow", "quick"]


def test_a_member_who_was_there_before_a_copy_cannot_write_into_it(bench, team, tmp_path, monkeypatch):
    early = bench({}, IMPATIENT, home=tmp_path / "early")
    assert early.traces().empty
    with monkeypatch.context() as patch:
        patch.delenv("WORKBENCH_STORE")
        (own := bench({})).import_traces([refused()])
    url = os.environ["WORKBENCH_STORE"]
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(copying, "copy", lambda *_: 1 / 0)
        own.copy_store(url)
    with pytest.raises(WorkbenchError, match="copy into it is under way"):
        early.import_traces([refused()])
    assert own.copy_store(url).traces == 1
    early.store.lock_wait = 30
    assert early.import_traces([refused()]).traces == 1 and len(early.traces()) == 2


def test_a_locked_database_can_be_read_and_a_write_says_why_it_fails(bench, postgres, team):
    wb, other = bench({"kit": plain()}), bench({}).store
    wb.call("kit.echo")
    wb.store.lock_wait = 0.3
    with other.transaction():
        assert len(wb.traces()) == 1
        with pytest.raises(WorkbenchError, match="Another process held it"):
            wb.rate(wb.trace(), "good")
        with pytest.raises(WorkbenchError, match=r"was not made.*locked"):
            wb.call("kit.echo")
    wb.store.lock_wait = 30
    assert wb.call("kit.echo").ok and wb.verify().ok


@pytest.mark.parametrize("fault", ["cut", "frozen"])
def test_the_proxy_goes_on_and_its_records_follow(tmp_path, relay, caplog, fault):
    proxy = Proxy(tmp_path, {"kit": plain()})
    parent = {"traceparent": f"00-{'cd' * 16}-{'1' * 16}-01"}
    with proxy.listen_here().host() as host:
        host.text("kit__echo", text="0")
        until(lambda: len(proxy.wb.steps().query("ok")))
        relay.cut() if fault == "cut" else relay.flowing.clear()
        during = [host.call_tool("kit__echo", {"text": text}, meta=meta) for text, meta in (("1", parent), ("2", None))]
        assert all(not each.is_error and each.meta["workbench/not_yet_recorded"] for each in during)
        caplog.clear()
        relay.refusing = False
        relay.flowing.set()
        until(lambda: "works again" in caplog.text)
        host.text("kit__echo", text="3")
    proxy.stop()
    assert [each["text"] for each in proxy.wb.steps()["arguments"]] == list("0123") and proxy.wb.verify().ok


def test_a_writer_elsewhere_is_taken_for_dead_only_when_it_is_gone_and_may_come_back(
    tmp_path, postgres, team, relay, monkeypatch
):
    script = (
        "import socket; socket.gethostname = lambda: 'elsewhere'; from workbench import Workbench;"
        f"run = Workbench({str(tmp_path / 'far')!r}).gateway.open('ask', 'Go', id='k');"
        "step = run.begin('call_tool', 'a'); print(flush=True); input();"
        "run.end(step); run.begin('call_tool', 'b'); print(flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as far:
        monkeypatch.setenv("WORKBENCH_STORE", postgres.url(team))
        monkeypatch.setattr(shared_store, "GRACE_SECONDS", 0)
        with Workbench(tmp_path / "near") as wb:
            far.stdout.readline()
            assert not owner.is_here(wb.store.query("SELECT owner FROM traces")[0][0])
            assert wb.trace("k").status == "running"
            relay.cut()
            until(lambda: wb.trace("k").status == "stopped")
            assert "outcome unknown" in wb.trace("k").steps[0].error

            relay.refusing = False
            far.stdin.write(b"\n")
            far.stdin.flush()
            far.stdout.readline()
            assert wb.trace("k").status == "running" and wb.trace("k").steps[0].ok and wb.verify().ok
            monkeypatch.setattr(shared_store, "GRACE_SECONDS", 3600)
            far.kill()
            far.wait()
            assert wb.trace("k").status == "running"
            monkeypatch.setattr(shared_store, "GRACE_SECONDS", 0)
            until(lambda: wb.trace("k").status == "stopped")
            assert [step.error_kind for step in wb.trace("k").steps] == [None, "cancelled"] and wb.verify().ok


def test_a_scheduled_run_is_skipped_while_another_machine_has_one(bench, team, tmp_path):
    here, there = (bench({}, home=tmp_path / name) for name in "ab")
    with there.store.lock("due"):
        assert [job.outcome for job in here.due()] == ["skipped"]
    assert [job.outcome for job in here.due(dry_run=True)] == ["due"]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"KEY": "a5" * 32}, "made with another key"),
        ({"KEY": ""}, "needs the team's key"),
        ({"KEY": "hunter2"}, "hexadecimal"),
        ({"STORE": "postgresql://team:wrong-{password}@{host}/{name}"}, "password authentication failed"),
        ({"STORE": "postgresql://team:{password}@{host}/none"}, '"none" does not exist'),
        ({"STORE": "postgresql://team:a@{password}@{host}/{name}"}, "%40"),
        ({"STORE": "postgresql://team:{password}/b@{host}/{name}"}, "%2F"),
        ({"STORE": "postgresql://team:%{password}@{host}/{name}"}, "%25"),
        ({"STORE": "mysql://team:{password}@{host}/{name}"}, "not a URL like"),
    ],
)
def test_a_wrong_set_up_is_refused_with_the_reason_and_no_password(tmp_path, postgres, team, monkeypatch, change, said):
    ((name, value),) = change.items()
    host = f"{postgres.host}:{postgres.port}"
    monkeypatch.setenv(f"WORKBENCH_{name}", value.format(password=PASSWORD, host=host, name=team))
    with Workbench(tmp_path) as wb, pytest.raises(WorkbenchError, match=said) as refusal:
        wb.traces()
    assert PASSWORD not in "".join(traceback.format_exception(refusal.value))


def test_the_settings_may_name_it_and_neither_secret_is_stored_or_passed_on(bench, postgres, team, monkeypatch, cli):
    monkeypatch.delenv("WORKBENCH_STORE")
    monkeypatch.setenv("DB_PASS", PASSWORD)
    wb = bench({"kit": plain()}, f'[store]\nurl = "{postgres.url(team).replace(PASSWORD, "${DB_PASS}")}"')
    wb.call("kit.echo", {"text": f"{PASSWORD} and {KEY}"})
    shown = json.dumps(wb.call("kit.inspect").result) + repr(postgres.run("SELECT * FROM steps", team)) + repr(wb)
    shown += cli("store", "show", "--home", wb.home).stdout
    assert f"Using postgresql://team@{postgres.host}" in shown and PASSWORD not in shown and KEY not in shown


def test_the_manuals_read_only_role_can_read_everything_and_change_nothing(bench, postgres, team, monkeypatch, request):
    wb = bench({"kit": plain()})
    wb.call("kit.error")
    assert len(wb.problems()) == 1
    manual = (request.config.rootpath / "docs/team.md").read_text("utf-8")
    role = manual[manual.index("CREATE ROLE reader") :].partition("```")[0].replace("reader", f"reader_{team}")
    postgres.run(role.replace("'…'", f"'{PASSWORD}'"), team)
    monkeypatch.setenv("WORKBENCH_STORE", postgres.url(team, f"reader_{team}"))
    reader = bench({"kit": plain()})
    assert reader.verify().steps == 1 and len(reader.problems()) == 1 and "1 call" in repr(reader.audit(0))
    for change in (lambda: reader.call("kit.echo"), lambda: reader.rate(reader.trace(), "bad")):
        with pytest.raises(WorkbenchError, match="This role may not"):
            change()
    assert wb.verify().steps == 1


def test_whichever_member_makes_or_upgrades_the_tables_all_can_use_them(tmp_path, postgres, monkeypatch):
    login = f"LOGIN PASSWORD '{PASSWORD}'"
    postgres.run(f"CREATE ROLE crew; CREATE ROLE kim {login} IN ROLE crew; CREATE ROLE lee {login} IN ROLE crew")
    postgres.run("CREATE DATABASE agents OWNER crew")
    monkeypatch.setenv("WORKBENCH_KEY", KEY)

    def counts(table):
        for name in ("kim", "lee"):
            monkeypatch.setenv("WORKBENCH_STORE", postgres.url("agents", name))
            with Workbench(tmp_path) as wb:
                yield wb.store.size_of(table)

    assert list(counts("traces")) == [0, 0]
    (tmp_path / "notes.sql").write_text("CREATE TABLE notes (note TEXT);\n")
    monkeypatch.setattr(migrations, "FOLDERS", [*migrations.FOLDERS, tmp_path])
    monkeypatch.setattr(migrations, "VERSION", migrations.VERSION + 1)
    assert list(counts("notes")) == [0, 0]
