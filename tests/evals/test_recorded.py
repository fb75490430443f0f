import json
import random
from datetime import datetime

import numpy as np
import pytest
from scipy.stats import bootstrap

from tests.evals.dialogues import SHOP, call, talk
from tests.evals.samples import TOOLS, numbered, slipping
from workbench import WorkbenchError
from workbench.evals.statistics import grouped_interval

LOOK, CANCEL, SWAP = call("get_order", order="A1"), call("cancel_order", order="A1"), call("exchange_item", item="7")
HANDOVER = call("escalate", summary="The customer wants a refund that the policy forbids")


def scored(wb, expected, **options):
    cases = [{"conversation": name, "expected": calls} for name, calls in expected.items()]
    return wb.evaluate(cases, SHOP, recorded=True, **options)


def test_the_writes_that_succeeded_count_and_each_first_divergence_is_named(wb):
    other = call("cancel_order", order="B2")
    wb.import_traces(
        [
            talk("right", LOOK, SWAP, other, CANCEL, HANDOVER, failing=[2]),
            talk("refused", CANCEL, failing=[0]),
            talk("extra", SWAP, CANCEL),
            talk("slip", other),
            talk("slip-and-missing", LOOK, other),
        ],
        agent="shop",
    )
    expected = {"right": [CANCEL, LOOK, SWAP], "refused": [CANCEL], "extra": [CANCEL], "slip": [CANCEL]}
    run = scored(wb, expected | {"slip-and-missing": [SWAP, CANCEL], "lost": []})
    frame = wb.evaluation().to_frame()
    assert frame["exact"].tolist()[:5] == [True, False, False, False, False]
    assert frame["divergence"].tolist()[1:4] == [
        "missing call: cancel_order",
        "extra call: exchange_item",
        "wrong argument: cancel_order(order)",
    ]
    assert (frame["reason"][3], frame["error"][5]) == ('order is "B2", not "A1"', "Its conversation is not stored.")
    assert run.divergences().iloc[0].tolist() == ["wrong argument", "cancel_order", "order", 2, ["4", "5"]]
    assert "Not counted: escalate, get_order." in run.notes[1]
    assert run.whose == "your agent shop, as recorded"
    assert "Where the agent first went wrong" in run._repr_html_()


def test_reads_order_and_the_tools_that_count_are_options(wb):
    wb.import_traces([talk("a", LOOK, SWAP, CANCEL)])

    def first(expected, **options):
        return scored(wb, {"a": expected}, **options).to_frame()["divergence"][0]

    assert (
        first([CANCEL, SWAP]) == first([SWAP, CANCEL], ordered=True) == first([CANCEL], writes=["cancel_order"]) == ""
    )
    assert first([CANCEL, SWAP], ordered=True) == "wrong order: exchange_item"
    assert first([CANCEL, SWAP], reads=True) == "extra call: get_order"
    with pytest.raises(WorkbenchError, match='Did you mean "cancel_order"'):
        first([], writes=["cancel_ordr"])
    with pytest.raises(WorkbenchError, match="give no selector"):
        first([], selector="lexical")
    with pytest.raises(WorkbenchError, match='no conversation "b" is stored'):
        scored(wb, {"b": []})


def test_a_redacted_argument_is_compared_with_the_real_label(wb):
    ann, bob = (call("update_contact", email=f"{name}@shop-mail.com") for name in ("ann", "bob"))
    wb.import_traces([talk("a", ann), talk("b", bob)])
    assert scored(wb, {"a": [ann], "b": [ann]}).to_frame()["exact"].tolist() == [True, False]
    assert "ann@" not in wb.evaluation()._repr_html_()


def test_the_command_scores_a_sheet_and_two_versions_pair_up_by_id(wb, cli, tmp_path):
    wb.import_traces([talk("old", CANCEL), talk("new", SWAP, request="Help me")])
    for name in ("old", "new"):
        (tmp_path / "cases.csv").write_text(f"ID;Conversation ID;Expected\nrefund;{name};cancel_order\n")
        done = cli("eval", tmp_path / "cases.csv", "--recorded", "--home", tmp_path)
    assert "1 × extra call: exchange_item" in done.output
    assert json.loads(cli("compare", "--json", "--home", tmp_path).output)["broken"] == ["refund"]


def test_the_audit_leads_with_the_agents_own_accuracy_and_says_whose_the_other_is(wb):
    wb.import_traces([talk("a", CANCEL)], agent="shop")
    scored(wb, {"a": [CANCEL]})
    wb.evaluate(numbered(2), TOOLS)
    audit = wb.audit(datetime.now(wb.timezone).strftime("%G-W%V"))
    assert "for your agent shop, as recorded" in audit.summary().text
    assert "keyword router (lexical), not your agent" in audit.section("accuracy").html


def test_pass_k_is_over_tasks_and_says_what_it_left_out(wb):
    rewards = {"x": [1, 1, 0], "y": [1, 1, 1], "z": [0, None]}
    logs = [talk(f"{task}{n}", task_id=task, reward=r) for task, each in rewards.items() for n, r in enumerate(each)]
    wb.import_traces(logs, outcome="reward")
    frame = wb.consistency(by="task_id")
    assert frame["passed"].tolist() == pytest.approx([5 / 9, 2 / 3, 1 / 2])
    assert frame[["k", "tasks", "left_out"]].to_numpy().tolist() == [[1, 3, 1], [2, 2, 2], [3, 2, 2]]
    assert ((frame["low"] < frame["passed"]) & (frame["passed"] < frame["high"])).all()
    with pytest.raises(WorkbenchError, match='Did you mean "task_id"'):
        wb.consistency(by="taskid")


def test_repeats_are_trials_of_their_case(wb):
    answers = iter(["get_weather", "get_weather", "get_weather", "send_email"])
    run = wb.evaluate(numbered(2), TOOLS, selector=lambda request, tools: next(answers), repeats=2)
    assert run.consistency()["passed"].tolist() == [0.75, 0.5]


def test_cases_from_one_conversation_are_not_independent_evidence(wb):
    cases = [case | {"conversation": f"talk{n // 10}"} for n, case in enumerate(numbered(40))]
    before, after = (wb.evaluate(cases, TOOLS, selector=slipping(wrong)) for wrong in ((), range(10)))
    alone = wb.evaluate(numbered(40), TOOLS, selector=slipping(range(10)))
    assert after.metrics["accuracy_low"] < 0.35 < 0.55 < alone.metrics["accuracy_low"]
    assert "30 of 40; 30–95%" in after.summary
    silent = wb.evaluate(cases, TOOLS, selector=lambda request, tools: [])
    assert "40 of 40; 51–100%" in silent._repr_html_(), "missed triggers rest on four conversations"
    assert (after.compare(before).outcome, len(after.compare(before).broken)) == ("unchanged", 10)


def test_the_interval_is_that_of_resampling_tasks_and_holds_its_coverage():
    chance = random.Random(1)

    def tasks(count):
        return [
            (sum(chance.random() < p for _ in range(4)), 4)
            for p in (chance.betavariate(0.6, 0.3) for _ in range(count))
        ]

    many = tasks(200)
    peer = bootstrap(([hits / 4 for hits, _ in many],), np.mean, n_resamples=2000, rng=1).confidence_interval
    assert grouped_interval(many) == pytest.approx(tuple(peer), abs=0.01)
    assert sum(low < 2 / 3 < high for low, high in (grouped_interval(tasks(20)) for _ in range(1000))) >= 930
