import re
from datetime import UTC, datetime

from tests.support.chats import call, chat, refunded, refused
from workbench.health.checkup import Card, Checkup
from workbench.health.symptom import Symptom, share
from workbench.reports.audit import tools

MONDAY = datetime(2026, 3, 9, 9, tzinfo=UTC).timestamp()
WEEK = 7 * 86_400


def stuck(**fields):
    return chat("Pay", *(call("pay_order", "Error: the card was declined") for _ in range(4)), "Sorry.", **fields)


def test_page_one_says_how_it_went_what_changed_and_each_cause_once(wb):
    closed = [
        chat("Ship", call("ship_order", "Error: the depot is closed"), "No.", at=MONDAY - WEEK, ok=0) for _ in range(9)
    ]
    earlier = [*closed, refused(at=MONDAY - WEEK, ok=0), *(refunded(at=MONDAY - WEEK, ok=1) for _ in range(10))]
    wb.import_traces(earlier, outcome="ok")
    wb.mark_problem(wb.problems()[1], "fixed", at=MONDAY - 86_400)
    now = [
        *(stuck(at=MONDAY, ok=0) for _ in range(3)),
        refused(at=MONDAY, ok=0),
        *(refunded(at=MONDAY, ok=1) for _ in range(16)),
    ]
    wb.import_traces(now, outcome="ok")

    audit = wb.audit("2026-W11")
    state, *lines = repr(audit).splitlines()
    assert "4 of 20 failed" in state
    assert (
        "1 fixed problem came back. 1 problem appeared for the first time. "
        "Down from 45% to 0% of conversations: ship_order fails: the depot is closed."
    ) in state
    assert lines[:2] == [
        "1. Back after its fix: refund_order fails: order [value] is older than [value] days "
        "(1 of 20 conversations; it failed).",
        "2. pay_order fails: the card was declined (3 of 20 conversations; all 3 failed).",
    ]
    assert "pay_order" not in "".join(lines[2:])
    first, whole = audit.summary().html, audit._repr_html_()
    assert re.findall("<h2>(.*?)</h2>", first) == ["What changed", "Top problems", "In brief"]
    links = re.findall('href="#([^"]+)">Example', first)
    assert len(links) == 2 and all(f'id="{anchor}"' in whole for anchor in links)
    assert "came back" not in repr(wb.audit("2026-W10"))
    chinese = repr(wb.audit("2026-W11", language="zh"))
    assert "修复后复发：refund_order 调用失败" in chinese and "20 个对话中有 3 个，均告失败" in chinese


def test_a_red_tool_joins_the_list_unless_its_failures_are_there_already(wb, monkeypatch):
    wb.import_traces([refused(at=MONDAY)])
    cards = [
        Card("refund_order", symptoms=[Symptom("success_low", "red", {"now": share(0, 9), "error": "too old"})]),
        Card("old_tool", symptoms=[Symptom("not_listed", "red", {"hint": ""})]),
    ]
    monkeypatch.setattr(tools.history, "latest_checkup", lambda *_: Checkup(MONDAY, cards))
    listed = [line for line in repr(wb.audit("2026-W11")).splitlines() if line[0].isdigit() and line[1] == "."]
    assert [line.split()[1] for line in listed[:2]] == ["old_tool:", "refund_order"]
    assert sum("refund_order" in line for line in listed) == 1
