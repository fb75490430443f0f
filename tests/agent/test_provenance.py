import json
import random

import pytest

from benchmarks.planted_errors import measure, seeded_documents
from tests.support.model_server import Say
from workbench import Workbench
from workbench.core.trace import Step, Trace
from workbench.problems.checks.claims import contradicted_claim
from workbench.provenance.checker import check

SWITCHES = {
    "checked_at": "2026-03-12T08:30:00Z",
    "devices": [
        {"name": "core-sw1", "cpu_percent": 91.4, "uptime_days": 212, "firmware": "15.2.7", "state": "up"},
        {"name": "edge-sw2", "cpu_percent": 12.0, "uptime_days": 3, "firmware": "16.9.4", "state": "up"},
        {"name": "edge-sw3", "cpu_percent": 0, "uptime_days": 0, "firmware": "16.9.4", "state": "down"},
    ],
}
REVIEW = """\
# Review

Checkout latency fell from 840 ms to 310 ms. Revenue was 1,250,000 yuan in March and 1,410,000 yuan in April.

The team agreed to "keep the cache on for every region".

本季度共处理 3.2 万笔退款，平均耗时两天。
"""


def claim_of(answer, *more):
    results = [("net.list_devices", {}, SWITCHES), ("files.read_text", {"path": "review.md"}, REVIEW), *more]
    trace = Trace(id="t", kind="ask", request="Report", started_at=0, answer=answer)
    for number, (tool, arguments, result) in enumerate(results, 1):
        failed = (
            {"status": "failed", "error": "Timed out.", "error_kind": "timeout"} if result is None else {"status": "ok"}
        )
        trace.steps.append(
            Step("t", number, "call_tool", tool=tool, arguments=arguments, result=result, started_at=0, **failed)
        )
    (claim,) = check(trace).claims
    return claim


@pytest.mark.parametrize(
    "answer",
    [
        "core-sw1 is at 91% CPU and has been up for 212 days.",
        "The CPU of core-sw1 is above 90%, while edge-sw2 is at 12%.",
        "edge-sw2 and edge-sw3 both run firmware 16.9.4.",
        "Two of the three devices are up.",
        "The devices were checked on March 12, 2026 at 08:30.",
        "Checkout now takes 0.31 seconds.",
        "Latency is down to 310 ms from 840 ms.",
        "Checkout went from 840 ms to 310 ms, and edge-sw3 is at 0% CPU.",
        "March brought 1,250,000 yuan, April 1,410,000 yuan.",
        "With 3 days of uptime, edge-sw2 is far younger than core-sw1 with 212.",
        "Latency dropped by 530 ms, from 840 ms to 310 ms.",
        "April revenue reached 1.41 million yuan [step 2].",
        "Revenue rose 12.8%, up from 1,250,000 to 1,410,000 yuan.",
        'They decided to "keep the cache on".',
        "退款共 32,000 笔，平均 2 天完成。",
        "| Device | Uptime (days) |\n|---|---|\n| edge-sw2 | 3 |",
    ],
)
def test_true_claims_are_supported(answer):
    claim = claim_of(answer)
    assert claim.verdict == "supported" and claim.steps, claim.reason


@pytest.mark.parametrize(
    ("answer", "source"),
    [
        ("core-sw1 is at 19% CPU.", "91.4"),
        ("edge-sw2 has an uptime of 212 days.", "3"),
        ("core-sw1 runs firmware 16.9.4.", "15.2.7"),
        ("The devices were checked on 2026-03-21.", "2026-03-12"),
        ("Checkout latency fell from 310 ms to 840 ms.", "840 ms"),
        ("Checkout latency fell to 310 seconds.", "310 ms"),
        ("本季度处理了 2.3 万笔退款。", "3.2 万"),
    ],
)
def test_wrong_values_are_contradicted_with_the_right_one(answer, source):
    claim = claim_of(answer)
    assert claim.verdict == "contradicted" and claim.reason.startswith(f"The source has {source},"), claim.reason


def test_a_reversed_change_and_a_neighbours_figure_are_contradicted():
    sales = ("kb.read", {}, "华东区销售额为1,280万元，同比增长12.5%；华南区销售额为960万元，同比下降3%。")
    assert "the other way" in claim_of("Checkout latency rose to 310 ms.").reason
    assert claim_of("华南区销售额为1280万元。", sales).reason.startswith("The source has 960万")
    assert not claim_of("华南区下降了3%，华东区增长12.5%。", sales).flagged


@pytest.mark.parametrize(
    ("answer", "result", "verdict"),
    [
        ("Sales fell 3.5%.", {"sales_growth": -3.5}, "supported"),
        ("Sales growth was -3.5%.", "Sales fell 3.5%.", "supported"),
        ("销售额下降3.5%。", "销售额同比增长-3.5%。", "supported"),
        ("Sales fell 3.5%.", {"sales_growth": 3.5}, "contradicted"),
        ("Sales grew 3.5%.", {"sales_growth": -3.5}, "contradicted"),
        ("The freezer rose to -18.4.", "The freezer fell to -18.4.", "contradicted"),
    ],
)
def test_negative_growth_is_a_fall(answer, result, verdict):
    assert claim_of(answer, ("kb.read", {}, result)).verdict == verdict


SIGNED = (
    "ops.read",
    {},
    {
        "sales": {"region": "north", "change_percent": -3.5},
        "freezer": {"temperature": -18.4, "humidity": 41.5},
        "account": {"balance": -120.75},
        "notes": "Exports fell 7.2% last year. 华南区利润同比-6.8%。配送需要3天-5天。冷库温度为零下22.5度。",
    },
)


@pytest.mark.parametrize(
    ("answer", "flagged"),
    [
        ("Sales in the north changed -3.5%.", False),
        ("Sales in the north fell 3.5%.", False),
        ("Sales in the north are down, by 3.5%.", False),
        ("The freezer temperature is minus 18.4.", False),
        ("The freezer temperature is 18.4 below zero.", False),
        ("The account balance is –$120.75.", False),
        ("The account is overdrawn by $120.75.", False),
        ("Exports were at -7.2% last year.", False),
        ("华南区利润同比下降 6.8%。", False),
        ("配送最多需要5天。", False),
        ("冷库温度为-22.5度。", False),
        ("Sales in the north changed 3.5%.", True),
        ("Sales in the north rose 3.5%, while exports fell.", True),
        ("The freezer temperature is 18.4.", True),
        ("The freezer temperature fell to 18.4.", True),
        ("The freezer humidity is -41.5.", True),
        ("The freezer humidity is minus 41.5.", True),
        ("The account balance is $120.75.", True),
        ("华南区利润同比增长 6.8%。", True),
        ("冷库温度为22.5度。", True),
    ],
)
def test_a_minus_sign_is_kept_or_put_into_words(answer, flagged):
    claim = claim_of(answer, SIGNED)
    assert claim.verdict == ("contradicted" if flagged else "supported"), claim.reason


def test_a_calls_own_count_does_not_vouch_for_a_percentage():
    assert claim_of("Margins grew 61%.", ("shop.search", {"limit": 61}, {"hits": []})).verdict == "unsourced"


def test_a_dash_before_a_count_need_not_be_a_minus():
    queue = ("ops.read", {}, {"notes": "待处理工单-42个。\n-17 refunds are waiting.\nThe stock level is -23 today."})
    assert claim_of("待处理工单有42个。", queue).verdict == "supported"
    assert claim_of("17 refunds are waiting.", queue).verdict == "supported"
    assert claim_of("The stock level is 23 today.", queue).verdict == "contradicted"


def test_a_misquotation_and_a_wrong_citation_are_flagged():
    assert claim_of('The team agreed to "keep the cache off for every region".').verdict == "contradicted"
    assert claim_of("Checkout latency fell to 310 ms [step 1].").flagged
    assert claim_of("Checkout latency fell to 310 ms [step 9].").gap == "step_not_taken"


@pytest.mark.parametrize(
    ("more", "gap"),
    [
        ([], "step_not_taken"),
        ([("crm.search", {"query": "customer churn"}, {"results": []})], "search_empty"),
        ([("crm.search", {"query": "customer churn"}, None)], "step_failed"),
        ([("crm.search", {"query": "customer churn"}, "Customer churn was not measured this year.")], "found_not_used"),
    ],
)
def test_a_gap_says_why(more, gap):
    claim = claim_of("Customer churn was 4.7%.", *more)
    assert (claim.verdict, claim.gap) == ("unsourced", gap)


def test_a_models_answer_is_checked_as_its_run_ends(bench, server):
    wb = bench(toml=server.toml)
    server.script(Say(calls=[("add", {"a": 120, "b": 345})]), Say("The sum is 456 <b>in all</b>."))
    trace = wb.ask("Add them up", model="anthropic:test")
    assert wb.findings()[["kind", "trace_id"]].to_numpy().tolist() == [["contradicted_claim", trace.id]]
    page = wb.provenance()._repr_html_()
    assert "<mark>465" in page and "<b>in all" not in page


def test_planted_errors_are_caught_and_true_claims_pass(tmp_path):
    counts = measure(seeded_documents(6, random.Random(7)), tmp_path)
    true, flagged, _ = counts.pop("true")
    assert flagged < 0.05 * true
    assert counts.keys() == {"number", "date", "id"}
    assert all(caught >= 0.95 * planted for planted, caught, _ in counts.values())


BOOKING = {
    "booking_id": "7KQ2MD",
    "total_bags": 0,
    "legs": [
        {"train": "ICE512", "date": "2026-03-02", "fare": 88, "seats_left": 7},
        {"train": "ICE947", "date": "2026-03-09", "fare": 131, "seats_left": 3},
    ],
    "wallet": {
        "voucher_5530918": {"amount": 250, "id": "voucher_5530918"},
        "card_8841207": {"last_four": "6021", "id": "card_8841207"},
    },
}


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    """The verdicts on an answer that comes a turn after the booking was read."""
    with Workbench(tmp_path_factory.mktemp("claims")) as wb:

        def judged(answer):
            call = {"id": "1", "type": "function", "function": {"name": "get_booking", "arguments": "{}"}}
            messages = [
                {"role": "system", "content": "A booking can be changed free of charge within 48 hours of purchase."},
                {"role": "user", "content": "Show booking 7KQ2MD. My other booking is 9PX4TB."},
                {"role": "assistant", "content": None, "tool_calls": [call]},
                {"role": "tool", "tool_call_id": "1", "content": json.dumps(BOOKING)},
                {"role": "assistant", "content": "I have it."},
                {"role": "user", "content": "Take $120 from the voucher, and go on."},
                {"role": "assistant", "content": answer},
            ]
            wb.import_traces([{"conversation_id": answer, "messages": messages}])
            return [claim.verdict for claim in wb.provenance(wb.conversation(answer).traces[-1]).claims]

        yield judged


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Leg 2: train ICE947", ["supported"]),
        ("方案 2：车次 ICE947", ["supported"]),
        ("$120 comes from voucher 5530918.", ["supported"]),
        ("The card ending in 6021 pays the rest.", ["supported"]),
        ("The card ending in 6027 pays the rest.", ["unsourced"]),
        ("You can change it free of charge within 48 hours of purchase.", ["supported"]),
        ("Booking 9PX4TB: not retrieved yet", ["supported"]),
        ("Total cost: $417", ["unsourced"]),
        ("- Out: fare $88\n- Back: fare $131\n\nThe total is $219.", ["supported"] * 3),
        ("1. Train ICE512\n   - Fare: $88\n2. Train ICE947\n   - Fare: $131", ["supported"] * 4),
        ("1. Train ICE512\n   - Fare: $131", ["supported", "contradicted"]),
        ("Fare: $90", ["unsourced"]),
    ],
)
def test_only_the_same_field_of_the_same_record_contradicts_and_the_whole_conversation_is_the_source(
    verdicts, answer, expected
):
    assert verdicts(answer) == expected


def test_a_contradicted_answer_is_a_sign_for_the_problems(tmp_path):
    def record(answer):
        call = {"id": "1", "type": "function", "function": {"name": "get_booking", "arguments": "{}"}}
        return [
            {"role": "user", "content": f"What does the way out cost? ({len(answer)})"},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "1", "content": json.dumps(BOOKING)},
            {"role": "assistant", "content": answer},
        ]

    with Workbench(tmp_path) as wb:
        wb.import_traces([{"messages": record(f"The fare of train ICE512 is ${fare}.")} for fare in (88, 640)])
        signs = [list(contradicted_claim(wb.conversation(each))) for each in wb.conversations()["id"]]
    assert [[sign.tool for sign in each] for each in signs] == [[], ["get_booking"]]
