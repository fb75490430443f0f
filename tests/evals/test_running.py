import threading
import time

import pytest

from tests.evals.samples import MAIL, TOOLS, WEATHER, number_of, numbered, slipping
from tests.support.model_server import Fail, Say
from workbench import WorkbenchError

CLAUDE = "anthropic:test"
FORECAST = Say(calls=[("get_weather", {"city": "Paris"})])


def asked(server):
    return sorted(number_of(each.request) for each in server.requests)


@pytest.mark.parametrize("model", [CLAUDE, "openai:test"])
def test_a_rerun_asks_only_the_cases_that_the_provider_refused(wb, server, model):
    server.script(lambda each: Fail(429) if number_of(each.request) in (3, 7) else FORECAST)
    first = wb.evaluate(numbered(10), TOOLS, model=model)
    assert (first.metrics["scored"], first.metrics["errors"], first.metrics["accuracy"]) == (8, 2, 1)
    assert first.to_frame().dropna(subset="error").id.tolist() == ["c3", "c7"]

    server.script(lambda _: FORECAST)
    second = wb.evaluate(numbered(10), TOOLS, model=model).metrics
    assert asked(server) == [3, 7] and not server.refusals
    assert (second["errors"], second["cached"], second["output_tokens"]) == (0, 8, 200)
    assert second["spent"] == pytest.approx(second["cost"] / 5)


def test_the_cache_is_keyed_on_request_catalog_and_model_but_not_labels(wb, server):
    def requests_for(cases=None, tools=TOOLS, model=CLAUDE, **options):
        server.script(lambda _: FORECAST)
        wb.evaluate(cases or numbered(2), tools, model=model, **options)
        return len(server.requests)

    assert requests_for() == 2
    assert requests_for([case | {"expected": MAIL} for case in numbered(3)]) == 1
    assert requests_for(tools=[TOOLS[0] | {"description": "Rain."}, *TOOLS[1:]]) == 2
    assert requests_for(model="anthropic:other") == 2
    assert requests_for(cache=False) == 2


def test_a_wait_that_the_provider_asks_for_is_kept(bench, server):
    times = []

    def busy_once(_):
        times.append(time.monotonic())
        return Fail(429, retry_after=0.3) if len(times) == 1 else FORECAST

    server.script(busy_once)
    assert bench({}, server.toml).evaluate(numbered(2), TOOLS, model=CLAUDE, concurrency=1).metrics["errors"] == 0
    assert times[1] - times[0] >= 0.3


def test_a_refused_key_or_a_cut_reply_is_an_error(wb, server):
    server.script(lambda _: Fail(401))
    assert wb.evaluate(numbered(30), TOOLS, model=CLAUDE, concurrency=2).metrics["errors"] == 30
    assert len(server.requests) <= 2
    server.script(Say("Let me", stop="max_tokens"), Say("Let me", fault="cut"))
    assert wb.evaluate(numbered(2), TOOLS, model=CLAUDE, concurrency=1).metrics["errors"] == 2


def test_the_cost_is_announced_and_capped(wb, server, capsys):
    server.script(lambda _: FORECAST)
    with pytest.raises(WorkbenchError, match=r"over the cap of 0\.001\. Nothing was sent"):
        wb.evaluate(numbered(50), TOOLS, model=CLAUDE, max_cost=0.001)
    with pytest.raises(WorkbenchError, match="has no price"):
        wb.evaluate(numbered(5), TOOLS, model="anthropic:unpriced", max_cost=1)
    assert not server.requests
    wb.evaluate(numbered(2), TOOLS, model=CLAUDE)
    assert "2 requests to anthropic:test" in capsys.readouterr().err


def test_message_batches_cost_half(wb, server):
    server.script(lambda each: Fail(529) if number_of(each.request) == 1 else FORECAST)
    known = len(server.batches)
    batched = wb.evaluate(numbered(4), TOOLS, model=CLAUDE, batch=True)
    assert len(server.batches) == known + 1
    assert batched.to_frame().error.notna().tolist() == [False, True, False, False]
    singly = wb.evaluate(numbered(4), TOOLS, model=CLAUDE, cache=False)
    assert batched.metrics["cost"] == pytest.approx(singly.metrics["cost"] / 2)


def test_the_shortlist_is_scored_apart_from_the_choice(wb, server):
    cases = [
        {"request": "Is there rain in the weather forecast", "expected": WEATHER},
        {"request": "Send an e-mail message", "expected": MAIL},
        {"request": "Convert my money into another currency", "expected": WEATHER},
    ]
    server.script(lambda each: FORECAST if "rain" in each.request else Say("No."))
    metrics = wb.evaluate(cases, TOOLS, model=CLAUDE, shortlist=1).metrics
    assert {len(each.tools) for each in server.requests} == {1}
    assert (metrics["shortlist_recall"], metrics["accuracy_when_shortlisted"]) == (2 / 3, 0.5)


def test_selection_calls_nothing_and_repairs_nothing_while_a_task_runs_the_agent(bench, server):
    wb = bench(toml=server.toml)
    server.script(Say(calls=[("add", {"a": "1", "b": 2})]))
    sums = [{"request": "Add 1 and 2", "expected": "add", "arguments": {"a": 1, "b": 2}}]
    row = wb.evaluate(sums, model=CLAUDE).to_frame().iloc[0]
    assert (row.correct, row.exact, row.reason) == (True, False, 'a is "1", not 1')
    assert wb.steps().empty

    turns = [Say(calls=[("add", {"a": 1, "b": 2})]), Say(calls=[("echo", {"text": "3"})]), Say("Done.")]
    server.script(*turns, *turns, Say(calls=[("send_email", {"to": "ops"})]), Fail(401))
    expected = [["add", "echo"], ["echo", "add"], ["send_email"], ["add"]]
    tasks = [{"request": f"Task {n}", "expected": tools} for n, tools in enumerate(expected)]
    run = wb.evaluate(tasks, model=CLAUDE, task=True, concurrency=1)
    frame = run.to_frame()[:3]
    assert frame.correct.all() and frame.in_order.tolist() == [True, False, True]
    assert frame.succeeded.tolist() == [True, False, False] and run.metrics["errors"] == 1
    assert set(wb.steps().origin) == {"eval"} and wb.approvals().empty
    assert wb.call("events").result == {"events": []}


def test_concurrency_is_bounded(wb):
    together, running, most = threading.Barrier(3, timeout=60), set(), []

    def waiting(request, tools):
        running.add(request)
        together.wait()
        most.append(len(running))
        together.wait()
        running.remove(request)
        return WEATHER

    assert wb.evaluate(numbered(9), TOOLS, selector=waiting, concurrency=3).metrics["accuracy"] == 1
    assert max(most) == 3


def test_an_interrupted_run_goes_on_where_it_stopped(wb):
    seen = []

    def choose(request, tools):
        seen.append(number_of(request))
        if len(seen) == 4:
            raise KeyboardInterrupt
        return WEATHER

    with pytest.raises(KeyboardInterrupt):
        wb.evaluate(numbered(6), TOOLS, selector=choose)
    assert wb.evaluate(numbered(6), TOOLS, selector=choose).metrics["correct"] == 6
    assert seen == [0, 1, 2, 3, 3, 4, 5]


def test_a_stored_run_is_scored_again_without_its_selector(wb):
    run = wb.evaluate(numbered(4), TOOLS, selector=slipping(wrong={0}))
    stored = wb.evaluation(run.id)
    assert stored.metrics == run.metrics and stored.to_frame().equals(run.to_frame())
    corrected = [numbered(4)[0] | {"expected": MAIL}, *numbered(4)[1:]]
    assert wb.evaluate(corrected, predictions=stored).metrics["accuracy"] == 1
    hashes = wb.evaluations().to_frame()[["cases_hash", "catalog_hash", "selector_hash"]]
    assert hashes.nunique().tolist() == [2, 1, 1]


def test_personal_data_is_scored_but_not_stored(wb, server):
    address = "someone@example.com"
    cases = [{"request": f"Write to {address}", "expected": MAIL, "arguments": {"to": address}}]
    server.script(Say(calls=[("send_email", {"to": address})]))
    runs = [wb.evaluate(cases, TOOLS, model=CLAUDE) for _ in range(2)]
    assert [run.metrics["exact_accuracy"] for run in runs] == [1, 1]
    runs[0].save(wb.home / "run.json")
    assert not [path for path in wb.home.rglob("*") if path.is_file() and address.encode() in path.read_bytes()]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"selector": "hybird"}, 'Did you mean "hybrid"'),
        ({"selector": "lexical", "model": "local"}, "Give one of"),
        ({"selector": lambda request: []}, "two arguments"),
        ({"batch": True}, "batch needs"),
        ({"repeats": 0}, "repeats must be"),
        ({"concurrency": 0}, "concurrency"),
        ({"tools": None}, "no tools to select from"),
    ],
)
def test_wrong_use(wb, options, message):
    with pytest.raises(WorkbenchError, match=message):
        wb.evaluate(numbered(1), **{"tools": TOOLS} | options)
