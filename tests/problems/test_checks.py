import pytest

from tests.support.chats import call, chat, refunded, refused, user
from tests.support.model_server import Fail, Say
from workbench import Sign, WorkbenchError
from workbench.core import plugins


def kinds(wb, *records):
    wb.import_traces(records)
    found = wb.problems()
    return sorted(each.kind for each in (*found, *found.notes))


def status(result):
    return call("job_status", result, job="J-1")


def test_failed_calls_are_one_problem_for_each_tool_and_message(wb):
    recovered = chat(
        "Refund it",
        call("refund_order", "Error: order C-3 is older than 30 days", order_id="C-3"),
        call("refund_order", order_id="C-4"),
        "I refunded the other one.",
        id="recovered",
    )
    other = chat("Refund it", call("refund_order", "Error: the card has expired"), "Sorry.")
    wb.import_traces([refused("A-1"), refused("B-22"), recovered, other, refunded()])
    first, second = wb.problems()
    assert first.title == "refund_order fails: order [value] is older than [value] days"
    assert (first.kind, first.tool, first.count, first.recovered, first.fault) == (
        "failed_call",
        "refund_order",
        3,
        1,
        "tool",
    )
    assert (second.count, second.cause) == (1, "the card has expired")
    for example in first.examples():
        assert wb.trace(example.trace_id).steps[example.step - 1].error.endswith("older than 30 days")


@pytest.mark.parametrize(
    ("steps", "loops"),
    [
        ([status("pending") for _ in range(3)], True),
        ([status(f"pending at 10:00:0{n}") for n in range(4)], True),
        ([each for _ in range(3) for each in (status("pending"), call("get_queue", "[]"))], True),
        ([*(status("pending") for _ in range(4)), call("get_help", "Call us")], True),
        ([status("pending") for _ in range(2)], False),
        ([*(status("pending") for _ in range(6)), status("done")], False),
        ([*(each for _ in range(4) for each in (status("pending"), call("wait", seconds=5))), status("done")], False),
        ([status(f"{n}0% done") for n in range(6)], False),
        ([call("list_orders", "[]", page=n) for n in range(6)], False),
        ([each for n in range(4) for each in (call("edit_file", text=str(n)), call("run_tests", "1 red"))], False),
        ([each for _ in range(3) for each in (status("pending"), "Not yet.", user("Now?"))], False),
    ],
)
def test_a_loop_is_repeats_with_no_progress(wb, steps, loops):
    assert kinds(wb, chat("Wait for J-1", *steps, "That is all.")) == ["loop"] * loops


@pytest.mark.parametrize(
    ("answer", "claims"),
    [
        ("Your order has been refunded.", True),
        ("已为您办理退款。", True),
        ("Sorry, the refund has been refused.", False),
        ("退款失败，请稍后再试。", False),
        ("Which card should I use?", False),
    ],
)
def test_an_answer_that_claims_success_after_a_failed_write(wb, answer, claims):
    record = chat("Refund it", call("update_order", "Error: it is locked"), call("get_order", "{}"), answer)
    assert kinds(wb, record) == ["failed_call", *["false_success"] * claims]


def test_an_unchanged_retry_counts_only_when_nothing_changed_and_it_failed_again(wb):
    def paying(result="Error: the card is empty"):
        return call("pay_order", result, card="main")

    assert kinds(
        wb, chat("Pay", paying(), call("add_money"), paying(), "No."), chat("Pay", paying(), paying("Paid"), "Yes.")
    ) == ["failed_call"]
    assert kinds(wb, chat("Pay", paying(), paying(), "No.")) == ["failed_call", "unchanged_retry"]


@pytest.mark.parametrize(
    ("request_", "before", "invented"),
    [
        ("Cancel my order", [], True),
        ("Cancel order ORD-77123", [], False),
        ("取消订单 77 123", [], False),
        ("Cancel my order", [call("list_orders", {"orders": ["ORD-77123"]})], False),
        ("Cancel my order", [call("list_orders", {"orders": ["ORD-55001"]})], True),
        ("Cancel my order", [call("get_order", {"item": "lamp"}, order_id="ORD-77123")], False),
    ],
)
def test_a_written_id_must_come_from_somewhere(wb, request_, before, invented):
    write = call("cancel_order", order_id="ORD-77123", request_id="r-99812")
    assert kinds(wb, chat(request_, *before, write, "Cancelled.")) == ["invented_id"] * invented


def test_corrections_and_outliers_are_notes_until_the_settings_say_otherwise(bench):
    wb = bench({})
    again = "Please send the invoice for March to our office"
    long = chat("Sum up", *(call("get_order", n=n) for n in range(30)), "Done.")
    corrections = [
        chat("订两张票", "好的，三张。", user("不对，我说的是两张"), "好。"),
        chat(again, "Hm?", user(again), "Sent."),
    ]
    wb.import_traces([*corrections, long, *(refunded() for _ in range(30))])
    found = wb.problems()
    assert found.to_frame().empty
    assert sorted(found.to_frame(notes=True)["kind"]) == ["outlier", "user_correction", "user_correction"]
    found = bench({}, '[problems.checks]\nuser_correction = "problem"\noutlier = "off"').problems()
    assert ([each.kind for each in found], found.notes) == (["user_correction"] * 2, [])
    with pytest.raises(WorkbenchError, match=r'no check "lop"\. Did you mean "loop"'):
        bench({}, '[problems.checks]\nlop = "off"').problems()


def test_the_workbenchs_own_agent_loops_crashes_and_invents(bench, server):
    wb = bench(toml=server.toml + '[tools."kit.echo"]\neffect = "read"\n')
    server.script(lambda _: Say(calls=[("echo", {"text": "hi"})]))
    looped = wb.ask("Echo", "anthropic:test")
    server.script(lambda _: Fail(400, "prompt is malformed"))
    crashed = wb.ask("Echo", "anthropic:test")
    server.script(Say(calls=[("teleport", {})]), Say("I cannot."))
    invented = wb.ask("Go", "anthropic:test")
    found = wb.problems()
    assert {(each.kind, *each.traces) for each in found} == {
        ("loop", looped.id),
        ("crash", looped.id),
        ("crash", crashed.id),
        ("unknown_tool", invented.id),
    }
    causes = {first.kind: [each.title for each in under] for first, under in found.causes().items()}
    assert causes == {
        "loop": ["The run reaches its step limit while repeating kit.echo"],
        "crash": [],
        "unknown_tool": [],
    }


def test_a_function_of_a_conversation_is_a_check(wb):
    def apologises(conversation):
        """The agent apologises."""
        return [step for step in conversation.steps if step.kind == "model" and "Sorry" in (step.result or "")]

    def by_order(conversation):
        for step in conversation.calls:
            yield Sign(step, f"Order series {step.arguments['order_id'][0]}, ann@example.com")

    wb.import_traces([refused("A-1"), refunded("B-2")])
    found = wb.problems(checks=[apologises, by_order, lambda conversation: False]).to_frame().set_index("kind")
    assert found.loc["apologises", "title"] == "The agent apologises"
    assert len(found.loc["by_order"]) == 2 and "ann@" not in str(found["title"].tolist())
    assert wb.mark_problem(found.loc["apologises", "id"], "ignored").status == "ignored"
    assert [each.kind for each in wb.problems()] == ["failed_call"]
    assert wb.problems(checks=apologises)[-1].occurrences == 1
    with pytest.raises(KeyError) as raised:
        wb.problems(checks=lambda conversation: conversation.metadata["nothing"])
    assert "raised this on the conversation" in raised.value.__notes__[0]


def test_an_installed_check_sees_old_conversations_and_cannot_stop_the_others(wb, tmp_path, monkeypatch, request):
    wb.import_traces([refused(), refunded()])
    assert len(wb.problems()) == 1
    info = tmp_path / "site" / "shop_checks-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: shop-checks\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[workbench.checks]\nbrief = shop_checks:brief\nbroken = shop_checks:broken\n"
    )
    (info.parent / "shop_checks.py").write_text("def brief(c):\n    return 'Too brief'\ndef broken(c):\n    1 / 0\n")
    monkeypatch.syspath_prepend(info.parent)
    plugins._installed.cache_clear()
    request.addfinalizer(plugins._installed.cache_clear)
    found = wb.problems()
    assert {each.kind: each.count for each in found} == {"brief": 2, "failed_call": 1}
    assert found.notes[0].title == "A check could not examine them: broken: ZeroDivisionError: division by zero"
