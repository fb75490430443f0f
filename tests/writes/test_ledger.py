"""A batch's writes, counted by the server that gets them."""

import itertools
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from tests.support.servers.launch import until
from tests.writes.skills import POLICY, SKILLS, batch_process
from workbench import WorkbenchError


def run(wb, skill, rows, **options):
    return wb.batch(skill, pd.DataFrame(rows) if isinstance(rows, dict) else rows, progress=False, **options)


def once(*writes):
    return dict.fromkeys(writes, 1)


def paid(invoices):
    return once(*(("pay", each) for each in invoices))


def later(monkeypatch, hours):
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + hours * 3600)


@pytest.mark.parametrize("stale", [False, True])
def test_an_item_that_failed_is_paid_by_the_next_run(wb, bank, stale):
    bank.invoices["a"] = list("ABCD")
    if stale:
        bank.listed = lambda _: bank.invoices["a"][::-1] if bank.made else bank.invoices["a"]
    bank.fate = lambda write: "refuse" if write == ("pay", "C") else "ok"
    assert run(wb, "pay-all", {"account": ["a"]})["status"].item() == "needs_review"
    bank.fate = lambda _: "ok"
    assert run(wb, "pay-all", {"account": ["a"]})["answer"].item() == ("Paid DCBA." if stale else "Paid C.")
    assert bank.made == paid("ABCD")


def test_a_write_that_is_meant_twice_is_made_twice_and_no_more(wb, bank):
    bank.listed = lambda _: ["A", "A"]
    for _ in range(2):
        run(wb, "pay-all", {"account": ["a"]})
        run(wb, "pay", {"invoice": ["B", "B", "C"]})
    assert bank.made == {("pay", "A"): 2, ("pay", "B"): 2, ("pay", "C"): 1}
    run(wb, "pay", {"invoice": ["C"]}, fresh=True)
    assert bank.made["pay", "C"] == 2


def test_a_batch_that_is_started_twice_at_once_writes_each_row_once(wb, bank):
    invoices = [f"i{number}" for number in range(60)]
    other = batch_process(wb.home, "pay", pd.DataFrame({"invoice": invoices}))
    bank.fate = lambda write: "hang" if len(bank.made) < 8 else bank.go_on.set() or "ok"
    other.start()
    until(lambda: len(bank.made) == 8)
    frame = run(wb, "pay", {"invoice": invoices})
    other.join()
    assert bank.made == paid(invoices) and other.exitcode == 0 and 8 <= frame["resumed"].sum() < 60
    assert frame["answer"].tolist() == [f"Paid {each}." for each in invoices]


def test_a_row_that_another_batch_keeps_for_long_is_reported_as_running(wb, bank, monkeypatch):
    monkeypatch.setattr("workbench.skills.batch.PATIENCE_SECONDS", 0.1)
    bank.fate = lambda write: "hang" if write == ("pay", "A") else "ok"
    with ThreadPoolExecutor() as threads:
        first = threads.submit(run, wb, "pay", {"invoice": ["A"]})
        until(lambda: bank.made)
        statuses = run(wb, "pay", {"invoice": ["A", "B"]}, fresh=True)["status"].tolist()
        unknown = wb.unknown_writes()
        bank.go_on.set()
    assert statuses == ["running", "completed"] and unknown.empty
    assert first.result()["status"].item() == "completed" and bank.made == paid("AB")


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl"])
def test_an_edited_column_and_the_out_file_repeat_nothing(wb, bank, cli, suffix):
    rows, out = wb.home / "rows.csv", wb.home / f"out.{suffix}"
    rows.write_text("invoice,note\n007,first\n=B,\n1780123456789012345,third\n")
    assert cli("batch", "pay", rows, "--out", out, "--home", wb.home).exit_code == 0
    rows.write_text("note,invoice\nchecked,1780123456789012345\nchecked,007\n,=B\n")
    for table in (rows, out):
        frame = run(wb, "pay", table)
        assert frame["resumed"].all() and set(frame["status"]) == {"completed"}
    assert bank.made == paid(["007", "=B", "1780123456789012345"])


def test_the_out_file_gives_a_skill_its_own_inputs_back(bench, bank, cli):
    steps = "steps: [{id: a, tool: pay, arguments: {invoice: '{{ input | tojson }}'}}]"
    wb = bench({"bank": bank.entry}, POLICY, {"whole": f"description: Reads every column.\ntools: ['*']\n{steps}"})
    (wb.home / "rows.csv").write_text("status,row\nopen,9\n")
    cli("batch", "whole", wb.home / "rows.csv", "--out", wb.home / "out.csv", "--home", wb.home)
    assert run(wb, "whole", wb.home / "out.csv")["status"].item() == "completed"
    assert [(json.loads(sent), count) for (_, sent), count in bank.made.items()] == [
        ({"status": "open", "row": "9"}, 1)
    ]


def test_correcting_the_cell_that_failed_does_not_repeat_the_write_before_it(wb, bank):
    bank.fate = lambda write: "refuse" if write == ("mail", "kin") else "ok"
    assert run(wb, "notify", {"invoice": ["A"], "to": ["kin"]})["status"].item() == "needs_review"
    assert run(wb, "notify", {"invoice": ["A"], "to": ["kim"]})["status"].item() == "completed"
    run(wb, "notify", {"invoice": ["A"], "to": ["kin"]})
    run(wb, "notify", {"invoice": ["B"], "to": ["kim"]})
    assert bank.made == paid("AB") | {("mail", "kim"): 2}


@pytest.mark.parametrize(("needs", "others", "payments"), [("", [], 1), ("due", ["B"], 1), ("due", [], 2)])
def test_a_write_is_held_back_when_a_cell_that_only_a_read_uses_has_changed(bench, bank, needs, others, payments):
    skill = SKILLS["pay-all"].replace("for_each: steps.due.invoices", f"needs: [{needs}]").partition("answer:")[0]
    wb = bench({"bank": bank.entry}, POLICY, {"checked": skill.replace("item", "input.invoice")})
    bank.listed, invoices = lambda _: [], ["ann@example.com", *others]
    for account in ("old", "new", "new"):
        frame = run(wb, "checked", {"invoice": invoices, "account": [account, *others]})
    assert bank.made == paid(others) | {("pay", invoices[0]): payments}
    assert ("differs from this one" in frame["answer"][0]) == (frame["status"][0] == "needs_review") == (payments == 1)
    run(wb, "checked", {"invoice": [invoices[0]], "account": ["new"]}, fresh=True)
    run(wb, "checked", {"invoice": [invoices[0], "C"], "account": ["new", "other"]})
    assert bank.made == paid([*others, "C"]) | {("pay", invoices[0]): payments + 1}


def test_a_step_whose_arguments_change_from_run_to_run_is_not_sent_again(bench, bank):
    skill = SKILLS["pay-all"].replace("for_each: steps.due.invoices, ", "").replace("item", "steps.due.invoices[0]")
    wb, ticks = bench({"bank": bank.entry}, POLICY, {"stamped": skill.partition("answer:")[0]}), itertools.count()
    bank.listed = lambda _: [f"at {next(ticks)}"]
    run(wb, "stamped", {"account": ["a"]})
    (again,) = run(wb, "stamped", {"account": ["a"]}).itertuples()
    assert again.status == "needs_review" and "with other arguments" in again.answer and bank.made == paid(["at 0"])


def test_a_later_write_gets_the_real_result_of_one_made_before_a_kill(wb, bank):
    process = batch_process(wb.home, "settle", pd.DataFrame({"account": ["kim"]}))
    bank.listed = lambda _: process.kill() or process.join() or []
    process.start()
    until(lambda: process.exitcode)
    assert run(wb, "settle", {"account": ["kim"]})["status"].item() == "completed"
    assert bank.made == once(("open_case", "kim"), ("mail", "kim@example.com"))
    assert not any(b"kim@example" in path.read_bytes() for path in wb.workspace.state().rglob("*") if path.is_file())


def test_an_unknown_outcome_holds_its_row_until_a_person_settles_it(wb, bank, cli, monkeypatch):
    rows = {"invoice": ["A", "B"], "to": ["kim", "lee"]}
    bank.fate = lambda write: {"kim": "lose", "lee": "drop"}.get(write[1], "ok")
    assert run(wb, "notify", rows)["answer"].str.contains("Sent; outcome unknown").all()
    bank.fate = lambda _: "ok"
    later(monkeypatch, hours=72)
    assert set(run(wb, "notify", rows)["status"]) == {"needs_review"} and ("mail", "lee") not in bank.made
    ids = {
        each["arguments"]["to"]: each["id"] for each in json.loads(cli("writes", "--json", "--home", wb.home).stdout)
    }
    later(monkeypatch, hours=72)
    said = cli("writes", "--made", ids["kim"], "--not-made", ids["lee"], "--home", wb.home)
    assert said.stdout == "No write has an unknown outcome.\n"
    assert set(run(wb, "notify", rows)["status"]) == {"completed"}
    assert bank.made == paid("AB") | once(("mail", "kim"), ("mail", "lee"))
    with pytest.raises(WorkbenchError, match="No write"):
        wb.settle_write(ids["kim"], made=False)
    later(monkeypatch, hours=13)
    run(wb, "notify", rows)
    assert set(bank.made.values()) == {2}


def test_a_row_that_is_resumed_after_approval_stays_in_the_ledger(bench, bank):
    skill = SKILLS["pay-all"].replace("tool: pay,", "tool: pay, approval: true,")
    wb, bank.listed = bench({"bank": bank.entry}, POLICY, {"approved": skill}), lambda _: ["A", "B"]
    waiting = [run(wb, "approved", {"account": ["a"]})["trace_id"].item() for _ in range(2)]
    assert waiting[0] == waiting[1] and wb.resume(waiting[0], approve=True).answer == "Paid AB."
    assert run(wb, "approved", {"account": ["a"]})["answer"].item() == "Paid AB." and bank.made == paid("AB")


def test_a_row_that_was_given_its_input_by_hand_is_known_once_the_file_has_it(wb, bank):
    waiting = run(wb, "pay", {"invoice": [None, "B"], "note": ["x", "y"]})["trace_id"][0]
    assert wb.resume(waiting, input={"invoice": "A"}).status == "completed"
    assert run(wb, "pay", {"invoice": ["A", "B"]})["resumed"].all() and bank.made == paid("AB")


def test_an_answer_that_only_reads_as_an_error_is_no_reason_to_write_again(wb, bank):
    bank.fate = lambda _: "mumble"
    assert [run(wb, "pay", {"invoice": ["A"]})["status"].item() for _ in range(2)] == ["needs_review"] * 2
    assert bank.made == paid("A") and len(wb.unknown_writes()) == 1
