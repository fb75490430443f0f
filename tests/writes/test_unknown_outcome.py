"""A write that was sent and not answered is called so, whatever cut it off, and nothing sends it again."""

import _thread
import threading

import pandas as pd
import pytest

from tests.support.model_server import Say
from tests.writes.skills import POLICY, SKILLS
from workbench import WorkbenchError

WORDS = "Sent; outcome unknown."


def test_a_timeout_is_unknown_and_a_refusal_is_not(wb, bank):
    assert wb.tools
    bank.fate = lambda write: "hang" if write[1] == "A" else "refuse"
    late = wb.call("pay", {"invoice": "A"}, timeout=0.2)
    assert (late.error_kind, late.attempts) == ("timeout", 1) and late.error.startswith(WORDS)
    assert "unknown" not in wb.call("pay", {"invoice": "B"}).error


@pytest.mark.parametrize("how", ["call", "run"])
def test_stop_during_a_write(wb, bank, how):
    assert threading.current_thread() is threading.main_thread()
    bank.fate = lambda _: _thread.interrupt_main() or "hang"
    with pytest.raises(KeyboardInterrupt) as stop:
        getattr(wb, how)("pay", {"invoice": "A"})
    trace = wb.trace()
    assert trace.status == "stopped" and WORDS in trace.answer and trace.steps[0].error.startswith(WORDS)
    assert WORDS in stop.value.__notes__[0] and bank.made == {("pay", "A"): 1}


def limit_pages(wb, more):
    async def limit():
        wb.store.query(f"PRAGMA max_page_count = {wb.store.query('PRAGMA page_count')[0][0] + more}")

    wb.loop.run(limit)


def test_a_disk_that_fills_during_a_write(bench, bank):
    steps = "steps: [{id: a, tool: open_case, arguments: {account: '{{ input.account }}', padding: 200000}}]"
    wb = bench({"bank": bank.entry}, POLICY, {"large": f"description: Gets a large result.\ntools: ['*']\n{steps}"})
    rows = pd.DataFrame({"account": ["b"]})
    assert wb.tools
    limit_pages(wb, 10)
    for act in (lambda: wb.call("open_case", {"account": "a", "padding": 200_000}), lambda: wb.batch("large", rows)):
        with pytest.raises(WorkbenchError, match=f"^{WORDS} .* Free some disk space"):
            act()
        assert wb.trace().steps[0].error.startswith(WORDS) and wb.verify().ok
    limit_pages(wb, 100_000)
    assert wb.batch("large", rows)["status"].item() == "needs_review" and len(wb.unknown_writes()) == 1
    assert bank.made == {("open_case", "a"): 1, ("open_case", "b"): 1}


def test_a_store_that_takes_nothing_more_does_not_hide_that_the_write_was_sent(wb, bank):
    async def refuse_writes():
        wb.store.query("PRAGMA query_only = ON")

    bank.fate = lambda _: wb.loop.run(refuse_writes) or "ok"
    with pytest.raises(WorkbenchError, match=f"^{WORDS}"):
        wb.call("pay", {"invoice": "A"})


@pytest.mark.parametrize("fate", ["lose", "hang"])
def test_a_skill_outside_a_batch_sends_it_once_and_goes_no_further(bench, bank, fate):
    wb = bench({"bank": bank.entry}, '[policy]\nretries = 3\n[tools."bank.pay"]\ntimeout = 1', SKILLS)
    bank.fate = lambda _: fate
    trace = wb.run("notify", {"invoice": "A", "to": "kim"})
    assert trace.status == "needs_review" and WORDS in trace.answer and trace.steps[0].detail["outcome_unknown"]
    with pytest.raises(WorkbenchError):
        wb.resume(trace.id, approve=True)
    assert bank.made == {("pay", "A"): 1}


def test_the_local_planner_sends_it_once(bench, bank):
    wb = bench({"bank": bank.entry}, f'{POLICY}[tools."bank.*"]\napproval = "never"\n')
    bank.fate = lambda _: "lose"
    trace = wb.ask('Pay the invoice "A-17"', model="local")
    assert trace.status != "completed" and WORDS in trace.answer and bank.made == {("pay", "A-17"): 1}


def test_a_model_cannot_send_it_again_after_a_wait_for_approval(bench, bank, server):
    wb = bench({"bank": bank.entry}, f"{server.toml}{POLICY}")
    bank.fate = lambda _: "lose"
    server.script(*[Say(calls=[("pay", {"invoice": "A"})])] * 2, Say("All done."))
    trace = wb.ask("Pay A", model="anthropic:test")
    while trace.status == "awaiting_approval":
        assert not bank.made or WORDS in trace.answer
        trace = wb.resume(trace.id, approve=True)
    assert trace.status == "needs_review" and WORDS in trace.answer and bank.made == {("pay", "A"): 1}


def test_an_optional_step_cannot_pass_over_it(bench, bank):
    skill = SKILLS["notify"].replace("needs: [paid]", "needs: [paid], required: false")
    bank.fate = lambda write: "lose" if write[0] == "mail" else "ok"
    trace = bench({"bank": bank.entry}, POLICY, {"lax": skill}).run("lax", {"invoice": "A", "to": "kim"})
    assert trace.status == "needs_review" and WORDS in trace.answer and bank.made["mail", "kim"] == 1


def test_a_model_cannot_send_it_again(bench, bank, server):
    wb = bench({"bank": bank.entry}, f'{server.toml}{POLICY}[tools."bank.*"]\napproval = "never"\n')
    bank.fate = lambda write: "lose" if write[0] == "pay" else "ok"
    pay, mail = (Say(calls=[call]) for call in (("pay", {"invoice": "A"}), ("mail", {"to": "kim"})))
    server.script(pay, mail, pay, Say("All done."))
    trace = wb.ask("Pay A", model="anthropic:test")
    assert trace.status == "needs_review" and WORDS in trace.answer and WORDS in server.requests[1].results[0]
    assert bank.made == {("pay", "A"): 1, ("mail", "kim"): 1}
