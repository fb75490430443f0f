import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from distributed import Client, LocalCluster

from tests.support.model_server import KEY, KEY_VARIABLE, Say
from tests.support.servers import depot
from tests.support.servers.bank import Bank
from tests.support.servers.launch import plain, until
from tests.support.stores import BOTH
from tests.writes import skills

SKILLS = {
    "ship": """
        description: Ship a parcel, and report it.
        input: {type: object, properties: {name: {type: string}, gate: {type: string}}, required: [name]}
        tools: ['*']
        steps:
          - {id: sent, tool: ship, arguments: {name: "{{ input.name }}"}}
          - {id: wait, tool: gate, arguments: {path: "{{ input.gate }}"}, when: input.gate, needs: [sent]}
          - {id: f, tool: report, arguments: {findings: [{subject: "{{ input.name }}", kind: parcel}]}, needs: [wait]}
          - {id: barred, tool: flaky, when: "input.name == 'p-3'"}
          - {id: held, tool: mirror, when: "input.name == 'p-4'", approval: true}
        answer: "Shipped {{ steps.sent.shipped }} for kim@example.com."
    """
}
POLICY = '[policy]\ndeny = ["flaky"]\ntimeout = 120'


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as made:
        yield made


def ledger(home):
    return sorted((home / "ledger").read_text().split()) if (home / "ledger").exists() else []


@BOTH
def test_a_batch_on_workers_equals_one_in_this_process(bench, client, tmp_path):
    rows = pd.DataFrame({"name": [f"p-{number}" for number in range(24)]})
    alone, spread = (
        bench({"depot": depot.entry(tmp_path / name / "ledger")}, POLICY, SKILLS, tmp_path / name) for name in "ab"
    )
    expected = alone.batch("ship", rows, progress=False)
    frame = spread.batch("ship", rows, progress=False, scheduler=client.scheduler.address)
    pd.testing.assert_frame_equal(frame.drop(columns="trace_id"), expected.drop(columns="trace_id"))
    assert frame["status"].value_counts().to_dict() == {"completed": 22, "needs_review": 1, "awaiting_approval": 1}
    assert sorted(spread.findings()["subject"]) == sorted(rows["name"]) == ledger(spread.home)
    assert len(spread.steps()) == len(alone.steps()) and spread.verify().ok
    assert "[email#" in spread.trace(frame["trace_id"][0]).answer
    assert spread.resume(frame["trace_id"][4], approve=True).status == "completed"

    spread.batch("ship", rows, progress=False, scheduler=client)
    assert ledger(spread.home) == sorted(rows["name"])


def test_an_evaluation_on_workers_equals_one_in_this_process(bench, client):
    wb, tools = bench({}), {"weather": "Get the forecast. 查询天气", "mail": "Send a message. 发送邮件"}
    requests = [
        "forecast for Oslo",
        "send Kim a message",
        "查询明天的天气",
        "brolly needed?",
        "ping Lee",
        "brolly today?",
    ]
    cases = pd.DataFrame({"request": requests, "expected": ["weather", "mail", "weather"] * 2})
    for options in ({"examples": cases[3:4]}, {"selector": lambda request, _: ["mail"] * ("e" in request)}):
        alone, spread = (wb.evaluate(cases, tools, scheduler=where, **options) for where in (None, client))
        columns = ["selected", "ranking", "correct", "error"]
        pd.testing.assert_frame_equal(spread.to_frame()[columns], alone.to_frame()[columns])
        assert (spread.header.selector_hash, spread.notes) == (alone.header.selector_hash, alone.notes)


def test_a_language_model_is_asked_from_the_caller_and_the_run_says_so(bench, client, server):
    server.script(lambda _: Say("No tool fits."))
    cases = pd.DataFrame({"request": ["hello", "thanks"], "expected": ["none", "none"]})
    run = bench({}, server.toml).evaluate(cases, {"mail": "Send a message."}, model="anthropic:test", scheduler=client)
    assert run.to_frame()["correct"].all() and len(server.requests) == 2
    assert any("not from workers" in note for note in run.notes)


@pytest.mark.usefixtures("team")
def test_with_a_shared_store_workers_ask_the_model_under_one_cap(bench, client, server):
    server.script(lambda _: Say("No tool fits.", read=10_000))
    wb = bench({"kit": plain()}, f'{server.toml}\n[prices."openai:test"]\ninput = 10\noutput = 0')
    cases = pd.DataFrame({"request": [f"hello {number}" for number in range(30)], "expected": "none"})
    client.run(lambda: os.environ.update({KEY_VARIABLE: KEY}))
    tasks = client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)

    def evaluate(cases, **options):
        return wb.evaluate(cases, {"mail": "Send a message."}, model="openai:test", scheduler=client, **options)

    each = evaluate(cases[:1]).metrics["cost"]
    run = evaluate(cases, max_cost=each * 9.5, concurrency=2).to_frame()
    assert 10 <= len(server.requests) - 1 <= 11 and run["correct"].sum() == len(server.requests)
    assert "cost cap" in run["error"].iloc[-1]
    assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) - tasks == len(server.requests)
    whole = wb.evaluate(cases[:2], model="openai:test", task=True, scheduler=client)
    assert {each.answer.trace_id for each in whole.results} == set(wb.traces()["id"]) and not whole.notes


@BOTH
def test_killing_a_worker_loses_no_row_and_repeats_no_write(bench, client, tmp_path):
    wb, gate = bench({"depot": depot.entry(tmp_path / "ledger")}, POLICY, SKILLS), tmp_path / "gate"
    rows = pd.DataFrame({"name": [f"k-{number:02}" for number in range(24)], "gate": str(gate)})

    def answered():
        return wb.store.query("SELECT count(*) FROM ledger_writes WHERE made")[0][0]

    with ThreadPoolExecutor() as threads:
        running = threads.submit(wb.batch, "ship", rows, progress=False, scheduler=client)
        until(lambda: running.done() or answered() == 6, 200)
        os.kill(next(iter(client.run(os.getpid).values())), signal.SIGKILL)
        gate.touch()
        frame = running.result()
    assert set(frame["status"]) == {"completed"} and frame["resumed"].sum() == 3
    assert ledger(tmp_path) == rows["name"].tolist() == sorted(wb.findings()["subject"])
    assert (wb.traces()["status"] == "stopped").sum() == 3 and wb.verify().ok


def test_workers_send_nothing_once_their_caller_is_killed_and_no_scheduler_is_needed_to_go_on(bench, client):
    rows = pd.DataFrame(
        {"invoice": [f"i{number}" for number in range(16)], "to": [f"t{number}" for number in range(16)]}
    )
    with Bank().serving() as bank:
        wb = bench({"bank": bank.entry}, skills.POLICY, skills.SKILLS)
        caller = skills.batch_process(wb.home, "notify", rows, scheduler=client.scheduler.address)
        bank.fate = lambda write: "hang" if write[0] == "mail" else "ok"
        caller.start()
        until(lambda: sum(tool == "mail" for tool, _ in list(bank.made)) == 4, 200)
        caller.kill()
        caller.join()
        bank.fate = lambda _: "ok"
        bank.go_on.set()
        frame = wb.batch("notify", rows, progress=False)
    assert frame["status"].value_counts().to_dict() == {"completed": 12, "needs_review": 4}
    assert len(bank.made) == 32 and set(bank.made.values()) == {1}
    unknown = wb.unknown_writes()
    assert [wb.trace(each.trace_id).steps[each.step - 1].tool for each in unknown.itertuples()] == ["bank.mail"] * 4
