import pandas as pd
import pytest

from tests.support.stores import BOTH
from workbench import WorkbenchError

pytestmark = BOTH


@pytest.fixture
def talked(bench, monkeypatch):
    """A conversation of two requests, one of one request, and a failed call made by hand."""
    monkeypatch.setenv("WORKBENCH_USER", "analyst")
    wb = bench(toml='[agent]\nname = "helpdesk"\nversion = "2"')
    first = wb.ask('echo the text "one"')
    wb.ask('echo the text "two"', after=first)
    other = wb.ask('echo the text "three"')
    wb.call("kit.fail")
    return wb, first.id, other.id


def test_requests_that_follow_one_another_are_one_conversation(talked):
    wb, first, other = talked
    frame = wb.conversations()
    assert frame[["turns", "calls", "failed_calls"]].to_numpy().tolist() == [[2, 2, 0], [1, 1, 0], [1, 1, 1]]
    assert frame.loc[0, ["id", "agent", "version", "user", "outcome"]].tolist() == [
        *(first, "helpdesk", "2", "analyst", "unknown")
    ]
    assert wb.traces()["conversation"].tolist()[:3] == [first, first, other]
    assert wb.conversations(agent="helpdesk", version="2")["id"].tolist() == [first, other]
    second = wb.conversation(first[:8]).traces[1]
    assert wb.conversation(second).id == first
    # It belongs to the period in which it began.
    assert first not in wb.conversations(since=second.started_at)["id"].tolist()
    assert wb.verify().ok


def test_a_person_outranks_a_judge_and_all_outcomes_are_kept(talked):
    wb, first, other = talked
    wb.rate(wb.conversation(first).traces[1].id, "bad", "Wrong order.")
    judged = pd.DataFrame({"conversation": [first, other], "outcome": ["pass", "PASS"]})
    assert wb.add_outcomes(judged, by="judge:small").added == 2
    assert wb.add_outcomes(judged, by="judge:small").added == 0
    assert wb.conversations()["outcome"].tolist() == ["failure", "success", "unknown"]
    conversation = wb.conversation(first)
    assert [(each.rater, each.success) for each in conversation.outcomes] == [("analyst", False), ("judge:small", True)]
    assert conversation.outcome == "failure"
    wb.add_outcomes([{"conversation": first, "outcome": 1.0}])
    assert wb.conversations()["outcome"][0] == wb.conversation(first).outcome == "success"


def test_a_table_of_outcomes_names_what_it_left_out(talked, tmp_path):
    wb, first, other = talked
    path = tmp_path / "tickets.csv"
    path.write_text(f"工单导出\n\n会话;结果\n{first};失败\n{other};\nT-9;成功\n", encoding="utf-8-sig")
    added = wb.add_outcomes(path)
    assert (added.added, added.empty, added.unmatched) == (1, 1, ["T-9"])
    assert "T-9" in repr(added)
    with pytest.raises(WorkbenchError, match=r'row 2: "0\.5" is not an outcome'):
        wb.add_outcomes([{"conversation": other, "outcome": 1}, {"conversation": first, "outcome": 0.5}])
    with pytest.raises(WorkbenchError, match="No conversation has any of these ids"):
        wb.add_outcomes([{"conversation": "T-9", "outcome": 1}])
    assert wb.conversations()["outcome"].tolist() == ["failure", "unknown", "unknown"]
